import json
from itertools import combinations

import pytest
from harness import in_totals

from swarm_runtime import ModelReply, Stop, Text, ToolCall, Usage
from swarm_tck._util.errors import KitError
from swarm_tck.dialects.base import WireError
from swarm_tck.dialects.openai_responses import DIALECT, ids
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import label_of, signature_of, signed
from swarm_tck.profiles import profile_for

PROFILE = profile_for(DIALECT.name)
RS = ids.make("rs", 1)
USER = {"role": "user", "content": "Hello"}
SAID = {"role": "assistant", "content": "Hi"}
THOUGHT = {"type": "reasoning", "id": RS, "summary": []}
SEALED = THOUGHT | {"encrypted_content": ids.seal(RS)}
CALL = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
TIED_CALL = CALL | {"id": ids.make("fc", 1, RS)}
OUTPUT = {"type": "function_call_output", "call_id": "c", "output": ""}
TOOL = {"type": "function", "name": "f", "parameters": {"type": "object"}}


def read(*items, **fields):
    body = {"model": PROFILE.model, "input": items} | fields
    return DIALECT.read_request(HttpRequest("POST", "/v1/responses", json.dumps(body).encode()))


FORMAT = {"type": "json_schema", "schema": {"type": "object"}}
REFUSED = [
    ("OUTPUT-01", read(USER, text={"format": FORMAT})),
    ("OUTPUT-01", read(USER, text={"format": FORMAT | {"name": "a", "strict": True}})),
    ("WIRE-02", read(USER, SEALED | {"status": None}, TIED_CALL, OUTPUT)),
    ("WIRE-02", read(USER, max_tokens=9)),
    ("WIRE-01", read(CALL, CALL, OUTPUT, OUTPUT)),
    ("WIRE-01", read(CALL)),
    ("WIRE-01", read(OUTPUT)),
    ("WIRE-04", read(SEALED, USER)),
    ("WIRE-04", read(SEALED, SAID)),
    ("WIRE-04", read(TIED_CALL, OUTPUT)),
    ("WIRE-04", read(THOUGHT, TIED_CALL, OUTPUT, store=False)),
    ("WIRE-02", read(SAID | {"id": "msg_1"}, SAID | {"id": "msg_1"})),
    ("WIRE-02", read(SAID | {"id": "made_up"})),
    ("WIRE-02", read(SAID | {"id": "msg|1"})),
    ("WIRE-02", read(CALL | {"call_id": "c" * 65}, OUTPUT | {"call_id": "c" * 65})),
    ("WIRE-02", read(CALL | {"name": "a.b"}, OUTPUT)),
    ("WIRE-02", read()),
    ("WIRE-02", read(SAID | {"content": [{"type": "input_text", "text": "Hi"}]})),
    ("WIRE-02", read({"type": "reasoning", "id": RS}, TIED_CALL, OUTPUT)),
    ("WIRE-02", read(USER, tools=[TOOL | {"name": "a b"}])),
    ("WIRE-02", read(USER, tools=[TOOL | {"strict": True}])),
    ("WIRE-02", read(USER, tools=[TOOL | {"name": "a" * 129}])),
    ("WIRE-02", read(USER, tools=[TOOL | {"parameters": {"type": "object", "oneOf": [{}]}}])),
    ("WIRE-02", read(USER, tools=[TOOL | {"parameters": {"properties": {"at": {"type": "array"}}}}])),
    ("WIRE-02", read(USER, max_output_tokens=15)),
    ("WIRE-02", read(USER, stream=True, stream_options={"include_usage": True})),
    ("WIRE-02", read(USER, temperature=0)),
    ("MEDIA-01", read(USER | {"content": [{"type": "input_file", "file_data": "data:application/pdf;base64,AA=="}]})),
]


@pytest.mark.parametrize(("requirement", "wire"), REFUSED)
def test_a_bad_request_breaks_one_rule(requirement, wire):
    assert [broken.requirement for broken in PROFILE.broken_rules(wire)] == [requirement]


def test_each_rule_has_a_bad_request():
    tried = {broken.text for _, wire in REFUSED for broken in PROFILE.broken_rules(wire)}
    assert sorted(tried) == sorted(rule.text for rule in PROFILE.rules)


@pytest.mark.parametrize("item", [CALL | {"arguments": {}}, OUTPUT | {"output": {}}, USER | {"role": "tool"}, "Hello"])
def test_a_misshapen_item_is_not_read(item):
    with pytest.raises(WireError):
        read(item)


@pytest.mark.parametrize(
    ("thought", "store", "is_intact"),
    [
        (THOUGHT, True, True),
        (SEALED, False, True),
        (SEALED | {"id": None}, False, True),
        (SEALED | {"encrypted_content": ids.seal(RS)[:24]}, False, False),
        (SEALED | {"id": "rs_other"}, False, False),
    ],
)
def test_reasoning_is_known_by_its_id_or_its_encrypted_content(thought, store, is_intact):
    wire = read(thought, TIED_CALL, OUTPUT, store=store)
    assert PROFILE.broken_rules(wire) == []
    assert (signature_of(wire.contents[0].value) == RS.encode()) is is_intact


@pytest.mark.parametrize(("store", "is_found"), [(True, True), (False, False)])
def test_only_a_stored_response_can_be_continued(store, is_found):
    first = read(USER, store=store)
    reply = ModelReply((ToolCall("c", "f", "{}"),), Stop.TOOL_CALLS, Usage(2, 1))
    body = DIALECT.encode.reply(reply, first, frozenset())
    chained, earlier = read(OUTPUT, previous_response_id=json.loads(body)["id"]), [(first, HttpResponse(200, body))]
    if is_found:
        assert [label_of(value) for _, value in DIALECT.recall(chained, earlier).contents] == ["user", "call", "result"]
    else:
        with pytest.raises(WireError, match="no such response"):
            DIALECT.recall(chained, earlier)


def test_other_stored_state_is_neither_passed_nor_blamed():
    wire = read(OUTPUT, conversation="conv_1")
    assert wire.unmodelled
    assert PROFILE.broken_rules(wire) == []
    with pytest.raises(KitError, match="can't judge"):
        DIALECT.recall(wire, [])


def test_tools_added_in_the_input_are_offered_too():
    wire = read(USER, {"type": "additional_tools", "role": "developer", "tools": [TOOL | {"name": "g"}]}, tools=[TOOL])
    assert [tool.name for tool in wire.tools] == ["f", "g"]
    assert not wire.unmodelled


@pytest.mark.parametrize(
    "wire",
    [
        read(SEALED, USER, store=False),
        read(USER, model="gpt-4.1", temperature=0),
        read(USER, temperature=1, max_output_tokens=16, tools=[TOOL | {"name": "a" * 128}]),
    ],
)
def test_a_request_at_the_edge_of_a_rule_is_taken(wire):
    assert PROFILE.broken_rules(wire) == []


@pytest.mark.parametrize(
    ("fields", "schema", "is_changed"),
    [
        ({}, {}, True),
        ({"strict": None}, {}, True),
        ({"strict": False}, {}, False),
        ({}, {"required": ["note"]}, False),
        ({}, {"additionalProperties": {"type": "string"}}, False),
    ],
)
def test_a_tool_that_says_nothing_is_made_strict_where_it_can_be(fields, schema, is_changed):
    parameters = {"type": "object", "properties": {"note": {"type": "string"}}} | schema
    [rule] = PROFILE.schema_defaults
    assert any(rule.check(read(USER, tools=[TOOL | fields | {"parameters": parameters}]))) is is_changed


def test_a_reply_is_read_back_with_any_two_quirks():
    calls = ToolCall("a", "f", '{"n": 1}'), ToolCall("b", "f", "{}")
    reply = ModelReply(
        tuple(DIALECT.arrange([signed("Hm.", b"1"), Text("Wait."), *calls])), Stop.TOOL_CALLS, Usage(9, 4)
    )
    for first, second in combinations(DIALECT.quirks, 2):
        if DIALECT.quirks[first].axis == DIALECT.quirks[second].axis:
            continue
        delivery = Delivery(quirks=[first, second])
        streamed = b"".join(frame.data for frame in DIALECT.encode.stream(reply, read(USER), delivery))
        for body in (streamed, DIALECT.encode.reply(reply, read(USER), delivery.spelling)):
            seen = in_totals(DIALECT.read_reply(HttpResponse(200, body))).reply()
            assert (seen.text, seen.calls, seen.stop, seen.usage) == (reply.text, reply.calls, reply.stop, reply.usage)
            assert signature_of(seen.parts[0]) == signature_of(reply.parts[0])


@pytest.mark.parametrize("quirk", ["", *(name for name, each in DIALECT.quirks.items() if each.script == "error")])
def test_each_form_of_failure_has_the_message(quirk):
    body = DIALECT.encode.stream_error("It broke.", Delivery(habit=quirk).spelling)
    assert "It broke." in DIALECT.read_reply(HttpResponse(200, body)).error
