"""The suite for runtimes: each scenario is a case, run in every way of calling that the subject has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from swarm_tck._util.documents import DocumentError, files_in
from swarm_tck._util.errors import KitError
from swarm_tck._util.text import short
from swarm_tck.cases import calls, conversations, files
from swarm_tck.cases.cassettes import replay
from swarm_tck.cases.functions import UnsupportedError
from swarm_tck.cases.generation import GENERATED
from swarm_tck.harness.conversation import ConversationHarness
from swarm_tck.harness.host import Harness
from swarm_tck.judge import compare, judge
from swarm_tck.judge.checks import Comparison, any_mismatch
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.wording import Failed
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.model.scenario import Delivery, Scenario
from swarm_tck.model.trace import Trace
from swarm_tck.oracle import disagreements, expect
from swarm_tck.server.script import Cassette
from swarm_tck.subjects.conversation import ConversationSubject
from swarm_tck.suites import support
from swarm_tck.suites.base import Case, Suite
from swarm_tck.suites.generated import Search


class ConversationSuite(Suite):
    areas = (
        "ROUTE",
        "DELEG",
        "SECRET",
        "CORRECT",
        "TOOL",
        "LIFE",
        "STREAM",
        "WIRE",
        "ERROR",
        "USAGE",
        "OPTION",
        "OUTPUT",
        "MEDIA",
    )
    subject: ConversationSubject
    harness: ConversationHarness
    last_failures: Sequence[Failed] = ()
    """The mismatches of the scenario that was run last."""

    def list_cases(self) -> list[Case]:
        cases = self.built_in_cases()
        for name, path in replay.named(self.settings.cassettes).items():
            cases += self.recorded_cases(name, path)
        for path in files_in(self.settings.scenarios):
            own = files.load(path, self.profile)
            if own.id in (GENERATED, *(case.id for case in cases)):
                raise DocumentError(path, f"id: another case has the id {own.id!r}")
            cases.append(replace(self.case_of(own), is_users=True))
        if self.settings.depth.count:
            cases.append(Case(GENERATED, "generated scenarios", (), self._search))
        return cases

    def built_in_cases(self) -> list[Case]:
        return [self.case_of(each) for source in (conversations, calls) for each in source.scenarios(self.profile)]

    def case_of(self, scenario: Scenario, *, is_single_call: bool = False) -> Case:
        run = partial(self.run_scenario, scenario, is_single_call=is_single_call)
        return Case(scenario.id, scenario.about, scenario.covers, run, scenario=scenario, is_single_call=is_single_call)

    def recorded_cases(self, name: str, path: Path, delivery: Delivery | None = None) -> list[Case]:
        try:
            found = list(replay.scenarios_in(path, name, self.profile.dialect))
        except DocumentError as error:
            return [Case(name, "", (), partial(CaseResult, id=name, verdict="error", reason=str(error)))]
        return [
            self.case_of(each.model_copy(update={"delivery": delivery or each.delivery}))
            if isinstance(each, Scenario)
            else Case(each.id, "", (), partial(CaseResult, id=each.id, verdict="unsupported", reason=each.reason))
            for each in found
        ]

    def make_harness(self) -> Harness:
        self.harness = ConversationHarness(self.subject, self.settings.timeout)
        return self.harness

    def start(self) -> None:
        self.harness.start()
        self.unsupported = support.unsupported_requirements(
            self.subject, self.profile, self.harness.ways, self.harness.gateway
        )

    def take_late_cases(self) -> list[str]:
        if not self._harness:
            return []
        late, self.harness.scripts.late_cases = self.harness.scripts.late_cases, []
        return late

    def run_scenario(
        self, scenario: Scenario, cassette: Cassette | None = None, *, is_single_call: bool = False
    ) -> CaseResult:
        result = CaseResult(id=scenario.id, verdict="unsupported", covers=scenario.covers)
        self.last_failures = ()
        try:
            scenario = support.fitted_to(self.subject, scenario, self.harness.gateway)
            ways = support.usable_ways(self.subject, self.profile, scenario, self.harness.ways)
        except UnsupportedError as reason:
            result.reason = str(reason)
            result.left_out = dict.fromkeys(scenario.covers, result.reason)
            return result
        traces = self.harness.traces(scenario, ways, cassette, is_single_call=is_single_call)
        if not traces:
            result.reason = f"{self.profile.label} can't express it as this subject asks"
            result.left_out = dict.fromkeys(scenario.covers, result.reason)
            return result
        comparisons, controls = self._compared(traces), []
        if again := [each.trace.way for each in comparisons if each.condition and any_mismatch(each.checks)]:
            plain = scenario.model_copy(update={"delivery": Delivery(), "concurrent": False})
            controls = self._compared(self.harness.traces(plain, again, is_single_call=is_single_call, is_control=True))
        judgement = judge(comparisons, controls)
        result.verdict, result.violations = "fail" if judgement.violations else "pass", judgement.violations
        self.last_failures = judgement.failures
        result.summary, result.conversation = judgement.summary, list(judgement.conversation)
        result.exercised = sorted(judgement.tested - self.unsupported.keys())
        result.left_out = left_out = {each: why for each, why in self.unsupported.items() if each in scenario.covers}
        if not judgement.violations and (
            declined := next((each.declined for each in comparisons if each.declined), "")
        ):
            result.verdict, result.reason = "unsupported", short(f"the gateway refuses it, as it may: {declined}")
            result.left_out = dict.fromkeys(scenario.covers, result.reason)
        elif not judgement.violations:
            result.false_claims = [each for each in scenario.covers if each not in {*judgement.tested, *left_out}]
        return result

    def _compared(self, traces: Sequence[Trace]) -> list[Comparison]:
        comparisons = []
        for trace in traces:
            has_no_oracle = trace.scenario.refusal == "required" or trace.scenario.has_slow_tools()
            expected = [] if has_no_oracle else expect(trace.scenario, self.profile, trace)
            if faults := [fault for each in expected for fault in disagreements(each)]:
                raise KitError(f"scenario {trace.scenario.id} is at fault: {faults[0]}")
            comparisons.append(compare(self.subject, self.profile, trace, expected))
        return comparisons

    def _search(self) -> CaseResult:
        search = Search(self.run_scenario, self.profile, self.settings)
        return search.run(self.subject, self.harness.ways, self.harness.gateway.features)


def late_result(cases: Sequence[str]) -> CaseResult:
    """Requests that come after their own case was judged are a case of their own."""
    seen = f"a request from {', '.join(dict.fromkeys(cases))}"
    violation = Violation.of("LIFE-10", "after its case had ended", "no request", seen)
    violation.symptom = str(Kind.LATE)
    return CaseResult(id="life/late-requests", verdict="fail", violations=[violation])
