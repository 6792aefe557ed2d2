"""LlamaIndex's findings, shown without the kit."""

import asyncio
import gc
import json

import openai
import pytest
import replies
from llama_index.core.base.llms.types import ChatMessage, DocumentBlock, ImageBlock, TextBlock, ToolCallBlock
from llama_index.core.tools import FunctionTool
from llama_index.llms.anthropic import Anthropic
from llama_index.llms.ollama import Ollama
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel, Field

HI = ChatMessage(role="user", content="Hi")
TOOL = FunctionTool.from_defaults(lambda query="": "Found", name="lookup")
ANSWERS = {"openai": replies.chat(content="Hello"), "anthropic": replies.message(), "ollama": replies.ollama()}
CUT_STREAMS = {
    "openai": (replies.sse(replies.chat_events({"content": "Hel"})[:1]), replies.SSE),
    "anthropic": (replies.sse(replies.message_events(replies.text_block("Hel"))[:3]), replies.SSE),
    "ollama": (replies.ndjson([replies.ollama(None, content="Hel")]), replies.NDJSON),
}


def llm(provider, name):
    if name == "openai":
        return OpenAI("gpt-4.1-mini", api_base=provider.url, api_key=replies.KEY, max_retries=0)
    if name == "anthropic":
        return Anthropic("claude-sonnet-4-6", base_url=provider.url, api_key=replies.KEY, max_retries=0)
    return Ollama("qwen3:8b", base_url=provider.url, context_window=32768)


def sent(provider, name, *messages, tools=(TOOL,), **options):
    provider.answer(ANSWERS[name])
    llm(provider, name).chat_with_tools(list(tools), chat_history=list(messages or [HI]), **options)
    return provider.requests[-1]


def history(call_id="call_1", said=(), result=()):
    call = ToolCallBlock(tool_call_id=call_id, tool_name="lookup", tool_kwargs={})
    found = ChatMessage(
        role="tool", blocks=[TextBlock(text="Found"), *result], additional_kwargs={"tool_call_id": call_id}
    )
    return HI, ChatMessage(role="assistant", blocks=[*said, call]), found


@pytest.mark.parametrize("name", CUT_STREAMS)
def test_a_cut_stream_ends_quietly(provider, name):
    provider.answer(*CUT_STREAMS[name])

    assert "".join(each.delta for each in llm(provider, name).stream_chat([HI])) == "Hel"


def test_a_closed_stream_leaves_its_connection_open(provider):
    provider.answer(*CUT_STREAMS["anthropic"], stays_open=True)
    model = llm(provider, "anthropic")

    async def is_closed():
        stream = await model.astream_chat_with_tools([TOOL], "Hi")
        await anext(stream)
        await stream.aclose()
        return await asyncio.to_thread(provider.closed_by_client.wait, 1)

    gc.disable()  # A collection would close it, at a time that nobody chose.
    try:
        assert not asyncio.run(is_closed())
    finally:
        gc.enable()


def test_an_error_repeats_the_key(provider):
    provider.answer(replies.ECHO, status=401)

    with pytest.raises(openai.AuthenticationError, match=replies.KEY):
        llm(provider, "openai").chat([HI])


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_broken_arguments_become_good_ones(provider, name):
    broken = '{"query": "order 17", "limit": 1'
    events = {
        "openai": replies.chat_events({"tool_calls": [replies.chat_call(broken)]}, finish_reason="tool_calls"),
        "anthropic": replies.message_events(replies.tool_use_block(broken), stop_reason="tool_use"),
    }
    provider.answer(replies.sse(events[name]), replies.SSE)
    model = llm(provider, name)

    *_, reply = model.stream_chat_with_tools([TOOL], "Hi")

    assert model.get_tool_calls_from_response(reply)[0].tool_kwargs == {"query": "order 17", "limit": 1}


def test_calls_of_one_tool_share_an_id(provider):
    calls = [{"function": {"name": "lookup", "arguments": {"query": query}}} for query in "ab"]
    provider.answer(replies.ollama(tool_calls=calls))
    model = llm(provider, "ollama")

    reply = model.chat_with_tools([TOOL], "Hi", allow_parallel_tool_calls=True)

    assert [call.tool_id for call in model.get_tool_calls_from_response(reply)] == ["lookup", "lookup"]


def test_streamed_text_with_a_line_separator_raises(provider):
    provider.answer(replies.ndjson([replies.ollama(content="a\u2028b")]), replies.NDJSON)

    with pytest.raises(json.JSONDecodeError):
        list(llm(provider, "ollama").stream_chat([HI]))


@pytest.mark.parametrize(
    "block",
    [{"type": "redacted_thinking", "data": "c2VhbA=="}, {"type": "thinking", "thinking": "", "signature": "c2VhbA=="}],
)
def test_reasoning_with_no_text_is_not_sent_back(provider, block):
    call = {"type": "tool_use", "id": "call_1", "name": "lookup", "input": {}}
    provider.answer(replies.message(block, call, stop_reason="tool_use"))
    said = llm(provider, "anthropic").chat_with_tools([TOOL], "Hi").message

    assert sent(provider, "anthropic", HI, said, history()[-1])["messages"][1]["content"] == [call]


def test_a_forced_choice_is_dropped(provider):
    assert sent(provider, "ollama", tool_required=True) == sent(provider, "ollama")


@pytest.mark.parametrize(("name", "call_id"), [("openai", "x" * 65), ("anthropic", "functions.lookup:0")])
def test_a_foreign_call_id_is_sent_as_it_is(provider, name, call_id):
    assert f'"id": "{call_id}"' in json.dumps(sent(provider, name, *history(call_id)))


def test_blank_text_is_sent(provider):
    body = sent(provider, "anthropic", *history(said=[TextBlock(text="\n\n")]))

    assert body["messages"][1]["content"][0] == {"type": "text", "text": "\n\n"}


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_bitmap_is_sent(provider, name):
    asking = ChatMessage(role="user", blocks=[ImageBlock(image=b"BM\xff\0", image_mimetype="image/bmp")])

    assert "image/bmp" in json.dumps(sent(provider, name, asking))


def test_an_image_in_a_result_is_dropped(provider):
    image = ImageBlock(image=b"\x89PNG\r\n\x1a\n", image_mimetype="image/png")

    assert sent(provider, "openai", *history(result=[image])) == sent(provider, "openai", *history())


def test_any_document_is_labelled_a_pdf(provider):
    asking = ChatMessage(role="user", blocks=[DocumentBlock(data=b"order,days\n17,3\n", document_mimetype="text/csv")])

    [document] = sent(provider, "anthropic", asking)["messages"][0]["content"]

    assert document["source"]["media_type"] == "application/pdf"


def test_parts_of_a_schema_are_dropped(provider):
    class Rating(BaseModel):
        owner: str | None
        stars: int = Field(ge=0)

    tool = FunctionTool.from_defaults(lambda owner, stars: "Rated", name="rate", fn_schema=Rating)

    [offered] = sent(provider, "ollama", tools=[tool])["tools"]

    assert offered["function"]["parameters"]["properties"] == {"owner": {}, "stars": {"type": "integer"}}
