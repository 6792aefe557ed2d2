"""Cases that are functions, for what is no conversation: fan-out and jobs. Each tests one requirement."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

F = TypeVar("F")


class MismatchError(Exception):
    """By default a mismatch breaks the requirement that its case tests."""

    def __init__(self, where: str, expected: object, seen: object, requirement: str = "") -> None:
        self.where, self.expected, self.seen, self.requirement = where, expected, seen, requirement


class UnsupportedError(Exception):
    """The subject or its dialect lacks what the case needs."""


def require(feature: str, declared: Collection[str]) -> None:
    if feature not in declared:
        raise UnsupportedError(f"the subject's `features` don't include {feature!r}")


def same(where: str, expected: object, seen: object, requirement: str = "") -> None:
    if expected != seen:
        raise MismatchError(where, expected, seen, requirement)


@dataclass(frozen=True, slots=True)
class FunctionCase(Generic[F]):
    id: str
    about: str
    requirement: str
    function: Callable[[F], Any]


@dataclass(slots=True)
class FunctionCases(Generic[F]):
    """A decorator that collects cases. A function's name gives its id, and its docstring what it is about."""

    area: str
    found: list[FunctionCase[F]] = field(default_factory=list)

    def __call__(self, requirement: str) -> Callable[[Callable[[F], Any]], None]:
        def collect(function: Callable[[F], Any]) -> None:
            case_id = f"{self.area}/{function.__name__.replace('_', '-')}"
            self.found.append(FunctionCase(case_id, function.__doc__ or "", requirement, function))

        return collect
