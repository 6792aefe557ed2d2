"""The JSON report. Every other output is rendered from it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from swarm_tck.spec import REQUIREMENTS

Verdict = Literal["pass", "fail", "known-failure", "unsupported", "error", "not-run"]


class _Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Step(_Model):
    """One arrow of a conversation. Its ends are `user`, `model`, `tools`, or `agent:` and an id."""

    source: str
    target: str
    label: str
    at_fault: bool = False


class Violation(_Model):
    requirement: str
    message: str
    """The three fields below, on one line."""
    where: str = ""
    expected: str = ""
    seen: str = ""
    differences: list[str] = []
    """How what was seen differs, in words that are the same in each case that shows this defect."""
    symptom: str = ""
    """What went wrong, in a few words. Violations are grouped into findings by this."""
    turn: tuple[int, int | None] = (0, None)
    """The indexes of the run and the request in which it first showed."""
    finding: str = ""
    """The id of the finding that it belongs to."""
    ways: list[str] = []
    """The ways of calling in which it showed."""
    scenario: str = ""
    """While the run lasts, the text of a scenario that no file has. A report leaves it empty."""
    request: str = ""
    """The request at fault, with secrets hidden and long texts shortened."""
    known: str = ""
    """The reason that a known-failures file gives for it."""

    @classmethod
    def of(cls, requirement: str, where: str, expected: str, seen: str) -> "Violation":
        message = f"{where}: expected {expected}; seen {seen}"
        return cls(requirement=requirement, message=message, where=where, expected=expected, seen=seen)


class Traffic(_Model):
    """One HTTP request and its response. The kit has hidden each secret."""

    method: str
    target: str
    request: str
    status: int
    headers: dict[str, str]
    """Those of the response."""
    response: str
    is_binary: bool = False
    """The response is not UTF-8, so each of its bytes is given as one character of Latin-1."""
    piece_sizes: list[int] = []
    """The sizes in bytes of the pieces in which the response went out, before any compression."""
    ending: Literal["usual", "dropped", "stalled"] = "usual"

    @property
    def response_bytes(self) -> bytes:
        return self.response.encode("latin-1" if self.is_binary else "utf-8")


class Example(_Model):
    """The smallest run that was seen to show a finding."""

    case: str
    about: str = ""
    way: str = ""
    where: str = ""
    expected: str = ""
    seen: str = ""
    excerpt: str = ""
    """The line of the traffic that shows it best."""
    given: str = ""
    returned: str = ""
    """What a gateway was called with, and what came back."""
    library_call: str = ""
    library_result: str = ""
    """The same in the library's own terms, for a subject behind a bridge."""
    traffic: list[Traffic] = []
    """Up to the request at fault."""
    conversation: list[Step] = []
    scenario: str = ""
    """The text of a scenario file."""


class Finding(_Model):
    """One defect, with all the violations that it causes."""

    id: str
    """The same in each run that shows this defect."""
    title: str
    trigger: str = ""
    """The least that it takes to bring it about."""
    requirements: list[str] = Field(min_length=1)
    """The cause comes first."""
    cases: list[str]
    symptoms: list[str] = []
    ways: list[str] = []
    example: Example
    evidence: str = ""
    """Where the provider is known to do this."""
    hint: str = ""
    rerun: str = ""
    known: str = ""
    """The reason that a known-failures file gives, if it excuses all of it."""
    is_new: bool = False
    """The baseline doesn't have it."""

    @property
    def level(self) -> Literal["safety", "MUST", "SHOULD"]:
        if self.gates("safety"):
            return "safety"
        return "MUST" if self.gates("all") else "SHOULD"

    def gates(self, gate: str) -> bool:
        return any(REQUIREMENTS[each].gates(gate) for each in self.requirements)


class CaseResult(_Model):
    id: str
    about: str = ""
    verdict: Verdict
    seconds: float = 0.0
    covers: list[str] = []
    exercised: list[str] = []
    """The requirements that it was seen to test."""
    false_claims: list[str] = []
    """Those that it claims to cover, and ran to its end without testing."""
    left_out: dict[str, str] = {}
    """Those that it can't test with this subject, each with the reason."""
    violations: list[Violation] = []
    reason: str = ""
    """Why it is an error, unsupported or not run."""
    summary: str = ""
    """For a failure, the conversation on one line."""
    conversation: list[Step] = []
    rerun: str = ""


class RequirementResult(_Model):
    id: str
    level: Literal["MUST", "SHOULD"]
    safety: bool
    verdict: Verdict
    by_reference: bool = False
    """For a gateway, this is the reference runtime's work, and is not part of the gateway's score."""
    reason: str = ""
    """Why it was left out."""
    known: str = ""
    """The reason that a known-failures file gives for its not being reached."""


class Score(_Model):
    """Of the MUSTs that apply, how many passed."""

    passed: int
    total: int

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"

    @classmethod
    def of(cls, requirements: Iterable[RequirementResult]) -> "Score":
        verdicts = [each.verdict for each in requirements if each.level == "MUST" and each.verdict != "unsupported"]
        return cls(passed=verdicts.count("pass"), total=len(verdicts))


class SubjectReport(_Model):
    name: str
    source: str = ""
    """In a merged report, the file that it came from, if its name is in several."""
    dialect: str
    provider: str = ""
    """The profile that it was held to."""
    model: str = ""
    kind: str
    note: str = ""
    """How this kind of subject is judged."""
    conformant: bool | None
    """Null if the run was filtered or cut short."""
    score: Score
    safety_score: Score
    reference_score: Score | None = None
    """For a gateway, the requirements that the reference runtime kept while it ran on that gateway."""
    findings: list[Finding] = []
    fixed: list[Finding] = []
    """The baseline's findings that are gone."""
    versions: dict[str, str] = {}
    """Python, and the libraries that were loaded."""
    requirements: list[RequirementResult]
    cases: list[CaseResult]
    problems: list[str] = []
    """What fails the gate besides the cases."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.source})" if self.source else self.name

    @property
    def own_requirements(self) -> list[RequirementResult]:
        return [each for each in self.requirements if not each.by_reference]

    @property
    def is_failing(self) -> bool:
        return self.fails("all")

    def finding_of(self, requirement: str) -> Finding | None:
        """Prefer one that is not known, and one of which this requirement is the cause."""
        found = [each for each in self.findings if requirement in each.requirements]
        return min(found, key=lambda each: (bool(each.known), each.requirements[0] != requirement), default=None)

    def reasons_for(self, finding: Finding) -> list[str]:
        """Give each reason that a known-failures file has for a part of this finding."""
        found = (each for case in self.cases for each in case.violations if each.finding == finding.id)
        return list(dict.fromkeys(each.known for each in found if each.known))

    def untested(self, gate: str) -> list[RequirementResult]:
        """The gating requirements that a full run never tested, and that no known-failures file lists."""
        if self.conformant is None:
            return []
        missed = [each for each in self.own_requirements if each.verdict == "not-run" and not each.known]
        return [each for each in missed if REQUIREMENTS[each.id].gates(gate)]

    def fails(self, gate: str) -> bool:
        return bool(self.problems or self.untested(gate)) or any(fails_gate(case, gate) for case in self.cases)


class Report(_Model):
    format: Literal[1] = 1
    kit_version: str = ""
    date: str = ""
    """When the run ended, in UTC."""
    subjects: list[SubjectReport]
    problems: list[str] = []
    """In a merged report, what fails its gate."""


def fails_gate(case: CaseResult, gate: str) -> bool:
    unexcused = (violation for violation in case.violations if not violation.known)
    return case.verdict == "error" or any(REQUIREMENTS[violation.requirement].gates(gate) for violation in unexcused)
