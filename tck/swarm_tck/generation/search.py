"""Plays generated scenarios until one fails, then shrinks that one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky

from swarm_tck.report import CaseResult, Violation
from swarm_tck.scenario import Scenario
from swarm_tck.suite import Depth

_BATCH = 200  # Hypothesis remembers every example of a run, so a long search is made of short ones
_SHRINK_SECONDS = 30.0
_SETTINGS = settings(
    settings.get_profile("default"),
    database=None,
    deadline=None,
    derandomize=False,
    phases=[Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _FailedError(Exception):
    pass


class _OutOfTime(BaseException):
    """Not an Exception, so that Hypothesis lets it through and doesn't take it for a failure."""


@dataclass(slots=True)
class Search:
    play: Callable[[Scenario], CaseResult]
    is_known: Callable[[Violation], bool]
    judged: int = 0
    known: dict[str, Violation] = field(default_factory=dict)
    """The first of each known failure met. These are noted and passed by, never shrunk."""
    smallest: tuple[Scenario, CaseResult] | None = None
    _targets: set[str] = field(default_factory=set)
    _deadline: float = 0.0

    def run(self, scenarios: st.SearchStrategy[Scenario], depth: Depth) -> None:
        self._deadline = monotonic() + depth.seconds

        def attempt(scenario: Scenario) -> None:
            self._attempt(scenario)

        with suppress(_FailedError, _OutOfTime, Flaky):
            for done in range(0, depth.count, _BATCH):
                batch = settings(_SETTINGS, max_examples=min(_BATCH, depth.count - done))
                seed(f"{depth.seed} {done}")(batch(given(scenarios)(attempt)))()

    def _attempt(self, scenario: Scenario) -> None:
        if monotonic() > self._deadline:
            raise _OutOfTime
        result = self.play(scenario)
        self.judged += result.verdict in ("pass", "fail") and not self._targets
        broken = []
        for violation in result.violations:
            if self.is_known(violation):
                self.known.setdefault(violation.requirement, violation)
            else:
                broken.append(violation.requirement)
        if broken and not self._targets:
            self._targets, self._deadline = set(broken), monotonic() + _SHRINK_SECONDS
        if self._targets.intersection(broken):
            if self.smallest is None or _size(scenario) < _size(self.smallest[0]):
                self.smallest = scenario, result
            raise _FailedError


def _size(scenario: Scenario) -> tuple[int, int]:
    return sum(len(run.replies) for run in scenario.runs), len(scenario.model_dump_json())
