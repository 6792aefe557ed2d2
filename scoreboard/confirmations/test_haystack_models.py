"""Shows the findings about Haystack's chat generators without the kit."""

import pytest
import replies
from haystack.components.generators.chat import OpenAIChatGenerator, OpenAIResponsesChatGenerator
from haystack.dataclasses import ChatMessage, ImageContent, ToolCall
from haystack.utils import Secret
from haystack_integrations.components.generators.mistral import MistralChatGenerator
from replies import KEY, SSE, chat, chat_call, chat_events, response, sse

GENERATORS = {
    "openai": (OpenAIChatGenerator, "gpt-4.1-mini"),
    "responses": (OpenAIResponsesChatGenerator, "gpt-5-mini"),
    "mistral": (MistralChatGenerator, "magistral-medium-latest"),
}
ASK = [ChatMessage.from_user("Hi")]
CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "lookup", "arguments": "{}"}
BROKEN = '{"query": "order 17"} and more'


def run(name, provider, messages=ASK, **arguments):
    generator, model = GENERATORS[name]
    made = generator(model=model, api_base_url=provider.url, api_key=Secret.from_token(KEY), max_retries=0)
    return made.run(messages, **arguments)["replies"][0]


def sent(name, provider, messages=ASK, **arguments):
    provider.answer(response(replies.output_text("Hi")) if name == "responses" else chat(content="Hi"))
    run(name, provider, messages, **arguments)
    return provider.requests[0]


def streamed(name, provider, events):
    provider.answer(sse(events), SSE)
    return run(name, provider, streaming_callback=lambda chunk: None)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("openai", chat("tool_calls", tool_calls=[chat_call(BROKEN)])),
        ("responses", response(CALL | {"arguments": BROKEN})),
        ("mistral", chat("tool_calls", tool_calls=[chat_call(BROKEN)])),
        ("mistral", chat("tool_calls", tool_calls=[chat_call("")])),
    ],
)
def test_a_broken_call_is_dropped(provider, name, answer):
    provider.answer(answer)
    reply = run(name, provider)
    assert (reply.tool_calls, reply.meta["finish_reason"]) == ([], "tool_calls")


@pytest.mark.parametrize("name", GENERATORS)
def test_a_cut_stream_ends_quietly(provider, name):
    events = replies.response_events("Hal")[:4] if name == "responses" else chat_events({"content": "Hal"})[:1]
    assert streamed(name, provider, events).text == "Hal"


@pytest.mark.parametrize(("name", "call_id"), [("openai", "c" * 65), ("responses", "c" * 65), ("mistral", "call_1")])
def test_a_foreign_call_id_is_sent(provider, name, call_id):
    call = ToolCall("lookup", {}, call_id)
    request = sent(
        name, provider, [*ASK, ChatMessage.from_assistant(tool_calls=[call]), ChatMessage.from_tool("No.", call)]
    )
    seen = request["input"][1]["call_id"] if name == "responses" else request["messages"][1]["tool_calls"][0]["id"]
    assert seen == call_id


@pytest.mark.parametrize("name", ["openai", "responses"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(replies.ECHO, status=401)
    with pytest.raises(Exception, match=KEY):
        run(name, provider)


@pytest.mark.parametrize("name", ["openai", "responses"])
def test_a_bitmap_is_sent(provider, name):
    message = ChatMessage.from_user(content_parts=["Look.", ImageContent("Qk06AAAA", "image/bmp")])
    assert "data:image/bmp;base64,Qk06AAAA" in str(sent(name, provider, [message]))


@pytest.mark.parametrize(("name", "temperature"), [("openai", 2.5), ("responses", 2.5), ("responses", 0.5)])
def test_a_refused_option_is_sent(provider, name, temperature):
    assert sent(name, provider, generation_kwargs={"temperature": temperature})["temperature"] == temperature


def test_text_goes_back_after_the_calls_and_without_its_id(provider):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    provider.answer(response(reasoning, replies.output_text("One moment."), CALL))
    reply = run("responses", provider)
    run("responses", provider, [*ASK, reply, ChatMessage.from_tool("Found.", reply.tool_call)])
    assert provider.requests[1]["input"][1:4] == [reasoning, CALL, {"role": "assistant", "content": "One moment."}]


def test_an_unknown_stop_reason_becomes_an_ordinary_one(provider):
    provider.answer(response(CALL, status="incomplete", incomplete_details={"reason": "max_messages"}))
    assert run("responses", provider).meta["finish_reason"] == "tool_calls"


def test_streamed_thinking_raises(provider):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    with pytest.raises(TypeError, match="expected str instance, list found"):
        streamed("mistral", provider, chat_events({"content": [thinking]}, {"content": "Hi"}))
