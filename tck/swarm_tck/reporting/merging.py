"""Merges the reports of a matrix, and says what fails the merged gate."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from swarm_tck._util.documents import DocumentError, files_in, read
from swarm_tck._util.text import first_problem
from swarm_tck.model.report import Finding, Report, SubjectReport
from swarm_tck.reporting.findings import findings_in
from swarm_tck.spec import REQUIREMENTS


def load(path: Path) -> Report:
    if path.suffix.lower() != ".json":
        raise DocumentError(path, "only a JSON report can be read")
    try:
        report = Report.model_validate_json(json.dumps(read(path, bytes)))  # as JSON, to refuse lone surrogates
    except ValidationError as error:
        raise DocumentError(path, f"not a report of this kit: {first_problem(error)}") from None
    for subject in report.subjects:
        broken = {violation.requirement for case in subject.cases for violation in case.violations}
        named = {each for finding in (*subject.findings, *subject.fixed) for each in finding.requirements}
        if unknown := (broken | named | {each.id for each in subject.requirements}) - set(REQUIREMENTS):
            raise DocumentError(path, f"this version of the kit has no requirement {min(unknown)!r}")
        for each in subject.requirements:
            if each.verdict in ("fail", "known-failure") and each.id not in broken:
                raise DocumentError(path, f"not a report of this kit: {each.id} fails, but in no case")
        subject.findings = subject.findings or findings_in(subject.cases)
    return report


def merge(paths: Sequence[Path], others: Sequence[Path] = ()) -> Report:
    """A subject that is in several files, as under several Pythons, gets a column for each."""
    skipped = {path.resolve() for path in others} - {path.resolve() for path in paths}
    reports = {path: load(path) for path in files_in(paths, (".json",)) if path.resolve() not in skipped}
    counts = Counter(subject.label for report in reports.values() for subject in report.subjects)
    stems = Counter(path.stem for path in reports)
    for path, report in reports.items():
        for subject in report.subjects:
            if counts[subject.label] > 1:
                subject.source = path.stem if stems[path.stem] == 1 else path.with_suffix("").as_posix()
    versions = ", ".join(dict.fromkeys(report.kit_version for report in reports.values()))
    subjects = [subject for report in reports.values() for subject in report.subjects]
    # A report that was merged before keeps what failed its gate, such as a regression.
    earlier = [problem for report in reports.values() for problem in report.problems]
    subjects.sort(key=lambda each: each.label)
    date = max((report.date for report in reports.values()), default="")
    return Report(kit_version=versions, date=date, subjects=subjects, problems=earlier)


def mark_changes(report: Report, baseline: Report) -> None:
    """Say which findings are new and which are fixed. One whose cases didn't run is neither."""
    for subject in report.subjects:
        if before := _earlier(baseline, subject):
            for finding in subject.findings:
                finding.is_new = not any(_is_same(finding, each) for each in before.findings)
            unjudged = {case.id for case in subject.cases if case.verdict in ("not-run", "error", "unsupported")}
            gone = [old for old in before.findings if not any(_is_same(old, each) for each in subject.findings)]
            subject.fixed = [each for each in gone if not unjudged.issuperset(each.cases)]


def _earlier(baseline: Report | None, subject: SubjectReport) -> SubjectReport | None:
    subjects = baseline.subjects if baseline else []
    return next((each for each in subjects if each.label in (subject.label, subject.name)), None)


def _is_same(first: Finding, second: Finding) -> bool:
    """A report of the first release has no symptoms, so its findings go by their requirements."""
    if first.symptoms and second.symptoms:
        return not set(first.symptoms).isdisjoint(second.symptoms)
    return not set(first.requirements).isdisjoint(second.requirements)


def problems(report: Report, baseline: Report | None, expected: Sequence[str], gate: str) -> Iterator[str]:
    """Against a baseline only what got worse counts. Without one, whatever failed its own run does."""
    earlier = baseline.subjects if baseline else []
    present = {name for subject in report.subjects for name in (subject.name, subject.label)}
    yield from (f"missing: {name}" for name in (*expected, *(each.label for each in earlier)) if name not in present)
    if not report.subjects:
        yield "missing: the reports have no subject"
    for subject in report.subjects:
        yield from (f"{subject.label}: {problem}" for problem in subject.problems)
        before = _earlier(baseline, subject)
        if subject.conformant is None:
            yield f"partial run: {subject.label}"
        elif before:
            yield from _regressions(before, subject, gate)
        elif subject.fails(gate):
            yield f"failing: {subject.label}"


def _regressions(before: SubjectReport, now: SubjectReport, gate: str) -> Iterator[str]:
    was, is_now = ({each.id: each.verdict for each in subject.requirements} for subject in (before, now))
    untested = {each.id for each in now.untested(gate)}
    for requirement in REQUIREMENTS.values():
        old, new = was.get(requirement.id, "absent"), is_now.get(requirement.id, "absent")
        is_worse = old == "pass" or new in ("fail", "error") or requirement.id in untested
        if requirement.gates(gate) and old != new and is_worse:
            yield f"regression: {now.label}: {requirement.id} was {old}, and is {new}"
    # A requirement that already failed can get worse too, by failing in a case that it used to pass.
    passed_before = {(case.id, each) for case in before.cases if case.verdict == "pass" for each in case.exercised}
    for case in now.cases:
        for violation in case.violations:
            broken = violation.requirement
            is_new = was.get(broken) == "fail" and (case.id, broken) in passed_before
            if is_new and not violation.known and REQUIREMENTS[broken].gates(gate):
                yield f"regression: {now.label}: {broken} now fails in {case.id} too"
    old_errors = {case.id for case in before.cases if case.verdict == "error"}
    for case in now.cases:
        if case.verdict == "error" and case.id not in old_errors:
            yield f"regression: {now.label}: {case.id} is an error"
