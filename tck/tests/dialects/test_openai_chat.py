import json

import pytest

from swarm_tck.dialects.openai_chat import DIALECT
from swarm_tck.model.http import HttpRequest
from swarm_tck.profiles import profile_for
from swarm_tck.profiles.rules.openai_chat import AT_OPENAI, SHARED

SYSTEM = {"role": "system", "content": "Be brief."}
USER = {"role": "user", "content": "Hello"}


def turn(*ids, name="ping", arguments="{}"):
    calls = [{"id": each, "type": "function", "function": {"name": name, "arguments": arguments}} for each in ids]
    return {"role": "assistant", "tool_calls": calls}


def result(call_id):
    return {"role": "tool", "tool_call_id": call_id, "content": "pong"}


def tool(**function):
    return {"tools": [{"type": "function", "function": {"name": "ping"} | function}]}


def loop(*ids, **call):
    return {"messages": [USER, turn(*ids, **call), *map(result, ids)]}


def broken_rules(body, provider="openai", **scope):
    profile = profile_for(DIALECT.name, provider)
    data = json.dumps({"model": profile.model, "messages": [USER]} | body).encode()
    return profile.broken_rules(DIALECT.read_request(HttpRequest("POST", "/v1/chat/completions", data)), **scope)


MANY_TOOLS = {"tools": [tool(name=f"tool_{number}")["tools"][0] for number in range(129)]}
THOUGHTFUL = {"messages": [USER, {"role": "assistant", "content": "Hi", "reasoning_content": "Hm."}, USER]}


def output(**fields):
    return {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "object"}} | fields}}


def attached(kind, value):
    return {"content": [{"type": kind, kind: value}]}


URL = "https://files.example/a"
REFUSED = [
    (output(), "OUTPUT-01"),
    (output(name="a", strict=True), "OUTPUT-01"),
    ({"messages": [USER | attached("image_url", URL)]}, "MEDIA-01"),
    ({"messages": [USER | attached("document_url", URL)]}, "MEDIA-01"),
    ({"messages": [USER | attached("input_audio", {"data": "aGk=", "format": "mpeg"})]}, "MEDIA-01"),
    ({"messages": [USER, turn("a"), result("a") | attached("image_url", {"url": URL})]}, "MEDIA-02"),
    ({"messages": [USER, turn("a", "b"), result("a")]}, "WIRE-01"),
    ({"messages": [USER, turn("a"), USER, result("a")]}, "WIRE-01"),
    ({"messages": [USER, turn("a"), turn("b"), result("a"), result("b")]}, "WIRE-01"),
    ({"messages": [USER, turn("a"), result("a"), result("a")]}, "WIRE-01"),
    ({"messages": [USER, turn("a", "a"), result("a"), result("a")]}, "WIRE-01"),
    ({"messages": []}, "WIRE-02"),
    ({"messages": [USER, turn() | {"content": "Hi"}]}, "WIRE-02"),
    ({"messages": [USER, turn("a" * 65), result("a" * 65)]}, "WIRE-02"),
    ({"messages": [USER, turn("a", name="search.web"), result("a")]}, "WIRE-02"),
    ({"messages": [USER, turn("a", arguments={"a": 1}), result("a")]}, "WIRE-02"),
    ({"messages": [USER | {"name": "two words"}]}, "WIRE-02"),
    ({"messages": [USER, {"role": "assistant", "content": None}]}, "WIRE-02"),
    (tool(name="x" * 129), "WIRE-02"),
    (tool(parameters={"type": "OBJECT"}), "WIRE-02"),
    (
        tool(strict=True, parameters={"type": "object", "properties": {"a": {}}, "additionalProperties": False}),
        "WIRE-02",
    ),
    ({"parallel_tool_calls": False}, "WIRE-02"),
    ({"tool_choice": "auto"}, "WIRE-02"),
    ({"stream_options": {"include_usage": True}}, "WIRE-02"),
    ({"temperature": "0.2"}, "WIRE-02"),
    ({"temperature": 2.5}, "WIRE-02"),
    ({"stop": list("abcde")}, "WIRE-02"),
    (tool() | {"tool_choice": "any"}, "WIRE-02"),
    (tool(name="a") | {"tool_choice": {"function": {"name": "a"}}}, "OPTION-03"),
    (
        {
            "messages": [
                USER | {"content": [{"type": "file", "file": {"file_data": "data:application/pdf;base64,AA=="}}]}
            ]
        },
        "MEDIA-01",
    ),
    (MANY_TOOLS, "WIRE-02"),
    (tool(parameters={"type": "object", "anyOf": [{"required": ["a"]}]}), "WIRE-02"),
    (tool(parameters={"type": "object", "properties": {"a": {"type": "array", "prefixItems": [{}]}}}), "WIRE-02"),
    ({"model": "o1-mini", "messages": [SYSTEM, USER]}, "WIRE-02"),
]
REFUSED_BY_VENDORS = {
    "cerebras": [THOUGHTFUL, loop("a", arguments={})],
    "deepseek": [loop("a")],
    "groq": [THOUGHTFUL, loop("a", arguments={}), MANY_TOOLS, {"n": 2}, tool() | output(name="a")],
    "mistral": [
        THOUGHTFUL,
        loop("call_0001"),
        loop("Call00001", "Call00001"),
        loop("Call00001", name="search.web"),
        tool(name="x" * 65),
        {"max_completion_tokens": 100},
        {"messages": [USER, {"role": "assistant", "content": ""}, USER]},
        {"messages": [USER, {"role": "assistant", "content": "Hi"}]},
        {"messages": [USER, {"role": "assistant", "content": "Hi"}, SYSTEM, USER]},
    ],
    "openrouter": [],
}


@pytest.mark.parametrize(("body", "requirement"), REFUSED)
def test_an_illegal_request_breaks_a_rule(body, requirement):
    assert {broken.requirement for broken in broken_rules(body)} == {requirement}


def test_each_rule_has_such_a_request():
    tried = {broken.text for body, _ in REFUSED for broken in broken_rules(body)}
    assert tried >= {rule.text for rule in (*SHARED.found, *AT_OPENAI.found)}


@pytest.mark.parametrize("provider", REFUSED_BY_VENDORS)
def test_each_of_a_vendors_own_rules_refuses_a_request(provider):
    broken = [broken_rules(body, provider) for body in REFUSED_BY_VENDORS[provider]]
    assert [len({each.text for each in rules}) for rules in broken] == [1] * len(broken)
    own = {rule.text for rule in profile_for(DIALECT.name, provider).rules if rule not in SHARED.found}
    assert {rules[0].text for rules in broken} == own


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", {"messages": [USER, turn("a" * 64, "b"), result("b"), result("a" * 64), USER]}),
        ("openai", tool(name="x" * 128)),
        ("openrouter", loop("a" * 65)),
        ("mistral", {"messages": [USER, turn("Call00001"), result("Call00001"), USER]}),
        ("mistral", loop("call_0001") | {"model": "mistral-large-latest"}),
        ("deepseek", {"messages": [USER, turn("a") | {"reasoning_content": ""}, result("a")]}),
        ("deepseek", {"messages": [USER, turn("a"), result("a"), USER]}),
        ("deepseek", loop("a") | {"thinking": {"type": "disabled"}}),
    ],
)
def test_legal_requests_break_none(provider, body):
    assert broken_rules(body, provider) == []


def test_deepseek_refuses_a_message_between_a_call_and_its_output_on_responses():
    profile = profile_for("openai-responses", "deepseek")
    call = {"type": "function_call", "call_id": "a", "name": "ping", "arguments": "{}"}
    items = [
        USER,
        call,
        {"role": "assistant", "content": "Hm."},
        {"type": "function_call_output", "call_id": "a", "output": ""},
    ]
    http = HttpRequest("POST", "/responses", json.dumps({"model": profile.model, "input": items}).encode())
    assert [broken.where for broken in profile.broken_rules(profile.dialect.read_request(http))] == ["input[2]"]


def test_azures_deployment_is_the_model():
    http = HttpRequest("POST", "/openai/deployments/mine/chat/completions", json.dumps({"messages": [USER]}).encode())
    assert DIALECT.read_request(http).model == "mine"
