"""Turns the traces of a case into violations, and into the requirements that the case was seen to test.

Everything here is a pure function of immutable traces. There are three steps.

1. Normalise. A subject may do many things in its own way: merge texts, wrap a result, word a correction. Each such
   freedom is a named function in `tolerances`, and is applied to both sides before they are compared.

2. Compare. Each comparison gives a `Check`: the *kind* of thing that was compared, the *situations* that the reference
   machine was in just then, and the mismatch if there was one. No comparison names a requirement.

   A gateway is compared first at its own boundary (`calls`). For each call the trace has the ModelRequest that went
   in, the HTTP request that came out, the reply that was served, and the ModelReply or error that came of it. Those
   are two exact comparisons, and the first reply that differs is the cause of whatever follows.

   Options, output schemas and media are compared there too (`options`, `output`, `media`).

   A runtime has no such boundary, so its run is compared with the reference machine's, turn by turn, for as long as
   it keeps to the script (`flow`, then `outcome`). So is the run of a gateway whose calls were all right.

   Some things must hold however a run goes, such as that requests are legal and that no secret leaks (`invariants`,
   `leaks`). And a run that is right under plain conditions, and wrong when its bytes are split, was broken by the
   splitting (`conditions`).

3. Attribute. One table, in `attribution`, maps a kind and its situations to a requirement. A check with a mismatch
   violates that requirement. A check without one is the evidence that the requirement was tested. So a requirement
   passes only if something was compared that would have failed it, and a scenario's `covers` is never read here.

To find the check for a requirement, look its id up in the table, and search for the kind in that row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from swarm_tck.judge import calls, conditions, flow, invariants, leaks, outcome, tolerances, wording
from swarm_tck.judge.attribution import requirements_broken, requirements_tested
from swarm_tck.judge.checks import Check, Comparison, any_mismatch
from swarm_tck.judge.kinds import HISTORY_KINDS, Kind
from swarm_tck.judge.situations import RunPair
from swarm_tck.judge.wording import Failed
from swarm_tck.model.report import Step, Violation
from swarm_tck.model.scenario import Run
from swarm_tck.model.trace import Expected, Trace
from swarm_tck.profiles.base import Profile
from swarm_tck.subjects.conversation import ConversationSubject

# What can't be compared where a subject's interface lacks something. None of these changes the course of a run.
_UNJUDGED = {
    "usage": (Kind.USAGE, Kind.NO_USAGE, Kind.USAGE_DETAILS),
    "usage-details": (Kind.USAGE_DETAILS,),
    "error-kinds": (Kind.TRANSIENCE, Kind.ERROR_KIND, Kind.ASKED_WAIT),
}


@dataclass(frozen=True, slots=True)
class Judgement:
    violations: list[Violation]
    tested: frozenset[str]
    summary: str = ""
    conversation: Sequence[Step] = ()
    failures: Sequence[Failed] = ()


def compare(subject: ConversationSubject, profile: Profile, trace: Trace, expected: Sequence[Expected]) -> Comparison:
    if trace.refusal or trace.scenario.refusal == "required":
        return Comparison(trace, (invariants.check_building(trace, is_gateway=subject.kind == "gateway"),))
    if trace.hung_after:
        return Comparison(trace, (invariants.check_hang(trace),))
    if trace.scenario.has_slow_tools():
        return Comparison(trace, tuple(invariants.check_slow_tools(trace)))
    checks: list[Check] = []
    faultless: list[Run] = []
    declined: list[str] = []
    on_script = True
    for number, run in enumerate(trace.runs):
        pair = RunPair(subject, profile, trace, expected, number)
        found: list[Check] = []
        # A run that resumes one which left the script has another history, so only the invariants apply to it.
        if on_script or not run.run.resume:
            found, on_script = _compare_run(pair)
        is_refused = any(each.kind in (Kind.REFUSED_OPTION, Kind.REFUSED_MEDIA) for each in found)
        found += [*([] if is_refused else invariants.check(pair)), *leaks.check(pair)]
        declined += [str(call.error) for call in run.calls if not is_refused and tolerances.may_decline(pair, call)]
        checks += conditions.for_later_run(pair, found, is_repeat=run.run in faultless)
        if not any_mismatch(found):
            faultless.append(run.run)
    unjudged = {kind for lack in trace.gateway.lacks for kind in _UNJUDGED.get(lack, ())}
    checks = [each for each in checks if each.kind not in unjudged]
    return Comparison(trace, tuple(checks), conditions.condition_of(trace, profile), "".join(declined[:1]))


def _compare_run(pair: RunPair) -> tuple[list[Check], bool]:
    """Give the checks, and whether the run kept to the script."""
    checks = list(calls.check(pair)) if pair.subject.kind == "gateway" else []
    if pair.trace.is_single_call or any_mismatch(each for each in checks if each.kind not in calls.HARMLESS):
        return checks, False
    if any(tolerances.explains_a_refusal(pair, at) for at in range(len(pair.run.calls))):
        return checks, False
    if pair.trace.scenario.features():
        return checks, True  # What the reference runtime does with options and media is not the gateway's work.
    course, followed = flow.check(pair)
    checks += [*course, *outcome.check_replies(pair)]
    if followed:
        checks += outcome.check(pair, is_faultless=not any_mismatch(checks))
    return checks, followed and not any_mismatch(each for each in course if each.kind in HISTORY_KINDS)


def judge(comparisons: Sequence[Comparison], controls: Sequence[Comparison] = ()) -> Judgement:
    """There is one comparison for each way of calling. `controls` are of a second try, under plain conditions."""
    tested: set[str] = set()
    failures: list[Failed] = []
    for comparison in conditions.isolate(comparisons, controls):
        for check in comparison.checks:
            if check.mismatch:
                failures.append(Failed(comparison.trace, check.kind, check.mismatch, requirements_broken(check)))
            else:
                tested |= requirements_tested(check.kind, check.situations, check.at_boundary)
    if not failures:
        return Judgement([], frozenset(tested))
    return Judgement(wording.violations(failures), frozenset(tested), *wording.conversation(failures[0]), failures)
