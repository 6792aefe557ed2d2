"""Ways in which a run could end green without having earned it. Each test runs pytest in a process of its own."""

import json
import os
import tomllib
from xml.etree import ElementTree

import pytest
from harness import ROOT

from swarm_tck.cli import main

SUBJECTS = """
import dataclasses, itertools, json
from swarm_adapters.openai_chat.subject import build
from swarm_tck import GatewaySubject, Outcome, ReferenceRunner, RuntimeSubject
from wrapping import Wrapped, with_parts

def changing(change):
    def gateway(endpoint):
        wrapped = Wrapped(build(endpoint), receive=change)
        wrapped.acomplete = wrapped.stream = wrapped.astream = None
        return wrapped
    return GatewaySubject(name="acme", dialect="openai-chat", build=gateway)

class NoTools:
    def __init__(self, model, setup):
        if any(agent.tools for agent in setup.agents):
            raise NotImplementedError
        self.run = ReferenceRunner(model, setup).run

class NoContext:
    def __init__(self, model, setup):
        self.swarm = ReferenceRunner(model, setup).swarm

    def run(self, job):
        return Outcome(answer=self.swarm.run(job.prompt, limits=job.limits).answer)

batches = itertools.count()

def lose_one_batch_of_three(reply):
    if len(reply.calls) > 1 and next(batches) % 3 == 0:
        return dataclasses.replace(reply, parts=reply.parts[:1])
    return reply

def with_integers(change):
    def reparse(text):
        try:
            return json.dumps(json.loads(text, parse_int=lambda digits: change(int(digits))))
        except ValueError:
            return text
    return changing(lambda reply: with_parts(reply, "call", arguments=reparse))

def shout(endpoint):
    print("::error::printed")
    raise ValueError("no\\n  ::stop-commands::raised\\r::warning::too ##[error]")

sound = changing(lambda reply: reply)
flaky = changing(lose_one_batch_of_three)
rounding = with_integers(lambda number: int(float(number)))
unsigned = with_integers(lambda number: abs(int(float(number))))
no_tools = RuntimeSubject(name="acme", dialect="openai-chat", build=build, assemble=NoTools)
no_context = RuntimeSubject(name="acme", dialect="openai-chat", build=build, assemble=NoContext)
shouting = GatewaySubject(name="acme", dialect="openai-chat", build=shout)
"""
SKIPPING = """
import pytest

def pytest_collection_modifyitems(items):
    for item in items:
        if not item.get_closest_marker("unit"):
            item.add_marker(pytest.mark.skip)
"""
REMOVING = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if i.name == 'test_own']"
KNOWN, WRITE = "--swarm-known-failures=known.toml", "--swarm-write-known-failures"


@pytest.fixture
def kit(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tck/tests"), prepend=os.pathsep)
    pytester.makepyfile(acme=SUBJECTS, **{"tests/test_own": "def test_own(): assert 1 + 1 == 2"})

    def run(subject, *arguments):
        return pytester.runpytest_subprocess("-p", "swarm_tck", f"--swarm-adapter=acme:{subject}", *arguments)

    return run


@pytest.mark.parametrize(
    ("subject", "requirement"),
    [("no_tools", "TOOL-01"), pytest.param("no_context", "SECRET-04", marks=pytest.mark.thorough)],
)
def test_a_must_that_was_never_tested_fails_the_gate_unless_it_is_listed(kit, pytester, subject, requirement):
    options = ["--swarm-gate=safety", "--swarm-search=0", "--swarm-report=r.json"]
    result = kit(subject, *options)
    result.stdout.fnmatch_lines([f"  problem: never tested: *{requirement}*"])
    assert (result.ret, main(["report", "r.json", "--gate=safety"])) == (1, 1)
    kit(subject, *options, KNOWN, WRITE)
    listed = tomllib.loads((pytester.path / "known.toml").read_text())["not_reached"]
    assert requirement in [entry["requirement"] for entry in listed]
    assert (kit(subject, *options, KNOWN).ret, main(["report", "r.json", "--gate=safety"])) == (0, 0)


def test_a_requirement_that_is_listed_as_not_reached_must_not_pass(kit, pytester):
    pytester.makefile(".toml", known='[[not_reached]]\nrequirement = "ROUTE-01"\nreason = "It never answers."')
    result = kit("sound", KNOWN, "--swarm-case=route/answer")
    result.stdout.fnmatch_lines(["*lists ROUTE-01 as not reached, but it is: remove it"])
    assert result.ret == 1


@pytest.mark.parametrize(
    ("conftest", "options"), [(SKIPPING, []), (SKIPPING, ["-m", "not slow"]), (SKIPPING, ["-n2"]), (REMOVING, [])]
)
def test_cases_that_a_conftest_drops_fail_the_gate(kit, pytester, conftest, options):
    pytester.makeconftest(conftest)
    result = kit("sound", *options)
    result.stdout.fnmatch_lines(["  problem: * cases, such as *, were skipped or removed by a conftest*"])
    assert result.ret == 1


def test_a_filter_that_leaves_no_case_fails_a_run_that_asked_for_the_kit(kit):
    assert kit("sound", "-k", "test_own").ret == 1


def test_a_violation_stays_when_a_plugin_runs_the_case_again(kit):
    result = kit("flaky", "--swarm-case=tool/two-calls", "--reruns=2")
    assert (result.ret, result.parseoutcomes()["failed"]) == (1, 1)


@pytest.mark.parametrize(
    ("addopts", "arguments", "runs"),
    [
        ("", ["."], True),
        ("", ["tests/.."], True),
        ("tests", [], True),
        ("", ["tests", "--swarm-search=5"], True),
        ("", ["tests", "--swarm-gate=all"], True),
        ("", ["tests", "--swarm-seed=0"], True),
        ("", ["tests"], False),
        ("tests", ["tests/test_own.py::test_own"], False),
    ],
)
def test_the_kit_runs_unless_the_command_names_a_part_of_the_repository(kit, pytester, addopts, arguments, runs):
    pytester.makeini(f"[pytest]\naddopts = -p swarm_tck {addopts}\nswarm_adapters = acme:sound")
    result = pytester.runpytest_subprocess(*arguments, "-k", "test_own or route/answer-in-blocks")
    result.assert_outcomes(passed=2 if runs else 1)
    assert len([line for line in result.outlines if "swarm-tck was left out" in line]) == (0 if runs else 1)


@pytest.mark.parametrize("is_written", [True, False])
def test_an_entry_excuses_its_own_defect_only(kit, pytester, is_written):
    options = [KNOWN, "--swarm-case=generated"]
    if is_written:
        kit("rounding", KNOWN, WRITE, "--swarm-case=tool/numbers")
    else:
        entry = '[[known]]\nrequirement = "TOOL-01"\ncases = ["tool/numbers"]\nreason = "It rounds big integers."'
        pytester.makefile(".toml", known=entry)
    kit("rounding", *options).assert_outcomes(xfailed=1)
    kit("unsigned", *options).assert_outcomes(failed=1)


def test_writing_known_failures_keeps_a_file_with_no_final_newline_whole(kit, pytester):
    path = pytester.path / "known.toml"
    path.write_text('[[known]]\nrequirement = "TOOL-03"\ncases = ["tool/long-result"]\nreason = "It is cut."')
    kit("rounding", KNOWN, WRITE, "--swarm-case=tool/numbers")
    cases = [entry["cases"] for entry in tomllib.loads(path.read_text())["known"]]
    assert cases == [["tool/long-result"], ["tool/numbers"]]


def test_a_regression_is_neither_saved_as_the_baseline_nor_shown_as_conformant(kit, pytester):
    kit("sound", "--swarm-search=0", "--swarm-report=now.json")
    baseline = json.loads((pytester.path / "now.json").read_text())
    for each in baseline["subjects"][0]["requirements"]:
        each["verdict"] = "pass"  # The baseline's gateway could stream too.
    (pytester.path / "b.json").write_text(json.dumps(baseline))
    command = ["report", "now.json", "--baseline=b.json", "--to=b.json", "--to=badge.svg", "--to=merged.json"]
    assert [main(command), main(command), main(["report", "merged.json"])] == [1, 1, 1]
    assert ElementTree.parse(pytester.path / "badge.svg").getroot().get("aria-label") == "swarm-tck: failing"


def test_an_earlier_report_is_gone_when_a_conftest_cannot_be_imported(kit, pytester):
    pytester.makeconftest("import no_such_module")
    (pytester.path / "r.json").write_text("an earlier report")
    assert kit("sound", "--swarm-report=r.json").ret == pytest.ExitCode.USAGE_ERROR
    assert not (pytester.path / "r.json").exists()


def test_a_subject_cannot_give_commands_to_github_actions(kit, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    result = kit("shouting", "--swarm-case=route/answer", "-rA")
    commands = [line for line in result.outlines if line.lstrip().startswith("::") or "##[" in line]
    assert [line.partition("%3A")[0] for line in commands] == ["::error title=acme"]
    result.stdout.fnmatch_lines(["*stop-commands::raised*"])
