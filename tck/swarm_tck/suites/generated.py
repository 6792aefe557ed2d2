"""The case `generated`: a search, as one result."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import blake2s
from time import monotonic

from swarm_tck.cases import files
from swarm_tck.cases.generation import GENERATED
from swarm_tck.cases.generation.scripts import scenarios
from swarm_tck.cases.generation.search import first_failing
from swarm_tck.cases.generation.shrinking import shrink
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.model.scenario import WAYS, Scenario, Way
from swarm_tck.profiles.base import Profile
from swarm_tck.subjects.conversation import ConversationSubject
from swarm_tck.suites.base import Settings

_SHRINK_SECONDS = 30.0
_PROGRESS_SECONDS = 10.0


@dataclass(slots=True)
class Search:
    run_scenario: Callable[[Scenario], CaseResult]
    is_known: Callable[[Violation], bool]
    profile: Profile
    settings: Settings
    _judged: int = 0
    _known: dict[tuple[str, ...], Violation] = field(default_factory=dict)
    _failure: CaseResult | None = None
    _told_at: float = field(default_factory=monotonic)

    def run(self, subject: ConversationSubject, ways: list[Way], features: frozenset[str]) -> CaseResult:
        failing = first_failing(scenarios(self.profile, subject, ways, features), self._fails, self.settings.depth)
        result = CaseResult(id=GENERATED, verdict="pass" if self._judged else "not-run")
        if failing:
            result = self._shrunk(failing)
        result.violations += self._known.values()
        if result.violations:
            result.verdict = "fail"
        result.reason = f"{self._judged} scenarios from seed {self.settings.depth.seed}"
        return result

    def _fails(self, scenario: Scenario) -> bool:
        """A known failure is noted and passed by, so that it is not shrunk and hides nothing."""
        result = self.run_scenario(scenario)
        self._judged += result.verdict in ("pass", "fail")
        if monotonic() > self._told_at + _PROGRESS_SECONDS:
            self._told_at = monotonic()
            self.settings.progress(f"generated: {self._judged} scenarios so far")
        if self._unknown(result):
            self._failure = result
            return True
        for violation in result.violations:
            self._known.setdefault((violation.requirement, *violation.differences), violation)
        return False

    def _unknown(self, result: CaseResult) -> set[str]:
        return {each.requirement for each in result.violations if not self.is_known(each)}

    def _shrunk(self, scenario: Scenario) -> CaseResult:
        assert self._failure
        results, deadline = [self._failure], monotonic() + _SHRINK_SECONDS

        def still_fails(candidate: Scenario) -> bool:
            if monotonic() > deadline:
                return False
            result = self.run_scenario(candidate)
            if is_alike := bool(self._unknown(result) & self._unknown(results[-1])):
                results.append(result)
            return is_alike

        scenario = shrink(scenario, self.profile, still_fails)
        digest = blake2s(scenario.model_dump_json().encode(), digest_size=4).hexdigest()
        about = f"generated and shrunk; it broke {', '.join(sorted(self._unknown(results[-1])))}"
        scenario = scenario.model_copy(update={"id": f"{GENERATED}/{digest}", "about": about, "ways": list(WAYS)})
        files.save(scenario, path := self.settings.saved_in / f"{digest}.yaml")
        # When it is run in every way, a fault that shows only when streamed is told apart.
        result = again if self._unknown(again := self.run_scenario(scenario)) else results[-1]
        result.id, result.rerun = GENERATED, shlex.join([f"--swarm-scenarios={path}", "--swarm-case", scenario.id])
        return result
