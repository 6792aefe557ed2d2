"""LangChain tools as a tool bridge."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel, ValidationError

from swarm_runtime import ArgumentError, Context, InvalidInputError, ToolError, ToolSpec
from swarm_runtime.tools import describe


class LangChainTools:
    """A tool that takes a RunnableConfig finds the run's Context in `config["configurable"]["context"]`.

    A ToolException goes to the model if the tool sets `handle_tool_error`. Otherwise it fails the run.
    """

    def __init__(self, tools: Iterable[BaseTool]) -> None:
        listed = list(tools)
        self._specs = [_spec(tool) for tool in listed]
        self._tools = {tool.name: tool for tool in listed}

    def specs(self) -> list[ToolSpec]:
        return self._specs

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        tool = self._tools[name]
        if isinstance(tool, StructuredTool | Tool) and tool.func is None:
            return self.acall(name, arguments, context)
        return _result(tool.invoke(*_invocation(name, arguments, context)))

    async def acall(self, name: str, arguments: dict[str, Any], context: Context) -> object:
        return _result(await self._tools[name].ainvoke(*_invocation(name, arguments, context)))


def _spec(tool: BaseTool) -> ToolSpec:
    if not isinstance(tool, BaseTool):
        raise InvalidInputError(f"LangChainTools takes LangChain tools, not a {type(tool).__name__}: use `@tool`")
    if isinstance(tool.args_schema, dict):
        return ToolSpec(tool.name, tool.description, tool.args_schema)
    schema = tool.tool_call_schema
    if tool.args_schema and isinstance(schema, type) and issubclass(schema, BaseModel):
        # The conversion below would empty a recursive schema.
        parameters = {key: value for key, value in schema.model_json_schema().items() if key != "description"}
        return ToolSpec(tool.name, tool.description, parameters, partial(_checked, tool.get_input_schema()))
    return ToolSpec(tool.name, tool.description, convert_to_openai_function(tool)["parameters"])


def _checked(schema: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """Have the model correct what the tool's own validators refuse, before any call of the reply runs."""
    try:
        schema.model_validate(arguments)
    except ValidationError as error:
        # What is still missing after the schema's check is an argument that LangChain injects.
        if problems := [each for each in error.errors(include_input=False) if each["type"] != "missing"]:
            raise ArgumentError("; ".join(describe(each["loc"], each["msg"]) for each in problems)) from None
    return arguments


def _invocation(name: str, arguments: dict[str, Any], context: Context) -> tuple[Any, RunnableConfig]:
    """Only a call with an id gets a ToolMessage, whose status tells an error from a result."""
    call = {"type": "tool_call", "id": uuid4().hex, "name": name, "args": arguments}
    return call, {"configurable": {"context": context}}


def _result(output: object) -> object:
    if not isinstance(output, ToolMessage):
        raise TypeError(f"the tool gave a {type(output).__name__}, which only its own framework can act on")
    if output.status == "error":
        return ToolError(str(output.text))
    only_text = output.content and all(isinstance(b, dict) and b.get("type") == "text" for b in output.content)
    return str(output.text) if only_text else output.content
