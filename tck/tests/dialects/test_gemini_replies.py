"""The scripted Gemini replies against the kit's decoder, the SDK's types and real traffic."""

import json
from datetime import datetime
from itertools import combinations

import pytest
from corpus import needs_corpus
from google.genai import types
from harness import in_totals
from shapes import unproduced

from swarm_runtime import ModelReply, Stop, Text, ToolCall, Usage
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.gemini import DIALECT
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import signature_of, signed
from swarm_tck.profiles import profile_for

THOUGHT = signed("I should look.", b"signature")
CALLS = ToolCall("a", "lookup", json_text({"query": "one"})), ToolCall("b", "ping", "{}")
PROVIDERS = pytest.mark.parametrize("provider", ["google", "vertex"])


def scripted(stop, *parts):
    return ModelReply(tuple(DIALECT.arrange(list(parts))), stop, Usage(1234, 56))


ORDINARY = (
    scripted(Stop.TOOL_CALLS, THOUGHT, Text("Let me look."), *CALLS),
    scripted(Stop.ANSWER, THOUGHT, Text("Yes.")),
)
ENDINGS = [scripted(stop) for stop in (Stop.TOKEN_LIMIT, Stop.REFUSAL, Stop.MALFORMED, Stop.UNKNOWN)]


def written(reply, delivery, query=""):
    """Give the plain body, and the streamed one."""
    plain, streamed = (
        DIALECT.read_request(HttpRequest("POST", f"/v1/models/gemini:{method}{query}", b"{}"))
        for method in ("generateContent?$alt=json", "streamGenerateContent?alt=sse")
    )
    frames = DIALECT.encode.stream(reply, streamed, delivery)
    return DIALECT.encode.reply(reply, plain, delivery.spelling), b"".join(frame.data for frame in frames)


def read(body):
    return DIALECT.read_reply(HttpResponse(200, body))


def gist(reply):
    """A stream may bring a text's signature after the text."""
    return sorted(reply.parts, key=signature_of), reply.stop, in_totals(reply).usage


def test_any_two_quirks_read_back():
    for first, second in combinations(DIALECT.quirks, 2):
        if DIALECT.quirks[first].axis != DIALECT.quirks[second].axis:
            for reply in (*ORDINARY, *ENDINGS):
                for body in written(reply, Delivery(quirks=[first, second])):
                    assert gist(read(body).reply()) == gist(reply), (first, second)


@PROVIDERS
def test_replies_pass_the_sdks_types_in_strict_mode(provider):
    profile = profile_for("gemini", provider)
    for quirk in ("", *profile.sometimes, *profile.stops):
        for reply in (*ORDINARY, *ENDINGS, scripted(Stop.REFUSAL, Text("No."))):
            plain, streamed = written(reply, profile.spelled(Delivery(habit=quirk)))
            for chunk in map(json.loads, (plain, *sse_data(streamed))):
                chunk["usageMetadata"].pop("serviceTier", None)  # The API sends it, and the SDK's type lacks it.
                if "createTime" in chunk:  # The SDK's types can't read a time from JSON in strict mode.
                    assert datetime.fromisoformat(chunk.pop("createTime")).tzinfo
                typed = types.GenerateContentResponse.model_validate_json(json.dumps(chunk), strict=True)
                assert all(each.finish_reason in (None, *types.FinishReason) for each in typed.candidates or ())


@pytest.mark.parametrize(("provider", "number"), [("google", 10), ("vertex", 9)])
def test_enums_are_the_services_own_numbers_on_request(provider, number):
    delivery = profile_for("gemini", provider).spelled(Delivery())
    plain, streamed = written(scripted(Stop.MALFORMED), delivery, "%3Benum-encoding%3Dint")
    assert json.loads(plain)["candidates"][0]["finishReason"] == number
    assert read(plain).stop is read(streamed).stop is Stop.MALFORMED


def test_a_bare_error_after_events_is_read():
    _, streamed = written(ORDINARY[1], Delivery())
    assert "It failed." in read(streamed + DIALECT.encode.stream_error("It failed.", frozenset({"bare-error"}))).error


NOT_PRODUCED = {
    "google": {},
    "vertex": {
        "*logprobsResult*": "they come only on request, and say nothing of the reply",
        "*finishReason: 1": "numbers come only on request, as another test shows",
        "*modality: number": "numbers come only on request",
        "*trafficType: number": "numbers come only on request",
        "error error.details: []": "the recorded client asked for numbers, and got empty lists too",
    },
}


@needs_corpus
@PROVIDERS
def test_the_encoder_writes_each_recorded_shape(provider):
    assert unproduced(profile_for("gemini", provider), NOT_PRODUCED[provider]) == ([], [])
