"""The gateways that were written blind: each fault is still seen, and each correct gateway still passes."""

from contextlib import closing
from fnmatch import fnmatch

import blind
import pytest
from blind import correct_features, faulty_features
from blind.verdicts import FOUND_IN, MISSED
from featured import FEATURE_CASES
from harness import report_on, sampled, violations

from swarm_tck.cases.generation import Depth
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

blind.load()


def named(entry):
    return f"{entry.batch} {entry.name}"


@pytest.mark.parametrize("entry", [each for each in blind.FAULTY if named(each) not in MISSED], ids=named)
def test_a_reported_fault_is_found(entry):
    case_id, cause = FOUND_IN[named(entry)].split()
    with closing(suite_for(entry.subject(entry.dialect), Settings(timeout=3))) as suite:
        [result] = [suite.run(case) for case in suite.cases if case.id == case_id]
    assert cause in (["error"] if result.verdict == "error" else [each.requirement for each in result.violations])


@pytest.mark.parametrize("entry", sampled(blind.CORRECT, 12, named))
def test_an_unusual_gateway_is_conformant(entry):
    report = report_on(entry.subject(entry.dialect), depth=Depth(0))
    assert report.conformant, "\n".join(violations(report))


def test_each_fault_is_listed_once():
    assert sorted([*FOUND_IN, *MISSED]) == sorted(map(named, blind.FAULTY))


@pytest.mark.parametrize("entry", faulty_features.FAULTY, ids=lambda entry: entry[-1])
def test_a_reported_fault_in_a_feature_is_found(entry):
    _, dialect, subject, _ = entry
    with closing(suite_for(subject(dialect), Settings())) as suite:
        cases = [case for case in suite.cases if any(fnmatch(case.id, pattern) for pattern in FEATURE_CASES)]
        assert any(suite.run(case).violations for case in cases)


@pytest.mark.parametrize("entry", correct_features.CORRECT, ids=lambda entry: entry[-1])
def test_an_unusual_way_to_send_a_feature_passes(entry):
    dialect, subject, _ = entry
    assert violations(report_on(subject(dialect), *FEATURE_CASES)) == []
