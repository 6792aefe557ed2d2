import pytest
from harness import bundled, ids_with, needs_redis, report_on, violations

from swarm_tck.dialects import NAMES


@pytest.mark.parametrize(
    "name", [*NAMES, "reference", "reference-fanout", "reference-jobs", pytest.param("bullmq-jobs", marks=needs_redis)]
)
def test_each_bundled_subject_is_conformant_and_meets_each_should(name):
    report = report_on(bundled(name))
    assert violations(report) == []
    assert [case.reason for case in report.cases if case.verdict == "error"] == []
    assert report.conformant
    assert ids_with("not-run", report) == set()
