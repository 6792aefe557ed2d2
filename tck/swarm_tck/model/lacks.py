"""What the interface of a library, or the front of a proxy, may be unable to express."""

from collections.abc import Collection
from typing import Literal, NamedTuple, TypeAlias

Lack: TypeAlias = Literal[
    "timeout", "stop-reasons", "usage", "usage-details", "error-results", "error-kinds", "reasoning", "feature-list"
]


class Meaning(NamedTuple):
    missing: str
    requirements: tuple[str, ...]
    """Those that can't be judged without it."""


LACKS: dict[Lack, Meaning] = {
    "timeout": Meaning("a timeout for one call", ("LIFE-09",)),
    "stop-reasons": Meaning("the reason why a reply ended", ("WIRE-07",)),
    "usage": Meaning("counts of tokens", ("WIRE-08", "USAGE-01", "USAGE-02")),
    "usage-details": Meaning("counts of cached and reasoning tokens", ("USAGE-02",)),
    "error-results": Meaning("a flag on a result that is an error", ()),
    "error-kinds": Meaning("the kind of an error, and when to try again", ("WIRE-09", "ERROR-02", "ERROR-03")),
    "reasoning": Meaning("reasoning", ("WIRE-04",)),
    "feature-list": Meaning("which options and media one model takes", ()),
}
OF_ANY_BRIDGE: frozenset[Lack] = frozenset({"error-kinds", "feature-list"})


def why_unsupported(lack: Lack) -> str:
    return f"the subject's interface can't express {LACKS[lack].missing}"


def unjudged_requirements(lacks: Collection[Lack]) -> dict[str, str]:
    return {requirement: why_unsupported(lack) for lack in sorted(lacks) for requirement in LACKS[lack].requirements}
