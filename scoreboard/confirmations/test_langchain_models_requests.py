"""What LangChain's chat models send."""

import json

import pytest
import replies
from langchain_chat import after, chat_model, history, sent, tool
from langchain_core.messages import HumanMessage

DATA = "AAAA"


def media(kind, mime_type):
    return {"type": kind, "mime_type": mime_type, "base64": DATA}


def prompt(kind, mime_type):
    return [HumanMessage([{"type": "text", "text": "Hello"}, media(kind, mime_type)])]


def output(tools=(), **properties):
    named = {"name": "answer", "schema": {"type": "object", "properties": properties}}
    return {"tools": list(tools), "response_format": {"type": "json_schema", "json_schema": named}}


def output_properties(name, body):
    if name == "anthropic":
        return body["output_config"]["format"]["schema"]["properties"]
    return json.loads(body["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"])["properties"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {"temperature": 2.5}) for name in ("openai", "azure", "groq")),
        *((name, {"stop": list("abcde")}) for name in ("openai", "azure", "groq")),
        *((name, {"temperature": 1.5}) for name in ("anthropic", "aws")),
        *((name, {"stop": ["\n\n\n"]}) for name in ("anthropic", "aws")),
        *((name, {"temperature": 0.45, "top_p": 0.65}) for name in ("anthropic", "aws")),
        ("google", {"stop": list("abcdef")}),
        ("responses", {"max_tokens": 12}),
    ],
)
def test_an_option_that_the_provider_refuses_is_sent(provider, name, options):
    body = sent(name, provider, **options)
    fields = body.get("inferenceConfig") or body.get("generationConfig") or body
    assert all(value in fields.values() for value in options.values())


def test_an_output_schema_is_sent_beside_tools(provider):
    assert {"tools", "response_format"} <= sent("groq", provider, bound=output([tool()])).keys()


@pytest.mark.filterwarnings("ignore:reasoning_effort is not supported")
@pytest.mark.parametrize(
    ("name", "usual", "options"),
    [
        ("responses", {}, {"temperature": 0.35}),
        ("responses", {}, {"temperature": 2.5}),
        ("responses", {}, {"stop": ["END"]}),
        ("aws", {}, {"reasoning_effort": "low"}),
        ("ollama", {"bound": {"tools": [tool()]}}, {"bound": {"tools": [tool()], "tool_choice": "any"}}),
    ],
)
def test_an_option_that_the_provider_lacks_is_dropped(provider, name, usual, options):
    assert sent(name, provider, **options) == sent(name, provider, **usual)


@pytest.mark.parametrize(
    ("name", "kind", "mime_type"),
    [
        *((name, "image", "image/bmp") for name in ("openai", "azure", "responses", "anthropic")),
        ("aws", "video", "video/mp4"),
    ],
)
def test_media_that_the_provider_cannot_take_are_sent(provider, name, kind, mime_type):
    body = json.dumps(sent(name, provider, prompt(kind, mime_type)))
    assert DATA in body
    assert mime_type.split("/")[1] in body


def test_audio_is_dropped_for_the_responses_api(provider, recwarn):
    [message] = sent("responses", provider, prompt("audio", "audio/wav"))["input"]
    assert message["content"] == [{"type": "input_text", "text": "Hello"}]
    assert not [each for each in recwarn if "audio" in str(each.message)]


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_mp3_audio_gets_the_format_mpeg(provider, name):
    [message] = sent(name, provider, prompt("audio", "audio/mpeg"))["messages"]
    assert message["content"][1]["input_audio"]["format"] == "mpeg"


@pytest.mark.parametrize("name", ["openai", "azure", "deepseek"])
def test_an_image_stays_in_the_tool_message(provider, name):
    last = sent(name, provider, history(result=[media("image", "image/png")]))["messages"][-1]
    blocks = [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{DATA}"}}]
    assert (last["role"], last["content"]) == ("tool", json.dumps(blocks) if name == "deepseek" else blocks)


@pytest.mark.parametrize("name", ["groq", "mistral"])
@pytest.mark.parametrize("block", [media("image", "image/png"), media("file", "application/pdf")])
def test_media_in_a_result_are_not_translated(provider, name, block):
    assert sent(name, provider, history(result=[block]))["messages"][-1]["content"] == [block]


@pytest.mark.parametrize(
    ("name", "call_id"), [*((name, "a" * 65) for name in ("openai", "azure", "responses", "aws")), ("aws", "lookup/0")]
)
def test_a_foreign_call_id_is_sent_as_it_is(provider, name, call_id):
    body = sent(name, provider, history(call_id=call_id), bound={"tools": [tool()]})
    assert json.dumps(body).count(f'"{call_id}"') == 2


def test_a_call_id_with_a_final_newline_is_not_rewritten(provider):
    assert sent("anthropic", provider, history(call_id="call_1\n"))["messages"][1]["content"][0]["id"] == "call_1\n"


def test_blank_content_is_sent_to_claude(provider):
    _, turn, results = sent("anthropic", provider, history("\n\n", result="", status="error"))["messages"]
    assert turn["content"][0] == {"type": "text", "text": "\n\n"}
    assert results["content"][0]["is_error"]
    assert not results["content"][0]["content"]


@pytest.mark.parametrize("texts", [["\n"], ["", "Hi"]])
def test_blank_text_becomes_a_full_stop(provider, texts):
    blocks = [{"type": "text", "text": text} for text in texts]
    call = {"type": "tool_use", "id": "call00001", "name": "lookup", "input": {}}
    messages = history([*blocks, call], result=" \n")
    _, turn, results = sent("aws", provider, messages, bound={"tools": [tool()]})["messages"]
    assert turn["content"][0] == {"text": "."}
    assert results["content"][0]["toolResult"]["content"] == [{"text": "."}]


def test_a_call_with_an_empty_key_is_sent_back(provider):
    call = {"toolUseId": "tooluse_1", "name": "lookup", "input": {"extra": {"": {}}}}
    provider.answer(replies.converse({"toolUse": call}, stop_reason="tool_use"))
    model = chat_model("aws", provider).bind_tools([tool()])
    model.invoke(after(model.invoke("Hello")))
    assert provider.requests[1]["messages"][1]["content"] == [{"toolUse": call}]


def test_text_beside_a_call_is_dropped(provider):
    assert sent("mistral", provider, history("One moment."))["messages"][1]["content"] == ""


def test_reasoning_does_not_go_back_to_deepseek(provider):
    provider.answer(replies.chat("tool_calls", reasoning_content="Hmm", tool_calls=[replies.chat_call()]))
    model = chat_model("deepseek", provider).bind_tools([tool()])
    reply = model.invoke("Hello")
    model.invoke(after(reply))
    assert reply.additional_kwargs["reasoning_content"] == "Hmm"
    assert "reasoning_content" not in provider.requests[1]["messages"][1]


@pytest.mark.parametrize("name", ["anthropic", "aws"])
def test_a_free_form_object_is_closed(provider, name):
    stock = output_properties(name, sent(name, provider, bound=output(stock={"type": "object"})))["stock"]
    assert stock["additionalProperties"] is False
    assert not stock.get("properties")


def test_bounds_in_an_output_schema_are_sent_to_bedrock(provider):
    tags = {"type": "array", "items": {"type": "string"}, "maxItems": 3}
    assert output_properties("aws", sent("aws", provider, bound=output(tags=tags)))["tags"] == tags


def test_a_free_form_parameter_becomes_a_string(provider):
    [tools] = sent("google", provider, bound={"tools": [tool(extra={"type": "object"})]})["tools"]
    assert tools["functionDeclarations"][0]["parameters"]["properties"]["extra"]["type"] == "STRING"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, {}),
        ({"type": "integer", "minimum": 0}, {"type": "integer"}),
        ({"type": "object", "properties": {"city": {"type": "string"}}}, {"type": "object"}),
    ],
)
def test_parts_of_a_schema_are_dropped_for_ollama(provider, given, kept):
    [spec] = sent("ollama", provider, bound={"tools": [tool(query=given)]})["tools"]
    assert spec["function"]["parameters"]["properties"]["query"] == kept
