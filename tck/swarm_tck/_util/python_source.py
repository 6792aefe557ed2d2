"""Writes a library's objects as Python that makes them again, which their `repr` often is not."""

import sys
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from datetime import datetime
from enum import Enum
from inspect import isfunction, signature
from typing import Any

from pydantic import BaseModel


@dataclass(slots=True)
class SourceWriter:
    imports: set[str] = field(default_factory=set)
    """The lines that the expressions written so far need."""
    _open: set[int] = field(default_factory=set)

    def call(self, function: str, arguments: dict[str, Any]) -> str:
        given = [f"    {name}={self.expression(value)},\n" for name, value in arguments.items() if value != {}]
        return f"{function}(\n{''.join(given)})"

    def expression(self, value: Any) -> str:
        if isinstance(value, Enum):
            return f"{self._name(type(value))}.{value.name}"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self.expression(inner)}" for key, inner in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(self.expression, value)) + "]"
        if isinstance(value, BaseModel) or (is_dataclass(value) and not isinstance(value, type)):
            given = ", ".join(f"{name}={self.expression(inner)}" for name, inner in _given_fields(value).items())
            return f"{self._name(type(value))}({given})"
        if isinstance(value, type) and issubclass(value, BaseModel) and "<locals>" in value.__qualname__:
            return self._class_with_schema(value)
        if isfunction(value):
            return "print"  # A bridge's tools are never called, so any function will do.
        if hasattr(value, "__dict__") and repr(value) == object.__repr__(value) and id(value) not in self._open:
            self._open.add(id(value))  # Its own `repr` would give only an address.
            written = self._plain_object(value)
            self._open.remove(id(value))
            return written
        if isinstance(value, datetime):
            self.imports.add("import datetime")
        return repr(value)

    def _plain_object(self, value: object) -> str:
        """An object that was filled in after it was made can only be shown by its attributes."""
        if given := _constructor_values(value):
            arguments = ", ".join(f"{name}={self.expression(inner)}" for name, inner in given.items())
            return f"{self._name(type(value))}({arguments})"
        attributes = {name: inner for name, inner in vars(value).items() if name[0] != "_"}
        return f"{type(value).__name__}(**{self.expression(attributes)})"

    def _class_with_schema(self, kind: type[BaseModel]) -> str:
        """A bridge makes such a class only to carry a schema."""
        schema = f"classmethod(lambda *_, **__: {kind.model_json_schema()!r})"
        return f"type('Arguments', ({self._name(BaseModel)},), {{'model_json_schema': {schema}}})"

    def _name(self, kind: type) -> str:
        module, _, name = public_name(kind).rpartition(".")
        self.imports.add(f"from {module} import {name}")
        return name


def public_name(thing: Any) -> str:
    """Name a class or a function by the outermost package that offers it."""
    parts, outer_name = thing.__module__.split("."), thing.__qualname__.partition(".")[0]
    outer = getattr(sys.modules.get(thing.__module__), outer_name, thing)
    for length in range(1, len(parts)):
        package = ".".join(parts[:length])
        if package in sys.modules and vars(sys.modules[package]).get(outer_name) is outer:
            return f"{package}.{thing.__qualname__}"
    return f"{thing.__module__}.{thing.__qualname__}"


def _given_fields(value: Any) -> dict[str, object]:
    if isinstance(value, BaseModel):
        return {name: inner for name, inner in value if name in value.model_fields_set}
    given = {}
    for each in fields(value):
        default = each.default if each.default_factory is MISSING else each.default_factory()
        if each.init and getattr(value, each.name) != default:
            given[each.name] = getattr(value, each.name)
    return given


def _constructor_values(value: Any) -> dict[str, object]:
    """Give the attributes that are named like the constructor's parameters. Of several functions, one will do."""
    given: dict[str, object] = {}
    for name in signature(type(value)).parameters:
        inner = getattr(value, name, None)
        is_another_function = isfunction(inner) and any(map(isfunction, given.values()))
        if inner is not None and not is_another_function:
            given[name] = inner
    return given
