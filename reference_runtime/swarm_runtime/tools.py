"""What a tool looks like to a model, and the bridge that runs it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol, runtime_checkable

import jsonschema_rs

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError

LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider accepts
_MOST_PROBLEMS = 5
_LONGEST_PROBLEM = 300


class ArgumentError(ValueError):
    """A call's arguments don't suit its tool. The model reads the message."""


@dataclass(frozen=True, slots=True)
class ToolError:
    """Return this from a tool to tell the model of a failure that it can work around."""

    message: str


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """`parameters` is a JSON Schema. `convert` turns arguments that fit it into the tool's own types."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    convert: Callable[[dict[str, Any]], dict[str, Any]] | None = field(default=None, repr=False, compare=False)
    _validator: Any = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not LEGAL_NAME.fullmatch(self.name):
            raise InvalidInputError(f"the tool name {self.name!r} must match {LEGAL_NAME.pattern}")
        object.__setattr__(self, "_validator", compiled_schema(self.parameters, f"the schema of tool {self.name!r}"))

    def __reduce__(self) -> tuple[Any, ...]:
        return ToolSpec, (self.name, self.description, self.parameters, self.convert)

    def parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Give the arguments as the tool takes them, or raise ArgumentError."""
        if problems := schema_problems(self._validator, arguments):
            raise ArgumentError(problems)
        return self.convert(arguments) if self.convert else arguments


def compiled_schema(schema: Mapping[str, Any], what: str) -> Any:
    try:
        # The mask keeps values, which may be huge or secret, out of the messages.
        return jsonschema_rs.validator_for(dict(schema), offline=True, mask="the value")
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise InvalidInputError(f"{what} is not valid: {error}") from None


def schema_problems(validator: Any, value: object, whole: str = "arguments") -> str:
    if validator.is_valid(value):
        return ""
    errors = islice(validator.iter_errors(value), _MOST_PROBLEMS)
    return "; ".join(sorted(describe(error.instance_path or [whole], error.message) for error in errors))


def describe(path: Sequence[str | int], problem: str) -> str:
    return f"{'.'.join(map(str, path)) or 'arguments'}: {problem}"[:_LONGEST_PROBLEM]


@runtime_checkable
class ToolBridge(Protocol):
    """A source of tools. It may also have `async def acall`, which async runs then use in place of `call`."""

    def specs(self) -> Sequence[ToolSpec]: ...

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        """Give text, media, a ToolError, or a value to send as JSON; or an awaitable of one. Raising fails the run."""
