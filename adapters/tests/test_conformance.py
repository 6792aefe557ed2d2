import json
from dataclasses import replace

import pytest
from harness import bundled, ids_with, in_two_ways, needs_redis, report_on, sampled, violations

from swarm_runtime.gateway import GATEWAY_METHODS
from swarm_tck.cases.generation import Depth
from swarm_tck.dialects import NAMES
from swarm_tck.profiles import OWN_VENDORS, profiles_on

# CI also judges these through the plugin.
JUDGED_ELSEWHERE = ("openai-chat", "anthropic-messages", "reference")
OTHER_PROVIDERS = [(name, each.name) for name in NAMES for each in profiles_on(name) if each.name != OWN_VENDORS[name]]


@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(name, marks=pytest.mark.thorough) for name in JUDGED_ELSEWHERE),
        *(name for name in NAMES if name not in JUDGED_ELSEWHERE),
        "reference-fanout",
        "reference-jobs",
        pytest.param("bullmq-jobs", marks=needs_redis),
    ],
)
def test_each_bundled_subject_is_conformant_and_meets_each_should(name):
    report = report_on(bundled(name))
    assert violations(report) == []
    assert [case.reason for case in report.cases if case.verdict == "error"] == []
    assert report.conformant
    assert ids_with("not-run", report) == set()


@pytest.mark.parametrize(("dialect", "provider"), sampled(OTHER_PROVIDERS, 3, "-".join))
@pytest.mark.parametrize(
    "ways", [("complete", "stream"), pytest.param(GATEWAY_METHODS, marks=pytest.mark.thorough)], ids=["sync", "all"]
)
def test_each_bundled_gateway_is_conformant_on_each_other_provider_of_its_dialect(dialect, provider, ways):
    report = report_on(in_two_ways(replace(bundled(dialect), provider=provider), ways), depth=Depth(10))
    assert violations(report) == []
    assert [case.reason for case in report.cases if case.verdict == "error"] == []
    assert report.conformant
    assert {case.id: case.false_claims for case in report.cases if case.false_claims} == {}


def test_bound_reasoning_may_be_left_out_once_a_stub_tool_is_offered(tmp_path):
    replies = [{"calls": [{"tool": "no_such"}], "reasoning": [{"text": "Hm."}]}, {"text": "Done."}]
    scenario = {"format": 1, "id": "own/no-tools", "agents": [{"id": "bare"}], "runs": [{"replies": replies}]}
    (path := tmp_path / "no-tools.json").write_text(json.dumps(scenario))
    report = report_on(bundled("bedrock-converse"), "own/no-tools", scenarios=[path])
    assert violations(report) == []
    assert [case.id for case in report.cases if case.verdict == "pass"] == ["own/no-tools"]
