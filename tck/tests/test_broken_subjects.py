import pytest
from broken import CATALOGUE
from harness import ids_with, report_on


@pytest.mark.parametrize(
    ("defect", "dialect"),
    [
        pytest.param(defect, dialect, id=f"{defect.name}-{dialect}")
        for defect in CATALOGUE
        for dialect in defect.dialects
    ],
)
def test_each_defect_fails_its_own_requirement(defect, dialect):
    assert defect.requirement in ids_with("fail", report_on(defect.subject(dialect), covering=defect.requirement))
