"""Adds a subject's case results up to verdicts by requirement, and to scores."""

from collections import defaultdict
from collections.abc import Mapping

from swarm_tck.model.report import CaseResult, RequirementResult, Score, SubjectReport, Verdict, Violation
from swarm_tck.reporting.findings import findings_in
from swarm_tck.spec import REQUIREMENTS
from swarm_tck.suites.base import Suite
from swarm_tck.suites.conversations import ConversationSuite


def subject_report(suite: Suite, results: Mapping[str, CaseResult], unsupported: Mapping[str, str]) -> SubjectReport:
    """`unsupported` has the requirements that don't apply to the subject, each with the reason."""
    unrun = {case.id: CaseResult(id=case.id, verdict="not-run", covers=list(case.covers)) for case in suite.cases}
    cases = list((unrun | dict(results)).values())
    violations: dict[str, list[Violation]] = defaultdict(list)
    for case in cases:
        for violation in case.violations:
            violations[violation.requirement].append(violation)
    tested = {each for case in cases for each in case.exercised}
    has_error = any(case.verdict == "error" for case in cases)
    # A case that is a function finds out for itself that it doesn't apply, and speaks only for itself.
    left_out = {key: why for case in cases for key, why in case.left_out.items()}
    if isinstance(suite, ConversationSuite):
        claimed = {each for case in cases for each in case.covers if each not in case.left_out}
        optional = [key for key, each in REQUIREMENTS.items() if each.optional and key not in claimed]
        left_out = {key: left_out.get(key, f"no case for it applies to {suite.profile.label}") for key in optional}
    requirements = []
    for each in REQUIREMENTS.values():
        verdict: Verdict = "not-run"
        reason = ""
        if violations[each.id]:
            verdict = "known-failure" if all(violation.known for violation in violations[each.id]) else "fail"
        elif each.area not in suite.areas:
            continue
        elif each.id in tested:
            verdict = "pass"
        elif reason := unsupported.get(each.id) or left_out.get(each.id, ""):
            verdict = "unsupported"
        else:
            verdict, reason = "error" if has_error else "not-run", "no case got far enough to test it"
        by_reference = suite.subject.kind == "gateway" and not each.gateway
        fields = {"id": each.id, "level": each.level, "safety": each.safety, "by_reference": by_reference}
        requirements.append(RequirementResult.model_validate(fields | {"verdict": verdict, "reason": reason}))
    own = [each for each in requirements if not each.by_reference]
    others = [each for each in requirements if each.by_reference]
    score = Score.of(own)
    breaks_others = any(each.level == "MUST" and violations[each.id] for each in others)
    is_sound = score.total > 0 and score.passed == score.total and not has_error and not breaks_others
    is_judged = any(case.verdict not in ("unsupported", "not-run") for case in cases)
    return SubjectReport(
        name=suite.subject.name,
        dialect=suite.subject.dialect,
        provider=suite.profile.name,
        model=suite.profile.model,
        kind=suite.subject.kind,
        note=suite.note,
        conformant=is_sound if unrun.keys() <= results.keys() else None,
        score=score,
        safety_score=Score.of(each for each in own if each.safety),
        reference_score=Score.of(others) if others else None,
        findings=findings_in(cases),
        requirements=requirements,
        cases=cases,
        problems=["no case could judge this subject"] if results and not is_judged else [],
    )
