"""Shows the findings about any-llm and aisuite without the kit."""

import asyncio
import gc

import aisuite
import pytest
import replies
from any_llm import AnyLLM
from replies import KEY, SSE, message, message_events, sse

OPENAI, CLAUDE, AISUITE = "any-llm-openai", "any-llm-anthropic", "aisuite-anthropic"
ASK = [{"role": "user", "content": "Hi"}]
TEXT = {"type": "text", "text": "Hi"}
USE = {"type": "tool_use", "id": "toolu_1", "name": "lookup", "input": {}}
RESULT = {"role": "tool", "tool_call_id": "toolu_1", "content": "Found."}
CUT = message_events(replies.text_block("Hal"))[:3]


def aisuite_client(provider):
    return aisuite.Client({"anthropic": {"api_key": KEY, "base_url": provider.url, "max_retries": 0}})


def call(name, provider, messages=ASK, **arguments):
    async def through_any_llm():
        llm = AnyLLM.create(name.removeprefix("any-llm-"), api_key=KEY, api_base=provider.url, max_retries=0)
        model = "gpt-4.1-mini" if name == OPENAI else "claude-sonnet-4-6"
        result = await llm.acompletion(model=model, messages=messages, **arguments)
        return [chunk async for chunk in result] if arguments.get("stream") else result

    if name == AISUITE:
        return aisuite_client(provider).chat.completions.create("anthropic:claude-sonnet-4-6", messages, **arguments)
    return asyncio.run(through_any_llm())


def sent(name, provider, messages=ASK, **arguments):
    provider.answer(replies.chat(content="Hi") if name == OPENAI else message(TEXT))
    call(name, provider, messages, **arguments)
    return provider.requests[-1]


def choice(name, provider, answer, **arguments):
    provider.answer(answer)
    return call(name, provider, **arguments).choices[0]


def deltas(name, provider, events):
    provider.answer(sse(events), SSE)
    return [each.delta for chunk in call(name, provider, stream=True) for each in chunk.choices]


def tools(**schema):
    parameters = {"type": "object", "properties": {}, **schema}
    return [{"type": "function", "function": {"name": "lookup", "description": "Look.", "parameters": parameters}}]


def thinking(text):
    return {"type": "thinking", "thinking": text, "signature": f"signed {text}"}


@pytest.mark.parametrize(
    ("name", "events"), [(OPENAI, replies.chat_events({"content": "Hal"})[:1]), (CLAUDE, CUT), (AISUITE, CUT)]
)
def test_a_cut_stream_ends_quietly(provider, name, events):
    assert "".join(delta.content or "" for delta in deltas(name, provider, events)) == "Hal"


def test_an_error_repeats_the_key(provider):
    provider.answer(replies.ECHO, status=401)
    with pytest.raises(Exception, match=KEY):
        call(OPENAI, provider)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (OPENAI, {"stop": list("abcde")}),
        (OPENAI, {"temperature": 2.5}),
        (CLAUDE, {"stop": ["\n"]}),
        *((name, {"temperature": 1.5}) for name in (CLAUDE, AISUITE)),
        *((name, {"temperature": 0.5, "top_p": 0.5}) for name in (CLAUDE, AISUITE)),
    ],
)
def test_a_refused_option_is_sent(provider, name, options):
    request = sent(name, provider, **options)
    request.setdefault("stop", request.get("stop_sequences"))
    assert {option: request[option] for option in options} == options


@pytest.mark.parametrize("name", [CLAUDE, AISUITE])
def test_blank_text_is_sent(provider, name):
    turn = {"role": "assistant", "content": "\n\n", "tool_calls": [replies.chat_call(call_id="toolu_1")]}
    request = sent(name, provider, [*ASK, turn, RESULT], tools=tools())
    assert request["messages"][1]["content"][0] == {"type": "text", "text": "\n\n"}


@pytest.mark.parametrize(
    ("name", "reason"),
    [(CLAUDE, "unforeseen"), (AISUITE, "unforeseen"), (AISUITE, "refusal"), (AISUITE, "model_context_window_exceeded")],
)
def test_an_unknown_stop_reason_becomes_stop(provider, name, reason):
    assert choice(name, provider, message(USE, stop_reason=reason)).finish_reason == "stop"


def test_audio_is_sent_to_claude(provider):
    audio = {"type": "input_audio", "input_audio": {"data": "UklGRg==", "format": "wav"}}
    assert sent(CLAUDE, provider, [{"role": "user", "content": [audio]}])["messages"][0]["content"] == [audio]


def test_a_free_form_object_is_closed(provider):
    schema = {
        "type": "object",
        "properties": {"stock": {"type": "object", "additionalProperties": {"type": "integer"}}},
    }
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    stock = sent(CLAUDE, provider, response_format=form)["output_config"]["format"]["schema"]["properties"]["stock"]
    assert stock == {"type": "object", "properties": {}, "additionalProperties": False}


def test_a_streamed_search_becomes_a_call_with_no_name(provider):
    start, delta = replies.tool_use_block('{"query": "news"}')
    search = start | {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search"}
    [made] = [
        each for said in deltas(CLAUDE, provider, message_events((search, delta))) for each in said.tool_calls or ()
    ]
    assert (made.id, made.function.name, made.function.arguments) == (None, None, '{"query": "news"}')


def test_thinking_blocks_are_joined_under_one_signature(provider):
    answer = message(thinking("A"), thinking("B"), USE, stop_reason="tool_use")
    said = choice(CLAUDE, provider, answer, reasoning_effort="low").message
    call(CLAUDE, provider, [*ASK, said.model_dump(exclude_none=True), RESULT], reasoning_effort="low")
    assert provider.requests[1]["messages"][1]["content"] == [thinking("AB") | {"signature": "signed B"}, USE]


def test_a_streamed_call_with_broken_json_raises(provider):
    events = message_events(replies.tool_use_block('{"query": "order 17",}'), stop_reason="tool_use")
    with pytest.raises(ValueError, match="Unable to parse tool parameter JSON"):
        deltas(CLAUDE, provider, events)


def test_only_the_first_call_is_kept(provider):
    said = choice(AISUITE, provider, message(USE, USE | {"id": "toolu_2"}, stop_reason="tool_use")).message
    assert [each.id for each in said.tool_calls] == ["toolu_1"]


def test_only_the_first_text_is_kept(provider):
    assert choice(AISUITE, provider, message(TEXT, TEXT | {"text": " there"})).message.content == "Hi"


def test_cached_tokens_are_left_out_of_the_total(provider):
    cached = {"cache_read_input_tokens": 300, "cache_creation_input_tokens": 4000}
    provider.answer(message(TEXT) | {"usage": {"input_tokens": 20, "output_tokens": 10, **cached}})
    usage = call(AISUITE, provider, cache_control={"type": "ephemeral"}).usage
    assert (usage.prompt_tokens, usage.total_tokens, usage.prompt_tokens_details.cached_tokens) == (20, 30, 300)


def test_signed_thinking_is_dropped(provider):
    settings = {"thinking": {"type": "enabled", "budget_tokens": 1024}, "tools": tools()}
    said = choice(AISUITE, provider, message(thinking("A"), USE, stop_reason="tool_use"), **settings).message
    call(AISUITE, provider, [*ASK, said, RESULT], **settings)
    assert provider.requests[1]["messages"][1]["content"] == [USE]


@pytest.mark.parametrize("wanted", ["auto", "none", "required", {"type": "function", "function": {"name": "lookup"}}])
def test_the_tool_choice_is_not_translated(provider, wanted):
    assert sent(AISUITE, provider, tools=tools(), tool_choice=wanted)["tool_choice"] == wanted


def test_the_definitions_of_a_schema_are_dropped(provider):
    properties = {"first": {"$ref": "#/$defs/Photo"}}
    request = sent(AISUITE, provider, tools=tools(properties=properties, **{"$defs": {"Photo": {"type": "object"}}}))
    assert request["tools"][0]["input_schema"] == {"type": "object", "properties": properties, "required": []}


def test_a_closed_stream_leaves_its_connection_open(provider):
    provider.answer(sse(CUT), SSE, stays_open=True)
    client = aisuite_client(provider)
    gc.disable()  # A collection would close the SDK's stream at a time that nobody chose.
    try:
        stream = client.chat.completions.create("anthropic:claude-sonnet-4-6", ASK, stream=True)
        next(stream)
        stream.close()
        assert not provider.closed_by_client.wait(1)
    finally:
        gc.enable()
