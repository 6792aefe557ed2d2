"""The case `generated`: a search, as one result."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

from swarm_tck.cases import files
from swarm_tck.cases.generation import GENERATED
from swarm_tck.cases.generation.scripts import scenarios
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.model.scenario import Scenario, Way
from swarm_tck.profiles.base import Profile
from swarm_tck.subjects.conversation import ConversationSubject
from swarm_tck.suites.base import Settings

_PROGRESS_SECONDS = 10.0


@dataclass(slots=True)
class Search:
    run_scenario: Callable[[Scenario], CaseResult]
    profile: Profile
    settings: Settings
    _judged: int = 0
    _found: dict[tuple[str, ...], Violation] = field(default_factory=dict)
    _told_at: float = field(default_factory=monotonic)

    def run(self, subject: ConversationSubject, ways: list[Way], features: frozenset[str]) -> CaseResult:
        depth = self.settings.depth
        deadline = monotonic() + depth.seconds
        for scenario in islice(scenarios(depth.seed, self.profile, subject, ways, features), depth.count):
            if not self._attempt(scenario) or monotonic() > deadline:
                break
        reason = f"{self._judged} scenarios from seed {depth.seed}"
        if self._found:
            return CaseResult(id=GENERATED, verdict="fail", violations=list(self._found.values()), reason=reason)
        return CaseResult(id=GENERATED, verdict="pass" if self._judged else "not-run", reason=reason)

    def _attempt(self, scenario: Scenario) -> bool:
        """Go on past a failure, so that it hides nothing. Only a hang, which is slow each time, ends the search."""
        result = self.run_scenario(scenario)
        self._judged += result.verdict in ("pass", "fail")
        if monotonic() > self._told_at + _PROGRESS_SECONDS:
            self._told_at = monotonic()
            self.settings.progress(f"generated: {self._judged} scenarios so far")
        shown = {(each.requirement, each.symptom, *each.differences): each for each in result.violations}
        if new := {key: each for key, each in shown.items() if key not in self._found}:
            text = files.as_text(scenario)
            self._found |= {key: each.model_copy(update={"scenario": text}) for key, each in new.items()}
        return all(each.requirement != "LIFE-01" for each in result.violations)
