"""The suite for gateways: the conversations, under the reference runtime, and the call cases, with no swarm."""

from dataclasses import replace
from functools import partial

from swarm_tck.cases import calls, conversations, files
from swarm_tck.cases.cassettes import bundled
from swarm_tck.cases.conversations import spellings
from swarm_tck.cases.features import media, options, output, provider_tools
from swarm_tck.model.report import CaseResult
from swarm_tck.model.scenario import STREAMED_WAYS, WAYS, Delivery, Scenario
from swarm_tck.suites import support
from swarm_tck.suites.base import Case
from swarm_tck.suites.conversations import ConversationSuite

_MIXED = "stream/mixed-quirks"
# What only the bytes of a live cassette bring out is a quirk of the server that it was recorded from.
_ANOTHER_SERVERS = Delivery(habit="recorded")


class GatewaySuite(ConversationSuite):
    note = "judged at its own boundary"

    def built_in_cases(self) -> list[Case]:
        scenarios = conversations.scenarios(self.profile)
        cases = [replace(self.case_of(each), run=partial(self._from_cassette, each)) for each in scenarios]
        cases += [self.case_of(each, is_single_call=True) for each in calls.scenarios(self.profile)]
        for area in (provider_tools, media, output, options):
            cases += [self.case_of(each, is_single_call=_is_call(each)) for each in area.scenarios(self.profile)]
        if self.profile.meets_other_quirks:
            cases.append(Case(_MIXED, "other vendors' quirks, in pairs", ["STREAM-07"], self._mixed_quirks))
            for path in sorted((bundled.ROOT / self.profile.dialect.name).glob("live/*.yaml")):
                cases += self.recorded_cases(f"live/{path.stem}", path, _ANOTHER_SERVERS)
        return cases

    def start(self) -> None:
        bundled.require_folder(self.profile.dialect)
        super().start()

    def _mixed_quirks(self) -> CaseResult:
        """A quirk that fails alone is left out, or it would fail each mixture that it is in and hide the rest."""
        quirks, alone = self.profile.dialect.quirks, {case.id: case for case in self.cases}
        own_cases = {name: alone.get(spellings.case_id(name, quirk)) for name, quirk in quirks.items()}
        sound = [name for name, case in own_cases.items() if case and not self.result_of(case).violations]
        # Most quirks are about streams, and each way costs time.
        way = max(self.harness.ways, key=lambda each: each in STREAMED_WAYS)
        result = CaseResult(id=_MIXED, verdict="unsupported", reason="no two quirks can be mixed")
        for names in spellings.pairwise_cover(spellings.combinable(self.profile, sound)):
            scenario = spellings.together(_MIXED, names)
            result = self.run_scenario(scenario.model_copy(update={"ways": [way], "covers": []}))
            if result.violations:
                result.summary = f"{scenario.about}; {result.summary}"
                for violation in result.violations:
                    violation.scenario = files.as_text(scenario)
                break
        return result

    def _from_cassette(self, scenario: Scenario) -> CaseResult:
        is_recorded = bundled.has_cassette(scenario, self.profile)
        cassette = bundled.load(scenario, self.profile.dialect) if is_recorded else None
        if len(self.harness.ways) == len(scenario.ways) == len(WAYS):
            scenario = scenario.model_copy(update={"ways": support.ways_worth_running(scenario)})
        return self.run_scenario(scenario, cassette)


def _is_call(scenario: Scenario) -> bool:
    """Say whether each of its runs is one request, which needs no swarm."""
    return all(len(run.replies) == 1 and not run.resume for run in scenario.runs)
