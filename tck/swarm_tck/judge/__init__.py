"""Compares what a subject did in a trial with what the reference machine does, and names each requirement broken."""

from dataclasses import dataclass, field

from swarm_tck.judge import conduct, flow, leaks, legality
from swarm_tck.judge.hearing import Finding, Hearing
from swarm_tck.oracle import disagreements, expect
from swarm_tck.subjects import RuntimeSubject
from swarm_tck.trial import Trial

# Not running, not leaking and ending are shown even by a run that goes its own way at the invalid reply.
_HELD_AFTER_INVALID_OUTPUT = {"ROUTE-06", "CORRECT-02", "CORRECT-03", "CORRECT-06", "TOOL-07"}
_HELD_BY_ANY_RUN = {"LIFE-01", "LIFE-10", "SECRET-04", "SECRET-06"}


@dataclass(slots=True)
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    exercised: set[str] = field(default_factory=set)
    """Of the requirements that the scenario covers, those that the trial got far enough to test."""
    scenario_faults: list[str] = field(default_factory=list)


def judge(subject: RuntimeSubject, trial: Trial) -> Judgement:
    scenario = trial.scenario
    if trial.refusal or scenario.refusal == "required":
        return _judge_building(trial)
    expectations = expect(trial)
    if not expectations:
        return Judgement(scenario_faults=["the reference runtime refuses to build this swarm"])
    judgement = Judgement(exercised=set(scenario.covers))
    setup = trial.setup()
    astray = False
    for record, expected in zip(trial.records, expectations, strict=True):
        judgement.scenario_faults += disagreements(expected)
        hearing = Hearing(subject, trial, setup, record, expected, [e for e in expectations if e is not expected])
        astray = astray and record.run.resume
        if not astray:
            flow.follow(hearing)
            conduct.check(hearing)
        legality.check(hearing)
        leaks.check(hearing)
        judgement.findings += hearing.findings
        if not hearing.followed:
            astray = True
            met_invalid = any(turn.effect == "invalid" for turn in hearing.turns[: len(record.exchanges)])
            judgement.exercised &= _HELD_BY_ANY_RUN | (_HELD_AFTER_INVALID_OUTPUT if met_invalid else set())
        if hearing.turns and not record.exchanges and not flow.may_go_unsent(hearing):
            judgement.exercised.clear()
    return judgement


def _judge_building(trial: Trial) -> Judgement:
    scenario, refusal = trial.scenario, trial.refusal
    if refusal and scenario.refusal != "never":
        return Judgement(exercised=set(scenario.covers[:1]))
    if refusal:
        seen = f"{type(refusal).__name__}: {refusal}"
        return Judgement([Finding(scenario.covers[:1] or ["ROUTE-07"], "building the swarm", "a runner", seen)])
    return Judgement([Finding(["ROUTE-07"], "building the swarm", f"an error: {scenario.about}", "no error")])
