"""Makes a finding of each group of violations that one defect causes."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2s

from swarm_tck.cases.generation import GENERATED
from swarm_tck.model.report import CaseResult, Example, Finding, Violation
from swarm_tck.model.scenario import WAYS
from swarm_tck.reporting.grouping import groups_in, symptom_in
from swarm_tck.reporting.titles import hint_for, title_of
from swarm_tck.spec import REQUIREMENTS

_LEVELS = ("safety", "MUST", "SHOULD")


def id_of(symptom: str) -> str:
    return blake2s(symptom.encode(), digest_size=4).hexdigest()


def findings_in(cases: Sequence[CaseResult]) -> list[Finding]:
    """Also give each violation the id of its finding. The gravest finding comes first, and known ones last."""
    groups = groups_in(cases)
    ids = {symptom: id_of(group[0]) for group in groups for symptom in group}
    for violation in (each for case in cases for each in case.violations):
        violation.finding = ids[symptom_in(violation)]
    findings = [_finding(id_of(group[0]), group, cases) for group in groups]
    return sorted(findings, key=lambda each: (bool(each.known), _LEVELS.index(each.level), -len(each.cases), each.id))


def first_showing(cases: Sequence[CaseResult], finding: str) -> tuple[CaseResult, Violation]:
    """Choose the violation to explain a finding by: one that is not known, of its main symptom, early in its case."""

    def rank(pair: tuple[CaseResult, Violation]) -> tuple[object, ...]:
        case, violation = pair
        is_main = id_of(symptom_in(violation)) == finding
        return bool(violation.known), not is_main, case.id == GENERATED, violation.turn[0], violation.turn[1] or 0

    return min(((case, each) for case in cases for each in case.violations if each.finding == finding), key=rank)


def _finding(finding_id: str, symptoms: list[str], cases: Sequence[CaseResult]) -> Finding:
    found = [(case, each) for case in cases for each in case.violations if each.finding == finding_id]
    case, first = first_showing(cases, finding_id)
    # Where one difference breaks several requirements, the judge names the cause first.
    causes = Counter(
        {case.id: each.requirement for case, each in reversed(found) if each.symptom == first.symptom}.values()
    )
    cause = min(causes, key=lambda each: (REQUIREMENTS[each].level == "SHOULD", -causes[each], each))
    requirements = [cause, *sorted({each.requirement for _, each in found} - {cause})]
    return Finding(
        id=finding_id,
        title=title_of(first),
        trigger=case.about,
        requirements=requirements,
        cases=list(dict.fromkeys(each.id for each, _ in found)),
        symptoms=symptoms if first.symptom else [],
        ways=[way for way in WAYS if any(way in each.ways for _, each in found)],
        example=Example(
            case=case.id,
            about=case.about,
            where=first.where,
            expected=first.expected,
            seen=first.seen or first.message,
            conversation=case.conversation if first is case.violations[0] else [],
        ),
        hint=hint_for(first.symptom, requirements),
        rerun=case.rerun,
        known=first.known,
    )
