"""Known failures: a TOML file of what a subject is known to break, and why."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import StringConstraints, ValidationError, model_validator
from tomlkit.exceptions import TOMLKitError

from swarm_tck._util.documents import DocumentError
from swarm_tck._util.text import first_problem, short
from swarm_tck.cases.generation import GENERATED
from swarm_tck.model.report import CaseResult, SubjectReport, Violation
from swarm_tck.model.scenario import Data, RequirementId
from swarm_tck.reporting.findings import findings_in, id_of
from swarm_tck.suites.base import Suite

_EVERY_CASE = "*"
_UNEXPLAINED = "not explained yet"

Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class KnownFailure(Data):
    subject: str | None = None
    """By default, every subject of the run."""
    finding: str | None = None
    """A finding's id. Give this, or a requirement and its cases."""
    requirement: RequirementId | None = None
    cases: list[str] = []
    """Case ids, or patterns with `*`. For a finding, by default all in which it shows now."""
    differences: list[str] | None = None
    """How the defect shows, in the report's words. By default, in the ways that the listed cases show now."""
    reason: Reason

    @model_validator(mode="after")
    def _names_a_defect(self) -> Self:
        if not self.finding and not (self.requirement and self.cases):
            raise ValueError("give a `finding`, or a `requirement` and its `cases`")
        return self

    @property
    def name(self) -> str:
        return self.requirement or f"the finding {self.finding}"

    def may_mean(self, violation: Violation) -> bool:
        if self.requirement:
            return violation.requirement == self.requirement
        if self.differences is None:
            return violation.finding == self.finding
        return not set(self.differences).isdisjoint(violation.differences)


class NotReached(Data):
    """A requirement that no case gets far enough to test with this subject."""

    subject: str | None = None
    """By default, every subject of the run."""
    requirement: RequirementId
    reason: Reason


class KnownFile(Data):
    format: Literal[1] = 1
    versions: dict[str, str] = {}
    """The distributions, and their versions, that the entries were found with."""
    known: list[KnownFailure] = []
    not_reached: list[NotReached] = []


class KnownFailures:
    def __init__(self, path: Path, *, updating: bool, usual_search: bool) -> None:
        self.path, self._updating, self._usual_search = path, updating, usual_search
        self._first_met: dict[tuple[str, str], set[str]] = {}
        self._dropped: dict[str, list[str]] = {}
        self._symptoms: dict[str, dict[str, list[str]]] = {}
        try:
            text = "format = 1" if updating and not path.exists() else path.read_text("utf-8-sig")
            self._document = tomlkit.parse(text.removesuffix("\n") + "\n")
            self._file = KnownFile.model_validate(self._document.unwrap())
        except OSError as error:
            raise DocumentError(path, f"{error.strerror}. --swarm-write-known-failures makes a new one") from None
        except ValidationError as error:
            raise DocumentError(path, first_problem(error)) from None
        except (TOMLKitError, UnicodeDecodeError) as error:
            raise DocumentError(path, f"not TOML in UTF-8: {error}") from None

    def mark(self, suite: Suite, result: CaseResult) -> None:
        """Give each violation of a result the reason for which it is known, if it is."""
        for violation in result.violations:
            violation.known = self.reason_for(suite, result.id, violation)
        if result.verdict == "fail" and all(violation.known for violation in result.violations):
            result.verdict = "known-failure"

    def reason_for(self, suite: Suite, case: str, violation: Violation) -> str:
        """Give the reason why this failure is known, if it is. While the file is updated, every failure will be."""
        subject, unexplained, reason = suite.subject.name, set(violation.differences), ""
        for entry in self._file.known:
            if entry.requirement not in (None, violation.requirement) or entry.subject not in (None, subject):
                continue
            if entry.finding and entry.differences is None and not self._is_part_of(entry.finding, suite, violation):
                continue
            # A search meets a known defect in scenarios that nobody can list, so there the differences decide.
            if case == GENERATED or not entry.cases or _matches(case, entry.cases):
                excused = self._differences_of(entry, suite, case, violation)
                if excused & unexplained or not violation.differences:
                    reason = reason or entry.reason
                unexplained -= excused
        if reason and not unexplained:
            return reason
        return _UNEXPLAINED if self._updating else ""

    def _is_part_of(self, finding: str, suite: Suite, violation: Violation) -> bool:
        """An id alone doesn't say how its finding shows, so the fixed cases are run now and grouped."""
        if (subject := suite.subject.name) not in self._symptoms:
            results = [suite.result_of(case).model_copy(deep=True) for case in suite.cases if case.id != GENERATED]
            self._symptoms[subject] = {each.id: each.symptoms for each in findings_in(results)}
        return violation.symptom in self._symptoms[subject].get(finding, ()) or id_of(violation.symptom) == finding

    def _differences_of(self, entry: KnownFailure, suite: Suite, case: str, violation: Violation) -> set[str]:
        if entry.differences is not None:
            return set(entry.differences)
        if case != GENERATED or not entry.requirement:
            return set(violation.differences)
        if entry.cases == [GENERATED]:
            # Nothing says which defect this entry means, so it stands for the first that the search meets.
            return self._first_met.setdefault((suite.subject.name, entry.requirement), set(violation.differences))
        listed = [each for each in suite.cases if each.id != GENERATED and _matches(each.id, entry.cases)]
        shown = [found for each in listed for found in suite.result_of(each).violations]
        return {text for found in shown if found.requirement == entry.requirement for text in found.differences}

    def apply(self, report: SubjectReport) -> None:
        """Excuse the requirements that are listed as not reached, and make a problem of each stale entry."""
        listed = {each.requirement: each for each in self._file.not_reached if each.subject in (None, report.name)}
        for result in report.untested("all"):
            if result.id in listed:
                result.known = listed[result.id].reason
            elif self._updating:
                result.known = _UNEXPLAINED
        if self._updating:
            return
        name = self.path.name
        for entry in self._file.known:
            for pattern, why in self._stale(entry, report):
                report.problems.append(f"{name} lists {entry.name} for {pattern!r}, but {why}: remove it")
        for unreached in listed.values():
            if _is_reached(unreached, report):
                report.problems.append(f"{name} lists {unreached.requirement} as not reached, but it is: remove it")

    def other_versions(self) -> Iterator[str]:
        for name, listed in self._file.versions.items():
            if (installed := _version(name)) != listed:
                yield f"{self.path.name} was written for {name} {listed}, and {installed or 'none'} is installed"

    def update(self, reports: Sequence[SubjectReport]) -> None:
        """Drop what is stale and add what is new. Reasons, comments and cases that didn't run stay as they are."""
        self._drop_stale(reports)
        for report in reports:
            self._add_failures(report)
            self._add_unreached(report)
        for name in self._file.versions:
            self._document["versions"][name] = _version(name) or self._file.versions[name]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(self._document.as_string(), encoding="utf-8")

    def _drop_stale(self, reports: Sequence[SubjectReport]) -> None:
        for at, entry in reversed(list(enumerate(self._file.known))):
            tables = self._document["known"]
            stale = [dict(self._stale(entry, report)) for report in reports if entry.subject in (None, report.name)]
            patterns = entry.cases or [_EVERY_CASE]
            gone = [pattern for pattern in patterns if stale and all(pattern in each for each in stale)]
            if gone == patterns:
                del tables[at]
                self._dropped.setdefault(entry.requirement or entry.finding or "", []).append(entry.reason)
                continue
            for pattern in gone:
                tables[at]["cases"].remove(pattern)
        for at, unreached in reversed(list(enumerate(self._file.not_reached))):
            reached = [_is_reached(unreached, each) for each in reports if unreached.subject in (None, each.name)]
            if reached and all(reached):
                del self._document["not_reached"][at]

    def _add_failures(self, report: SubjectReport) -> None:
        """A new failure gets an entry of its own, so that an old reason doesn't vouch for it."""
        new: dict[str, list[tuple[str, Violation]]] = {}
        for case in report.cases:
            for violation in case.violations:
                if violation.known == _UNEXPLAINED:
                    new.setdefault(violation.finding, []).append((case.id, violation))
        for finding in (each for each in report.findings if each.id in new):
            failures = new[finding.id]
            cases = [case for case, _ in failures if case != GENERATED] or [GENERATED]
            differences = sorted({text for _, violation in failures for text in violation.differences})
            entry = {"subject": report.name, "finding": finding.id, "cases": _array(cases)}
            earlier = [each for key in (finding.id, *finding.requirements) for each in self._dropped.get(key, ())]
            quoted = "".join(f"; an entry for other cases said: {each}" for each in dict.fromkeys(earlier))
            reason = f"{_UNEXPLAINED}; {short(finding.title, 180)}{quoted}"
            self._append("known", entry | {"differences": _array(differences), "reason": reason})

    def _add_unreached(self, report: SubjectReport) -> None:
        for result in report.requirements:
            if result.known == _UNEXPLAINED:
                reason = f"{_UNEXPLAINED}; {result.reason}"
                self._append("not_reached", {"subject": report.name, "requirement": result.id, "reason": reason})

    def _append(self, key: str, entry: dict[str, Any]) -> None:
        self._document.setdefault(key, tomlkit.aot()).append(entry)

    def _stale(self, entry: KnownFailure, report: SubjectReport) -> Iterator[tuple[str, str]]:
        if entry.subject not in (None, report.name):
            return
        for pattern in entry.cases or [_EVERY_CASE]:
            if pattern == GENERATED and (len(entry.cases) > 1 or not self._usual_search):
                continue  # What a search finds depends on its seed and its depth.
            cases = [case for case in report.cases if _matches(case.id, [pattern])]
            breaks_it = any(entry.may_mean(each) for case in cases for each in case.violations)
            if not cases:
                yield pattern, "no case has such an id"
            elif not breaks_it and all(case.verdict not in ("not-run", "error") for case in cases):
                yield pattern, "it doesn't fail there"


def _is_reached(entry: NotReached, report: SubjectReport) -> bool:
    return any(each.id == entry.requirement and each.verdict == "pass" for each in report.requirements)


def _array(texts: Sequence[str]) -> object:
    unique = list(dict.fromkeys(texts))
    return tomlkit.item(unique).multiline(len(str(unique)) > 100)


def _matches(case: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(case, pattern) for pattern in patterns)


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""
