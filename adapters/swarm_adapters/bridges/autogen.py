"""A bridge to any AutoGen model client. Those are async only."""

from collections.abc import AsyncGenerator
from copy import deepcopy
from typing import Any

from autogen_core import CancellationToken, FunctionCall, models
from autogen_core.tools import BaseTool
from pydantic import BaseModel

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.shared import stop_of, usage_of, with_batches
from swarm_adapters.bridges.streams import aclosed_after
from swarm_adapters.tool_schemas import inlined
from swarm_runtime import Message, ModelRequest, Part, Reasoning, Text, ToolCall, ToolResult, ToolSpec


class AutoGenBridge(Bridge):
    """AutoGen has one field for reasoning and for text beside calls. It encodes each image anew, so none is judged."""

    features = frozenset({"tool_choice", "temperature"})
    lacks = frozenset({"timeout", "reasoning", "usage-details"})

    def __init__(self, client: models.ChatCompletionClient) -> None:
        super().__init__(acomplete="create", astream="create_stream")
        self._client = client

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        system = [models.SystemMessage(content=request.instructions)] if request.instructions else []
        arguments: dict[str, Any] = {
            "messages": [*system, *map(_message, with_batches(request.messages))],
            "tools": [_schema(spec) for spec in request.tools],
        }
        if options.tool_choice and request.tools:
            named = (_NamedTool(spec) for spec in request.tools if spec.name == options.named_tool)
            arguments["tool_choice"] = next(named, options.tool_choice)
        if options.temperature is not None:  # The other settings have each provider's own names.
            arguments["extra_create_args"] = {"temperature": options.temperature}
        return arguments

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await self._client.create(**arguments)

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        async with aclosed_after(self._client.create_stream(**arguments)) as pieces:
            async for piece in pieces:
                yield piece

    def _read(self, result: models.CreateResult) -> BridgeReply:
        parts: list[Part]
        if isinstance(result.content, str):
            parts = [Reasoning(result.thought), Text(result.content)] if result.thought else [Text(result.content)]
        else:
            parts = [Text(result.thought)] if result.thought else []
            parts += [ToolCall(call.id or "", call.name, call.arguments) for call in result.content]
        usage = usage_of(result.usage.prompt_tokens, result.usage.completion_tokens)
        return BridgeReply(tuple(parts), stop_of(result.finish_reason, parts), usage)


def _message(message: Message | list[ToolResult]) -> models.LLMMessage:
    if isinstance(message, list):
        results = [
            models.FunctionExecutionResult(
                content=each.content, name=each.name, call_id=each.call_id, is_error=each.is_error
            )
            for each in message
        ]
        return models.FunctionExecutionResultMessage(content=results)
    if message.role != "assistant":
        return models.UserMessage(content=message.text if message.role == "user" else message.content, source="user")
    if not message.calls:
        return models.AssistantMessage(content=message.text, source="assistant")
    calls = [FunctionCall(call.id, call.arguments, call.name) for call in message.calls]
    return models.AssistantMessage(content=calls, thought=message.text or None, source="assistant")


def _schema(spec: ToolSpec) -> Any:
    """AutoGen's form of a schema has no definitions, so its own tools put each one in its place."""
    return {"name": spec.name, "description": spec.description, "parameters": inlined(deepcopy(dict(spec.parameters)))}


class _NamedTool(BaseTool[BaseModel, Any]):
    """AutoGen takes a named tool choice only as a tool object."""

    def __init__(self, spec: ToolSpec) -> None:
        super().__init__(BaseModel, str, spec.name, spec.description)
        self._spec = spec

    @property
    def schema(self) -> Any:
        return _schema(self._spec)

    async def run(self, args: BaseModel, cancellation_token: CancellationToken) -> str:
        raise NotImplementedError("the runtime runs the tools")
