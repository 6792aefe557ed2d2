"""Scenarios that nobody wrote: they are drawn at random, from a seed."""

import re
import sys
from dataclasses import dataclass
from random import randrange

from swarm_tck._util.errors import KitError

GENERATED = "generated"
"""The id of the case that searches."""


@dataclass(frozen=True, slots=True)
class Depth:
    """How far the search goes: it stops at this many scenarios or seconds, whichever comes first."""

    count: int = 60
    seconds: float = float("inf")
    seed: int = 0

    @classmethod
    def parse(cls, text: str | None, seed: int | None) -> "Depth":
        """A search that is asked for takes a fresh seed, so that each one tries something new."""
        if text is None:
            return cls(seed=seed or 0)
        if not (found := re.fullmatch(r"(\d+)([sm]?)", text)):
            raise KitError(f"--swarm-search takes a count, or a time such as 30s or 5m, not {text!r}")
        amount, seed = int(found[1]), randrange(10**6) if seed is None else seed
        return cls(sys.maxsize, amount * {"s": 1, "m": 60}[found[2]], seed) if found[2] else cls(amount, seed=seed)
