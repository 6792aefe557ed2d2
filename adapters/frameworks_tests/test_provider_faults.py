"""What the provider gateways get right, a framework's gateway must too. A framework that is absent is skipped."""

import json
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from swarm_runtime import AssistantMessage, GatewayError, ModelRequest, ToolResult, ToolSpec, UserMessage
from swarm_tck import Endpoint
from swarm_tck.server.http import Listener, Transmission

TOOL = ToolSpec("f", "Finds.", {"type": "object", "properties": {"$top": {"type": "integer"}}})
HELLO = ModelRequest("Be brief.", (UserMessage("Hello"),), (TOOL,))


def message(reason):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"}
    call = {"type": "tool_use", "id": "a", "name": "f", "input": {"_top": 1}}
    envelope = {"id": "1", "type": "message", "role": "assistant", "model": "claude-opus-5-6"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return envelope | {"content": [thought, call], "stop_reason": reason, "usage": usage}


def as_events(whole):
    events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(whole["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        if "input" in block:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events[-1]["content_block"] = block | {"input": {}}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]})
    events.append({"type": "message_stop"})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


@pytest.fixture(params=["langchain", "pydantic_ai", "litellm"])
def provider(request):
    pytest.importorskip({"langchain": "langchain_anthropic"}.get(request.param, request.param))
    subjects = pytest.importorskip(f"swarm_adapters.conformance.{request.param}.subject")
    state = SimpleNamespace(framework=request.param, status=200, body=None, sent=[])

    def answer(http):
        state.sent.append(http.body.decode())
        if json.loads(http.body).get("stream"):  # Pydantic AI streams each call that may be long
            return Transmission(200, {"content-type": "text/event-stream"}, [as_events(state.body)])
        headers = {"content-type": "application/json", "retry-after": "20"}
        return Transmission(state.status, headers, [json.dumps(state.body).encode()])

    with closing(Listener(answer)) as listener:
        url = f"http://127.0.0.1:{listener.port}"
        state.claude = subjects.on_anthropic.build(Endpoint(url, "sk-none", "claude-opus-5-6", "anthropic-messages"))
        state.gpt = subjects.on_openai.build(Endpoint(f"{url}/v1", "sk-none", "gpt-4.1-mini", "openai-chat"))
        yield state


def test_thinking_goes_back_until_the_instructions_change(provider):
    provider.body = message("tool_use")
    reply = provider.claude.complete(HELLO)
    later = replace(HELLO, messages=(*HELLO.messages, AssistantMessage(reply.parts), ToolResult("a", "f", "Done.")))
    provider.claude.complete(later)
    provider.claude.complete(replace(later, instructions="You handle refunds."))
    assert ["c2lnbmVk" in body for body in provider.sent] == [False, True, False]


def test_a_name_that_claude_refuses_has_a_stand_in(provider):
    provider.body = message("tool_use")
    assert json.loads(provider.claude.complete(HELLO).calls[0].arguments) == {"$top": 1}


def test_an_unknown_stop_reason_is_no_answer(provider):
    if provider.framework == "litellm":
        pytest.xfail("LiteLLM reports a reason of Anthropic's that it doesn't know as an ordinary ending")
    provider.body = message("newly_invented")
    assert provider.claude.complete(HELLO).stop == "unknown"


@pytest.mark.parametrize(("code", "transient"), [("insufficient_quota", False), ("rate_limit_exceeded", True)])
def test_a_spent_quota_is_told_from_a_rate_limit(provider, code, transient):
    provider.status, provider.body = 429, {"error": {"message": "No.", "code": code}}
    with pytest.raises(GatewayError) as caught:
        provider.gpt.complete(HELLO)
    assert (caught.value.transient, caught.value.retry_after) == (transient, 20)


def test_a_token_that_the_gateway_has_not_seen_is_scrubbed(provider):
    token = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ0ZXN0In0"
    provider.status, provider.body = 401, {"error": {"message": f"The token {token} has expired."}}
    with pytest.raises(GatewayError, match="has expired") as caught:
        provider.gpt.complete(HELLO)
    assert token not in f"{caught.value} {caught.value.__cause__}"
