"""What a comparison gives, and the means to make one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from swarm_tck.judge.kinds import Kind, When
from swarm_tck.model.trace import Trace


class Quoted(str):
    """A value that is shown in quotes, and shortened around its difference from the other side."""


@dataclass(frozen=True, slots=True)
class Mismatch:
    kind: Kind
    """What was compared. Its check may come to have the kind of a condition instead."""
    place: "Place"
    where: str
    expected: str
    seen: str
    values: tuple[object, object] | None
    """The two values that were compared, if that is how the mismatch was found."""
    detail: str
    """Otherwise, words that tell it from other mismatches of its kind, such as the rule that was broken."""


@dataclass(frozen=True, slots=True)
class Check:
    kind: Kind
    situations: frozenset[When]
    at_boundary: bool
    mismatch: Mismatch | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    trace: Trace
    checks: tuple[Check, ...]
    condition: Kind | None = None
    """What made the trace harder than its script alone would be."""
    declined: str = ""
    """The error with which a gateway refused a call that it was free to refuse."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a trace checks are made: the indexes of a run and of one of its requests, and what was going on."""

    run: int = 0
    request: int | None = None
    agent: str = ""
    situations: frozenset[When] = frozenset()
    at_boundary: bool = False

    def during(self, situations: Mapping[When, object]) -> "Place":
        """Add each of these situations whose value is true."""
        holding = [when for when, holds in situations.items() if holds]
        return Place(self.run, self.request, self.agent, self.situations.union(holding), self.at_boundary)

    def passed(self, kind: Kind) -> Check:
        return Check(kind, self.situations, self.at_boundary)

    def failed(
        self,
        kind: Kind,
        where: str,
        expected: str,
        seen: str,
        values: tuple[object, object] | None = None,
        detail: str = "",
    ) -> Check:
        return Check(
            kind, self.situations, self.at_boundary, Mismatch(kind, self, where, expected, seen, values, detail)
        )

    def check(self, kind: Kind, holds: object, where: str, expected: str, seen: str) -> Check:
        return self.passed(kind) if holds else self.failed(kind, where, expected, seen)

    def equal(self, kind: Kind, where: str, expected: str, seen: str) -> Check:
        return self.check(kind, expected == seen, where, expected, seen)

    def changed(self, kind: Kind, where: str, expected: object, seen: object) -> Check:
        return self.failed(kind, where, Quoted(expected), Quoted(seen), (expected, seen))


def any_mismatch(checks: Iterable[Check]) -> bool:
    return any(check.mismatch for check in checks)


def until_mismatch(checks: Iterable[Check]) -> list[Check]:
    """Stop a generator of checks at its first mismatch, after which it could only repeat itself."""
    taken = []
    for check in checks:
        taken.append(check)
        if check.mismatch:
            break
    return taken
