"""Runs each finding's case again and shrinks it, to give the finding its example, its trigger and its title."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from swarm_runtime import Redactor
from swarm_tck._util.errors import KitError
from swarm_tck.cases import files, triggers
from swarm_tck.cases.shrinking import shrink
from swarm_tck.judge import examples, wording
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.wording import Failed
from swarm_tck.model.report import CaseResult, Finding, SubjectReport, Violation
from swarm_tck.model.scenario import WAYS, Facts, Scenario
from swarm_tck.model.trace import RecordedReply
from swarm_tck.reporting.findings import first_showing
from swarm_tck.suites.base import Case, Suite
from swarm_tck.suites.conversations import ConversationSuite

_TRIES_FOR_A_FINDING, _TRIES_FOR_A_GENERATED_ONE, _TRIES_FOR_A_SUBJECT = 70, 400, 600
# To run these again takes the timeout, or a wait, each time.
_HANGS = "LIFE-01"
_WAITS = {"LIFE-09", "LIFE-10", "LIFE-12", "STREAM-05", "STREAM-06", "ERROR-03"}
_SLOW_SECONDS = 0.4
_MOST_PARTS = 4
_TELLING = 6


def explain(suite: Suite, report: SubjectReport, command: str) -> None:
    """`command` runs the kit on this subject. A finding that doesn't show again keeps what its case gave."""
    tries_left = _TRIES_FOR_A_SUBJECT
    cases = {case.id: case for case in suite.cases}
    for finding in report.findings:
        result, violation = first_showing(report.cases, finding.id)
        case = cases.get(result.id)
        scenario = files.from_text(violation.scenario) if violation.scenario else case and case.scenario
        if not isinstance(suite, ConversationSuite) or not case or not scenario:
            continue
        has_hung = violation.requirement == _HANGS and result.seconds > suite.settings.timeout
        trial = _Trial(suite, case, violation)
        most = _TRIES_FOR_A_GENERATED_ONE if violation.scenario else _TRIES_FOR_A_FINDING
        can_shrink = not has_hung and _can_shrink(finding, result, scenario)
        trial.find_smallest(scenario, min(most, tries_left) if can_shrink else 0)
        tries_left -= trial.count
        if trial.failed:
            _describe(finding, trial.failed, suite, is_shrunk=trial.count > 0)
        if violation.scenario and not finding.known:
            smallest = trial.failed.trace.scenario if trial.failed else scenario
            finding.rerun = result.rerun = f"{command} {_saved(finding, smallest, suite)}"


def _can_shrink(finding: Finding, result: CaseResult, scenario: Scenario) -> bool:
    is_recorded = any(isinstance(reply, RecordedReply) for reply in scenario.replies())
    is_slow = finding.requirements[0] in _WAITS or (result.seconds > _SLOW_SECONDS and scenario.delivery.pause > 0)
    has_no_script = scenario.refusal != "never" or scenario.has_slow_tools()
    return not (finding.known or is_recorded or is_slow or has_no_script)


@dataclass(slots=True)
class _Trial:
    suite: ConversationSuite
    case: Case
    violation: Violation
    failed: Failed | None = None
    count: int = 0

    def find_smallest(self, scenario: Scenario, most_tries: int) -> None:
        """It goes through the suite as a case does, so that the subject is started and the network is guarded."""
        run = partial(self._shrink, scenario, most_tries)
        self.suite.run(replace(self.case, id=f"{self.case.id} again", run=run))

    def _shrink(self, scenario: Scenario, most_tries: int) -> CaseResult:
        runs = [run.model_copy(update={"expect": Facts()}) for run in scenario.runs]
        ways = self.violation.ways[:1] or scenario.ways
        scenario = scenario.model_copy(update={"runs": runs, "ways": ways, "about": "", "covers": []})
        is_shown, self.count = self._shows(scenario), 0
        if is_shown and most_tries > 0:
            shrink(scenario, self.suite.profile, self._shows, most_tries)
        return CaseResult(id=self.case.id, verdict="fail")

    def _shows(self, scenario: Scenario) -> bool:
        self.count += 1
        if self.failed and _exposes_a_secret(self.failed.trace.scenario, scenario):
            return False
        try:
            self.suite.run_scenario(scenario, is_single_call=self.case.is_single_call)
        except KitError:
            return False
        for failed in self.suite.last_failures:
            if failed.symptom == self.violation.symptom and self.violation.requirement in failed.requirements:
                self.failed = failed
                return True
        return False


def _exposes_a_secret(before: Scenario, after: Scenario) -> bool:
    """The kit can hide only whole secrets that a scenario declares, so shrinking must leave no other trace of one."""
    if set(after.secrets()) != set(before.secrets()):
        return True
    redactor, text = Redactor(dict(after.secrets())), after.model_dump(mode="json")
    rest = json.dumps(redactor.value(text), ensure_ascii=False)
    pieces = (value[at : at + _TELLING] for _, value in before.secrets() for at in range(len(value) - _TELLING + 1))
    return any(piece in rest for piece in pieces)


def _describe(finding: Finding, failed: Failed, suite: Suite, *, is_shrunk: bool) -> None:
    scenario, earlier = failed.trace.scenario, finding.example
    finding.example = examples.example_of(failed).model_copy(update={"case": earlier.case, "about": earlier.about})
    finding.evidence = examples.evidence_for(failed, suite.profile)
    redactor = wording.redactor_for(failed.trace)
    if not any(isinstance(reply, RecordedReply) for reply in scenario.replies()):
        finding.example.scenario = files.as_text(scenario, redactor.value)
    if not is_shrunk:
        return
    parts = triggers.parts_of(scenario, suite.profile)[:_MOST_PARTS]
    finding.trigger = redactor.text(_listed(parts)) or (earlier.about if scenario.agents[0].tools else "any request")
    if failed.mismatch.kind is Kind.CALL_LOST and When.BATCH in failed.mismatch.place.situations:
        finding.title = finding.title.replace(" call is lost", " call of a batch is lost")
    if odd := triggers.odd_characters(scenario):
        finding.title = f"{finding.title.removesuffix(' at a raw line separator')} at {' and '.join(odd)}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _saved(finding: Finding, scenario: Scenario, suite: Suite) -> str:
    """Save a scenario that no file has, and give the options that run it."""
    ways = [way for way in WAYS if way != "sync" or not any(run.cancel for run in scenario.runs)]
    scenario = scenario.model_copy(update={"id": f"generated/{finding.id}", "about": finding.title, "ways": ways})
    files.save(scenario, path := suite.settings.saved_in / f"{finding.id}.yaml")
    return shlex.join([f"--swarm-scenarios={os.path.relpath(path)}", "--swarm-case", scenario.id])
