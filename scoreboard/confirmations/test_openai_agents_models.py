"""The findings about the models of the OpenAI Agents SDK, shown without the kit."""

import asyncio
import json

import openai
import pytest
import replies
from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel, Runner

MODELS = {"chat": (OpenAIChatCompletionsModel, "gpt-4.1-mini"), "responses": (OpenAIResponsesModel, "gpt-5-mini")}
ANSWERS = {"chat": replies.chat(content="Hello"), "responses": replies.response(replies.output_text("Hello"))}
HI = {"role": "user", "content": "Hi"}


def agent(provider, api, **settings):
    kind, name = MODELS[api]
    client = openai.AsyncOpenAI(base_url=provider.url, api_key=replies.KEY, max_retries=0)
    return Agent("desk", model=kind(name, client), model_settings=ModelSettings(**settings))


def sent(provider, api, *items, **settings):
    provider.answer(ANSWERS[api])
    asyncio.run(Runner.run(agent(provider, api, **settings), list(items or [HI])))
    return provider.requests[-1]


def call_and_result(call_id="call_1", output="Found"):
    call = {"type": "function_call", "call_id": call_id, "name": "lookup", "arguments": "{}"}
    return call, {"type": "function_call_output", "call_id": call_id, "output": output}


def image(media_type):
    return {"type": "input_image", "image_url": f"data:{media_type};base64,AAAA", "detail": "auto"}


@pytest.mark.parametrize(
    "events",
    [replies.chat_events({"content": "Hel"})[:1], replies.chat_events({"content": "Hel"}, finish_reason="error")],
    ids=["cut", "ended with an error"],
)
def test_a_cut_stream_ends_quietly(provider, events):
    provider.answer(replies.sse(events), replies.SSE)

    async def answer():
        run = Runner.run_streamed(agent(provider, "chat"), "Hi")
        async for _ in run.stream_events():
            pass
        return run.final_output

    assert asyncio.run(answer()) == "Hel"


@pytest.mark.parametrize("api", MODELS)
def test_an_error_repeats_the_key(provider, api):
    provider.answer(replies.ECHO, status=401)

    with pytest.raises(openai.AuthenticationError, match=replies.KEY):
        asyncio.run(Runner.run(agent(provider, api), "Hi"))


@pytest.mark.parametrize(
    ("api", "setting", "field", "value"),
    [
        ("responses", "temperature", "temperature", 0.5),
        ("responses", "temperature", "temperature", 2.5),
        ("responses", "max_tokens", "max_output_tokens", 12),
        ("chat", "temperature", "temperature", 2.5),
        ("chat", "tool_choice", "tool_choice", "auto"),
    ],
)
def test_an_option_that_the_provider_refuses_is_sent(provider, api, setting, field, value):
    body = sent(provider, api, **{setting: value})

    assert body[field] == value
    assert not body.get("tools")


@pytest.mark.parametrize("api", MODELS)
def test_a_foreign_call_id_is_sent_as_it_is(provider, api):
    assert "x" * 65 in json.dumps(sent(provider, api, HI, *call_and_result("x" * 65)))


@pytest.mark.parametrize("api", MODELS)
def test_a_bitmap_is_sent(provider, api):
    assert "image/bmp" in json.dumps(sent(provider, api, {"role": "user", "content": [image("image/bmp")]}))


def test_an_image_in_a_result_is_dropped(provider):
    output = [{"type": "input_text", "text": "Found"}, image("image/png")]

    body = json.dumps(sent(provider, "chat", HI, *call_and_result(output=output)))

    assert "Found" in body
    assert "image/png" not in body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], {"role": "assistant", "content": "I have asked."}),
        ([replies.output_text("One moment.")], replies.output_text("I have asked.") | {"id": "msg_2"}),
    ],
    ids=["a plain message", "a second output message"],
)
def test_text_after_a_call_parts_it_from_its_result(provider, before, after):
    call, result = call_and_result()

    *_, calling, between, answering = sent(provider, "chat", HI, *before, call, after, result)["messages"]

    assert calling["tool_calls"]
    assert between == {"role": "assistant", "content": "I have asked."}
    assert answering["role"] == "tool"
