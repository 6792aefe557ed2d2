"""The findings about LiteLLM's proxy and Portkey's gateway."""

import json
import threading

import pytest
from conftest import Provider
from replies import SSE, chat, chat_call, message, message_events, sse, text_block
from running_proxies import litellm, portkey

TO_GPT, TO_CLAUDE, PORTKEY = "litellm-messages-to-chat", "litellm-chat-to-messages", "portkey"
ASK, HI = {"role": "user", "content": "Hello"}, {"type": "text", "text": "Hi"}
USE = {"type": "tool_use", "id": "toolu_1", "name": "lookup", "input": {}}
OBJECT = {"type": "object", "properties": {}}
TOOLS = [{"type": "function", "function": {"name": "lookup", "parameters": OBJECT}}]
PLACEHOLDER = "[System: Empty message content sanitised to satisfy protocol]"


@pytest.fixture(scope="module")
def upstream():
    """A proxy is slow to start, and LiteLLM's has its provider's address in its configuration."""
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def proxies(upstream, tmp_path_factory):
    with litellm(upstream.url, tmp_path_factory.mktemp("litellm")) as fronts, portkey(upstream.url) as gateway:
        yield dict(zip((TO_GPT, TO_CLAUDE, PORTKEY), (*fronts, gateway), strict=True))


@pytest.fixture
def relayed(upstream, proxies):
    """Give what a proxy makes of the provider's reply, or of a list of events."""

    def call(name, reply, **fields):
        upstream.answers.clear()
        upstream.requests.clear()
        if isinstance(reply, list):
            upstream.answer(sse(reply), SSE)
            return proxies[name](stream=True, **fields)
        upstream.answer(reply)
        return proxies[name](**fields)

    return call


@pytest.fixture
def sent(upstream, relayed):
    """Give what a proxy makes of a request."""

    def call(name, **fields):
        relayed(name, chat(content="Hi") if name == TO_GPT else message(HI), **fields)
        [request] = upstream.requests
        return request

    return call


def asking(part):
    return [{"role": "user", "content": [HI, part]}]


def history(text):
    said = {"role": "assistant", "content": text, "tool_calls": [chat_call()]}
    return [ASK, said, {"role": "tool", "tool_call_id": "call00001", "content": "Done"}]


def formatted(schema):
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def choices(chunks):
    return [choice for chunk in chunks for choice in chunk["choices"]]


@pytest.mark.parametrize(("name", "ending"), [(TO_GPT, '"end_turn"'), (TO_CLAUDE, '"stop"')])
def test_a_web_page_is_streamed_as_an_empty_answer(upstream, proxies, name, ending):
    upstream.answers.clear()
    upstream.answer(b"<html><body>Please sign in.</body></html>", "text/html")
    events = json.dumps(proxies[name](stream=True))
    assert ending in events
    assert "error" not in events


@pytest.mark.parametrize("reason", ["model_context_window_exceeded", "refusal"])
def test_an_unknown_stop_reason_becomes_an_ordinary_one(relayed, reason):
    [choice] = relayed(PORTKEY, message(USE, stop_reason=reason), tools=TOOLS)["choices"]
    assert choice["finish_reason"] in ("stop", "tool_calls")
    assert choice["message"]["tool_calls"]


def test_text_in_think_tags_is_cut_out(relayed):
    content = relayed(TO_GPT, chat(content="<think>Quoted.</think> Hi"))["content"]
    assert [block["text"] for block in content if block["type"] == "text"] == [" Hi"]


def test_unclosed_arguments_are_completed(relayed):
    reply = relayed(TO_GPT, chat("tool_calls", tool_calls=[chat_call('{"days": 3')]))
    assert reply["content"][-1]["input"] == {"days": 3}


def test_a_big_integer_in_a_reply_is_rounded(relayed):
    reply = relayed(PORTKEY, message(USE | {"input": {"count": 2**53 + 1}}, stop_reason="tool_use"))
    assert json.loads(reply["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"]) == {"count": 2**53}


def test_prompt_tokens_leave_out_the_cache(relayed):
    usage = {"input_tokens": 20, "cache_read_input_tokens": 300, "cache_creation_input_tokens": 100, "output_tokens": 1}
    counts = relayed(PORTKEY, message(HI) | {"usage": usage})["usage"]
    assert (counts["prompt_tokens"], counts["prompt_tokens_details"]["cached_tokens"]) == (20, 300)


def test_the_ban_on_parallel_calls_is_dropped(sent):
    choice = {"type": "auto", "disable_parallel_tool_use": True}
    request = sent(TO_GPT, tools=[{"name": "lookup", "input_schema": OBJECT}], tool_choice=choice)
    assert request["tool_choice"] == "auto"
    assert "parallel_tool_calls" not in request


@pytest.mark.parametrize(
    ("name", "given", "field"), [(TO_GPT, "stop_sequences", "stop"), (TO_CLAUDE, "stop", "stop_sequences")]
)
def test_only_four_stop_strings_are_sent(sent, name, given, field):
    assert sent(name, **{given: list("abcde")})[field] == list("abcd")


@pytest.mark.parametrize(
    "option",
    [{"response_format": formatted(OBJECT)}, {"reasoning_effort": "low"}, {"parallel_tool_calls": False}, {"seed": 7}],
)
def test_an_option_makes_no_difference(sent, option):
    assert sent(PORTKEY, tools=TOOLS, **option) == sent(PORTKEY, tools=TOOLS)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (TO_CLAUDE, {"temperature": 1.5}),
        *((name, {"temperature": 0.5, "top_p": 0.5}) for name in (TO_CLAUDE, PORTKEY)),
        *((name, {"stop": ["\n"]}) for name in (TO_CLAUDE, PORTKEY)),
    ],
)
def test_an_option_that_the_provider_refuses_is_sent(sent, name, options):
    request = sent(name, **options)
    assert {key: request["stop_sequences" if key == "stop" else key] for key in options} == options


def test_a_high_temperature_is_lowered(sent):
    assert sent(PORTKEY, temperature=1.5)["temperature"] == 1


def test_no_token_limit_is_added(sent):
    assert "max_tokens" not in sent(PORTKEY)


def test_a_dummy_tool_is_offered(sent):
    assert [tool["name"] for tool in sent(TO_CLAUDE, messages=history(None))["tools"]] == ["dummy_tool"]


def test_blank_text_is_sent(sent):
    assert sent(PORTKEY, messages=history("\n\n"), tools=TOOLS)["messages"][1]["content"][0]["text"] == "\n\n"


def test_a_recursive_schema_loses_its_definitions(sent):
    reference = {"$ref": "#/$defs/Node"}
    node = {"type": "object", "properties": {"children": {"type": "array", "items": reference}}}
    schema = {"type": "object", "properties": {"root": reference}, "$defs": {"Node": node}}
    written = sent(TO_CLAUDE, response_format=formatted(schema))["output_format"]["schema"]
    assert written["properties"]["root"]["properties"]["children"]["items"] == reference
    assert "$defs" not in written


@pytest.mark.parametrize("name", [TO_CLAUDE, PORTKEY])
def test_audio_is_dropped(sent, name):
    audio = {"type": "input_audio", "input_audio": {"data": "UklGRgAAAABXQVZF", "format": "wav"}}
    assert sent(name, messages=asking(audio))["messages"][0]["content"] == [HI]


def test_a_documents_url_is_sent_as_an_images(sent, upstream):
    url = f"{upstream.url}/invoice.pdf"
    request = sent(TO_GPT, messages=asking({"type": "document", "source": {"type": "url", "url": url}}))
    assert request["messages"][0]["content"][1] == {"type": "image_url", "image_url": {"url": url}}


def test_a_files_data_url_is_sent_as_base64(sent):
    url = "data:application/pdf;base64,JVBERi0xLjQK"
    request = sent(PORTKEY, messages=asking({"type": "file", "file": {"filename": "a.pdf", "file_data": url}}))
    source = request["messages"][0]["content"][1]["source"]
    assert (source["type"], source["data"]) == ("base64", url)


def test_an_error_in_a_stream_is_passed_on_as_an_ending(relayed):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Too busy."}}
    chunks = relayed(PORTKEY, [*message_events(text_block("Hi"))[:3], error])
    assert choices(chunks)[-1]["finish_reason"] == "overloaded_error"
    assert "Too busy." not in json.dumps(chunks)


def test_a_client_that_leaves_does_not_close_the_providers_stream(upstream, proxies):
    upstream.answers.clear()
    upstream.answer(sse(message_events(text_block("Hi"))[:3]), SSE, stays_open=True)
    assert proxies[PORTKEY](stream=True, only_first_line=True)
    assert not upstream.closed_by_client.wait(2)
