"""What LiteLLM makes of replies, shown without the kit."""

import queue
import threading
import traceback

import litellm
import pytest
import replies
from litellm_calls import MODELS, TOOL, ask, saying, tool_use


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini", "ollama", "cerebras"])
def test_a_body_with_no_events_gives_an_empty_answer(provider, name):
    provider.answer("<html><body>Please sign in.</body></html>", "text/html")

    [choice] = [choice for chunk in ask(provider, name, stream=True) for choice in chunk.choices]

    assert (choice.delta.content, choice.finish_reason) == (None, "stop")


@pytest.mark.parametrize("name", ["openai", "gemini"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(replies.ECHO, status=401)

    with pytest.raises(litellm.AuthenticationError) as caught:
        ask(provider, name)

    assert replies.KEY in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("name", ["openai", "bedrock", "ollama", "cerebras"])
def test_think_tags_are_cut_out_of_any_answer(provider, name):
    provider.answer(saying(name, "<think>a</think> is a tag"))

    assert ask(provider, name).choices[0].message.content == " is a tag"


@pytest.mark.parametrize("name", MODELS)
def test_a_sync_call_logs_on_another_thread(provider, monkeypatch, name):
    threads = queue.Queue()
    monkeypatch.setattr(litellm, "success_callback", [lambda *_: threads.put(threading.current_thread())])

    ask(provider, name)

    assert threads.get(timeout=20).name.startswith("litellm-logging")


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("anthropic", replies.message({"type": "text", "text": "Hi"}, stop_reason="unforeseen_reason")),
        ("bedrock", replies.converse({"text": "Hi"}, stop_reason="unforeseen_reason")),
    ],
)
def test_an_unknown_stop_reason_becomes_an_ordinary_one(provider, name, answer):
    provider.answer(answer)

    reply = ask(provider, name)

    assert reply.choices[0].finish_reason == "stop"
    assert "unforeseen_reason" not in reply.model_dump_json()


def test_a_call_hides_the_token_limit(provider):
    provider.answer(replies.ollama("length", tool_calls=[{"function": {"name": "lookup", "arguments": {}}}]))

    reply = ask(provider, "ollama", tools=[TOOL])

    assert reply.choices[0].finish_reason == "tool_calls"
    assert "length" not in reply.model_dump_json()


THINKING = {
    "anthropic": [replies.message({"type": "thinking", "thinking": "Hi", "signature": "c2ln"})],
    "bedrock": [replies.converse({"reasoningContent": {"reasoningText": {"text": "Hi", "signature": "c2ln"}}})],
    "gemini": [replies.sse([replies.candidate({"text": "Hi", "thought": True})]), replies.SSE],
    "ollama": [replies.ndjson([replies.ollama(None, thinking="Hi"), replies.ollama()]), replies.NDJSON],
}


@pytest.mark.parametrize("name", THINKING)
def test_reasoning_tokens_are_estimated(provider, name):
    provider.answer(*THINKING[name])

    if name in ("gemini", "ollama"):
        *_, reply = ask(provider, name, stream=True, stream_options={"include_usage": True})
    else:
        reply = ask(provider, name)

    assert reply.usage.completion_tokens_details.reasoning_tokens == 1


def test_the_text_of_a_flagged_reply_is_dropped(provider):
    provider.answer(replies.candidate({"text": "Once upon"}, finish_reason="SAFETY"))

    [choice] = ask(provider, "gemini").choices

    assert (choice.message.content, choice.finish_reason) == (None, "content_filter")


def test_a_malformed_call_raises_a_server_error(provider):
    provider.answer(replies.candidate() | {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})

    with pytest.raises(litellm.InternalServerError, match="MALFORMED_FUNCTION_CALL"):
        ask(provider, "gemini", tools=[TOOL])


def test_a_call_that_bedrock_ran_is_given_to_the_caller(provider):
    result = {"toolResult": {"toolUseId": "tooluse_1", "status": "success", "content": [{"json": {"stdOut": "51"}}]}}
    call = tool_use(name="nova_code_interpreter", type="server_tool_use")
    provider.answer(replies.converse(call, result, {"text": "It is 51."}))

    [given] = ask(provider, "bedrock").choices[0].message.tool_calls

    assert (given.type, given.function.name) == ("function", "nova_code_interpreter")
