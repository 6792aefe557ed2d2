"""Reads `causes/`, where each MUST finding of the scoreboard has its cause and the test that confirms it."""

import tomllib
from typing import Literal

from environments import HERE
from pydantic import BaseModel, ConfigDict


class Cause(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    kind: Literal["fault", "design choice"]
    text: str


class Entry(BaseModel):
    """It has a `cause` of its own, or names one of `shared.toml`."""

    model_config = ConfigDict(extra="forbid")

    module: str
    subjects: list[str]
    symptoms: list[str]
    """A finding is meant if its first symptom holds one of these texts, in which `$` stands for its end."""
    test: str
    """The test in `confirmations/` that shows it without the kit."""
    shared: str = ""
    cause: Cause

    def means(self, subject, finding):
        return subject.name in self.subjects and any(text in f"{finding.symptoms[0]}$" for text in self.symptoms)


def load():
    files = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted((HERE / "causes").glob("*.toml"))}
    shared = files.pop("shared")
    entries = []
    for module, document in files.items():
        for fields in document["entry"]:
            own = {name: fields.pop(name) for name in Cause.model_fields if name in fields}
            entries.append(
                Entry(module=module, cause=shared[fields["shared"]] if "shared" in fields else own, **fields)
            )
    return entries


def musts_of(subject):
    return [finding for finding in subject.findings if finding.level != "SHOULD"]


def problems(entries, subjects, *, are_whole):
    """An entry can be stale only in a whole run."""
    for subject in subjects:
        findings = musts_of(subject)
        for finding in findings:
            if not any(entry.means(subject, finding) for entry in entries):
                yield f"{subject.name}/{finding.id} is not triaged: {finding.symptoms[0]}"
        for entry in entries:
            if (
                are_whole
                and subject.name in entry.subjects
                and not any(entry.means(subject, each) for each in findings)
            ):
                yield f"{subject.name} no longer shows {entry.cause.title!r}"
