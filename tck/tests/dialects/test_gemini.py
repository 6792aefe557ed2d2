import json

import pytest
from corpus import exchanges, needs_corpus
from harness import in_totals

from swarm_runtime import Stop, Text, ToolCall, Usage
from swarm_tck.dialects.base import WireError
from swarm_tck.dialects.gemini import DIALECT
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireReply
from swarm_tck.profiles import profile_at, profile_for

PROFILE = profile_for(DIALECT.name)
UNSIGNED = {"functionCall": {"name": "f", "args": {}}}
CALL = UNSIGNED | {"thoughtSignature": "++//AQ=="}
RESULT = {"functionResponse": {"name": "f", "response": {}}}


def user(*parts):
    return {"role": "user", "parts": parts}


def model(*parts):
    return {"role": "model", "parts": parts}


HELLO = user({"text": "Hello"})


def said(*contents):
    return {"contents": contents}


def offered(**declaration):
    return said(HELLO) | {"tools": [{"functionDeclarations": [{"name": "f"} | declaration]}]}


def read(body, method="generateContent", name=PROFILE.model):
    return DIALECT.read_request(HttpRequest("POST", f"/v1beta/models/{name}:{method}", json.dumps(body).encode()))


AS_JSON = {"generationConfig": {"responseMimeType": "application/json"}}
REFUSED = [
    (said(HELLO) | {"generationConfig": {"responseJsonSchema": {"type": "object"}}}, "`responseMimeType`", "OUTPUT-01"),
    (offered() | AS_JSON | {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}}, "forced call", "OUTPUT-02"),
    (said(HELLO, model(CALL)), "N responses", "WIRE-01"),
    (said(HELLO, user(RESULT)), "N responses", "WIRE-01"),
    (said(HELLO, model(CALL, UNSIGNED), user(RESULT), user(RESULT)), "N responses", "WIRE-01"),
    (said(HELLO, model(UNSIGNED), user(RESULT), model(CALL), user(RESULT)), "signature", "WIRE-04"),
    (said(model(CALL), user(RESULT)), "follows a user turn", "WIRE-02"),
    (said(), "`contents`", "WIRE-02"),
    (said(HELLO, model()), "`parts`", "WIRE-02"),
    (said(HELLO | {"role": "assistant"}), "later models", "WIRE-02"),
    (said(HELLO | {"role": "human"}), "`user` or `model`", "WIRE-02"),
    (offered(parameters={"anyOf": [{"uniqueItems": True}]}), "only the fields", "WIRE-02"),
    (offered(parameters={"type": "INTEGER", "enum": [1, 2]}), "holds strings", "WIRE-02"),
    (offered(parameters={"additionalProperties": False}), "only Vertex", "WIRE-02"),
    (offered(parameters={"properties": {"a": {"type": "ARRAY"}}}), "has `items`", "WIRE-02"),
    (offered(parameters={"required": ["a"]}), "`required`", "WIRE-02"),
    (said(HELLO) | {"tools": [{"functionDeclarations": [{"name": "f"}]}] * 2}, "one name", "WIRE-02"),
    (said(HELLO, model(CALL), user({"functionResponse": {"response": {}}})), ".name", "WIRE-02"),
    (said(HELLO, model(CALL), user({"functionResponse": {"name": "f", "response": "x"}})), "object", "WIRE-02"),
    (offered(parameters={"properties": {"a": {"items": {"const": 1}}}}), "`const`", "WIRE-02"),
    (offered(parameters={"type": "OBJECT"}, parametersJsonSchema={"type": "object"}), "not both", "WIRE-02"),
    (offered(name="1st"), "starts with", "WIRE-02"),
    (said(HELLO) | {"temperature": 0.2}, "another API", "WIRE-02"),
    (
        said(HELLO, model(CALL | {"functionCall": {"name": "f", "arguments": "{}"}}), user(RESULT)),
        "own fields",
        "WIRE-02",
    ),
]

PREFILLED = said(HELLO, model({"text": "Well,"}))
UNDER_ITS_OWN_ROLE = said(HELLO, model(CALL), {"role": "function", "parts": [RESULT]})


@pytest.mark.parametrize(("body", "words", "requirement"), REFUSED)
def test_a_bad_request_breaks_its_rule(body, words, requirement):
    [(found, text)] = {(broken.requirement, broken.text) for broken in PROFILE.broken_rules(read(body))}
    assert words in text
    assert found == requirement


def test_each_rule_has_a_refused_request():
    tried = {broken.text for body, *_ in REFUSED for broken in PROFILE.broken_rules(read(body))}
    for body in (PREFILLED, UNDER_ITS_OWN_ROLE):
        tried |= {broken.text for broken in PROFILE.broken_rules(read(body, name="gemini-3.6-flash"))}
    tried |= {broken.text for broken in PROFILE.broken_rules(read(offered() | AS_JSON, name="gemini-2.5-pro"))}
    assert sorted(tried) == sorted(rule.text for rule in PROFILE.rules)


@pytest.mark.parametrize(
    ("body", "taken_by", "refused_by"),
    [
        (
            PREFILLED,
            ["2.5-flash", "3-flash-preview", "3.5-flash"],
            ["3.5-flash-lite", "3.6-flash", "3.10-pro", "4-pro"],
        ),
        (UNDER_ITS_OWN_ROLE, ["2.5-flash", "3.1-flash-lite"], ["3.6-flash", "flash-latest"]),
        (said(HELLO, {"role": "assistant", "parts": [CALL]}, user(RESULT)), ["3.6-flash"], ["2.5-pro", "3.5-flash"]),
    ],
)
def test_some_rules_depend_on_the_model(body, taken_by, refused_by):
    refusing = [name for name in taken_by + refused_by if PROFILE.broken_rules(read(body, name=f"gemini-{name}"))]
    assert refusing == refused_by


def test_vertex_takes_more_in_parameters():
    schema = {"properties": {"a": {"ref": "#/defs/A"}}, "defs": {"A": {}}, "additionalProperties": False}
    assert not profile_for("gemini", "vertex").broken_rules(read(offered(parameters=schema)))


@needs_corpus
def test_each_recorded_bad_request_is_refused_unless_its_form_is_right():
    bad = [(request, response) for _, request, response, _ in exchanges("gemini") if response.status == 400]
    assert bad
    for request, response in bad:
        is_about_a_url = b"URL_ROBOTED" in response.body  # Vertex could not fetch a file, which no rule can know.
        assert is_about_a_url or profile_at("gemini", request.host).broken_rules(DIALECT.read_request(request))


def test_signatures_are_needed_in_the_open_turn_of_gemini_3_alone():
    step = HELLO, model(UNSIGNED), user(RESULT)
    assert not PROFILE.broken_rules(read(said(*step, HELLO)))
    assert not PROFILE.broken_rules(read(said(*step), name="gemini-2.5-flash"))


@pytest.mark.parametrize(
    "part", [{"text": 1}, "text", {"functionCall": {"name": "f", "args": "{}"}}, UNSIGNED | {"thoughtSignature": "!"}]
)
def test_a_misshapen_part_is_unreadable(part):
    with pytest.raises(WireError):
        read(said(HELLO, model(part)))


def test_spellings_of_a_turn_read_alike():
    call = {"function_call": {"name": "f"}, "thought_signature": "--__AQ", "text": None}
    result = {"function_response": {"name": "f", "response": {}}}
    other = said({"parts": {"text": "Hello"}}, model(call), {"role": "function", "parts": [result]})
    assert read(other).contents == read(said(HELLO, model(CALL), user(RESULT))).contents


def test_parameters_read_as_json_schema():
    ids = {"type": "ARRAY", "min_items": "1", "nullable": True, "items": {"type": 3, "enum": ["7"]}}
    [tool] = read(offered(parameters={"type": "OBJECT", "properties": {"order_ids": ids}})).tools
    plain = {"type": ["array", "null"], "minItems": 1, "items": {"type": "integer", "enum": [7]}}
    assert tool.parameters == {"type": "object", "properties": {"order_ids": plain}}


@pytest.mark.parametrize(
    ("query", "opening", "content_type"), [("?alt=sse", b"data: ", ""), ("", b"[", "application/json")]
)
def test_a_stream_is_sse_on_request_and_else_an_array(query, opening, content_type):
    request = read(said(HELLO), f"streamGenerateContent{query}")
    parts = DIALECT.arrange([Text("Let me look."), ToolCall("", "f", "{}")])
    reply = WireReply(parts, Stop.TOOL_CALLS, Usage(20, 10))
    body = b"".join(frame.data for frame in DIALECT.encode.stream(reply.reply(), request, Delivery()))
    assert body.startswith(opening)
    assert request.stream_type == content_type
    assert in_totals(DIALECT.read_reply(HttpResponse(200, body))) == reply
