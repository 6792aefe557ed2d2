"""Damages valid inputs. Each must give a result or a typed error. SWARM_TCK_FUZZ=20 tries 20 times as many."""

import asyncio
import json
import os
import re
import tomllib
import traceback
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from random import Random

import pytest
import tomlkit
import yaml
from harness import ROOT, bundled, report_on
from pydantic_core import to_json

from swarm_runtime import GatewayError, ModelReply, ModelRequest, UserMessage
from swarm_tck import Endpoint
from swarm_tck._util.errors import KitError
from swarm_tck._util.schemas import schema_difference
from swarm_tck.cases import calls, conversations, files as scenario_files
from swarm_tck.cases.cassettes import replay
from swarm_tck.cli import inspection
from swarm_tck.dialects import NAMES, dialect_named
from swarm_tck.dialects.base import WireError
from swarm_tck.dialects.bedrock_converse import eventstream
from swarm_tck.harness.command.process import parse_line
from swarm_tck.harness.conversation import ConversationHarness
from swarm_tck.judge import compare, judge
from swarm_tck.model.report import CaseResult, Report
from swarm_tck.model.wire import text_of
from swarm_tck.oracle import expect
from swarm_tck.profiles import profile_for
from swarm_tck.reporting import merging
from swarm_tck.reporting.findings import findings_in
from swarm_tck.reporting.known_failures import KnownFailures
from swarm_tck.reporting.render import formats, text
from swarm_tck.server.http import Listener, Transmission
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

DEPTH = int(os.environ.get("SWARM_TCK_FUZZ", "1"))
ODD = [
    None, True, False, 0, -1, 1.5, 10**30, float("inf"), float("nan"), "", " ", "x", "\0é\u2028", "\ud800", "{", "#",
    [], [None], [[]], [{}], ["x"], [1, "x"], {}, {"x": None}, {"type": []}, {"$ref": "#"},
]  # fmt: skip
KEYWORDS = ["type", "properties", "required", "enum", "const", "items", "anyOf", "oneOf", "allOf", "$ref", "$defs"]
JSON_LINE = re.compile(rb"(?m)^(?:data: ?)?(\{.*\})\r?$")
EVENT_STREAM = b"\0\0"


def nodes(value, path=()):
    yield path, value
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield from nodes(each, (*path, key))


def mutated(value, random):
    """A copy with a node or two dropped, added or replaced: by an odd value, or by another of its own nodes."""
    root = [value]
    for _ in range(random.choice([1, 1, 2])):
        root = json.loads(json.dumps(root))
        found = list(nodes(root))[1:]
        (*steps, key), old = random.choice(found)
        parent = root
        for step in steps:
            parent = parent[step]
        new = random.choice(ODD) if random.random() < 0.8 else json.loads(json.dumps(random.choice(found)[1]))
        action = random.random()
        if action < 0.2 and steps:
            del parent[key]
        elif action < 0.5 and isinstance(old, dict):
            old[random.choice(KEYWORDS if "type" in old else [str(path[-1]) for path, _ in found])] = new
        elif action < 0.7 and isinstance(old, str) and JSON_LINE.search(inner := old.encode(errors="replace")):
            parent[key] = damaged(inner, random).decode(errors="replace")
        else:
            parent[key] = new
    return root[0]


def garbled(data, random):
    at = random.randrange(len(data) + 1)
    rest = random.choice([b"", data[at + random.randint(1, 20) :], random.randbytes(1) + data[at + 1 :], data])
    return data[:at] + rest


def damaged(body, random):
    """Change a body's bytes, or the JSON in one of its events, whatever the framing."""
    with suppress(ValueError, IndexError):
        if random.random() < 0.85 and body.startswith(EVENT_STREAM):
            events = [[headers[":event-type"], payload] for headers, payload in eventstream.unpack(body)]
            event = random.choice(events)
            event[1] = damaged(event[1], random)
            return b"".join(eventstream.pack("event", *each) for each in events)
        if random.random() < 0.85:
            line = random.choice(list(JSON_LINE.finditer(body)))
            changed = json.dumps(mutated(json.loads(line[1]), random)).encode()
            return body[: line.start(1)] + changed + body[line.end(1) :]
    return garbled(body, random)


def saved(document, dump, random):
    if random.random() < 0.85:
        with suppress(TypeError, ValueError, AttributeError):  # the format can't hold it
            return dump(mutated(document, random)).encode()
    return garbled(dump(document).encode(), random)


def fuzz(count, attempt, refusal=KitError):
    """Fails with one seed for each line that raised. Some inputs must get through, or little was tested."""
    faults, accepted = {}, 0
    for seed in range(count * DEPTH):
        try:
            attempt(Random(seed))
            accepted += 1
        except refusal:
            pass
        except Exception as error:
            own = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
            faults.setdefault(f"{own[-1].filename}:{own[-1].lineno}", f"seed {seed}: {error!r:.200}")
    assert not faults, "\n".join(f"{place}: {fault}" for place, fault in faults.items())
    assert accepted


def built_in(dialect):
    return [each for source in (conversations, calls) for each in source.scenarios(profile_for(dialect.name))]


@cache
def traces(name):
    """What the bundled gateway and the encoder said to each other in a sample of the cases."""
    dialect, found = dialect_named(name), []
    single_calls = {each.id for each in calls.scenarios(profile_for(name))}
    cases = [
        each
        for each in built_in(dialect)
        if len(repr(each)) < 8000 and not any(reply.failure for reply in each.replies())
        if not each.concurrent and not each.id.startswith(("life/", "stream/"))
    ]
    with closing(ConversationHarness(bundled(name), Settings().timeout)) as harness:
        harness.start()
        for at, scenario in enumerate(Random(0).sample(cases, min(len(cases), 12 * DEPTH))):
            way = "stream" if at % 2 else "sync"
            way = way if way in scenario.ways else scenario.ways[0]
            found += harness.traces(scenario, [way], is_single_call=scenario.id in single_calls)
    return [trace for trace in found if any(each.response for each in trace.runs[-1].exchanges)]


def an_exchange(name, random):
    trace = random.choice(traces(name))
    return trace, random.choice([each for run in trace.runs for each in run.exchanges if each.response])


def with_exchange(trace, old, new):
    runs = [replace(run, exchanges=tuple(new if each is old else each for each in run.exchanges)) for run in trace.runs]
    return replace(trace, runs=tuple(runs))


@pytest.mark.parametrize("name", NAMES)
def test_a_request_that_decodes_is_answered_and_judged(name):
    subject, dialect, profile = bundled(name), dialect_named(name), profile_for(name)

    def attempt(random):
        trace, exchange = an_exchange(name, random)
        http = replace(exchange.http, body=damaged(exchange.http.body, random))
        request = dialect.read_request(http)
        if dialect.recall:
            request = dialect.recall(request, [(exchange.request, exchange.response)])
        changed = replace(exchange, http=http, request=request, broken_rules=tuple(profile.broken_rules(request)))
        reply = dialect.read_reply(exchange.response).reply()
        dialect.replay(exchange.response, request)
        dialect.encode.reply(reply, request, trace.scenario.delivery.spelling)
        dialect.encode.stream(reply, request, trace.scenario.delivery)
        expected = expect(trace.scenario, profile, trace)
        judgement = judge([compare(subject, profile, with_exchange(trace, exchange, changed), expected)])
        if judgement.violations:
            result = CaseResult(id="", verdict="fail", violations=judgement.violations)
            result.summary, result.conversation = judgement.summary, list(judgement.conversation)
            result.model_dump_json()

    fuzz(200, attempt, WireError)


@pytest.mark.parametrize("name", NAMES)
def test_a_dialect_reads_any_reply(name):
    dialect = dialect_named(name)

    def attempt(random):
        _, exchange = an_exchange(name, random)
        response = replace(exchange.response, body=damaged(exchange.response.body, random))
        dialect.replay(response, exchange.request)
        reply = dialect.read_reply(response)
        assert all(isinstance(text_of(part), str) for part in reply.parts)
        assert all(isinstance(each, str) for call in reply.reply().calls for each in (call.id, call.name))
        assert isinstance(reply.error, str)

    fuzz(400, attempt, WireError)


@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_gateway_reads_any_reply(name):
    dialect, profile, served = dialect_named(name), profile_for(name), []
    request = ModelRequest("Help.", (UserMessage("Hello."),), timeout=5)

    async def read_async(streamed):
        return [each async for each in gateway.astream(request)] if streamed else [await gateway.acomplete(request)]

    def attempt(random):
        _, exchange = an_exchange(name, random)
        status = random.choice([200] * 9 + [400])
        response = exchange.response if status == 200 else dialect.encode.error(status, "No.")
        served[:] = [Transmission(status, response.headers, [damaged(response.body, random)])]
        if random.random() < 0.3 and getattr(gateway, "astream", None):
            *texts, reply = runner.run(read_async(exchange.request.stream))
        else:
            *texts, reply = gateway.stream(request) if exchange.request.stream else [gateway.complete(request)]
        assert isinstance(reply, ModelReply)
        assert all(isinstance(each, str) for each in (*texts, reply.text))
        assert all(isinstance(each, str) for call in reply.calls for each in (call.id, call.name, call.arguments))
        assert not reply.usage or isinstance(reply.usage.input_tokens, int)
        assert not reply.usage or isinstance(reply.usage.output_tokens, int)

    with closing(Listener(lambda http: served[0])) as listener, asyncio.Runner() as runner:
        url = f"http://127.0.0.1:{listener.port}{profile.base_path}"
        gateway = bundled(name).build(Endpoint(url, "not-a-real-key", profile.model, name))
        fuzz(80, attempt, GatewayError)


def test_any_schema_can_be_compared():
    tools = [tool for each in built_in(dialect_named(NAMES[0])) for agent in each.agents for tool in agent.tools[:9]]
    schemas = list({json.dumps(tool.parameters): tool.parameters for tool in tools}.values())

    def attempt(random):
        schema = random.choice(schemas)
        if isinstance(other := mutated(schema, random), dict):
            schema_difference(schema, other)
            schema_difference(other, schema)  # a user's cassette or scenario gives the expected side

    fuzz(2000, attempt, ())


@pytest.mark.parametrize("keyword", ["required", "enum", "anyOf", "allOf", "properties", "description"])
def test_a_keyword_of_the_wrong_type_is_a_difference(keyword):
    schema = {"type": "object", "properties": {}}
    assert schema_difference(schema, schema | {keyword: 1}) == ("parameters", "a valid schema", {keyword: 1})
    assert schema_difference(schema, schema | {keyword: None}) is None


def test_a_schema_that_refers_to_itself_many_times_is_compared_at_once():
    tree = {"type": "object", "properties": {f"branch{n}": {"$ref": "#"} for n in range(30)}}
    assert schema_difference(tree, tree | {"title": "Tree"}) is None
    assert schema_difference(tree, tree | {"maxProperties": 1})[0] == "parameters.maxProperties"


def in_another_layout(cassette, random):
    pairs = [(dict(each["request"]), dict(each["response"])) for each in cassette["interactions"]]
    layout = random.choice(["vcrpy", "httpx", "pydantic-ai", "langchain-tests"])
    for request, response in pairs:
        if layout == "httpx":
            response.update(status_code=response.pop("status")["code"], content=response.pop("body")["string"])
        if layout == "pydantic-ai":
            request["parsed_body"] = json.loads(request.pop("body"))
    if layout == "langchain-tests":
        return {"requests": [request for request, _ in pairs], "responses": [response for _, response in pairs]}
    return {"version": 1, "interactions": [{"request": request, "response": response} for request, response in pairs]}


@pytest.mark.parametrize("name", NAMES)
def test_any_cassette_is_shown_and_replayed(name, tmp_path):
    paths = [each for each in sorted((ROOT / "cassettes" / name).glob("*/*")) if each.stat().st_size < 20_000]
    load = cache(lambda path: (json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_bytes()))

    def attempt(random):
        suffix, dump = random.choice([("json", json.dumps)] * 9 + [("yaml", yaml.safe_dump)])
        cassette = in_another_layout(load(random.choice(paths)), random)
        (path := tmp_path / f"cassette.{suffix}").write_bytes(saved(cassette, dump, random))
        json.dumps([*inspection.as_data(path, found := inspection.read(path)), *inspection.as_text(path, found)])
        assert list(replay.scenarios_in(path, "recorded", dialect_named(name)))

    fuzz(70, attempt)


@pytest.mark.parametrize("uri", [None, 0, []])
def test_a_cassette_needs_text_for_a_uri(uri, tmp_path):
    interaction = {"request": {"method": "POST", "uri": uri}, "response": {"status_code": 200}}
    (path := tmp_path / "cassette.json").write_text(json.dumps({"version": 1, "interactions": [interaction]}))
    with pytest.raises(KitError, match="interaction 0 is cut off or damaged"):
        inspection.read(path)


def test_any_scenario_file_loads(tmp_path):
    dialect = dialect_named("openai-chat")
    dumps = [each.model_dump(mode="json", exclude_defaults=True) for each in built_in(dialect)]
    documents = [each for each in dumps if len(str(each)) < 2000]

    def attempt(random):
        suffix, dump = random.choice([("json", json.dumps)] * 9 + [("yaml", yaml.safe_dump)])
        (path := tmp_path / f"scenario.{suffix}").write_bytes(saved(random.choice(documents), dump, random))
        scenario_files.load(path, profile_for(dialect.name))

    fuzz(600, attempt)


@cache
def a_report():
    report = report_on(bundled("openai-chat"), "tool/*", covering="TOOL-02")
    report.cases = [case for case in report.cases if case.seconds][:2]
    report.requirements = [each for each in report.requirements if each.id.startswith("TOOL-0")][:3]
    violation = {"requirement": "TOOL-02", "message": "wrong"}
    steps = [{"source": "user", "target": "agent:a", "label": "Hello."}]
    report.cases.append(CaseResult(id="tool/wrong", verdict="fail", violations=[violation], conversation=steps))
    report.requirements[1].verdict = "fail"
    report.findings = findings_in(report.cases)
    return Report(subjects=[report])


def test_any_known_failures_file_loads_and_updates(tmp_path):
    entries = [{"requirement": "TOOL-02", "cases": ["tool/gone", "route/*"], "reason": "A bug."} for _ in range(2)]
    document = {"format": 1, "versions": {"pytest": "1"}, "known": entries}

    def attempt(random):
        (path := tmp_path / "known.toml").write_bytes(saved(document, tomlkit.dumps, random))
        known = KnownFailures(path, updating=False, usual_search=True)
        list(known.other_versions()), known.apply(a_report().subjects[0])
        known, report = KnownFailures(path, updating=True, usual_search=True), a_report().model_copy(deep=True)
        known.mark(suite, report.subjects[0].cases[-1])
        known.update(report.subjects)
        assert tomllib.loads(path.read_text("utf-8"))["known"]

    with closing(suite_for(bundled("openai-chat"), Settings())) as suite:
        fuzz(300, attempt)


def test_any_report_is_merged_and_drawn(tmp_path):
    def attempt(random):
        (path := tmp_path / "report.json").write_bytes(saved(a_report().model_dump(), json.dumps, random))
        report = merging.merge([path])
        report.problems = list(merging.problems(report, a_report(), [], "all"))
        list(text.matrix(report))
        formats.write(report, path.with_suffix(random.choice([".json", ".html", ".md", ".svg"])))

    fuzz(300, attempt)


def test_any_line_of_a_process_parses():
    parts = [{"kind": "text", "text": "Hello."}, {"kind": "call", "id": "a", "name": "b", "arguments": "{}"}]
    lines = [
        {"type": "ready", "methods": ["complete"]},
        {"type": "text", "id": 1, "text": "Hello."},
        {"type": "reply", "id": 1, "parts": parts, "stop": "answer", "usage": {"input_tokens": 1}},
        {"type": "error", "id": 1, "message": "No.", "transient": True},
    ]
    assert [parse_line(to_json(line)).type for line in lines] == [line["type"] for line in lines]
    fuzz(1000, lambda random: parse_line(damaged(to_json(random.choice(lines)), random)))
