import json

import pytest

from swarm_tck.dialects.anthropic_messages import DIALECT
from swarm_tck.dialects.base import WireError
from swarm_tck.model.http import HttpRequest
from swarm_tck.profiles import profile_for

PROFILE = profile_for(DIALECT.name)
TEXT = {"type": "text", "text": "Hello"}
BLANK = {"type": "text", "text": "\n"}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aGk="}}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
TOOL = {"name": "ping", "input_schema": {"type": "object"}}
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 1024}}
FORCED = {"tools": [TOOL], "tool_choice": {"type": "any"}}


def call(call_id="a", **fields):
    return {"type": "tool_use", "id": call_id, "name": "ping", "input": {}} | fields


def result(call_id="a"):
    return {"type": "tool_result", "tool_use_id": call_id}


def talk(*contents):
    return {"messages": [{"role": ("user", "assistant")[n % 2], "content": each} for n, each in enumerate(contents)]}


def offer(**schema):
    return {"tools": [TOOL | {"input_schema": {"type": "object", **schema}}]}


def read(fields, path="/v1/messages?beta=true"):
    body = {"model": PROFILE.model, "max_tokens": 2000} | talk("Hello") | fields
    request = HttpRequest("POST", path, json.dumps(body).encode())
    assert DIALECT.claims(request)
    return DIALECT.read_request(request)


REFUSED = [
    (
        "OPTION-03",
        "no other field",
        {"tools": [TOOL], "tool_choice": {"type": "none", "disable_parallel_tool_use": True}},
    ),
    ("OUTPUT-01", "closes each", {"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}}}),
    ("WIRE-02", "error result", talk("Hi", [call()], [result() | {"is_error": True, "content": ""}])),
    ("WIRE-02", "budget", THINKING | {"max_tokens": 1000}),
    ("WIRE-02", "cache_control", talk([TEXT | {"cache_control": {"type": "ephemeral"}}] * 5)),
    ("WIRE-02", "another API", {"stop": ["x"]}),
    ("WIRE-02", "no block", talk("Hi", [call(index=0)], [result()])),
    ("WIRE-01", "in the next turn", talk("Hi", [call()], "Well?")),
    ("WIRE-01", "in the next turn", talk([result()])),
    ("WIRE-01", "come before", talk("Hi", [call()], [{"type": "search_result"}, result()])),
    ("WIRE-01", "one id", talk("Hi", [call()], [result()], [call()], [result()])),
    ("WIRE-02", "call id", talk("Hi", [call("a:0")], [result("a:0")])),
    ("WIRE-02", "`input`", talk("Hi", [call(input="{}")], [result()])),
    ("WIRE-02", "one name", {"tools": [TOOL, TOOL]}),
    ("WIRE-02", "`input_schema`", {"tools": [TOOL | {"input_schema": {}}]}),
    ("WIRE-02", "no message is empty", talk("Hi", [], "Well?")),
    ("WIRE-02", "block of `system`", talk("Hi") | {"system": [{"type": "text", "text": ""}]}),
    ("WIRE-02", "whitespace", talk("Hi", [BLANK, call()], [result()])),
    ("WIRE-02", "signature", talk("Hi", [THOUGHT | {"signature": ""}, TEXT], "Well?")),
    ("WIRE-02", "tool's name", {"tools": [TOOL | {"name": "a.b"}]}),
    ("WIRE-02", "`function`", {"tools": [TOOL | {"type": "function"}]}),
    ("WIRE-02", "at its root", offer(anyOf=[{"required": ["a"]}])),
    ("WIRE-02", "parameter's name", offer(properties={"$filter": {}})),
    ("WIRE-02", "2020-12", offer(properties={"pair": {"type": "array", "items": [{}, {}]}})),
    ("WIRE-02", "first instructions", {"messages": [{"role": "system", "content": "Hi"}, *talk("Hi")["messages"]]}),
    ("WIRE-02", "`xhigh`", {"model": "claude-opus-4-6", "output_config": {"effort": "xhigh"}}),
    ("WIRE-02", "`temperature` is 1", THINKING | {"temperature": 0}),
    ("WIRE-02", "not both", {"temperature": 0, "top_p": 0.5}),
    ("WIRE-02", "no thinking budget", THINKING | {"model": "claude-opus-4-7"}),
    ("WIRE-02", "can't be changed", {"model": "claude-sonnet-5", "temperature": 0}),
    ("WIRE-02", "forced", THINKING | FORCED),
    ("WIRE-02", "last message", talk("Hi", "Well,")),
    ("WIRE-02", "`messages`", talk()),
    ("WIRE-02", "model", {"model": None}),
    ("WIRE-02", "`max_tokens`", {"max_tokens": None}),
]


@pytest.mark.parametrize(("requirement", "words", "fields"), REFUSED)
def test_a_rule_refuses(requirement, words, fields):
    [broken] = PROFILE.broken_rules(read(fields))
    assert broken.requirement == requirement
    assert words in broken.text


def test_each_rule_is_tried():
    tried = {broken.text for *_, fields in REFUSED for broken in PROFILE.broken_rules(read(fields))}
    # The rule of WIRE-04 needs earlier requests, and has a file of its own.
    assert sorted(tried) == sorted(rule.text for rule in PROFILE.rules if rule.requirement != "WIRE-04")


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": talk("Hi", [call(), call("b")], [result()])["messages"] + talk([result("b"), TEXT])["messages"]},
        talk("Hi", "") | {"model": "claude-sonnet-4-20250514"},
        talk("Hi", [THOUGHT, call()], [result()], [call("b")], [result("b")]) | THINKING,
        talk("Hi", [call()], [result()]) | THINKING,
        offer(
            properties={"a": {"anyOf": [{"type": "null"}]}}, **{"$schema": "http://json-schema.org/draft-07/schema#"}
        ),
        {"model": "claude-sonnet-4-20250514", "temperature": 0, "top_p": 0.5},
        talk([IMAGE, TEXT], [TEXT, BLANK, TEXT], "Thanks.")
        | {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
        {"thinking": {"type": "adaptive"}} | FORCED,
    ],
)
def test_a_legal_request_passes(fields):
    assert PROFILE.broken_rules(read(fields)) == []


@pytest.mark.parametrize(
    "fields",
    [
        talk([call()]),
        talk(7),
        {"messages": [{"role": "tool", "content": "Hi"}]},
        {"tools": [{"type": "function", "function": TOOL}]},
        {"tool_choice": "auto"},
    ],
)
def test_a_misshapen_request_is_an_error(fields):
    with pytest.raises(WireError):
        read(fields)


def test_vertex_names_the_model_in_the_path():
    path = "/v1/projects/p/locations/l/publishers/anthropic/models/claude-haiku-4-5:streamRawPredict"
    assert read({"model": None}, path).model == "claude-haiku-4-5"
