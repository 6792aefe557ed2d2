"""Pydantic AI tools as a tool bridge."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from inspect import isawaitable
from typing import Any, NoReturn

from pydantic import ValidationError
from pydantic_ai import ModelRetry, RunContext, RunUsage, Tool, ToolReturn
from pydantic_ai.exceptions import ToolFailed, UserError
from pydantic_ai.models.function import FunctionModel
from pydantic_core import to_json

from swarm_runtime import ArgumentError, Context, InvalidInputError, ToolError, ToolSpec
from swarm_runtime.tools import describe

# These guard a tool, and only Pydantic AI's agent loop applies them. To ignore one would run the tool unguarded.
_NEED_AN_AGENT = ("requires_approval", "prepare", "args_validator", "timeout")


class PydanticAITools:
    """Takes Tools or plain functions. A tool that takes a RunContext finds the run's Context in `ctx.deps`.

    ModelRetry and ToolFailed go to the model as the tool's error. Any other exception fails the run.
    """

    def __init__(self, tools: Iterable[Tool[Context] | Callable[..., Any]]) -> None:
        listed = [tool if isinstance(tool, Tool) else Tool(tool) for tool in tools]
        self._specs = [_spec(tool) for tool in listed]
        self._tools = {tool.name: tool for tool in listed}

    def specs(self) -> list[ToolSpec]:
        return self._specs

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        """Call the function itself, since Pydantic AI would move a sync one to another thread."""
        schema = self._tools[name].function_schema
        named = dict(arguments)
        positional = [_run_context(name, context)] if schema.takes_ctx else []
        positional += [named.pop(field) for field in schema.positional_fields]
        positional += named.pop(schema.var_positional_field) if schema.var_positional_field else []
        try:
            output = schema.function(*positional, **named)
        except (ModelRetry, ToolFailed) as error:
            return ToolError(error.message)
        return _awaited(output) if isawaitable(output) else _result(output)

    async def acall(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        return await _awaited(self._tools[name].function_schema.call(arguments, _run_context(name, context)))


def _spec(tool: Tool[Context]) -> ToolSpec:
    for option in _NEED_AN_AGENT:
        if getattr(tool, option):
            raise InvalidInputError(f"tool {tool.name!r} sets `{option}`, which only a Pydantic AI agent can apply")
    return ToolSpec(tool.name, tool.description or "", tool.function_schema.json_schema, partial(_converted, tool))


def _converted(tool: Tool[Context], arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(tool.function_schema.validator.validate_json(to_json(arguments)))
    except ValidationError as error:
        problems = error.errors(include_input=False)
        raise ArgumentError("; ".join(describe(problem["loc"], problem["msg"]) for problem in problems)) from None
    except ModelRetry as error:
        raise ArgumentError(error.message) from None


def _run_context(name: str, context: Context) -> RunContext[Context]:
    return RunContext(deps=context, model=_NO_MODEL, usage=RunUsage(), tool_name=name)


def _refuse(*_: object) -> NoReturn:
    raise UserError("a bridged tool has no `ctx.model`: its agent may run on any gateway")


_NO_MODEL = FunctionModel(_refuse)


async def _awaited(output: Awaitable[object]) -> object:
    try:
        return _result(await output)
    except (ModelRetry, ToolFailed) as error:
        return ToolError(error.message)


def _result(output: object) -> object:
    if not isinstance(output, ToolReturn):
        return output
    return [output.return_value, output.content] if output.content else output.return_value
