"""Tools from typed Python functions."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_json

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError
from swarm_runtime.tools import ArgumentError, ToolSpec, describe


class FunctionTool:
    """A bridge to one function. A parameter of type Context gets the run's, and the model never sees it."""

    def __init__(self, function: Callable[..., Any], *, name: str = "", description: str = "") -> None:
        self._function = function
        written = function.func if isinstance(function, partial) else function
        name = name or getattr(written, "__name__", "")
        try:
            parameters = inspect.signature(function).parameters
        except (TypeError, ValueError):
            raise InvalidInputError(
                f"a tool must be a ToolBridge or a function with a signature, and this {type(function).__name__} is not"
            ) from None
        bound = function.keywords if isinstance(function, partial) else {}
        unbound = [key for key in parameters if key not in bound]
        try:
            hints = get_type_hints(
                written if inspect.isroutine(written) else type(written).__call__, include_extras=True
            )
            self._context_names = [key for key in unbound if hints.get(key) in (Context, Context | None)]
            offered = [parameters[key] for key in unbound if key not in self._context_names]
            # Aliases let a parameter have a name that pydantic keeps for itself, such as `json` or `_x`.
            self._names = {f"field_{index}": parameter.name for index, parameter in enumerate(offered)}
            fields = {key: _field(name, parameter, hints) for key, parameter in zip(self._names, offered, strict=True)}
            self._model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
            schema = self._model.model_json_schema()
        except (NameError, PydanticUserError) as error:
            raise InvalidInputError(f"the parameters of tool {name!r} have no JSON Schema: {error}") from None
        del schema["title"]
        self._spec = ToolSpec(name, description or inspect.getdoc(written) or "", schema, self._convert)
        if inspect.iscoroutinefunction(function):
            self.acall = self.call

    def specs(self) -> tuple[ToolSpec]:
        return (self._spec,)

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        return self._function(**arguments, **dict.fromkeys(self._context_names, context))

    def _convert(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            # As JSON, since a strict model takes a date or a tuple from JSON alone.
            values = self._model.model_validate_json(to_json(arguments)).__dict__
        except ValidationError as error:
            problems = error.errors(include_input=False)
            raise ArgumentError("; ".join(describe(problem["loc"], problem["msg"]) for problem in problems)) from None
        return {name: values[key] for key, name in self._names.items()}


def tools_of(holder: object) -> list[FunctionTool]:
    """Make a tool of each public method of an object. A method whose name begins with `_` is left out."""
    if isinstance(holder, type):
        raise InvalidInputError(f"tools_of takes an object, not the class {holder.__name__}")
    # The class is searched, and not the object, so that no property is evaluated.
    members = inspect.getmembers_static(type(holder))
    names = [name for name, each in members if inspect.isfunction(each) or isinstance(each, staticmethod | classmethod)]
    if not (public := [name for name in names if not name.startswith("_")]):
        raise InvalidInputError(f"this {type(holder).__name__} has no public method to make a tool of")
    return [FunctionTool(getattr(holder, name), name=name) for name in public]


def _field(tool: str, parameter: inspect.Parameter, hints: dict[str, Any]) -> Any:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise InvalidInputError(f"tool {tool!r}: a model passes arguments by name, so it can't fill `{parameter}`")
    hint = Annotated[hints.get(parameter.name, Any), Field(alias=parameter.name)]  # type: ignore[valid-type]
    return hint, ... if parameter.default is parameter.empty else parameter.default
