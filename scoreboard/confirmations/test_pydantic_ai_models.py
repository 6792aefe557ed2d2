"""Shows the findings about Pydantic AI's models without the kit."""

import asyncio
import json
from pkgutil import resolve_name

import boto3
import pytest
import replies
from anthropic import AsyncAnthropicVertex
from mistralai.client import Mistral
from openai import AsyncOpenAI
from pydantic_ai import Agent, ModelAPIError, ModelHTTPError, ToolDefinition, messages as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from replies import EVENT_STREAM, KEY, SSE, candidate, chat, chat_events, sse

MODELS = {
    "openai": ("openai:OpenAIChatModel", "openai:OpenAIProvider", "gpt-4.1-mini"),
    "responses": ("openai:OpenAIResponsesModel", "openai:OpenAIProvider", "gpt-5-mini"),
    "anthropic": ("anthropic:AnthropicModel", "anthropic:AnthropicProvider", "claude-sonnet-4-6"),
    "vertex": ("anthropic:AnthropicModel", "anthropic:AnthropicProvider", "claude-sonnet-4-6"),
    "google": ("google:GoogleModel", "google:GoogleProvider", "gemini-3-flash-preview"),
    "bedrock": (
        "bedrock:BedrockConverseModel",
        "bedrock:BedrockProvider",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    ),
    "groq": ("groq:GroqModel", "groq:GroqProvider", "openai/gpt-oss-120b"),
    "mistral": ("mistral:MistralModel", "mistral:MistralProvider", "voxtral-small-latest"),
    "openrouter": ("openrouter:OpenRouterModel", "openrouter:OpenRouterProvider", "anthropic/claude-sonnet-4.5"),
}
ASK = [ai.ModelRequest.user_text_prompt("Hi")]


def connection(name, url):
    match name:
        case "vertex":
            client = AsyncAnthropicVertex(base_url=url, access_token=KEY, project_id="p", region="global")
            return {"anthropic_client": client}
        case "bedrock":
            session = boto3.Session(aws_access_key_id="id", aws_secret_access_key=KEY, region_name="us-east-1")
            return {"bedrock_client": session.client("bedrock-runtime", endpoint_url=url)}
        case "mistral":
            return {"mistral_client": Mistral(server_url=url, api_key=KEY)}
        case "openrouter":
            return {"openai_client": AsyncOpenAI(base_url=url, api_key=KEY)}
    return {"base_url": url, "api_key": KEY}


def model(name, provider):
    model_class, provider_class, model_name = MODELS[name]
    made = resolve_name(f"pydantic_ai.providers.{provider_class}")(**connection(name, provider.url))
    return resolve_name(f"pydantic_ai.models.{model_class}")(model_name, provider=made)


def ask(name, provider, messages=ASK, **arguments):
    return asyncio.run(model_request(model(name, provider), messages, **arguments))


def sent(name, provider, messages=ASK, **arguments):
    """The provider refuses the request, since one refusal suits every dialect."""
    provider.answer({"error": {"message": "No.", "code": 400}}, status=400)
    with pytest.raises(ModelHTTPError):
        ask(name, provider, messages, **arguments)
    return provider.requests[-1]


def streamed(name, provider):
    async def read():
        async with model_request_stream(model(name, provider), ASK) as stream:
            async for _ in stream:
                pass
        return stream.get()

    return asyncio.run(read())


def history(*before, call_id="call00001", arguments="{}", result="Found.", outcome="success"):
    turn = ai.ModelResponse([*before, ai.ToolCallPart("lookup", arguments, call_id)])
    return [*ASK, turn, ai.ModelRequest([ai.ToolReturnPart("lookup", result, call_id, outcome=outcome)])]


@pytest.mark.parametrize("name", ["openai", "bedrock", "groq", "openrouter"])
def test_a_cut_stream_ends_quietly(provider, name):
    if name == "bedrock":
        provider.answer(replies.event_stream(replies.converse_events("Hal")[:2]), EVENT_STREAM)
    else:
        provider.answer(sse(chat_events({"content": "Hal"})[:1]), SSE)
    reply = streamed(name, provider)
    assert (reply.text, reply.state) == ("Hal", "complete")


@pytest.mark.parametrize("body", [{}, {"error": {"code": 500, "message": "It failed.", "status": "INTERNAL"}}])
def test_a_body_without_candidates_is_an_empty_reply(provider, body):
    provider.answer(body)
    reply = ask("google", provider)
    assert (reply.parts, reply.state, reply.finish_reason) == ([], "complete", None)


@pytest.mark.parametrize("name", ["openai", "responses", "google"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(replies.ECHO, status=401)
    with pytest.raises(ModelHTTPError, match=KEY):
        ask(name, provider)


def test_an_error_in_a_stream_loses_its_message(provider):
    error = {"message": "The model is overloaded.", "type": "server_error", "param": None, "code": None}
    provider.answer(sse([chat_events({"content": "Hal"})[0], {"error": error}]), SSE)
    with pytest.raises(ModelAPIError, match="validation errors") as raised:
        streamed("mistral", provider)
    assert "The model is overloaded." not in str(raised.value)


def test_a_cancelled_stream_leaves_its_connection_open(provider):
    async def is_closed():
        google, has_begun = model("google", provider), asyncio.Event()

        async def read():
            async with model_request_stream(google, ASK) as stream:
                async for _ in stream:
                    has_begun.set()
                    await asyncio.sleep(60)

        task = asyncio.create_task(read())
        await asyncio.wait_for(has_begun.wait(), 30)
        task.cancel()
        await asyncio.wait([task])
        return await asyncio.to_thread(provider.closed_by_client.wait, 2)

    provider.answer(sse([candidate({"text": "Hal"}, finish_reason=None)]), SSE, stays_open=True)
    assert not asyncio.run(is_closed())


@pytest.mark.parametrize(("name", "tag"), [("openai", "think"), ("groq", "think"), ("openrouter", "thinking")])
def test_think_tags_are_cut_out_of_any_answer(provider, name, tag):
    provider.answer(chat(content=f"<{tag}>a</{tag}> is a tag") | {"provider": "OpenAI"})
    assert ask(name, provider).text == " is a tag"


def test_reasoning_goes_back_as_text(provider):
    provider.answer(chat("tool_calls", reasoning="Let me see.", tool_calls=[replies.chat_call()]))
    turn = ask("groq", provider)
    ask("groq", provider, [*ASK, turn, history()[-1]])
    assert provider.requests[1]["messages"][-2]["content"] == "<think>\nLet me see.\n</think>"


@pytest.mark.parametrize(
    ("name", "kept", "dropped"),
    [
        ("openai", {}, {"thinking": "low"}),
        ("mistral", {}, {"thinking": "low"}),
        ("responses", {}, {"temperature": 2.5, "top_p": 0.85, "stop_sequences": ["END"], "seed": 7}),
        ("responses", {}, {"temperature": 0.35}),
        ("anthropic", {}, {"temperature": 0.35, "top_p": 0.85, "seed": 7}),
        ("anthropic", {}, {"temperature": 1.5}),
        ("vertex", {}, {"seed": 7}),
        ("vertex", {"temperature": 0.45}, {"top_p": 0.65}),
        ("bedrock", {}, {"seed": 7, "parallel_tool_calls": False}),
        ("bedrock", {"temperature": 0.45}, {"top_p": 0.65}),
        ("google", {}, {"parallel_tool_calls": False}),
    ],
)
def test_an_option_is_dropped(provider, name, kept, dropped):
    tools = ModelRequestParameters(function_tools=[ToolDefinition(name="lookup")])
    first, second = (
        sent(name, provider, model_settings=each, model_request_parameters=tools) for each in (kept, kept | dropped)
    )
    assert first == second


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        *((name, "temperature", 2.5) for name in ("openai", "vertex", "google", "bedrock", "groq")),
        *((name, "stop_sequences", list("abcdef")) for name in ("openai", "google", "groq")),
        *((name, "stop_sequences", ["\n\n"]) for name in ("anthropic", "vertex", "bedrock")),
        ("responses", "max_tokens", 12),
    ],
)
def test_a_refused_option_is_sent(provider, name, setting, value):
    assert f": {json.dumps(value)}" in json.dumps(sent(name, provider, model_settings={setting: value}))


@pytest.mark.parametrize(
    ("name", "media_type"),
    [*((name, "image/bmp") for name in ("openai", "responses", "anthropic", "vertex")), ("bedrock", "video/mp4")],
)
def test_refused_media_are_sent(provider, name, media_type):
    prompt = ai.UserPromptPart(["Look.", ai.BinaryContent(b"BM:\0\0\0", media_type=media_type)])
    assert "Qk06AAAA" in str(sent(name, provider, [ai.ModelRequest([prompt])]))


@pytest.mark.parametrize(
    ("name", "call_id"), [("openai", "c" * 65), ("responses", "c" * 65), ("vertex", "a.b:0"), ("bedrock", "c" * 65)]
)
def test_a_foreign_call_id_is_sent(provider, name, call_id):
    assert repr(call_id) in str(sent(name, provider, history(call_id=call_id)))


def test_only_an_agent_fits_call_ids_to_mistral(provider):
    messages = history(call_id="call_1")
    assert "'call_1'" in str(sent("mistral", provider, messages))
    with pytest.raises(ModelHTTPError):
        asyncio.run(Agent(model("mistral", provider)).run(message_history=messages))
    assert "'call_1'" not in str(provider.requests[1])


@pytest.mark.parametrize(
    ("name", "messages", "blank"),
    [
        *((name, history(ai.TextPart("\n\n")), "\n\n") for name in ("anthropic", "vertex", "bedrock")),
        ("bedrock", history(result="", outcome="failed"), ""),
    ],
)
def test_blank_content_is_sent(provider, name, messages, blank):
    assert f"'text': {blank!r}" in str(sent(name, provider, messages)["messages"])


def test_an_empty_key_is_sent_back(provider):
    request = sent("bedrock", provider, history(arguments='{"": 1}'))
    assert request["messages"][1]["content"][0]["toolUse"]["input"] == {"": 1}


@pytest.mark.parametrize("name", ["anthropic", "vertex", "bedrock"])
def test_a_map_in_an_output_schema_is_closed(provider, name):
    counts = {"type": "object", "additionalProperties": {"type": "integer"}}
    output = OutputObjectDefinition({"type": "object", "properties": {"counts": counts}, "required": ["counts"]})
    parameters = ModelRequestParameters(output_mode="native", output_object=output)
    request = sent(name, provider, model_request_parameters=parameters)
    if name == "bedrock":
        schema = json.loads(request["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"])
    else:
        schema = request["output_config"]["format"]["schema"]
    assert schema["properties"]["counts"]["additionalProperties"] is False


def test_instructions_are_stripped(provider):
    messages = [ai.ModelRequest.user_text_prompt("Hi", instructions="  Be brief.\n")]
    assert sent("responses", provider, messages)["instructions"] == "Be brief."


def test_a_document_moves_before_the_text_for_a_cache_point(provider):
    prompt = ai.UserPromptPart(["Read this.", ai.BinaryContent(b"a,b", media_type="text/csv")])

    request = sent("bedrock", provider, [ai.ModelRequest([prompt])], model_settings={"cache": True})

    assert [next(iter(block)) for block in request["messages"][0]["content"]] == ["document", "text", "cachePoint"]


def test_a_call_that_timed_out_keeps_its_connection(provider):
    async def is_closed():
        with pytest.raises(Exception, match=r"(?i)time"):
            await model_request(model("bedrock", provider), ASK, model_settings={"request_timeout": 1})
        return await asyncio.to_thread(provider.closed_by_client.wait, 1)

    provider.answer(b"", stays_open=True)

    assert not asyncio.run(is_closed())
    assert provider.requests
