"""Subjects that differ from the bundled ones in ways that the contract allows. Each must be conformant."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules

from swarm_tck.dialects import NAMES


@dataclass(frozen=True)
class Variant:
    name: str
    subject: Callable
    """Takes a dialect's name."""
    dialects: tuple


CATALOGUE = []


def register(name, subject, dialects=NAMES):
    CATALOGUE.append(Variant(name, subject, tuple(dialects)))


for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
