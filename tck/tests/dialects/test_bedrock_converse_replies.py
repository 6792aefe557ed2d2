"""The scripted replies, against the kit's own decoder and boto3."""

from contextlib import closing
from itertools import combinations

import botocore.session
import pytest
from botocore.exceptions import ClientError
from botocore.validate import ParamValidator
from harness import in_totals
from pydantic_core import from_json

from swarm_adapters.bedrock_converse.subject import client_for
from swarm_runtime import ModelReply, Stop, Text, ToolCall, Usage
from swarm_tck import Endpoint
from swarm_tck.dialects.bedrock_converse import DIALECT, eventstream
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, signed
from swarm_tck.profiles import profile_for
from swarm_tck.server.http import Listener
from swarm_tck.server.provider import API_KEY, Answer, MockProvider, refusal

PROFILE = profile_for(DIALECT.name)
REQUEST = WireRequest({}, PROFILE.model, False)
QUESTION = {"modelId": PROFILE.model, "messages": [{"role": "user", "content": [{"text": "Hello"}]}]}
THOUGHTS = signed("Let me think.", b"signed"), signed("", b"sealed")
CALLS = ToolCall("a", "ping", '{"host": "a"}'), ToolCall("b", "ping", "{}")
BATCH = ModelReply((*THOUGHTS, Text("Let me look."), *CALLS), Stop.TOOL_CALLS, Usage(100, 7))
ANSWERS = [
    ModelReply((Text("It is in the depot."),), stop, Usage(100, 7))
    for stop in (Stop.ANSWER, Stop.TOKEN_LIMIT, Stop.REFUSAL, Stop.MALFORMED)
]
# The recordings show Bedrock sending fields that its own service model lacks.
OUTSIDE_THE_MODEL = ("repeated-cache-counts",)


def streamed(reply, quirks):
    return b"".join(frame.data for frame in DIALECT.encode.stream(reply, REQUEST, Delivery(quirks=quirks)))


def gist(reply):
    """Quirks may change the ids, and add empty text or unsigned reasoning."""
    thoughts = [part for part in reply.parts if part.kind == "reasoning" and part.provider_data]
    return (
        thoughts,
        reply.text,
        [(call.name, call.arguments) for call in reply.calls],
        reply.stop,
        in_totals(reply).usage,
    )


def test_any_two_quirks_read_back():
    axes = {name: quirk.axis for name, quirk in DIALECT.quirks.items()}
    pairs = [list(pair) for pair in combinations(axes, 2) if axes[pair[0]] != axes[pair[1]]]
    for quirks in [[], *([name] for name in axes), *pairs]:
        for reply in (BATCH, ANSWERS[0]):
            for body in (streamed(reply, quirks), DIALECT.encode.reply(reply, REQUEST, frozenset(quirks))):
                assert gist(DIALECT.read_reply(HttpResponse(200, body)).reply()) == gist(reply), quirks


@pytest.fixture(scope="module")
def service():
    return botocore.session.Session().get_service_model("bedrock-runtime")


def misfits(value, shape):
    return ParamValidator().validate(value, shape).generate_report()


@pytest.mark.parametrize(
    "quirk", ["", *(name for name in PROFILE.sometimes if name not in OUTSIDE_THE_MODEL), *PROFILE.stops]
)
def test_replies_fit_the_service_model(service, quirk):
    events = service.shape_for("ConverseStreamOutput").members
    for reply in (BATCH, *ANSWERS):
        plain = from_json(DIALECT.encode.reply(reply, REQUEST, frozenset([quirk])))
        assert misfits(plain, service.shape_for("ConverseResponse")) == ""
        assert plain["stopReason"] in service.shape_for("StopReason").enum
        for headers, payload in eventstream.unpack(streamed(reply, [quirk])):
            event = from_json(payload)
            del event["p"]  # Bedrock pads each event with this field.
            assert misfits(event, events[headers[":event-type"]]) == ""


@pytest.fixture(scope="module")
def bedrock():
    """Give boto3's client, and a list whose last entry the mock provider answers with."""
    answers = []
    mock = MockProvider(PROFILE, 1, lambda received: refusal(PROFILE, received) or answers[-1])
    with closing(Listener(mock)) as server:
        endpoint = Endpoint(f"http://127.0.0.1:{server.port}", API_KEY, PROFILE.model, DIALECT.name)
        with closing(client_for(endpoint)) as client:
            yield client, answers


@pytest.mark.parametrize("quirk", ["", *PROFILE.sometimes])
def test_boto3_reads_each_ordinary_reply(bedrock, quirk):
    client, answers = bedrock
    answers.append(Answer(BATCH, delivery=Delivery(habit=quirk)))
    blocks = client.converse(**QUESTION)["output"]["message"]["content"]
    assert "".join(block.get("text", "") for block in blocks) == BATCH.text
    assert [block["toolUse"]["input"] for block in blocks if "toolUse" in block] == [{"host": "a"}, {}]
    events = list(client.converse_stream(**QUESTION)["stream"])
    deltas = [event["contentBlockDelta"]["delta"] for event in events if "contentBlockDelta" in event]
    assert "".join(delta.get("text", "") for delta in deltas) == BATCH.text
    assert "".join(delta["toolUse"]["input"] for delta in deltas if "toolUse" in delta) == '{"host": "a"}{}'
    assert events[-1]["metadata"]["usage"]["totalTokens"] == 107


@pytest.mark.parametrize("error", PROFILE.errors, ids=lambda error: error.name)
def test_boto3_reads_each_error(bedrock, error):
    client, answers = bedrock
    answers.append(Answer(BATCH, failure=error.failure()))
    with pytest.raises(ClientError) as raised:
        list(client.converse_stream(**QUESTION)["stream"])
    assert raised.value.response["Error"]["Code"].endswith("Exception")
    assert raised.value.response["Error"]["Message"] == error.message
