"""The settings of one model call, in no provider's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from math import isfinite
from typing import Any, Literal, TypeAlias, get_args

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.tools import LEGAL_NAME, compiled_schema

Effort: TypeAlias = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelOptions:
    """None leaves a setting to the gateway. Any other value, zero too, replaces the gateway's own for that call."""

    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop: str | Sequence[str] | None = None
    """It is kept as a tuple. An empty one takes the gateway's own stop strings away."""
    seed: int | None = None
    tool_choice: str | None = None
    """`auto`, `none`, `required`, or the name of a tool."""
    parallel_tool_calls: bool | None = None
    output_schema: Mapping[str, Any] | None = None
    """The JSON Schema of an object. The answer is then JSON text."""
    reasoning: Effort | int | None = None
    """An effort, or a budget of tokens."""
    cache: bool | None = None
    """Whether to mark the prompt for caching, where the provider needs marks."""

    def __post_init__(self) -> None:
        if isinstance(self.stop, str):
            object.__setattr__(self, "stop", (self.stop,))
        elif isinstance(self.stop, list):
            object.__setattr__(self, "stop", tuple(self.stop))
        for name, value in self.given().items():
            if wanted := _fault(name, value):
                raise InvalidInputError(f"the option {name} must be {wanted}, not {value!r:.80}")
        if self.output_schema is not None:
            compiled_schema(self.output_schema, "output_schema")

    def __bool__(self) -> bool:
        return self is not NO_OPTIONS and bool(self.given())

    def given(self) -> dict[str, Any]:
        """Give the options that are set, by name."""
        return {name: value for name in OPTION_NAMES if (value := getattr(self, name)) is not None}

    def updated(self, other: "ModelOptions") -> "ModelOptions":
        """Give these options with the other's on top."""
        return replace(self, **other.given()) if other else self

    @property
    def forces_a_call(self) -> bool:
        return self.tool_choice not in (None, "auto", "none")

    @property
    def named_tool(self) -> str | None:
        return None if self.tool_choice in ("auto", "none", "required") else self.tool_choice


def _fault(name: str, value: Any) -> str:
    """Say what the option must be, if this value is not that."""
    is_number = type(value) in (int, float) and isfinite(value)
    is_count = type(value) is int and value > 0
    match name:
        case "max_tokens":
            holds, wanted = is_count, "a whole number above 0"
        case "temperature":
            holds, wanted = is_number and value >= 0, "a number from 0 up"
        case "top_p":
            holds, wanted = is_number and 0 <= value <= 1, "a number from 0 to 1"
        case "stop":
            holds = isinstance(value, tuple) and all(isinstance(each, str) and each for each in value)
            wanted = "a text or a list of texts, none of them empty"
        case "seed":
            holds, wanted = type(value) is int, "a whole number"
        case "tool_choice":
            holds, wanted = (
                isinstance(value, str) and bool(LEGAL_NAME.fullmatch(value)),
                "auto, none, required or a tool's name",
            )
        case "output_schema":
            holds, wanted = isinstance(value, Mapping) and value.get("type") == "object", "the JSON Schema of an object"
        case "reasoning":
            holds, wanted = (
                is_count or value in get_args(Effort),
                f"a number of tokens, or one of {', '.join(get_args(Effort))}",
            )
        case _:
            holds, wanted = type(value) is bool, "True or False"
    return "" if holds else wanted


OPTION_NAMES = tuple(each.name for each in fields(ModelOptions))
NO_OPTIONS = ModelOptions()
