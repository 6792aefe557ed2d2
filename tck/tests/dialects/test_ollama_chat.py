import json
from itertools import combinations

import pytest

from swarm_runtime import Reasoning, Stop, Text, ToolCall, Usage
from swarm_tck.dialects.base import WireError
from swarm_tck.dialects.ollama_chat import DIALECT
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import Located, WireReply, WireRequest
from swarm_tck.profiles import profile_for

PROFILE = profile_for(DIALECT.name)
USER = {"role": "user", "content": "Hello"}
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "ping", "arguments": {}}}]}
RESULT = {"role": "tool", "content": "pong"}
REFERENCE = {"$ref": "#/$defs/Place"}
TEXT = b'{"message":{"content":"Hi"},"done":false}\n'


def read(**body):
    body = {"model": "qwen3", "messages": [USER]} | body
    return DIALECT.read_request(HttpRequest("POST", "/api/chat", json.dumps(body).encode()))


def schema(**parameters):
    return {"tools": [{"function": {"name": "ping", "parameters": parameters}}]}


REFUSED = [
    (schema(type="object") | {"format": {"type": "object"}}, ["OUTPUT-02"]),
    ({"model": "gpt-oss:120b-cloud", "messages": [USER, RESULT]}, ["WIRE-01"]),
    ({"model": "ministral-3:8b-cloud", "messages": [CALL, RESULT | {"tool_call_id": "b"}]}, ["WIRE-01"]),
    ({"model": ""}, ["WIRE-02"]),
    (schema(type=["object", "null"]), ["WIRE-02"]),
    (schema(required=True), ["WIRE-02"]),
    (schema(properties={"host": True}), ["WIRE-02"]),
    (schema(properties={"host": {"enum": "a"}}), ["WIRE-02"]),
]
LEGAL = [
    (schema(properties={"host": {"type": ["string", "null"]}}), []),
    ({"model": "ministral-3:8b-cloud", "messages": [CALL, RESULT | {"tool_call_id": "a"}]}, []),
    ({"messages": [USER, RESULT]}, []),
    ({"messages": [USER, CALL, USER]}, []),
]


@pytest.mark.parametrize(("body", "requirements"), [*REFUSED, *LEGAL])
def test_rules(body, requirements):
    assert [broken.requirement for broken in PROFILE.broken_rules(read(**body))] == requirements


def test_each_rule_has_a_refused_request():
    tried = {broken.text for body, _ in REFUSED for broken in PROFILE.broken_rules(read(**body))}
    assert sorted(tried) == sorted(rule.text for rule in PROFILE.rules)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]}, "content"),
        ({"messages": [CALL | {"tool_calls": [{"function": {"name": "ping", "arguments": "{}"}}]}]}, "arguments"),
        ({"stream": "false"}, "stream"),
        ({"options": []}, "options"),
    ],
)
def test_a_field_of_the_wrong_type_is_refused(body, field):
    with pytest.raises(WireError, match=field):
        read(**body)


def test_a_request_streams_unless_it_says_otherwise():
    assert [read().stream, read(stream=None).stream, read(stream=False).stream] == [True, True, False]


def test_no_key_is_needed():
    assert PROFILE.is_authorised(HttpRequest("POST", "/api/chat"), "key")


@pytest.mark.parametrize("messages", [[], [{"role": "control", "content": "thinking"}]])
def test_what_the_kit_does_not_model_is_marked(messages):
    assert read(messages=messages).unmodelled


@pytest.mark.parametrize("body", [b"", TEXT, TEXT + TEXT[:20], TEXT + b'{"error":"out of memory"}\n'])
def test_an_unfinished_stream_is_an_error(body):
    assert DIALECT.read_reply(HttpResponse(200, body)).error


@pytest.mark.parametrize("calls", [[], [ToolCall("a", "ping", '{"n": 1}'), ToolCall("b", "ping", "{}")]])
def test_a_reply_is_read_back_with_any_two_quirks(calls):
    parts = [Reasoning("Hm, well."), Text("<a>\u2028\u0085"), *calls]
    reply = WireReply(parts, Stop.TOOL_CALLS if calls else Stop.ANSWER, Usage(3, 4))
    for first, second in combinations([name for name, quirk in DIALECT.quirks.items() if quirk.combines], 2):
        if DIALECT.quirks[first].axis == DIALECT.quirks[second].axis:
            continue
        delivery = Delivery(quirks=[first, second])
        streamed = b"".join(frame.data for frame in DIALECT.encode.stream(reply.reply(), read(), delivery))
        for body in (streamed, DIALECT.encode.reply(reply.reply(), read(), delivery.spelling)):
            assert DIALECT.read_reply(HttpResponse(200, body)) == reply


@pytest.mark.parametrize(
    ("place", "definition", "is_dropped"),
    [
        (REFERENCE, {"type": "string"}, True),
        ({"anyOf": [REFERENCE, {"type": "null"}]}, {"type": "string"}, True),
        ({"type": "array", "items": REFERENCE}, {"type": "string"}, False),
        (REFERENCE, {"properties": {"inside": REFERENCE}}, False),
    ],
)
def test_a_reference_that_the_server_drops_must_be_written_in_place(place, definition, is_dropped):
    [rule] = PROFILE.schema_defaults
    wire = read(**schema(properties={"place": place}, **{"$defs": {"Place": definition}}))
    assert any(rule.check(wire)) is is_dropped


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses"])
def test_openais_formats_are_held_to_the_servers_own_rules(dialect):
    profile, call = profile_for(dialect, "ollama"), Located("call", ToolCall("a", "ping", '{"n": '))
    wire = WireRequest({"messages": [USER]}, profile.model, False, contents=[call], is_recalled=True)
    expected = ["call", "input"] if dialect == "openai-responses" else ["call"]
    assert [broken.where for broken in profile.broken_rules(wire)] == expected
