"""The kit's cases as pytest nodes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from swarm_tck._util.text import printable
from swarm_tck.model.report import CaseResult, fails_gate
from swarm_tck.reporting.render import text
from swarm_tck.spec import REQUIREMENTS
from swarm_tck.suites.base import Case, Suite


class SubjectCollector(pytest.Collector):
    def __init__(self, *, suite: Suite, run: Callable[[Case], CaseResult], gate: str, **node: Any) -> None:
        super().__init__(**node)
        self.suite = suite
        self.gate = gate
        self.run = run

    def collect(self) -> Iterator["CaseItem"]:
        for case in self.suite.cases:
            yield CaseItem.from_parent(self, name=case.id, case=case, subject=self)


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, subject: SubjectCollector, **node: Any) -> None:
        super().__init__(**node)
        self.case = case
        self.subject = subject
        self.result: CaseResult | None = None
        self.extra_keyword_matches.update(case.covers)
        self.add_marker("swarm")
        if any(REQUIREMENTS[requirement].safety for requirement in case.covers):
            self.add_marker("swarm_safety")

    def runtest(self) -> None:
        # A plugin may run a failed item again. A fault that shows only now and then is still a fault.
        if self.result is None or not (self.result.violations or self.result.verdict == "error"):
            self.result = self.subject.run(self.case)
        result = self.result
        broken = " ".join(dict.fromkeys(violation.requirement for violation in result.violations))
        self.user_properties += [("swarm_covers", " ".join(result.covers)), ("swarm_violations", broken)]
        if fails_gate(result, self.subject.gate):
            pytest.fail(printable(text.failure(result)), pytrace=False)
        if result.violations:
            is_should = all(REQUIREMENTS[each.requirement].level == "SHOULD" for each in result.violations)
            why = "SHOULD" if is_should else "outside the gate"
            pytest.xfail(f"{broken}: {'known' if result.verdict == 'known-failure' else why}")
        if result.verdict != "pass":
            pytest.skip(printable(result.reason))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        is_verdict = isinstance(excinfo.value, pytest.fail.Exception)
        return str(excinfo.value) if is_verdict else printable(str(super().repr_failure(excinfo, style)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "swarm-tck", 0, f"{self.subject.name}: {self.name}"
