"""Each broken subject fails its own requirement, and no other but those listed for it."""

from contextlib import closing

import pytest
from broken import CATALOGUE
from broken.verdicts import ALSO_BREAKS, SHOWS_IN
from harness import ids_with, report_on

from swarm_tck.spec import REQUIREMENTS
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

# These defects show only in making the kit wait, for the timeout or a fifth of it.
_WAITING = ("STREAM-05", "STREAM-06", "LIFE-01", "LIFE-09")


@pytest.mark.parametrize(
    ("defect", "dialect"),
    [
        # The usual run has each defect in one dialect, and the dialects take turns.
        pytest.param(defect, dialect, id=f"{defect.name}-{dialect}", marks=[] if is_usual else [pytest.mark.thorough])
        for number, defect in enumerate(CATALOGUE)
        for dialect in defect.dialects
        for is_usual in [dialect == defect.dialects[number % len(defect.dialects)]]
    ],
)
def test_a_defect_fails_exactly_what_it_breaks(defect, dialect):
    settings = Settings(timeout=3) if defect.requirement in _WAITING else Settings()
    with closing(suite_for(defect.subject(dialect), settings)) as suite:
        if defect.name in SHOWS_IN:
            cases = [case for case in suite.cases if case.id == SHOWS_IN[defect.name]]
        else:
            cases = [case for case in suite.cases if defect.requirement in case.covers]
        results = [suite.run(case) for case in cases]
    assert [result.reason for result in results if result.verdict == "error"] == []
    also = ALSO_BREAKS.get(f"{defect.name} {dialect}", ALSO_BREAKS.get(defect.name, ""))
    broken = {violation.requirement for result in results for violation in result.violations}
    assert sorted(broken) == sorted({defect.requirement, *also.split()})


@pytest.mark.parametrize(
    ("name", "cases", "broken"),
    [
        ("names_no_api_version", ["secret/named-by-*", "life/runs-at-once"], {"WIRE-02"}),
        ("KeepsTheOldInstructionsToo", ["route/edges-are-one-way", "life/handoff-loop"], {"ROUTE-04"}),
    ],
)
def test_a_defect_is_not_blamed_on_what_a_case_was_written_for(name, cases, broken):
    [defect] = [each for each in CATALOGUE if each.name == name]
    assert ids_with("fail", report_on(defect.subject(defect.dialects[0]), *cases)) == broken


def test_the_tables_name_only_defects_that_exist():
    assert {key.split()[0] for key in (*ALSO_BREAKS, *SHOWS_IN)} <= {defect.name for defect in CATALOGUE}


def test_each_must_has_a_defect():
    musts = {each.id for each in REQUIREMENTS.values() if each.level == "MUST"}
    assert sorted(musts - {defect.requirement for defect in CATALOGUE}) == []


def test_a_gateways_score_has_just_the_musts_that_a_broken_gateway_fails():
    gateways = [defect for defect in CATALOGUE if defect.subject(defect.dialects[0]).kind == "gateway"]
    broken = {defect.requirement for defect in gateways if REQUIREMENTS[defect.requirement].level == "MUST"}
    assert sorted(broken) == sorted(each.id for each in REQUIREMENTS.values() if each.gateway and each.level == "MUST")
