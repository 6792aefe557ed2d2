"""Frameworks check a call against the tool's Python signature, so a tool known by its schema needs one."""

from collections.abc import Awaitable, Callable
from inspect import Parameter, Signature
from typing import Any

_TYPES = {"string": str, "integer": int, "number": int | float, "boolean": bool, "array": list, "object": dict}
_ABSENT = "\0absent"


def python_type(schema: dict[str, Any]) -> Any:
    return _TYPES.get(str(schema.get("type")), Any)


def typed_function(
    call: Callable[[dict[str, Any], Any], object], schema: dict[str, Any], context_type: object
) -> Callable[..., Awaitable[object]]:
    """A function of a context and the schema's top-level properties, which passes on those that were given."""

    async def function(context: Any, /, **arguments: Any) -> object:
        return call({name: value for name, value in arguments.items() if value != _ABSENT}, context)

    parameters = [Parameter("run_context", Parameter.POSITIONAL_ONLY, annotation=context_type)] + [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            annotation=python_type(field),
            default=Parameter.empty if name in schema.get("required", ()) else _ABSENT,
        )
        for name, field in schema.get("properties", {}).items()
    ]
    vars(function)["__signature__"] = Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function
