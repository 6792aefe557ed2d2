import json

import httpx
import ollama
import pytest

from swarm_adapters.ollama_chat import OllamaChatGateway
from swarm_runtime import AssistantMessage, GatewayError, InvalidInputError, ModelRequest, Reasoning, Text, UserMessage

HELLO = ModelRequest("", (UserMessage("Hello"),))


def line(done=True, **message):
    return json.dumps({"message": {"role": "assistant", **message}, "done": done}, ensure_ascii=False) + "\n"


def serving(body, status=200):
    """A client that gets this answer, and the bodies that it has sent."""
    sent = []

    def answer(request):
        sent.append(json.loads(request.content))
        return httpx.Response(status, text=body)

    return ollama.Client("http://127.0.0.1", transport=httpx.MockTransport(answer)), sent


@pytest.mark.parametrize("nested", [{"seed": 1}, ollama.Options(seed=1)])
def test_options_go_where_the_server_reads_them(nested):
    client, sent = serving(line(content="Hi"))
    OllamaChatGateway(client, "qwen3", think=True, temperature=0, num_predict=9, options=nested).complete(HELLO)
    assert (sent[0]["think"], sent[0]["options"]) == (True, {"seed": 1, "temperature": 0, "num_predict": 9})


def test_only_its_own_thinking_goes_back():
    client, sent = serving(line(content="Hi", thinking="Mine."))
    gateway = OllamaChatGateway(client, "qwen3")
    own = AssistantMessage(gateway.complete(HELLO).parts)
    foreign = AssistantMessage((Reasoning("Theirs.", {"another": {"thinking": "Theirs."}}), Text("Hi")))
    gateway.complete(ModelRequest("", (own, foreign)))
    assert [message.get("thinking") for message in sent[1]["messages"]] == ["Mine.", None]


def test_a_gateway_has_the_ways_of_its_client():
    assert OllamaChatGateway(ollama.Client("http://127.0.0.1"), "qwen3").astream is None
    assert OllamaChatGateway(ollama.AsyncClient("http://127.0.0.1"), "qwen3").complete is None
    with pytest.raises(InvalidInputError):
        OllamaChatGateway("http://127.0.0.1", "qwen3")


@pytest.mark.parametrize(("status", "transient"), [(404, False), (503, True)])
def test_an_error_says_whether_to_try_again(status, transient):
    client, _ = serving('{"error": "no such model"}', status)
    with pytest.raises(GatewayError, match="no such model") as raised:
        list(OllamaChatGateway(client, "qwen3").stream(HELLO))
    assert raised.value.transient is transient


def test_the_sdk_drops_nested_properties():
    client, sent = serving(line(content="Hi"))
    parameters = {"properties": {"address": {"type": "object", "properties": {"city": {"type": "string"}}}}}
    client.chat("qwen3", tools=[{"function": {"name": "ship", "parameters": parameters}}])
    assert sent[0]["tools"][0]["function"]["parameters"]["properties"] == {"address": {"type": "object"}}


@pytest.mark.parametrize("separator", ["\u2028", "\u0085"])
def test_the_sdk_splits_a_stream_at_a_unicode_line_separator(separator):
    client, _ = serving(line(content=f"a{separator}b"))
    with pytest.raises(json.JSONDecodeError):
        list(client.chat("qwen3", stream=True))
    assert next(OllamaChatGateway(client, "qwen3").stream(HELLO)) == f"a{separator}b"


def test_the_sdk_takes_a_cut_stream_for_a_whole_one():
    client, _ = serving(line(content="Hi", done=False))
    assert [chunk.done for chunk in client.chat("qwen3", stream=True)] == [False]
