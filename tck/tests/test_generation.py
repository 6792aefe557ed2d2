import os
import shlex
from dataclasses import replace
from itertools import islice

import pytest
from harness import bundled, explained, report_on, violations
from wrapping import Wrapped, around

from swarm_runtime import Text
from swarm_tck._util.errors import KitError
from swarm_tck.cases import files as scenario_files
from swarm_tck.cases.generation import Depth
from swarm_tck.cases.generation.scripts import scenarios
from swarm_tck.model.scenario import WAYS
from swarm_tck.profiles import profile_for

PROFILE = profile_for("openai-chat")


def strips_code_fences_from_results(request):
    """No fixed case has a code fence in a result."""
    messages = [replace(m, content=m.content.replace("```", "")) if m.role == "tool" else m for m in request.messages]
    return replace(request, messages=tuple(messages))


def straightens_quotes(reply):
    return reply if reply.calls else replace(reply, parts=(Text(reply.text.replace("\u201c", '"')),))


def subject_with(**changes):
    def wrap(inner):
        gateway = Wrapped(inner, **changes)
        gateway.acomplete = gateway.stream = gateway.astream = None
        return gateway

    return around("openai-chat", wrap)


def generated(subject, **settings):
    return next(case for case in report_on(subject, "generated", **settings).cases if case.id == "generated")


@pytest.mark.parametrize(
    ("changes", "requirements"),
    [
        ({"send": strips_code_fences_from_results}, {"TOOL-03", "TOOL-05", "DELEG-03"}),
        pytest.param({"receive": straightens_quotes}, {"ROUTE-01", "DELEG-03"}, marks=pytest.mark.thorough),
    ],
)
def test_a_fault_that_only_generation_finds_shrinks_and_replays(changes, requirements, tmp_path):
    subject = subject_with(**changes)
    assert violations(report_on(subject, depth=Depth(0))) == []
    finding = explained(subject, "generated", saved_in=tmp_path, depth=Depth(250)).findings[0]
    path = tmp_path / f"{finding.id}.yaml"
    scenario = scenario_files.load(path, PROFILE)
    assert requirements & set(finding.requirements)
    assert sum(len(run.replies) for run in scenario.runs) <= 3
    assert shlex.split(finding.rerun)[1:] == [f"--swarm-scenarios={os.path.relpath(path)}", "--swarm-case", scenario.id]
    assert "replies:" in finding.example.scenario
    assert [each.id for each in report_on(subject, scenario.id, scenarios=[path]).findings] == [finding.id]
    assert violations(report_on(bundled("openai-chat"), scenario.id, scenarios=[path])) == []


def test_the_default_search_repeats_and_a_seed_changes_it():
    def requests(depth):
        sent = []
        generated(subject_with(send=lambda request: sent.append(request) or request), depth=depth)
        return sent

    assert requests(Depth(15)) == requests(Depth(15)) != requests(Depth(15, seed=1))


def test_a_search_goes_on_past_a_failure():
    subject = subject_with(receive=lambda r: r if r.calls else replace(r, parts=(Text(r.text + "!"),)))
    case = generated(subject, depth=Depth(20))
    assert "ROUTE-01" in [violation.requirement for violation in case.violations]
    assert case.reason == "20 scenarios from seed 0"


def test_depth_is_a_count_or_a_time():
    assert (Depth.parse("500", 7), Depth.parse("2m", 7).seconds, Depth.parse(None, None)) == (
        Depth(500, seed=7),
        120,
        Depth(),
    )
    with pytest.raises(KitError, match="a count, or a time"):
        Depth.parse("deep", None)


def test_each_generated_scenario_comes_back_from_its_file(tmp_path):
    for scenario in islice(scenarios(0, PROFILE, bundled("openai-chat"), list(WAYS)), 60):
        scenario_files.save(scenario, tmp_path / "scenario.yaml")
        assert scenario_files.load(tmp_path / "scenario.yaml", PROFILE) == scenario


def test_most_scenarios_of_the_default_search_have_a_script_of_their_own():
    drawn = islice(scenarios(0, PROFILE, bundled("openai-chat"), ["sync"]), Depth().count)
    scripts = {repr([[(c.tool, c.handoff, c.delegate) for c in r.calls] for r in each.replies()]) for each in drawn}
    assert len(scripts) > Depth().count / 2
