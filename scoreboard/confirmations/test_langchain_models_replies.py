"""How LangChain's chat models read replies and streams."""

import asyncio
import gc
import json

import pytest
import replies
from langchain_chat import CHAT_COMPLETIONS, after, chat_model, joined, stream_of, tool
from pydantic import ValidationError

BROKEN = '{"query": "order 1'
UNFINISHED = {
    **dict.fromkeys(CHAT_COMPLETIONS, replies.chat_events({"content": "Hi"})[:1]),
    "anthropic": replies.message_events(replies.text_block("Hi"))[:3],
    "google": [replies.candidate({"text": "Hi"}, finish_reason=None)],
    "ollama": [replies.ollama(None, content="Hi")],
}


def function_call(arguments):
    return {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "lookup", "arguments": arguments}


def broken_call_events(name):
    if name == "anthropic":
        start, delta = replies.tool_use_block(BROKEN)
        return replies.message_events((start | {"caller": {"type": "direct"}}, delta), stop_reason="tool_use")
    if name == "aws":
        return replies.converse_events(arguments=BROKEN, stop_reason="tool_use")
    if name == "responses":
        return [
            replies.response_events("")[0],
            {"type": "response.output_item.added", "output_index": 0, "item": function_call("")},
            {"type": "response.function_call_arguments.delta", "output_index": 0, "item_id": "fc_1", "delta": BROKEN},
            {"type": "response.completed", "response": replies.response(function_call(BROKEN))},
        ]
    return replies.chat_events({"tool_calls": [replies.chat_call(BROKEN)]}, finish_reason="tool_calls")


@pytest.mark.parametrize("name", [*CHAT_COMPLETIONS, "responses", "anthropic", "aws"])
def test_a_broken_streamed_call_is_completed(provider, name):
    provider.answer(*stream_of(name, broken_call_events(name)))
    reply = joined(chat_model(name, provider).bind_tools([tool()]))
    assert [call["args"] for call in reply.tool_calls] == [{"query": "order 1"}]
    assert not reply.invalid_tool_calls


def test_a_completed_call_goes_back_empty(provider):
    provider.answer(*stream_of("anthropic", broken_call_events("anthropic")))
    model = chat_model("anthropic", provider).bind_tools([tool()])
    reply = joined(model)
    list(model.stream(after(reply)))
    assert reply.tool_calls[0]["args"] == {"query": "order 1"}
    assert provider.requests[1]["messages"][1]["content"][-1]["input"] == {}


@pytest.mark.parametrize("name", [*CHAT_COMPLETIONS, "responses"])
def test_arguments_that_are_no_object_raise(provider, name):
    chat = replies.chat("tool_calls", content="", tool_calls=[replies.chat_call("7")])
    provider.answer(replies.response(function_call("7")) if name == "responses" else chat)
    with pytest.raises(ValidationError, match="valid dictionary"):
        chat_model(name, provider).bind_tools([tool()]).invoke("Hello")


# ChatOpenAI and ChatAnthropic are left out, since they make the check when they talk to their vendor's own address.
@pytest.mark.parametrize("name", ["azure", "groq", "mistral", "deepseek", "google", "ollama"])
def test_a_cut_stream_ends_quietly(provider, name):
    provider.answer(*stream_of(name, UNFINISHED[name]))
    assert joined(chat_model(name, provider)).text == "Hi"


@pytest.mark.parametrize("name", ["anthropic", "google", "groq"])
def test_a_closed_stream_leaves_its_connection_open(provider, name):
    async def is_closed():
        model = chat_model(name, provider)
        stream = model.astream("Hello")
        while not (await anext(stream)).text:
            pass
        await stream.aclose()
        return await asyncio.to_thread(provider.closed_by_client.wait, 2)

    provider.answer(*stream_of(name, UNFINISHED[name]), stays_open=True)
    gc.disable()  # A collection would close it, at a moment that the caller can't foresee.
    try:
        assert not asyncio.run(is_closed())
    finally:
        gc.enable()


@pytest.mark.parametrize("name", ["openai", "responses", "google"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(replies.ECHO, status=400)
    with pytest.raises(Exception, match=replies.KEY):
        chat_model(name, provider).invoke("Hello")


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_a_streamed_refusal_loses_its_text(provider, name):
    provider.answer(*stream_of(name, replies.chat_events({"refusal": "I will not."})))
    assert "I will not." not in joined(chat_model(name, provider)).model_dump_json()


def test_a_filtered_reply_raises(provider):
    provider.answer(replies.chat("content_filter", content="Hi"))
    with pytest.raises(ValueError, match="Azure has not provided"):
        chat_model("azure", provider).invoke("Hello")


def test_input_tokens_at_the_start_of_a_stream_are_ignored(provider):
    provider.answer(*stream_of("anthropic", replies.message_events(replies.text_block("Hi"))))
    usage = joined(chat_model("anthropic", provider)).usage_metadata
    assert (usage["input_tokens"], usage["output_tokens"]) == (0, 10)


def test_final_newlines_are_cut_off(provider):
    provider.answer(replies.candidate({"text": "Hi\n"}))
    assert chat_model("google", provider).invoke("Hello").text == "Hi"


@pytest.mark.parametrize("separator", ["\x85", "\u2028"])
def test_a_line_separator_raises(provider, separator):
    provider.answer(*stream_of("ollama", [replies.ollama(content=f"a{separator}b")]))
    with pytest.raises(json.JSONDecodeError):
        chat_model("ollama", provider).invoke("Hello")


@pytest.mark.parametrize("value", [[], {"a": 1}])
def test_a_string_that_holds_json_is_parsed(provider, value):
    call = {"function": {"name": "lookup", "arguments": {"query": json.dumps(value)}}}
    provider.answer(replies.ollama(tool_calls=[call]))
    reply = chat_model("ollama", provider).bind_tools([tool(query={"type": "string"})]).invoke("Hello")
    assert reply.tool_calls[0]["args"] == {"query": value}


def test_a_completed_call_goes_back_broken(provider):
    provider.answer(*stream_of("responses", broken_call_events("responses")))
    model = chat_model("responses", provider).bind_tools([tool()])
    reply = joined(model)
    list(model.stream(after(reply)))
    assert reply.tool_calls[0]["args"] == {"query": "order 1"}
    assert provider.requests[1]["input"][1]["arguments"] == BROKEN


def test_several_text_parts_in_one_chunk_are_reordered(provider):
    def delta(*texts):
        return {"role": "assistant", "content": [{"type": "text", "text": text} for text in texts]}

    provider.answer(*stream_of("mistral", replies.chat_events(delta("one ", "two "), delta("three "))))
    assert joined(chat_model("mistral", provider)).text == "one three two "
