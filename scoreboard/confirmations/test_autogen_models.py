"""Shows the findings about AutoGen's model clients without the kit."""

import asyncio
import gc

import pytest
import replies
from autogen_core import CancellationToken, FunctionCall, models
from autogen_core.tools import FunctionTool
from autogen_ext.models.anthropic import AnthropicChatCompletionClient
from autogen_ext.models.openai import OpenAIChatCompletionClient
from replies import KEY, SSE, sse

INFO = {"vision": True, "function_calling": True, "json_output": True, "structured_output": True, "family": "unknown"}
ASK = [models.UserMessage(content="Hi", source="user")]
WHOLE = {"openai": replies.chat(content="Hi"), "anthropic": replies.message({"type": "text", "text": "Hi"})}
CUT = {
    "openai": replies.chat_events({"content": "Hal"})[:1],
    "anthropic": replies.message_events(replies.text_block("Hal"))[:3],
}


def client(name, provider):
    settings = {"base_url": provider.url, "api_key": KEY, "max_retries": 0}
    if name == "openai":
        return OpenAIChatCompletionClient(model="gpt-4.1-mini", **settings)
    return AnthropicChatCompletionClient(model="claude-sonnet-4-6", model_info=INFO, **settings)


def create(name, provider, messages=ASK, *, answer=None, status=200, **arguments):
    provider.answer(answer or WHOLE[name], status=status)
    return asyncio.run(client(name, provider).create(messages, **arguments))


def streamed(name, provider, events):
    async def read():
        return [piece async for piece in client(name, provider).create_stream(ASK)][-1]

    provider.answer(sse(events), SSE)
    return asyncio.run(read())


def history(call_id="call_1", thought=None, is_error=False):
    call = models.AssistantMessage(content=[FunctionCall(call_id, "{}", "lookup")], thought=thought, source="agent")
    result = models.FunctionExecutionResult(content="No.", name="lookup", call_id=call_id, is_error=is_error)
    return [*ASK, call, models.FunctionExecutionResultMessage(content=[result])]


def lookup() -> str:
    return "Found."


TOOLS = [FunctionTool(lookup, "Look it up.")]


@pytest.mark.parametrize("name", CUT)
def test_a_cut_stream_ends_quietly(provider, name):
    assert streamed(name, provider, CUT[name]).content == "Hal"


def test_a_closed_stream_leaves_its_connection_open(provider):
    async def stays_open():
        token, model = CancellationToken(), client("anthropic", provider)
        stream = model.create_stream(ASK, cancellation_token=token)
        assert await anext(stream) == "Hal"
        token.cancel()
        await stream.aclose()
        del stream, token
        return not await asyncio.to_thread(provider.closed_by_client.wait, 1)

    provider.answer(sse(CUT["anthropic"]), SSE, stays_open=True)
    gc.disable()  # A collection would close the SDK's stream at a time that nobody chose.
    try:
        assert asyncio.run(stays_open())
    finally:
        gc.enable()


def test_an_error_repeats_the_key(provider):
    with pytest.raises(Exception, match=KEY):
        create("openai", provider, answer=replies.ECHO, status=401)


@pytest.mark.parametrize(("name", "temperature"), [("openai", 2.5), ("anthropic", 1.5)])
def test_a_refused_option_is_sent(provider, name, temperature):
    create(name, provider, extra_create_args={"temperature": temperature})
    assert provider.requests[0]["temperature"] == temperature


@pytest.mark.parametrize(
    ("name", "field", "call_id"), [("openai", "tool_calls", "c" * 65), ("anthropic", "content", "functions.lookup:0")]
)
def test_a_foreign_call_id_is_sent(provider, name, field, call_id):
    create(name, provider, history(call_id), tools=TOOLS)
    assert provider.requests[0]["messages"][1][field][0]["id"] == call_id


@pytest.mark.parametrize(
    ("answer", "reported"),
    [
        (replies.chat("length", tool_calls=[replies.chat_call()]), "function_calls"),
        (replies.chat("content_filter", tool_calls=[replies.chat_call()]), "function_calls"),
        (replies.chat(refusal="I can't."), "stop"),
    ],
)
def test_a_cut_off_or_refused_reply_looks_whole(provider, answer, reported):
    assert create("openai", provider, answer=answer).finish_reason == reported


@pytest.mark.parametrize("reason", ["refusal", "model_context_window_exceeded"])
def test_a_known_stop_reason_becomes_unknown(provider, reason):
    assert create("anthropic", provider, answer=replies.message(stop_reason=reason)).finish_reason == "unknown"


def test_the_tools_of_an_earlier_request_are_offered(provider):
    async def ask_twice():
        model = client("anthropic", provider)
        await model.create(ASK, tools=TOOLS)
        await model.create(history())

    provider.answer(WHOLE["anthropic"])
    asyncio.run(ask_twice())
    assert [tool["name"] for tool in provider.requests[1]["tools"]] == ["lookup"]
    assert provider.requests[1]["tool_choice"] == {"type": "auto"}


def test_blank_text_is_sent(provider):
    create("anthropic", provider, history(thought="\n\n"), tools=TOOLS)
    assert provider.requests[0]["messages"][1]["content"][0] == {"type": "text", "text": "\n\n"}


def test_instructions_lose_their_last_whitespace(provider):
    create("anthropic", provider, [models.SystemMessage(content="Be brief. \n"), *ASK])
    assert provider.requests[0]["system"] == "Be brief."


def test_streamed_calls_with_one_id_become_one(provider):
    blocks = replies.tool_use_block('{"n": 1}'), replies.tool_use_block('{"n": 2}')
    result = streamed("anthropic", provider, replies.message_events(*blocks, stop_reason="tool_use"))
    assert [call.arguments for call in result.content] == ['{"n": 2}']


def test_the_error_flag_of_a_result_is_dropped(provider):
    create("anthropic", provider, history(is_error=True), tools=TOOLS)
    [result] = provider.requests[0]["messages"][2]["content"]
    assert result == {"type": "tool_result", "tool_use_id": "call_1", "content": "No."}


def test_cached_tokens_are_not_counted(provider):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 1}

    assert create("anthropic", provider, answer=WHOLE["anthropic"] | {"usage": usage}).usage.prompt_tokens == 100
