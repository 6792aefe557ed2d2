from itertools import combinations

import pytest
from harness import in_totals

from swarm_runtime import ModelReply, Reasoning, Stop, Text, ToolCall, Usage
from swarm_tck.dialects.openai_chat import DIALECT
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest

THOUGHT, TEXT = Reasoning("I should look."), Text("Let me look.")
CALLS = ToolCall("call_1", "lookup", '{"query": "one"}'), ToolCall("call_2", "lookup", '{"query": "two"}')
REPLIES = [
    ModelReply((THOUGHT, TEXT, *CALLS), Stop.TOOL_CALLS, Usage(1234, 56)),
    ModelReply((THOUGHT, TEXT), Stop.ANSWER, Usage(1234, 56)),
]
MIXABLE = [name for name, quirk in DIALECT.quirks.items() if quirk.combines and quirk.script in ("batch", "thinking")]


def read_back(reply, *quirks):
    delivery = Delivery(quirks=list(quirks))
    request = WireRequest({"stream_options": {"include_usage": True}}, "m", True)
    stream = b"".join(frame.data for frame in DIALECT.encode.stream(reply, request, delivery))
    for body in (DIALECT.encode.reply(reply, request, delivery.spelling), stream):
        yield DIALECT.read_reply(HttpResponse(200, body))


@pytest.mark.parametrize("reply", REPLIES, ids=["calls", "answer"])
def test_any_two_quirks_of_different_axes_keep_the_meaning(reply):
    for pair in combinations(MIXABLE, 2):
        if DIALECT.quirks[pair[0]].axis != DIALECT.quirks[pair[1]].axis:
            parts = reply.parts[1:] if {"hidden-reasoning", "reasoning-details"} & set(pair) else reply.parts
            for read in map(in_totals, read_back(reply, *pair)):
                assert (tuple(read.parts), read.stop, read.usage, read.error) == (parts, reply.stop, reply.usage, ""), (
                    pair
                )


@pytest.mark.parametrize("quirk", [name for name, quirk in DIALECT.quirks.items() if quirk.script == "error"])
def test_each_form_of_error_is_read_as_one(quirk):
    event = DIALECT.encode.stream_error("It failed.", frozenset([quirk]))
    assert "It failed." in DIALECT.read_reply(HttpResponse(200, event)).error


@pytest.mark.parametrize(
    ("details", "fault"),
    [
        ([{"text": "Hm.", "signature": "c2lnbmVk+/8="}], ""),
        ([{"text": "H"}, {"text": "m."}, {"signature": "c2lnbmVk+/8="}], ""),
        ([{"text": "Hm."}], "`signature` in `reasoning_details` is missing"),
        (None, "`reasoning_details` is missing"),
    ],
)
def test_signed_details_may_come_back_joined_or_in_pieces(details, fault):
    request = WireRequest({"messages": [{"tool_calls": [{}], "reasoning_details": details}]}, "m", False)
    assert DIALECT.vendor_reasoning_fault(request, "Hm.", frozenset(["signed-details"])) == fault
