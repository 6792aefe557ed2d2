"""Compares what a subject did in a trial with what the reference machine does, and names each requirement broken."""

from dataclasses import dataclass, field, replace

from swarm_tck.judge import conduct, flow, leaks, legality
from swarm_tck.judge.hearing import Finding, Hearing
from swarm_tck.oracle import disagreements, expect
from swarm_tck.scenario import Run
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
        return _judge_building(subject, trial)
    expectations = expect(trial)
    if not expectations:
        return Judgement(scenario_faults=["the reference runtime refuses to build this swarm"])
    judgement = Judgement(exercised=set(scenario.covers))
    setup = trial.setup()
    astray = False
    faultless: list[Run] = []  # if one of these goes wrong when played again, the first playing left something behind
    for record, expected in zip(trial.records, expectations, strict=True):
        judgement.scenario_faults += disagreements(expected)
        hearing = Hearing(subject, trial, setup, record, expected, [e for e in expectations if e is not expected])
        astray = astray and record.run.resume
        if not astray:
            flow.follow(hearing)
            conduct.check(hearing)
        legality.check(hearing)
        leaks.check(hearing)
        if not (scenario.concurrent or record.run.resume) and record.run in faultless:
            hearing.findings = [replace(first, requirements=["LIFE-07"]) for first in hearing.findings[:1]]
        faultless += [record.run] * (not hearing.findings)
        judgement.findings += hearing.findings
        judgement.exercised -= _without_control(hearing)
        astray = astray or hearing.may_spare_last_calls or not hearing.followed
        if not hearing.followed:
            met_invalid = any(turn.effect == "invalid" for turn in hearing.turns[: hearing.answered])
            judgement.exercised &= _HELD_BY_ANY_RUN | (_HELD_AFTER_INVALID_OUTPUT if met_invalid else set())
        if hearing.turns and not record.exchanges and not flow.may_go_unsent(hearing):
            judgement.exercised.clear()
    return judgement


def _without_control(hearing: Hearing) -> set[str]:
    """Finding no leak proves nothing of a runtime that was never seen to hold the secret, or that showed no events."""
    if hearing.exact:
        return set()
    record, secrets = hearing.record, hearing.trial.scenario.secrets()
    contexts = [run.context for runs in record.tool_runs.values() for run in runs]
    if not any(context.get(key) == value for context in contexts for key, value in secrets):
        return {"SECRET-04", "SECRET-06"}
    has_events = hearing.declares("events") or hearing.declares("typed-events")
    return {"SECRET-06"} if has_events and not record.job.events else set()


def _judge_building(subject: RuntimeSubject, trial: Trial) -> Judgement:
    scenario, refusal = trial.scenario, trial.refusal
    if refusal and scenario.refusal != "never":
        return Judgement(exercised=set(scenario.covers[:1]))
    if refusal:
        seen = f"{type(refusal).__name__}: {refusal}"
        # A runtime that won't build a swarm does nothing unsafe with it. A gateway has no say in the swarm's shape.
        ids = scenario.covers[:1] if subject.kind == "gateway" else []
        return Judgement([Finding(ids or ["ROUTE-07"], "building the swarm", "a runner", seen)])
    return Judgement([Finding(["ROUTE-07"], "building the swarm", f"an error: {scenario.about}", "no error")])
