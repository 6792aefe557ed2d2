import json

import httpx2
import openai
import pytest

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_runtime import GatewayError, ModelRequest, ToolSpec, UserMessage

KEY = "sk-not-a-real-key"
HELLO = ModelRequest("", (UserMessage("Hello"),))
ASK = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}


def client_of(answer):
    http = httpx2.Client(transport=httpx2.MockTransport(answer))
    return openai.OpenAI(base_url="http://127.0.0.1/v1", api_key=KEY, max_retries=0, http_client=http)


def body_of(request, **options):
    sent, reply = [], {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}
    client = client_of(lambda http: sent.append(http) or httpx2.Response(200, json=reply))
    OpenAIChatGateway(client, "m", **options).complete(request)
    return json.loads(sent[0].content)


def test_options_reach_the_body():
    options = {"temperature": 0, "a_vendors_own": {"top_k": 5}}
    assert body_of(HELLO, **options) == ASK | options | {"stream": False}


def test_options_about_tools_are_sent_only_with_tools():
    options = {"tool_choice": "required", "parallel_tool_calls": False}
    with_tools = ModelRequest("", HELLO.messages, (ToolSpec("ping", "", {"type": "object"}),))
    assert body_of(with_tools, **options).items() >= options.items()
    assert body_of(HELLO, **options).keys().isdisjoint(options)


def test_the_sdk_takes_a_cut_stream_for_a_whole_one():
    cut = f"data: {json.dumps({'choices': [{'index': 0, 'delta': {'content': 'You owe 1'}}]})}\n\n"
    client = client_of(lambda http: httpx2.Response(200, text=cut, headers={"content-type": "text/event-stream"}))
    [chunk] = client.chat.completions.create(**ASK, stream=True)
    assert (chunk.choices[0].delta.content, chunk.choices[0].finish_reason) == ("You owe 1", None)
    with pytest.raises(GatewayError, match="before its end"):
        list(OpenAIChatGateway(client, "m").stream(HELLO))


def test_the_sdk_repeats_an_echoed_key():
    client = client_of(lambda http: httpx2.Response(401, json={"error": {"message": f"Bad key {KEY}"}}))
    with pytest.raises(openai.AuthenticationError, match=KEY):
        client.chat.completions.create(**ASK)
    with pytest.raises(GatewayError, match="Bad key") as caught:
        OpenAIChatGateway(client, "m").complete(HELLO)
    assert KEY not in f"{caught.value} {caught.value.__cause__}"
