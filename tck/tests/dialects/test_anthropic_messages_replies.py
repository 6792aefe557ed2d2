"""The scripted replies, against the kit's own decoder and the anthropic SDK."""

from contextlib import closing
from itertools import combinations

import pytest
from anthropic import Anthropic, AnthropicVertex
from anthropic.types import ErrorResponse, Message, RawMessageStreamEvent
from harness import in_totals
from pydantic import TypeAdapter
from pydantic_core import from_json

from swarm_runtime import ModelReply, Stop, Text, ToolCall, Usage
from swarm_tck.dialects.anthropic_messages import DIALECT
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, signed
from swarm_tck.profiles import profile_for
from swarm_tck.server.http import Listener
from swarm_tck.server.provider import API_KEY, Answer, MockProvider, refusal

PROFILE = profile_for(DIALECT.name)
REQUEST = WireRequest({}, PROFILE.model, False)
EVENT = TypeAdapter(RawMessageStreamEvent)
THOUGHTS = signed("Let me think.", b"signed"), signed("", b"sealed")
CALLS = ToolCall("a", "ping", '{"host": "a"}'), ToolCall("b", "ping", "{}")
BATCH = ModelReply((*THOUGHTS, Text("Let me look."), *CALLS), Stop.TOOL_CALLS, Usage(100, 7))
ANSWERS = [
    ModelReply((Text("It is in the depot."),), stop, Usage(100, 7))
    for stop in (Stop.ANSWER, Stop.TOKEN_LIMIT, Stop.REFUSAL, Stop.MALFORMED)
]


def joined(frames):
    return b"".join(frame.data for frame in frames)


def test_any_two_quirks_read_back_and_a_stream_only_with_its_end():
    axes = {name: quirk.axis for name, quirk in DIALECT.quirks.items()}
    pairs = [list(pair) for pair in combinations(axes, 2) if axes[pair[0]] != axes[pair[1]]]
    for quirks in [[], *([name] for name in axes), *pairs]:
        for reply in (BATCH, ANSWERS[0]):
            frames = DIALECT.encode.stream(reply, REQUEST, Delivery(quirks=quirks))
            for body in (joined(frames), DIALECT.encode.reply(reply, REQUEST, frozenset(quirks))):
                assert in_totals(DIALECT.read_reply(HttpResponse(200, body))).reply() == reply, quirks
            cut = joined(frame for frame in frames if frame.kind != "end")
            assert DIALECT.read_reply(HttpResponse(200, cut)).error, quirks


@pytest.mark.parametrize("quirk", ["", *PROFILE.sometimes, "model_context_window_exceeded"])
def test_replies_have_the_sdks_types(quirk):
    for reply in (BATCH, *ANSWERS):
        Message.model_validate_json(DIALECT.encode.reply(reply, REQUEST, frozenset([quirk])), strict=True)
        for data in sse_data(joined(DIALECT.encode.stream(reply, REQUEST, Delivery(habit=quirk)))):
            if from_json(data)["type"] != "ping":
                EVENT.validate_json(data, strict=True)


@pytest.mark.parametrize("error", PROFILE.errors, ids=lambda error: error.name)
def test_errors_have_the_sdks_type(error):
    body = error.failure().body.encode()
    [data] = sse_data(body) if error.status == 200 else [body]
    assert ErrorResponse.model_validate_json(data, strict=True).error.message == error.message


def client_of(provider, url):
    if provider == "vertex":
        return AnthropicVertex(base_url=url, access_token=API_KEY, project_id="tests", region="global", max_retries=0)
    return Anthropic(base_url=url, api_key=API_KEY, max_retries=0)


def gist(message):
    text = "".join(block.text for block in message.content if block.type == "text")
    calls = [(block.id, block.input) for block in message.content if block.type == "tool_use"]
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return text, calls, Usage(usage.input_tokens + cached, usage.output_tokens)


@pytest.mark.parametrize("provider", ["anthropic", "vertex"])
def test_the_official_client_reads_each_ordinary_reply(provider):
    profile, answers = profile_for(DIALECT.name, provider), []
    mock = MockProvider(profile, 1, lambda received: refusal(profile, received) or answers[-1])
    question = {"model": profile.model, "max_tokens": 100, "messages": [{"role": "user", "content": "Hello"}]}
    with (
        closing(Listener(mock)) as server,
        client_of(provider, f"http://127.0.0.1:{server.port}{profile.base_path}") as client,
    ):
        for quirk in ("", *profile.sometimes):
            for reply in (BATCH, ANSWERS[0]):
                answers.append(Answer(reply, delivery=Delivery(habit=quirk)))
                expected = reply.text, [(call.id, from_json(call.arguments)) for call in reply.calls], reply.usage
                assert gist(client.messages.create(**question)) == expected, quirk
                with client.messages.stream(**question) as stream:
                    assert gist(stream.get_final_message()) == expected, quirk
