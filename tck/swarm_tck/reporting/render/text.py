"""The report as a terminal shows it."""

from collections.abc import Iterator
from itertools import groupby

from swarm_tck._util.text import short
from swarm_tck.model.report import CaseResult, Finding, Report, Score, SubjectReport
from swarm_tck.spec import AREAS, REQUIREMENTS

_STANDING = {True: "conformant", False: "not conformant", None: "partial run"}


def failure(case: CaseResult) -> str:
    if case.verdict == "error":
        return case.reason
    lines = []
    for (where, expected, seen), group in groupby(case.violations, lambda each: (each.where, each.expected, each.seen)):
        violations = list(group)
        for violation in violations:
            requirement = REQUIREMENTS[violation.requirement]
            level = f"{requirement.level}, known" if violation.known else requirement.level
            lines.append(f"{requirement.id} ({level}): {requirement.title}")
        ways = f" [{', '.join(violations[0].ways)}]" if violations[0].ways else ""
        lines += [where + ways, f"  expected  {expected}", f"  seen      {seen}"]
    lines += [f"conversation  {case.summary}"] if case.summary else []
    return "\n".join([*lines, f"rerun  {case.rerun}"])


def extent(finding: Finding) -> str:
    level = "MUST, safety" if finding.level == "safety" else finding.level
    count = "1 case" if len(finding.cases) == 1 else f"{len(finding.cases)} cases"
    return f"{level}, {count}"


def headline(finding: Finding) -> str:
    notes = ["known"] * bool(finding.known) + ["new"] * finding.is_new
    return f"{finding.title}  [{', '.join([finding.requirements[0], extent(finding), *notes])}]"


def details(finding: Finding) -> Iterator[str]:
    example, effects = finding.example, ", ".join(finding.requirements[1:])
    fields = {
        "trigger": finding.trigger,
        "ways": ", ".join(finding.ways),
        "where": example.where,
        "wire": example.excerpt,
        "expected": example.expected,
        "seen": example.seen,
        "evidence": finding.evidence,
        "effect": effects and f"also breaks {effects}",
        "hint": finding.hint,
        "rerun": finding.rerun,
        "id": finding.id,
    }
    yield from (f"{name:<10}{value}" for name, value in fields.items() if value)


def findings(subject: SubjectReport, gate: str, *, verbose: bool) -> Iterator[str]:
    """A finding that doesn't fail the gate gets one line, unless more is asked for."""
    if subject.findings:
        yield f"Findings in {subject.name}:"
    for number, finding in enumerate(subject.findings, 1):
        if verbose or (finding.gates(gate) and not finding.known):
            yield from ("", f"{number:>2}. {headline(finding)}", *(f"    {line}" for line in details(finding)), "")
        else:
            yield f"{number:>2}. {headline(finding)}  id {finding.id}"


def errors(subject: SubjectReport) -> dict[str, list[str]]:
    """Give the cases that are errors, by their reason."""
    found: dict[str, list[str]] = {}
    for case in subject.cases:
        if case.verdict == "error":
            found.setdefault(case.reason, []).append(case.id)
    return found


def standing(subject: SubjectReport) -> str:
    return _STANDING[subject.conformant]


def areas_of(report: Report) -> list[str]:
    judged = {REQUIREMENTS[each.id].area for subject in report.subjects for each in subject.requirements}
    return [area for area in AREAS if area in judged]


def area_scores(subject: SubjectReport) -> dict[str, Score]:
    areas = groupby(subject.own_requirements, lambda each: REQUIREMENTS[each.id].area)
    return {area: Score.of(group) for area, group in areas}


def matrix(report: Report) -> Iterator[str]:
    """Each cell has the MUSTs passed, of those that apply."""
    for subject in report.subjects:
        yield from (short(f"{subject.label}: {headline(each)}  id {each.id}") for each in subject.findings)
        yield from (short(f"{subject.label}: fixed: {each.title}") for each in subject.fixed)
    areas = areas_of(report)
    rows = [["", *areas, "safety", ""]]
    for subject in report.subjects:
        scores = area_scores(subject)
        cells = [str(scores.get(area, "")) for area in areas]
        rows.append([short(subject.label), *cells, str(subject.safety_score), standing(subject)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield from map(short, report.problems)


def untested(subject: SubjectReport, gate: str) -> str:
    ids = " ".join(each.id for each in subject.untested(gate))
    if not ids:
        return ""
    return f"never tested: {ids}. Mend what stops their cases, or list them as not reached among the known failures."


def summary(subject: SubjectReport, gate: str) -> Iterator[str]:
    about = [subject.kind, subject.provider and f"on {subject.provider}", subject.note]
    yield f"{subject.name} ({subject.dialect} {', '.join(filter(None, about))})"
    if subject.kind == "runtime":
        safety = [each for each in subject.requirements if each.safety]
        unmet = [each.id for each in safety if each.verdict not in ("pass", "unsupported")]
        yield f"  safety set: {subject.safety_score} MUST" + (f"; not passed: {' '.join(unmet)}" if unmet else "")
    for area, group in groupby(subject.own_requirements, lambda each: REQUIREMENTS[each.id].area):
        results = list(group)
        others = sorted((each for each in results if each.verdict != "pass"), key=lambda each: each.verdict)
        notes = [
            verdict if len(ids := [each.id for each in alike]) == len(results) else f"{verdict}: {' '.join(ids)}"
            for verdict, alike in groupby(others, lambda each: each.verdict)
        ]
        score = Score.of(results)
        yield f"  {area:<8}{score.passed:>2}/{score.total:<4}{'; '.join(notes)}".rstrip()
    if subject.reference_score:
        broken = [each.id for each in subject.requirements if each.by_reference and "fail" in each.verdict]
        note = f"; broken: {' '.join(broken)}" if broken else ""
        yield f"  the reference runtime's own work, on this gateway: {subject.reference_score} MUST{note}"
    yield from (f"  generated: {case.reason}" for case in subject.cases if case.id == "generated" and case.seconds)
    yield from (f"  problem: {problem}" for problem in subject.problems)
    if missed := untested(subject, gate):
        yield f"  problem: {missed}"
    yield f"  {standing(subject)}: {subject.score} MUST, {subject.safety_score} of the safety set"
