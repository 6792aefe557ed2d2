"""Known failures: a TOML file of what a subject is known to break, and why."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import metadata
from pathlib import Path
from typing import Annotated, Literal

import tomlkit
from pydantic import Field, StringConstraints, ValidationError
from tomlkit.exceptions import TOMLKitError

from swarm_tck.documents import DocumentError
from swarm_tck.report import SubjectReport
from swarm_tck.scenario import Data, RequirementId
from swarm_tck.suite import GENERATED
from swarm_tck.wording import first_problem, short

_NEW = "not explained yet"


class Entry(Data):
    subject: str | None = None
    """By default, every subject of the run."""
    requirement: RequirementId
    cases: list[str] = Field(min_length=1)
    """Case ids, or patterns with `*`."""
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class KnownFile(Data):
    format: Literal[1] = 1
    versions: dict[str, str] = {}
    """The distributions, and their versions, that the entries were found with."""
    known: list[Entry] = []


class KnownFailures:
    def __init__(self, path: Path, *, updating: bool, usual_search: bool) -> None:
        self.path, self._updating, self._usual_search = path, updating, usual_search
        try:
            self._document = tomlkit.parse(
                "format = 1\n" if updating and not path.exists() else path.read_text("utf-8-sig")
            )
            self._file = KnownFile.model_validate(self._document.unwrap())
        except OSError as error:
            raise DocumentError(path, f"{error.strerror}. --swarm-write-known-failures makes a new one") from None
        except ValidationError as error:
            raise DocumentError(path, first_problem(error)) from None
        except (TOMLKitError, UnicodeDecodeError) as error:
            raise DocumentError(path, f"not TOML in UTF-8: {error}") from None

    def excuse(self, subject: str, case: str, requirement: str) -> str:
        """While the file is being updated, everything is about to be in it."""
        return self._reason(subject, case, requirement) or _NEW * self._updating

    def _reason(self, subject: str, case: str, requirement: str) -> str:
        for entry in self._file.known:
            # A search comes upon a known fault in scenarios that nobody can list.
            is_listed = case == GENERATED or _matches(case, entry.cases)
            if entry.requirement == requirement and entry.subject in (None, subject) and is_listed:
                return entry.reason
        return ""

    def problems(self, report: SubjectReport) -> Iterator[str]:
        for entry in () if self._updating else self._file.known:
            for pattern, why in self._stale(entry, report):
                yield f"{self.path.name} lists {entry.requirement} for {pattern!r}, but {why}: remove it"

    def other_versions(self) -> Iterator[str]:
        for name, listed in self._file.versions.items():
            if (installed := _version(name)) != listed:
                yield f"{self.path.name} was written for {name} {listed}, and {installed or 'none'} is installed"

    def update(self, reports: Sequence[SubjectReport]) -> None:
        """Drop what is stale and add what is new. Reasons, comments and cases that didn't run stay as they are."""
        tables = self._document.setdefault("known", tomlkit.aot())
        for at, entry in reversed(list(enumerate(self._file.known))):
            stale = [dict(self._stale(entry, report)) for report in reports if entry.subject in (None, report.name)]
            for pattern in entry.cases:
                if stale and all(pattern in each for each in stale):
                    tables[at]["cases"].remove(pattern)
            if not tables[at]["cases"]:
                del tables[at]
        for report in reports:
            new: dict[str, dict[str, str]] = {}
            for case in report.cases:
                for violation in case.violations:
                    if not self._reason(report.name, case.id, violation.requirement):
                        new.setdefault(violation.requirement, {})[case.id] = violation.message
            # A new failure gets an entry of its own, so that an old reason doesn't vouch for it.
            for requirement, cases in sorted(new.items()):
                ids = [each for each in cases if each != GENERATED] or [GENERATED]
                listed = tomlkit.item(ids).multiline(len(ids) > 3)
                reason = short(f"{_NEW}; {next(iter(cases.values()))}", 200)
                tables.append({"subject": report.name, "requirement": requirement, "cases": listed, "reason": reason})
        for name in self._file.versions:
            self._document["versions"][name] = _version(name) or self._file.versions[name]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(self._document.as_string(), encoding="utf-8")

    def _stale(self, entry: Entry, report: SubjectReport) -> Iterator[tuple[str, str]]:
        for pattern in entry.cases if entry.subject in (None, report.name) else ():
            if pattern == GENERATED and (len(entry.cases) > 1 or not self._usual_search):
                continue  # what a search finds depends on its seed and depth
            cases = [case for case in report.cases if _matches(case.id, [pattern])]
            breaks_it = any(each.requirement == entry.requirement for case in cases for each in case.violations)
            if not cases:
                yield pattern, "no case has such an id"
            elif not breaks_it and all(case.verdict not in ("not-run", "error") for case in cases):
                yield pattern, "it doesn't fail there"


def _matches(case: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(case, pattern) for pattern in patterns)


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""
