import pytest
from correct import CATALOGUE
from harness import report_on, violations

from swarm_tck.cases.generation import Depth


@pytest.mark.parametrize(
    ("variant", "dialect"),
    [
        # The usual run has every third subject, in one dialect.
        pytest.param(
            each, dialect, id=f"{each.name}-{dialect}", marks=[pytest.mark.thorough] if at or number % 3 else []
        )
        for number, each in enumerate(CATALOGUE)
        for at, dialect in enumerate(each.dialects)
    ],
)
def test_each_correct_subject_is_conformant(variant, dialect):
    report = report_on(variant.subject(dialect), depth=Depth(20))
    assert [case.reason for case in report.cases if case.verdict == "error"] == []
    assert not report.fails("all"), "\n".join(violations(report))
    assert report.conformant
