"""What release 0.1.0 stored opens whole today. `write_with_0_1_0.py` shows how each file was made."""

import asyncio
import gzip
import json
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
import redis
import yaml
from harness import bundled, needs_redis, report_on, violations

from swarm_adapters.bullmq import BullQueue
from swarm_adapters.bullmq.private_redis import PrivateRedis
from swarm_runtime import Agent, ModelReply, Swarm, Text, dump_history, load_history
from swarm_runtime.fanout import AgentError, RoundRobinRouter, RunState, Scheduler
from swarm_runtime.jobs import Jobs, Mode
from swarm_tck.cases import files as scenario_files
from swarm_tck.cli import main as cli
from swarm_tck.profiles import profile_for
from swarm_tck.reporting import merging
from swarm_tck.subjects.registry import load_subject

HERE = Path(__file__).parent
STORED = HERE / "0.1.0"


def stored_text(name):
    return (STORED / name).read_text("utf-8")


def assert_nothing_lost(old, new, where="the top"):
    """Today's data may have more fields than the old data, but it must have each old value in its place."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where} has lost {key}"
            assert_nothing_lost(value, new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for at, value in enumerate(old):
            assert_nothing_lost(value, new[at], f"{where}[{at}]")
    else:
        assert new == old, where


class RecordingModel:
    def __init__(self):
        self.requests = []

    def complete(self, request):
        self.requests.append(request)
        return ModelReply((Text("A new answer."),))

    async def acomplete(self, request):
        return self.complete(request)


@pytest.fixture
def old_report(tmp_path):
    """It has the sound gateway `openai-chat`, and `faulty` with a failure and several known failures."""
    path = tmp_path / "old.json"
    path.write_bytes(gzip.decompress((STORED / "report.json.gz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def todays_run(tmp_path_factory):
    """Judge the same two gateways today, updating the old known-failures file. Give the folder of the run."""
    folder = tmp_path_factory.mktemp("today")
    shutil.copy(HERE / "faulty_gateway.py", folder)
    shutil.copy(STORED / "known-failures.toml", folder)
    command = [sys.executable, "-m", "pytest", "-p", "swarm_tck", "-q", "--swarm-report=today.json"]
    command += ["--swarm-adapter=openai-chat", "--swarm-adapter=faulty_gateway:subject"]
    command += ["--swarm-known-failures=known-failures.toml", "--swarm-write-known-failures"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:] + run.stderr[-2000:]
    return folder


def test_a_report_loads_with_every_field(old_report):
    old = json.loads(old_report.read_bytes())
    assert {"pass", "fail", "known-failure"} <= {case["verdict"] for case in old["subjects"][0]["cases"]}
    assert_nothing_lost(old, merging.load(old_report).model_dump(mode="json"))


def test_a_report_renders_in_each_format(old_report, tmp_path, capsys):
    outputs = {suffix: tmp_path / f"out.{suffix}" for suffix in ("json", "html", "md", "svg")}
    assert cli(["report", str(old_report), *(f"--to={path}" for path in outputs.values())]) == 1
    assert "failing: faulty" in capsys.readouterr().out

    old, new = json.loads(old_report.read_bytes()), json.loads(outputs["json"].read_bytes())
    assert_nothing_lost(old["subjects"], new["subjects"])
    assert new["problems"] == ["failing: faulty"]
    for text in ("openai-chat", "faulty", "LIFE-05"):
        assert text in outputs["md"].read_text("utf-8")
    for text in ("openai-chat", "faulty", "life/resume", "Ticket 3 has the cause."):
        assert text in outputs["html"].read_text("utf-8")
    assert "failing" in "".join(ElementTree.parse(outputs["svg"]).getroot().itertext())


def test_a_report_merges_with_one_made_today(old_report, todays_run):
    merged = merging.merge([old_report, todays_run / "today.json"])
    assert {subject.label: subject.conformant for subject in merged.subjects} == {
        "faulty (old)": False,
        "faulty (today)": False,
        "openai-chat (old)": True,
        "openai-chat (today)": True,
    }


def test_a_report_as_the_baseline_shows_no_false_regression(old_report, todays_run, tmp_path):
    merged = tmp_path / "merged.json"
    cli(["report", str(todays_run / "today.json"), f"--baseline={old_report}", f"--to={merged}"])
    assert [problem for problem in merging.load(merged).problems if "faulty" not in problem] == []


def test_a_report_as_the_baseline_shows_a_real_regression(old_report, todays_run):
    today = merging.load(todays_run / "today.json")
    today.subjects = [subject for subject in today.subjects if subject.name == "faulty"]
    today.subjects[0].name = "openai-chat"
    problems = merging.problems(today, merging.load(old_report), [], "all")
    assert "regression: openai-chat: ROUTE-01 was pass, and is known-failure" in list(problems)


def reasons_given_today(todays_run):
    """Give the reason that each violation of the faulty gateway got, by its case and its requirement."""
    [faulty] = [each for each in merging.load(todays_run / "today.json").subjects if each.name == "faulty"]
    return {(case.id, each.requirement): each.known for case in faulty.cases for each in case.violations}


def reasons_listed_in(text):
    entries = [entry for entry in tomllib.loads(text)["known"] if "requirement" in entry]
    return {(case, entry["requirement"]): entry["reason"] for entry in entries for case in entry["cases"]}


def test_known_failures_load_and_an_update_keeps_their_reasons_and_comments(todays_run):
    updated = (todays_run / "known-failures.toml").read_text("utf-8")
    old, given = reasons_listed_in(stored_text("known-failures.toml")), reasons_given_today(todays_run)
    still_failing = old.keys() & given.keys()
    assert still_failing
    for failure in still_failing:
        assert given[failure] == reasons_listed_in(updated)[failure] == old[failure]
        assert f'reason = "{old[failure]}"  # Ask Zoë.\n' in updated
    assert updated.startswith("# Review this list before each release.\n")


def test_an_update_keeps_the_reason_of_a_failure_that_has_moved_to_other_cases(todays_run):
    updated = (todays_run / "known-failures.toml").read_text("utf-8")
    old, given = reasons_listed_in(stored_text("known-failures.toml")), reasons_given_today(todays_run)
    moved = {old[case, requirement] for case, requirement in old.keys() - given.keys() if requirement == "WIRE-09"}
    assert moved
    assert all(reason in updated for reason in moved)


@pytest.mark.parametrize("name", ["shrunk.yaml", "refund-desk.yaml"])
def test_a_scenario_loads_whole_and_passes_on_a_sound_gateway(name):
    old = yaml.safe_load(stored_text(name))
    assert_nothing_lost(old, scenario_files.load(STORED / name, profile_for("openai-chat")).model_dump(mode="json"))
    report = report_on(bundled("openai-chat"), old["id"], scenarios=[STORED / name])
    assert [case.verdict for case in report.cases if case.id == old["id"]] == ["pass"]


def test_a_shrunk_scenario_still_shows_its_fault(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    report = report_on(load_subject("faulty_gateway:subject", HERE), "generated/*", scenarios=[STORED / "shrunk.yaml"])
    assert any("ROUTE-01" in each for each in violations(report))


@pytest.mark.parametrize(
    ("name", "origin", "tool"),
    [("scripted-cassette.json", "scripted", "handoff"), ("live-cassette.yaml", "live", "get_weather")],
)
def test_a_cassette_is_read_whole_and_replays(name, origin, tool, capsys):
    assert cli(["inspect", "--json", str(STORED / name)]) == 0
    read = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(read) == len(yaml.safe_load(stored_text(name))["interactions"])
    assert all(each["origin"].startswith(origin) for each in read)
    assert not any(each["error"] or each["violations"] or each["passed_over"] for each in read)
    assert [call["name"] for call in read[0]["tool_calls"]] == [tool]
    assert read[-1]["text"]

    report = report_on(bundled("openai-chat"), "recorded/*", cassettes=[STORED / name])
    assert {case.verdict for case in report.cases if case.id.startswith("recorded/")} == {"pass"}


def test_a_history_loads_whole_and_a_run_goes_on_from_it():
    history = load_history(stored_text("history.json"))
    assert [part.kind for part in history[1].parts] == ["reasoning", "call", "call"]
    assert_nothing_lost(json.loads(stored_text("history.json")), json.loads(dump_history(history)))

    model = RecordingModel()
    Swarm([Agent("desk", model=model)], entry="desk").run("And now?", history=history)
    assert list(model.requests[0].messages[:-1]) == list(history)


def test_a_fanout_state_loads_whole_and_its_cursor_goes_on():
    state = RunState.load(stored_text("fanout-state.json"))
    assert state.outputs == {
        "stock": {"left": 3},
        "fraud": AgentError("fraud", "raised", "ValueError: the service is down"),
    }
    assert_nothing_lost(json.loads(stored_text("fanout-state.json")), json.loads(state.dump()))

    scheduler = Scheduler({"stock": lambda state: "first", "fraud": lambda state: "second"})
    assert scheduler.step(RoundRobinRouter(name="turns"), state) == {"fraud": "second"}


@pytest.fixture
def old_redis():
    """Give the URL of a Redis with every key that 0.1.0 left in one."""
    with closing(PrivateRedis()) as server, redis.Redis.from_url(server.url) as client:
        for key, saved in json.loads(stored_text("redis.json")).items():
            value = saved["value"]
            match saved["type"]:
                case "string":
                    client.set(key, value)
                case "hash":
                    client.hset(key, mapping=value)
                case "list":
                    client.rpush(key, *value)
                case "set":
                    client.sadd(key, *value)
                case "zset":
                    client.zadd(key, value)
                case "stream":
                    for entry_id, fields in value:
                        client.xadd(key, fields, id=entry_id)
            if saved["expires_in_ms"]:
                client.pexpire(key, saved["expires_in_ms"])
        yield server.url


@needs_redis
def test_agents_and_runs_in_redis_load_whole(old_redis):
    dump = {key: saved["value"] for key, saved in json.loads(stored_text("redis.json")).items()}
    old_agents = [json.loads(dump[f"swarm-jobs:agent:{each}"]["json"]) for each in dump["swarm-jobs:agents"]]
    old_agents.sort(key=lambda agent: agent["createdAt"])

    async def main():
        queue = BullQueue(old_redis)
        agents = await queue.agents()
        assert_nothing_lost(old_agents, [agent.model_dump(mode="json") for agent in agents])
        for agent in agents:
            old_runs = [json.loads(run) for run in dump.get(f"swarm-jobs:runs:{agent.id}", [])]
            assert_nothing_lost(old_runs, [run.model_dump(mode="json") for run in await queue.runs(agent.id)])
        assert await queue.repeating() == ["hourly"]
        await queue.close()

    asyncio.run(main())


@needs_redis
def test_jobs_that_wait_in_redis_are_run(old_redis):
    """A handoff waits for `editor`, a first run for `waiting`, a schedule for `daily`, and a tick for `hourly`."""
    with redis.Redis.from_url(old_redis) as client:
        # The tick is made due, so that the test doesn't depend on today's date.
        [tick] = client.zrange("bull:swarm-jobs:delayed", 0, -1)
        client.zadd("bull:swarm-jobs:delayed", {tick: 1})
    model = RecordingModel()

    async def main():
        queue = BullQueue(old_redis)

        async def new_runs(agent_id):
            return [run for run in await queue.runs(agent_id) if run.result == "A new answer."]

        worker = await Jobs(queue, {"balanced": Mode([model])}).work()
        try:
            deadline = time.monotonic() + 20
            for agent_id in ("editor", "waiting", "daily", "hourly"):
                while not await new_runs(agent_id):
                    assert time.monotonic() < deadline, f"{agent_id} never ran"
                    await asyncio.sleep(0.02)
        finally:
            await worker.close()
        assert [(run.source_id, run.depth) for run in await new_runs("editor")] == [("writer", 1)]
        assert sorted(await queue.repeating()) == ["daily", "hourly"]
        # The editor spawned its helper under 0.1.0, and must not do so again.
        assert len([agent for agent in await queue.agents() if agent.parent_id == "editor"]) == 1
        await queue.close()

    asyncio.run(main())
    assert any("An old answer." in request.messages[-1].text for request in model.requests)
