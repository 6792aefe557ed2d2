import json
from dataclasses import replace

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from harness import bundled, ids_with, in_totals, report_on, violations

from swarm_runtime import AssistantMessage, Text, ToolSpec, Usage, UserMessage
from swarm_tck import GatewaySubject
from swarm_tck.cases.fixtures import LOOKUP
from swarm_tck.dialects.base import WireError
from swarm_tck.dialects.bedrock_converse import DIALECT, eventstream
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireReply, signed
from swarm_tck.profiles import profile_for

PROFILE = profile_for(DIALECT.name)
PATH = "/model/anthropic.claude-v1%3A0/converse"
HI = {"text": "Hi"}
OPUS = "us.anthropic.claude-opus-4-7"
OPENED_BY_THE_MODEL = [{"role": "assistant", "content": [HI]}, {"role": "user", "content": [HI]}]
THINKING = {"additionalModelRequestFields": {"thinking": {"type": "enabled", "budget_tokens": 1024}}}


def tool(**changes):
    return {"toolSpec": {"name": "f", "inputSchema": {"json": {"type": "object"}}} | changes}


def call(**changes):
    return {"toolUse": {"toolUseId": "a", "name": "f", "input": {}} | changes}


def result(**changes):
    return {"toolResult": {"toolUseId": "a", "content": [{"text": ""}]} | changes}


def thought(**signature):
    return {"reasoningContent": {"reasoningText": {"text": "Hm."} | signature}}


def body(*turns, **fields):
    messages = [{"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(turns)]
    return {"messages": messages, "toolConfig": {"tools": [tool()]}} | fields


def with_schema(**schema):
    return body([HI], toolConfig={"tools": [tool(inputSchema={"json": {"type": "object", **schema}})]})


def read(sent):
    """The field `model` stands for the name in the path."""
    path = f"/model/{sent.get('model', PROFILE.model)}/converse"
    return DIALECT.read_request(HttpRequest("POST", path, json.dumps(sent).encode()))


def broken_rules(sent):
    return PROFILE.broken_rules(read(sent))


def document(**changes):
    return {"document": {"name": "a", "format": "pdf", "source": {"bytes": "aGk="}} | changes}


OPEN_OUTPUT = {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": '{"type": "object"}'}}}}
OF_FEATURES = dict.fromkeys(("one name", "single spaces", "has text too", "`format` is"), "MEDIA-01")
OF_FEATURES["closes each"] = "OUTPUT-01"
REFUSED = [
    ("one name", body([HI, document(), document()])),
    ("single spaces", body([HI, document(name="a.pdf")])),
    ("has text too", body([document()])),
    ("no PDF", body([HI, document(format="csv"), {"cachePoint": {"type": "default"}}])),
    ("`format` is", body([{"image": {"format": "jpg", "source": {"bytes": "aGk="}}}])),
    ("closes each", body([HI], outputConfig=OPEN_OUTPUT)),
    ("type `object`", body([HI], toolConfig={"tools": [tool(inputSchema={"json": {}})]})),
    ("`json` result", body([HI], [call()], [result(content=[{"json": [1]}])])),
    ("next message", body([HI], [call()], [HI])),
    ("next message", body([result()])),
    ("next message", body([HI], [call()], [result(), result()])),
    ("next message", body([HI], [call()], [HI], [HI], [result()])),
    ("results come before", body([HI], [call()], [HI, result()])),
    ("have one id", body([HI], [call()], [result()], [call()], [result()])),
    ("need a `toolConfig`", body([HI], [call()], [result()], toolConfig=None)),
    ("at least one tool", body([HI], toolConfig={"tools": []})),
    ("a tool's name", body([HI], toolConfig={"tools": [tool(name="f" * 65)]})),
    ("call's name", body([HI], [call(name="a.b")], [result()])),
    ("`toolUseId`", body([HI], [call(toolUseId="a/b")], [result(toolUseId="a/b")])),
    ("`input`", body([HI], [call(input="{}")], [result()])),
    ("description", body([HI], toolConfig={"tools": [tool(description="")]})),
    ("have one name", body([HI], toolConfig={"tools": [tool(), tool()]})),
    ("there is a message", body()),
    ("none is empty", body([HI], [], [HI])),
    ("not blank", body([{"text": " \n"}])),
    ("system text", body([HI], system=[{"text": ""}])),
    ("`status`", body([HI], [call()], [result(status="failed")])),
    ("error result", body([HI], [call()], [result(status="error")])),
    ("its signature", body([HI], [thought(), HI], [HI])),
    ("is empty", body([HI], [call(input={"a": [{"": 1}]})], [result()])),
    ("at its root", with_schema(oneOf=[{}])),
    ("parameter's name", with_schema(properties={"$filter": {}})),
    ("2020-12", with_schema(required=True)),
    ("token limit", body([HI], toolConfig=None, inferenceConfig={"maxTokens": 1024}, **THINKING)),
    ("`temperature` is 1", body([HI], inferenceConfig={"temperature": 0}, **THINKING)),
    ("not both", body([HI], inferenceConfig={"temperature": 0, "topP": 0.5})),
    ("no thinking budget", body([HI], model=OPUS, **THINKING)),
    ("can't be changed", body([HI], model=OPUS, inferenceConfig={"temperature": 0})),
    ("to themselves", body([HI], [call()], [result(), HI], model="us.meta.llama4-maverick-17b-instruct-v1:0")),
    ("no `status`", body([HI], [call()], [result(status="success")], model="writer.palmyra-x5-v1:0")),
    ("first message", body(messages=OPENED_BY_THE_MODEL, model="us.amazon.nova-pro-v1:0")),
    ("is forced", body([HI], toolConfig={"tools": [tool()], "toolChoice": {"any": {}}}, **THINKING)),
]
PAIRING = ("next message", "results come before", "have one id")


@pytest.mark.parametrize(("words", "sent"), REFUSED)
def test_a_rule_refuses(words, sent):
    [(requirement, text)] = {(broken.requirement, broken.text) for broken in broken_rules(sent)}
    assert words in text
    assert requirement == ("WIRE-01" if words in PAIRING else OF_FEATURES.get(words, "WIRE-02"))


def test_each_rule_is_tried():
    tried = {broken.text for _, sent in REFUSED for broken in broken_rules(sent)}
    # The rule of WIRE-04 needs earlier requests, and has a file of its own.
    assert sorted(tried) == sorted(rule.text for rule in PROFILE.rules if rule.requirement != "WIRE-04")


def test_claude_takes_what_other_families_refuse():
    assert not broken_rules(body(messages=OPENED_BY_THE_MODEL))
    assert not broken_rules(body([HI], [call()], [result(status="success"), HI]))


def test_a_legal_loop_passes():
    first, second = [thought(signature="c2ln"), call()], [call(toolUseId="f.b:0")]
    assert not broken_rules(body([HI], first, [result()], second, [result(toolUseId="f.b:0", content=[])], **THINKING))


@pytest.mark.parametrize("sent", [body("Hi"), body([{"type": "text"} | HI]), body([{"text": 1}]), body(system="Hi")])
def test_a_wrong_shape_is_not_read(sent):
    with pytest.raises(WireError):
        broken_rules(sent)


def test_a_stream_is_read_only_whole_and_intact():
    wire = WireReply([signed("", b"\xfb"), Text("Hello")], usage=Usage(20, 10))
    frames = [frame.data for frame in DIALECT.encode.stream(wire.reply(), read(body([HI])), Delivery())]
    whole = b"".join(frames)
    assert in_totals(DIALECT.read_reply(HttpResponse(200, whole))) == wire
    assert DIALECT.read_reply(HttpResponse(200, b"".join(frames[:-1])[:-1])).error
    assert "Oh" in DIALECT.read_reply(HttpResponse(200, whole + DIALECT.encode.stream_error("Oh", frozenset()))).error
    for spoiled in (b"\x01" + whole[1:], whole.replace(b"Hel", b"Hal").replace(b"He", b"Ha")):
        with pytest.raises(ValueError, match="checksum"):
            list(eventstream.unpack(spoiled))


def sigv4_headers(key_id, secret):
    request = AWSRequest("POST", f"http://localhost{PATH}", data=b"{}")
    SigV4Auth(Credentials(key_id, secret), "bedrock", "us-east-1").add_auth(request)
    return {name.lower(): value for name, value in request.headers.items()} | {"host": "localhost"}


@pytest.mark.parametrize(
    ("headers", "authorised"),
    [
        ({"authorization": "Bearer the-key"}, True),
        ({"authorization": "Bearer another"}, False),
        (sigv4_headers("id", "the-key"), True),
        (sigv4_headers("id", "another"), False),
        (sigv4_headers("the-key", "the-key"), False),
        ({}, False),
    ],
)
def test_the_key_is_a_token_or_signs(headers, authorised):
    assert PROFILE.is_authorised(HttpRequest("POST", PATH, b"{}", headers), "the-key") is authorised


def as_text(message, result_text):
    if message.role == "tool":
        return UserMessage(f"[{message.name} gave {result_text(message)}]")
    if message.role == "user":
        return message
    return AssistantMessage((Text(message.text + "".join(f"[{c.name}({c.arguments})]" for c in message.calls)),))


def report_with(remedy):
    """Judge the bundled gateway, with another remedy for agents that have no tools."""

    class Gateway:
        def __init__(self, endpoint):
            self.inner = bundled(DIALECT.name).build(endpoint)

        def complete(self, request):
            return self.inner.complete(request if request.tools else remedy(request))

    return report_on(GatewaySubject(name="remedy", dialect=DIALECT.name, build=Gateway), "route/*")


def retelling(result_text):
    return lambda request: replace(request, messages=tuple(as_text(each, result_text) for each in request.messages))


def test_tool_history_may_be_told_as_text_but_not_lost():
    assert violations(report_with(retelling(lambda result: result.content))) == []
    assert "ROUTE-05" in ids_with("fail", report_with(retelling(lambda result: "something")))


def test_a_placeholder_has_any_name_but_no_real_tools_description():
    def offering(description):
        def offer(request):
            needed = any(message.role == "tool" for message in request.messages)
            return replace(request, tools=(ToolSpec("lookup", description, {"type": "object"}),) * needed)

        return offer

    assert violations(report_with(offering("Never call this."))) == []
    assert "ROUTE-04" in ids_with("fail", report_with(offering(LOOKUP.description)))
