"""What LiteLLM sends, shown without the kit."""

import json

import pytest
import replies
from litellm_calls import HI, TOOL, ask, tool_use

STOPS = ["s1", "s2", "s3", "s4", "s5", "s6"]


def sent(provider, name, *messages, **options):
    ask(provider, name, messages or [HI], **options)
    # LiteLLM also asks Ollama about the model.
    return [body for body in provider.requests if "messages" in body or "contents" in body][-1]


def replayed(provider, name, answer, **options):
    provider.answer(answer)
    said = ask(provider, name, tools=[TOOL]).choices[0].message
    result = {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": "Found"}
    return sent(provider, name, HI, said, result, **options)


def formatted(schema):
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def asking_about(part):
    return {"role": "user", "content": [{"type": "text", "text": "Hi"}, part]}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {"temperature": 2.5}) for name in ("openai", "gemini")),
        *(
            (name, options)
            for name in ("anthropic", "bedrock")
            for options in ({"temperature": 1.5}, {"temperature": 0.45, "top_p": 0.65}, {"stop": ["\n\n"]})
        ),
    ],
)
def test_an_option_that_the_provider_refuses_is_sent(provider, name, options):
    body = json.dumps(sent(provider, name, **options))

    assert all(f": {json.dumps(value)}" in body for value in options.values())


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini", "bedrock", "ollama", "cerebras"])
def test_only_four_stop_strings_are_sent(provider, name):
    assert json.dumps(STOPS[:4]) in json.dumps(sent(provider, name, stop=STOPS))


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("gemini", {"parallel_tool_calls": False}),
        ("ollama", {"tool_choice": "required"}),
        ("ollama", {"tool_choice": "none"}),
    ],
)
def test_an_option_that_the_provider_lacks_is_dropped(provider, name, option):
    assert sent(provider, name, tools=[TOOL], **option) == sent(provider, name, tools=[TOOL])


@pytest.mark.parametrize("name", ["anthropic", "bedrock"])
def test_audio_is_left_out(provider, name):
    audio = {"type": "input_audio", "input_audio": {"data": "UklGRg==", "format": "wav"}}

    assert sent(provider, name, asking_about(audio)) == sent(provider, name)


def test_an_images_url_is_sent_to_ollama_as_its_data(provider):
    url = f"{provider.url}/parcel.png"

    body = sent(provider, "ollama", asking_about({"type": "image_url", "image_url": {"url": url}}))

    assert body["messages"][0]["images"] == [url]


def test_a_tool_that_nobody_offered_is_sent(provider):
    call = {"type": "tool_use", "id": "toolu_1", "name": "lookup", "input": {}}

    body = replayed(provider, "anthropic", replies.message(call, stop_reason="tool_use"))

    assert [tool["name"] for tool in body["tools"]] == ["dummy_tool"]


def test_a_recursive_output_schema_loses_its_definitions(provider):
    node = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}}
    schema = {"type": "object", "properties": {"root": {"$ref": "#/$defs/Node"}}, "$defs": {"Node": node}}

    body = json.dumps(sent(provider, "anthropic", response_format=formatted(schema)))

    assert '"#/$defs/Node"' in body
    assert '"$defs"' not in body


def test_an_output_schema_is_sent_beside_tools(provider):
    body = sent(provider, "ollama", tools=[TOOL], response_format=formatted({"type": "object"}))

    assert body["format"]
    assert body["tools"]


def test_a_reference_in_a_tools_schema_is_not_written_out(provider):
    properties = {"photo": {"$ref": "#/$defs/Photo"}}
    schema = {"type": "object", "properties": properties, "$defs": {"Photo": {"type": "object"}}}

    body = sent(provider, "ollama", tools=[{"type": "function", "function": {"name": "rate", "parameters": schema}}])

    assert body["tools"][0]["function"]["parameters"]["properties"] == {"photo": {"$ref": "#/$defs/Photo"}}


def test_a_call_with_an_empty_key_is_sent_back(provider):
    answer = replies.converse(tool_use(input={"extra": {"": 1}}), stop_reason="tool_use")

    body = replayed(provider, "bedrock", answer, tools=[TOOL])

    assert body["messages"][1]["content"][0]["toolUse"]["input"] == {"extra": {"": 1}}


def test_a_repaired_name_is_too_long(provider):
    answer = replies.converse(tool_use(name="_" + "x" * 63), stop_reason="tool_use")

    body = replayed(provider, "bedrock", answer, tools=[TOOL])

    assert len(body["messages"][1]["content"][0]["toolUse"]["name"]) == 65


def test_reasoning_goes_back_to_cerebras_under_another_name(provider):
    answer = replies.chat("tool_calls", reasoning="Hmm", tool_calls=[replies.chat_call()])

    assert replayed(provider, "cerebras", answer, tools=[TOOL])["messages"][1]["reasoning_content"] == "Hmm"


def test_a_name_that_starts_with_an_underscore_is_changed(provider):
    tool = {"type": "function", "function": TOOL["function"] | {"name": "_v2"}}

    body = sent(provider, "bedrock", tools=[tool])

    assert body["toolConfig"]["tools"][0]["toolSpec"]["name"] == "a_v2"
