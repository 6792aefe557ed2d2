"""Subjects that are wrong on purpose, each named for its defect and tied to the requirement that it breaks."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules

from swarm_tck.dialects import NAMES


@dataclass(frozen=True)
class Defect:
    name: str
    requirement: str
    subject: Callable
    """Takes a dialect's name."""
    dialects: tuple
    """Where the defect can occur."""


CATALOGUE = []


def register(name, requirement, subject, dialects=NAMES):
    CATALOGUE.append(Defect(name, requirement, subject, tuple(dialects)))


for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
