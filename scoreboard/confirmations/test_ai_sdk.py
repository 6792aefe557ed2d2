"""The findings about the Vercel AI SDK. Each test makes its call in Node, through `call_ai_sdk.mjs`."""

import json
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest
from replies import ECHO, KEY, candidate, chat, chat_call, message, output_text, response

MODELS = {
    "openai": ("@ai-sdk/openai", "createOpenAI", "chat", "gpt-4.1-mini"),
    "responses": ("@ai-sdk/openai", "createOpenAI", "responses", "gpt-5-mini"),
    "anthropic": ("@ai-sdk/anthropic", "createAnthropic", "languageModel", "claude-sonnet-4-6"),
    "google": ("@ai-sdk/google", "createGoogleGenerativeAI", "languageModel", "gemini-3-flash-preview"),
    "mistral": ("@ai-sdk/mistral", "createMistral", "languageModel", "mistral-small-latest"),
}
ANSWERS = {
    "openai": chat(content="{}"),
    "responses": response(output_text("{}")),
    "anthropic": message({"type": "text", "text": "{}"}),
    "google": candidate({"text": "{}"}),
    "mistral": chat(content="{}"),
}
ASK = {"role": "user", "content": "Hello"}
PNG, BMP, WAV = (b64encode(start + bytes(24)).decode() for start in (b"\x89PNG\r\n\x1a\n", b"BM", b"RIFF\0\0\0\0WAVE"))


def generate(provider, name, **settings):
    model = dict(zip(("source", "factory", "method", "model"), MODELS[name], strict=True))
    call = {**model, "baseURL": provider.url, "apiKey": KEY, "messages": [ASK], **settings}
    command = ["node", Path(__file__).with_name("call_ai_sdk.mjs"), sys.prefix]
    return json.loads(subprocess.check_output(command, input=json.dumps(call).encode(), timeout=120))


def sent(provider, name, **settings):
    """Give the request of a call that succeeds, and its warnings."""
    provider.answer(ANSWERS[name])
    warnings = generate(provider, name, **settings)["warnings"]
    return provider.requests[0], warnings


def calling(name, *inputs):
    """Give a reply with one call for each input. All of them have the same id."""
    call_id = "call00001"
    if name == "responses":
        item = {"type": "function_call", "status": "completed", "call_id": call_id, "name": "lookup"}
        return response(*(item | {"id": f"fc_{at}", "arguments": json.dumps(each)} for at, each in enumerate(inputs)))
    if name == "anthropic":
        blocks = [{"type": "tool_use", "id": call_id, "name": "lookup", "input": each} for each in inputs]
        return message(*blocks, stop_reason="tool_use")
    if name == "google":
        return candidate(*({"functionCall": {"id": call_id, "name": "lookup", "args": each}} for each in inputs))
    calls = [chat_call(json.dumps(each), call_id=call_id) | {"index": at} for at, each in enumerate(inputs)]
    return chat("tool_calls", tool_calls=calls)


def history(*before, call_id="call00001", kind="text", value="Done"):
    call = {"toolCallId": call_id, "toolName": "lookup"}
    return [
        ASK,
        {"role": "assistant", "content": [*before, {"type": "tool-call", **call, "input": {}}]},
        {"role": "tool", "content": [{"type": "tool-result", **call, "output": {"type": kind, "value": value}}]},
    ]


def file(media_type, data):
    return {"type": "file", "mediaType": media_type, "data": {"type": "data", "data": data}}


def result_with(media_type, data):
    return history(kind="content", value=[{"type": "text", "text": "Done"}, file(media_type, data)])


@pytest.mark.parametrize("name", MODELS)
def test_calls_with_one_id_get_the_first_ones_arguments(provider, name):
    provider.answer(calling(name, {"query": "one"}, {"query": "two"}))
    assert generate(provider, name)["inputs"] == [{"query": "one"}, {"query": "one"}]


@pytest.mark.parametrize("name", MODELS)
def test_a_big_integer_is_rounded(provider, name):
    provider.answer(calling(name, {"count": 2**53 + 1}))
    assert generate(provider, name)["inputs"] == [{"count": 2**53}]


@pytest.mark.parametrize("name", ["openai", "responses", "google"])
def test_an_error_repeats_the_key(provider, name):
    provider.answer(ECHO, status=401)
    assert KEY in generate(provider, name)["error"]


@pytest.mark.parametrize("name", ["openai", "responses"])
def test_an_open_schema_is_sent_as_strict(provider, name):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    request, _ = sent(provider, name, schema=schema)
    wanted = request["response_format"]["json_schema"] if name == "openai" else request["text"]["format"]
    assert (wanted["strict"], wanted["schema"]) == (True, schema)


@pytest.mark.parametrize(
    ("name", "option", "field", "value"),
    [
        ("openai", "stopSequences", "stop", list("abcde")),
        ("openai", "temperature", "temperature", 2.5),
        ("responses", "maxOutputTokens", "max_output_tokens", 5),
        ("anthropic", "stopSequences", "stop_sequences", [" "]),
        ("google", "stopSequences", "stopSequences", list("abcdef")),
        ("google", "temperature", "temperature", 2.5),
    ],
)
def test_an_option_that_the_provider_refuses_is_sent(provider, name, option, field, value):
    request, _ = sent(provider, name, **{option: value})
    assert request.get("generationConfig", request)[field] == value


@pytest.mark.parametrize(
    ("name", "option", "value", "beside"),
    [
        ("responses", "topP", 0.85, {}),
        ("responses", "temperature", 0.25, {}),
        ("responses", "temperature", 2.5, {}),
        ("responses", "stopSequences", ["END"], {}),
        ("responses", "seed", 4711, {}),
        ("anthropic", "seed", 4711, {}),
        ("anthropic", "topP", 0.85, {"temperature": 0.25}),
    ],
)
def test_an_option_is_dropped_with_a_warning(provider, name, option, value, beside):
    request, warnings = sent(provider, name, **{option: value}, **beside)
    assert value not in request.values()
    assert [each["feature"] for each in warnings] == [option]


def test_a_high_temperature_is_lowered(provider):
    request, warnings = sent(provider, "anthropic", temperature=1.5)
    assert (request["temperature"], warnings[0]["feature"]) == (1, "temperature")


@pytest.mark.parametrize(
    ("name", "messages", "media_type"),
    [
        *(
            (name, [{"role": "user", "content": [file("image/bmp", BMP)]}], "image/bmp")
            for name in ("openai", "responses", "anthropic")
        ),
        ("responses", result_with("audio/wav", WAV), "audio/wav"),
    ],
)
def test_media_that_the_provider_refuses_are_sent(provider, name, messages, media_type):
    request, _ = sent(provider, name, messages=messages)
    assert media_type in json.dumps(request)


@pytest.mark.parametrize("name", ["anthropic", "mistral"])
def test_audio_in_a_result_is_dropped(provider, name):
    request, warnings = sent(provider, name, messages=result_with("audio/wav", WAV))
    assert "Done" in json.dumps(request)
    assert WAV not in json.dumps(request)
    assert "audio/wav" in warnings[0]["message"]


def test_an_image_in_a_result_is_sent_as_json_text(provider):
    request, warnings = sent(provider, "openai", messages=result_with("image/png", PNG))
    assert json.loads(request["messages"][-1]["content"])[1] == file("image/png", PNG)
    assert not warnings


@pytest.mark.parametrize(
    ("name", "call_id"),
    [("openai", "c" * 65), ("responses", "c" * 65), ("anthropic", "functions.lookup:0"), ("mistral", "call_1")],
)
def test_a_foreign_call_id_is_sent(provider, name, call_id):
    request, _ = sent(provider, name, messages=history(call_id=call_id))
    assert json.dumps(request).count(f'"{call_id}"') == 2


@pytest.mark.parametrize(
    ("messages", "at", "block"),
    [
        (history({"type": "text", "text": "\n\n"}), 1, {"type": "text", "text": "\n\n"}),
        (history(kind="error-text", value=""), 2, {"content": "", "is_error": True}),
    ],
)
def test_blank_content_is_sent(provider, messages, at, block):
    request, _ = sent(provider, "anthropic", messages=messages)
    assert block.items() <= request["messages"][at]["content"][0].items()


@pytest.mark.parametrize("body", [{}, {"error": {"code": 500, "message": "It failed.", "status": "INTERNAL"}}])
def test_a_body_that_is_no_reply_gives_an_empty_one(provider, body):
    provider.answer(body)
    assert generate(provider, "google") == {"inputs": [], "warnings": []}
