"""What the judge must not say of a runtime: a safety fault for a policy difference, or a pass that it didn't test."""

from dataclasses import replace

import pytest
from broken import runtimes_async, runtimes_correct, runtimes_deleg, runtimes_life, runtimes_secret, runtimes_tool
from correct.runtimes import ToolPerTarget
from harness import bundled, ids_with, report_on, violations
from toy_runtime import RunFailedError, Toy

from swarm_runtime import AssistantMessage, Limits, Text, ToolResult
from swarm_tck.cases import files as scenario_files
from swarm_tck.cases.fixtures import DESK, DONE, LOOKUP
from swarm_tck.cases.shorthand import case, delegate, lookup, numbered, run
from swarm_tck.model.scenario import Agent, Effects, Failure, Reply, Values
from swarm_tck.spec import REQUIREMENTS


class RefusesCycles(Toy):
    @classmethod
    def check(cls, setup):
        if any(setup.entry in agent.handoffs for agent in setup.agents):
            raise ValueError("the agents must form a tree")


class IgnoresTheContext(Toy):
    def first_talk(self):
        return replace(super().first_talk(), values={})


class ShowsNoEvents(Toy):
    evidence = ("events",)

    def note(self, kind):
        pass


class SendsAnIllegalRequest(Toy):
    def messages(self, talk):
        return [*talk.messages, ToolResult("call_none", "lookup", "A result without a call.")]


class RefusesRoutingWhenRun(Toy):
    def routing_specs(self, talk):
        if specs := super().routing_specs(talk):
            raise NotImplementedError
        return specs


class LoopsOffTheScript(runtimes_life.StartsCountingAnewAtAHandoff):
    def hand_over(self, talk, successor):
        super().hand_over(talk, talk.agent)

    def may_route(self, talk, kind, target):
        return True


class MisdescribesAndKeepsTheCutAnswer(runtimes_deleg.KeepsOnlyTheCutAnswer):
    def routing_specs(self, talk):
        return [replace(spec, description="A colleague.") for spec in super().routing_specs(talk)]


class AbortsOnAnOldId(Toy):
    def legal(self, call, used):
        if call.id in used:
            raise RunFailedError("model_failed", self.setup.agent(self.setup.entry))
        return super().legal(call, used)


class KeepsCancelledText(Toy):
    suffix = ""

    def deliver(self, talk, text):
        try:
            super().deliver(talk, text)
        except RunFailedError:
            talk.messages.append(AssistantMessage((Text(text + self.suffix),), talk.agent.id))
            raise


class AltersCancelledText(KeepsCancelledText):
    suffix = " and so on"


class FailsOnAnEmptyReply(Toy):
    def answer(self, talk, reply):
        if not reply.text.strip():
            raise RunFailedError("model_failed", talk.agent)
        return super().answer(talk, reply)


def test_the_reference_is_conformant_as_a_runtime():
    report = report_on(bundled("swarm_adapters.conformance.reference.subject:subject"))
    assert violations(report) == []
    assert report.conformant
    assert {case.id: case.false_claims for case in report.cases if case.false_claims} == {}
    assert ids_with("not-run", report) == set()
    of_gateways = {each for each in REQUIREMENTS if each.startswith(("ERROR", "OPTION", "OUTPUT", "MEDIA"))}
    assert ids_with("unsupported", report) == {*of_gateways, "TOOL-08", "USAGE-02", "WIRE-10"}


@pytest.mark.parametrize(
    ("toy", "cases", "failed"),
    [
        (RefusesCycles, "route/there-and-back", {"ROUTE-07"}),
        (RefusesRoutingWhenRun, "route/no-edge", {"TOOL-06"}),
        (runtimes_life.StopsATurnEarlyWithNoCode, "wire/long-conversation", {"TOOL-03"}),
        (IgnoresTheContext, "life/runs-*", {"SECRET-03"}),
        (runtimes_correct.AbortsOnInvalidOutput, "route/*", {"CORRECT-01"}),
        (runtimes_correct.RunsAllThatIsBesideARoute, "correct/t*", {"CORRECT-03"}),
        (runtimes_async.OneBatch, "life/cancel-in-tool", set()),
        (runtimes_async.OneBatch, "life/sibling-fails", set()),
        (runtimes_async.RunsAToolBesideAHandoff, "correct/tool-beside-handoff", {"CORRECT-03"}),
        (runtimes_deleg.NeverCuts, "deleg/*", {"DELEG-04"}),
        (runtimes_life.GivesADelegateTwoTurns, "life/*loop*", {"LIFE-02", "DELEG-08"}),
        (runtimes_life.KeepsTheContextForTheNextRun, "life/runs-*", {"LIFE-07"}),
        (runtimes_secret.NeverRedacts, "secret/*", {"SECRET-07"}),
        (runtimes_tool.TellsTheModelOfAnException, "tool/raises*", {"TOOL-04"}),
        (AbortsOnAnOldId, "wire/id-comes-again", {"WIRE-06"}),
        (KeepsCancelledText, "life/resume-cancelled", set()),
        (AltersCancelledText, "life/resume-cancelled", {"LIFE-06"}),
        (FailsOnAnEmptyReply, "wire/empty-reply", {"WIRE-07"}),
        (LoopsOffTheScript, "life/handoff-loop", {"ROUTE-03", "LIFE-01"}),
        (MisdescribesAndKeepsTheCutAnswer, "deleg/past-limit", {"ROUTE-02", "DELEG-06"}),
    ],
)
def test_a_runtime_fails_just_what_it_breaks(toy, cases, failed):
    assert ids_with("fail", report_on(toy.subject("openai-chat"), cases)) == failed


@pytest.mark.parametrize(("result", "cause"), [("The", "STREAM-04"), ("The delegate failed.", "DELEG-08")])
def test_a_delegates_broken_stream_that_is_taken_for_whole_is_told_from_a_swallowed_failure(tmp_path, result, cause):
    class GoesOn(Toy):
        def turn(self, talk):
            try:
                return super().turn(talk)
            except RunFailedError:
                if not talk.depth:
                    raise
                return result

    script = run(delegate(), Reply(text="The parcel is in Lyon.", failure=Failure(kind="cut")))
    scenario_files.save(case("own", "", "", DESK, script, ways=["stream"]), path := tmp_path / "own.yaml")
    assert ids_with("fail", report_on(GoesOn.subject("openai-chat"), "own", scenarios=[path])) == {cause}


@pytest.mark.parametrize(
    ("toy", "untested"),
    [
        (IgnoresTheContext, "SECRET-04"),
        (IgnoresTheContext, "SECRET-06"),
        (ShowsNoEvents, "SECRET-06"),
        (SendsAnIllegalRequest, "ROUTE-06"),
        (SendsAnIllegalRequest, "CORRECT-02"),
        (runtimes_correct.AbortsOnInvalidOutput, "CORRECT-07"),
        (runtimes_deleg.NeverCuts, "DELEG-05"),
    ],
)
def test_a_check_that_could_not_run_earns_no_pass(toy, untested):
    assert untested in ids_with("not-run", report_on(toy.subject("openai-chat"), covering=untested))


@pytest.mark.parametrize(
    "scenario",
    [
        case(
            "own/spared-write",
            "the exit hook can't see what a spared call would have written",
            "SECRET-03",
            [Agent(id="router", tools=[LOOKUP], on_exit=Effects())],
            run(lookup(writes={"step": "written"}), limits=Limits(turns=1)),
        ),
        case(
            "own/two-reasons",
            "the enter hook raises, and the instructions name a secret",
            "LIFE-04",
            [Agent(id="router", instructions="Use {token}.", on_enter=Effects(raises="No."))],
            run(context=Values(secrets={"token": "hunter-5c1e9a70b2d4"})),
        ),
        case(
            "own/resumed-cut",
            "a resumed history holds the runtime's own marker",
            "LIFE-05",
            DESK,
            run(delegate(), numbered(200), DONE, limits=Limits(delegate_bytes=66)),
            run(DONE, prompt="And then?", resume=True),
        ),
    ],
    ids=lambda scenario: scenario.id,
)
def test_what_follows_from_an_allowed_choice_is_no_fault(scenario, tmp_path):
    scenario_files.save(scenario, path := tmp_path / "own.yaml")
    report = report_on(ToolPerTarget.subject("openai-chat"), scenario.id, scenarios=[path])
    assert [each.verdict for each in report.cases if each.id == scenario.id] == ["pass"]
