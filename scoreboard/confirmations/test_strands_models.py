"""Shows the findings about Strands' models without the kit. Each test goes through an agent."""

import asyncio

import boto3
import pytest
import replies
from replies import EVENT_STREAM, KEY, SSE, candidate, chat_call, chat_events, converse_events, message_events, sse
from strands import Agent, tool
from strands.models import BedrockModel
from strands.models.anthropic import AnthropicModel
from strands.models.gemini import GeminiModel
from strands.models.openai import OpenAIModel

TEXT = {
    "openai": chat_events({"content": "Hal"}),
    "anthropic": message_events(replies.text_block("Hal")),
    "gemini": [candidate({"text": "Hal"}, finish_reason=None), candidate({"text": ""})],
    "bedrock": converse_events("Hal"),
}
HI = {"role": "user", "content": [{"text": "Hi"}]}


def model(name, url):
    client = {"base_url": url, "api_key": KEY, "max_retries": 0}
    match name:
        case "openai":
            return OpenAIModel(model_id="gpt-4.1-mini", client_args=client)
        case "anthropic":
            return AnthropicModel(model_id="claude-sonnet-4-6", client_args=client, max_tokens=4096)
        case "gemini":
            client = {"api_key": KEY, "http_options": {"base_url": url}}
            return GeminiModel(model_id="gemini-3-flash-preview", client_args=client)
    session = boto3.Session(aws_access_key_id="id", aws_secret_access_key=KEY, region_name="us-east-1")
    return BedrockModel(model_id="us.anthropic.claude-sonnet-4-5-20250929-v1:0", boto_session=session, endpoint_url=url)


def agent(name, provider, *streams, stays_open=False, **arguments):
    for events in streams:
        body = (replies.event_stream(events), EVENT_STREAM) if name == "bedrock" else (sse(events), SSE)
        provider.answer(*body, stays_open=stays_open)
    return Agent(model(name, provider.url), callback_handler=None, **arguments)


def sent(name, provider, prompt="Hi", **arguments):
    agent(name, provider, TEXT[name], **arguments)(prompt)
    return provider.requests[0]


def call(name, arguments):
    if name == "openai":
        return chat_events({"tool_calls": [chat_call(arguments)]}, finish_reason="tool_calls")
    if name == "anthropic":
        return message_events(replies.tool_use_block(arguments), stop_reason="tool_use")
    return converse_events(arguments=arguments, stop_reason="tool_use")


def history(call_id="call00001", result="Found.", status="success"):
    use = {"toolUse": {"toolUseId": call_id, "name": "lookup", "input": {}}}
    answer = {"toolResult": {"toolUseId": call_id, "status": status, "content": [{"text": result}]}}
    return [HI, {"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]


def file(kind, extension, **more):
    return [{"text": "Look."}, {kind: {"format": extension, "source": {"bytes": b"BM:\0\0\0"}, **more}}]


@tool
def lookup(query: str = "everything") -> str:
    """Look a thing up."""
    return f"Looked for {query}."


@pytest.mark.parametrize(("name", "kept"), [("openai", 1), ("anthropic", 3), ("gemini", 1), ("bedrock", 2)])
def test_a_cut_stream_ends_quietly(provider, name, kept):
    assert agent(name, provider, TEXT[name][:kept])("Hi").stop_reason == "end_turn"


@pytest.mark.parametrize("name", ["openai", "anthropic", "bedrock"])
def test_broken_arguments_become_empty_ones(provider, name):
    agent(name, provider, call(name, '{"query": "order 17"'), TEXT[name], tools=[lookup])("Hi")
    assert "Looked for everything." in str(provider.requests[1])


def test_broken_arguments_raise(provider):
    with pytest.raises(Exception, match="Unable to parse tool parameter JSON"):
        agent("anthropic", provider, call("anthropic", '{"query": "order 17",}'), tools=[lookup])("Hi")


def test_a_refusal_becomes_an_empty_answer(provider):
    result = agent("openai", provider, chat_events({"refusal": "I can't help with that."}))("Hi")
    assert (result.stop_reason, str(result).strip()) == ("end_turn", "")


def test_an_unknown_stop_reason_lets_calls_run(provider):
    turn = [candidate({"functionCall": {"name": "lookup", "args": {}}}, finish_reason="OTHER")]
    agent("gemini", provider, turn, TEXT["gemini"], tools=[lookup])("Hi")
    assert "Looked for everything." in str(provider.requests[1])


def test_a_line_separator_raises(provider):
    with pytest.raises(Exception, match="Failed to parse response as JSON"):
        agent("gemini", provider, [candidate({"text": "a\u2028b"})])("Hi")


def test_redacted_thinking_is_lost(provider):
    blocks = [{"type": "redacted_thinking", "data": "c2VhbGVk"}], replies.tool_use_block("{}")
    turn = message_events(*blocks, stop_reason="tool_use")
    agent("anthropic", provider, turn, TEXT["anthropic"], tools=[lookup])("Hi")
    assert [block["type"] for block in provider.requests[1]["messages"][1]["content"]] == ["tool_use"]


@pytest.mark.parametrize("name", ["openai", "gemini"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(replies.ECHO, status=401)
    with pytest.raises(Exception, match=KEY):
        agent(name, provider)("Hi")


def test_a_cancelled_stream_leaves_its_connection_open(provider):
    async def is_closed():
        made, has_begun = agent("bedrock", provider, TEXT["bedrock"][:2], stays_open=True), asyncio.Event()

        async def read():
            async for event in made.stream_async("Hi"):
                if "data" in event:
                    has_begun.set()

        task = asyncio.create_task(read())
        await asyncio.wait_for(has_begun.wait(), 30)
        task.cancel()
        return await asyncio.to_thread(provider.closed_by_client.wait, 2)

    assert not asyncio.run(is_closed())


@pytest.mark.parametrize(("name", "call_id"), [("openai", "c" * 65), ("anthropic", "a.b:0"), ("bedrock", "c" * 65)])
def test_a_foreign_call_id_is_sent(provider, name, call_id):
    assert repr(call_id) in str(sent(name, provider, history(call_id), tools=[lookup]))


def test_a_foreign_call_is_sent_without_a_signature(provider):
    request = sent("gemini", provider, history(), tools=[lookup])
    assert [list(part) for part in request["contents"][1]["parts"]] == [["functionCall"]]


def test_an_empty_error_is_sent(provider):
    request = sent("bedrock", provider, history(result="", status="error"), tools=[lookup])
    result = request["messages"][2]["content"][0]["toolResult"]
    assert (result["status"], result["content"]) == ("error", [{"text": ""}])


@pytest.mark.parametrize("name", ["openai", "bedrock"])
def test_a_bitmap_is_sent(provider, name):
    assert "Qk06AAAA" in str(sent(name, provider, file("image", "bmp")))


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        *((name, file("video", "mp4")) for name in ("openai", "anthropic", "bedrock")),
        ("anthropic", file("document", "docx", name="order")),
    ],
)
def test_unreadable_media_become_a_note(provider, name, prompt):
    request = str(sent(name, provider, prompt))
    assert "omitted" in request
    assert "Qk06AAAA" not in request


def test_an_empty_description_raises(provider):
    @tool(description="")
    def ping() -> str:
        return "Up."

    with pytest.raises(Exception, match=r"Invalid length for parameter toolConfig.*description"):
        sent("bedrock", provider, tools=[ping])
