"""Finds the bridge for a library's own model object, by the object's type."""

from functools import partial
from importlib.metadata import EntryPoint, entry_points
from inspect import isroutine
from typing import Any

from swarm_runtime.gateway import GATEWAY_METHODS

GROUP = "swarm_tck.bridges"
_ANY_FUNCTION = "function"


def bridge_for(built: Any) -> EntryPoint | None:
    """`built` is a model object or a function. No library is imported to find its bridge."""
    entries = {entry.name: entry for entry in entry_points(group=GROUP)}
    function = built.func if isinstance(built, partial) else built
    if isroutine(function):
        names = [_name_of(function), _ANY_FUNCTION]
    else:
        kind = built if isinstance(built, type) else type(built)
        names = [_name_of(each) for each in (*kind.__mro__, type(kind))]
        if callable(built) and kind is not built and not any(hasattr(built, name) for name in GATEWAY_METHODS):
            names.append(_ANY_FUNCTION)
    return next((entries[name] for name in names if name in entries), None)


def _name_of(thing: Any) -> str:
    """Libraries move classes between their modules, so only the top package counts."""
    return f"{str(thing.__module__).partition('.')[0]}.{thing.__name__}"
