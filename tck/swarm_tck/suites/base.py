"""What the plugin needs of any kind of subject: a list of cases, each of which gives a result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import ClassVar

from swarm_tck._util.errors import KitError
from swarm_tck.cases.generation import Depth
from swarm_tck.harness.host import Harness
from swarm_tck.model.report import CaseResult
from swarm_tck.model.scenario import Scenario
from swarm_tck.profiles import profile_for
from swarm_tck.subjects.base import Subject

_OFFLINE = "Switch off tracing, use `endpoint.base_url`, or name the address in the subject's `allow`."


@dataclass(frozen=True, slots=True)
class Settings:
    timeout: float = 10.0
    """Seconds that a subject has for one way of one case."""
    cassettes: Sequence[Path] = ()
    """Recordings to make more cases from: files, and folders of them."""
    scenarios: Sequence[Path] = ()
    depth: Depth = field(default_factory=Depth)
    saved_in: Path = Path(".swarm")
    """Where a shrunk scenario is saved."""
    progress: Callable[[str], None] = lambda line: None


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    about: str
    covers: Sequence[str]
    run: Callable[[], CaseResult] = field(repr=False)
    is_users: bool = False
    scenario: Scenario | None = field(default=None, repr=False)
    is_single_call: bool = False


class Suite(ABC):
    areas: ClassVar[Sequence[str]]
    note = ""

    def __init__(self, subject: Subject, settings: Settings) -> None:
        self.subject, self.settings, self.profile = (
            subject,
            settings,
            profile_for(subject.dialect, subject.provider, subject.model),
        )
        self.unsupported: dict[str, str] = {}
        """Once the subject has started, the requirements that don't apply to it, each with the reason."""
        self._harness: Harness | None = None
        self._is_usable = False
        self._results: dict[str, CaseResult] = {}
        self._run_early: set[str] = set()

    @abstractmethod
    def list_cases(self) -> list[Case]: ...

    @abstractmethod
    def make_harness(self) -> Harness: ...

    @abstractmethod
    def start(self) -> None:
        """Build the subject and try it once. Raise KitError if no case could work."""

    def take_late_cases(self) -> list[str]:
        """Give the cases that have sent a request since they were judged."""
        return []

    def reported_versions(self) -> dict[str, str]:
        return self._harness.versions if self._harness else {}

    def close(self) -> None:
        if self._harness:
            self._harness.close()

    @cached_property
    def cases(self) -> list[Case]:
        return self.list_cases()

    def run(self, case: Case) -> CaseResult:
        """A subject that can't start is one error, in the first case. The rest are not run."""
        if case.id in self._run_early:
            self._run_early.remove(case.id)
            return self._results[case.id]
        if self._harness and not self._is_usable:
            return CaseResult(id=case.id, verdict="not-run", covers=list(case.covers), reason="the subject can't start")
        harness = self._harness = self._harness or self.make_harness()
        result, errors, since = CaseResult(id=case.id, verdict="error"), [], perf_counter()
        with harness.surrounding():
            try:
                if not self._is_usable:
                    self.start()
                    self._is_usable, since = True, perf_counter()
                result = case.run()
            except KitError as error:
                errors.append(str(error))
        if refused := harness.guard.take_refused():
            errors.insert(0, f"the subject tried to reach {', '.join(refused)}, and was refused. {_OFFLINE}")
        if errors:
            result.verdict, result.reason = "error", "\n".join(errors)
        result.covers, result.seconds = list(case.covers), round(perf_counter() - since, 6)
        result.about = case.about if result.violations else ""
        self._results[case.id] = result
        return result

    def result_of(self, case: Case) -> CaseResult:
        """The case is run now if it has not been, as under a filter or on another xdist worker."""
        if case.id not in self._results:
            self._results[case.id] = self.run(case)
            self._run_early.add(case.id)
        return self._results[case.id]
