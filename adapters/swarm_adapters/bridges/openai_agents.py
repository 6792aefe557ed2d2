"""A bridge to any model of the OpenAI Agents SDK. Those are async only."""

import json
from collections.abc import AsyncGenerator, Mapping
from copy import deepcopy
from typing import Any, NoReturn

from agents import AgentOutputSchemaBase, FunctionTool, Model, ModelResponse, ModelSettings, ModelTracing, Usage

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.shared import stop_of, usage_of
from swarm_adapters.bridges.streams import aclosed_after
from swarm_adapters.media import as_url, file_name
from swarm_adapters.options import refuse, renamed_options
from swarm_runtime import AssistantMessage, GatewayError, Message, ModelRequest, Part, Reasoning, Text, ToolCall
from swarm_runtime.messages import InputPart

_SETTINGS = {name: name for name in ("max_tokens", "temperature", "top_p", "tool_choice", "parallel_tool_calls")}


class OpenAIAgentsBridge(Bridge):
    """Its items are those of the Responses API. A model's response has no field for why it ended."""

    features = frozenset(
        {
            *_SETTINGS,
            "reasoning",
            "output_schema",
            "image",
            "document",
            "media_url",
            "media_in_results",
            "provider_tools",
        }
    )
    lacks = frozenset({"timeout", "stop-reasons", "error-results"})

    def __init__(self, model: Model) -> None:
        super().__init__(acomplete="get_response", astream="stream_response")
        self._model = model

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        refuse(isinstance(options.reasoning, int), "the Agents SDK", "a budget for reasoning")
        settings = renamed_options(options, _SETTINGS)
        if options.reasoning:
            settings["reasoning"] = {"effort": options.reasoning}
        tools = [
            FunctionTool(spec.name, spec.description, deepcopy(dict(spec.parameters)), _never_called, False)
            for spec in request.tools
        ]
        return {
            "system_instructions": request.instructions or None,
            "input": [item for message in request.messages for item in self._items(message)],
            "model_settings": ModelSettings(include_usage=True, **settings),
            "tools": tools,
            "output_schema": None if options.output_schema is None else _OutputSchema(options.output_schema),
            "handoffs": [],
            "tracing": ModelTracing.DISABLED,
            **dict.fromkeys(("previous_response_id", "conversation_id", "prompt")),
        }

    def _items(self, message: Message) -> list[Any]:
        if message.role == "assistant":
            return self._turn(message)
        content = [_content(part) for part in message.parts]
        if message.role == "user":
            return [{"role": "user", "content": content or message.text}]
        return [{"type": "function_call_output", "call_id": message.call_id, "output": content or message.content}]

    def _turn(self, message: AssistantMessage) -> list[Any]:
        """Each part was read from one item."""
        own, is_unchanged = self._recall(message)
        earlier = own.to_input_items() if own else []
        if is_unchanged:
            return earlier
        items = []
        for at, part in enumerate(message.parts):
            item = earlier[at] if len(earlier) == len(message.parts) else {}
            if part.kind == "call":
                written = {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments}
                items.append(item | written)
            elif part.kind == "text":
                text = [{"type": "output_text", "text": part.text, "annotations": []}]
                items.append({"type": "message", "role": "assistant", "status": "completed"} | item | {"content": text})
            elif item:
                items.append(item)
        return items

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await self._model.get_response(**arguments)

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        async with aclosed_after(self._model.stream_response(**arguments)) as events:
            async for event in events:
                if event.type in ("response.output_text.delta", "response.refusal.delta"):
                    yield event.delta
                elif event.type == "response.completed":
                    yield ModelResponse(event.response.output, _counts(event.response.usage), event.response.id)

    def _read(self, result: ModelResponse | None) -> BridgeReply:
        if result is None:  # The SDK's runner fails on this too.
            raise GatewayError("the stream had no final response")
        parts = [_part(item) for item in result.output]
        contents = [each for item in result.output if item.type == "message" for each in item.content]
        reason = "refusal" if any(each.type == "refusal" for each in contents) else None
        counts, cache = result.usage, result.usage.input_tokens_details
        details = (
            cache.cached_tokens,
            getattr(cache, "cache_write_tokens", None),
            counts.output_tokens_details.reasoning_tokens,
        )
        usage = usage_of(counts.input_tokens, counts.output_tokens, *details)
        return BridgeReply(self._remember(result, parts), stop_of(reason, parts), usage)


def _counts(usage: Any) -> Usage:
    names = ("input_tokens", "input_tokens_details", "output_tokens", "output_tokens_details")
    return Usage(**{name: value for name in names if (value := getattr(usage, name, None))})


def _part(item: Any) -> Part:
    if item.type == "function_call":
        return ToolCall(item.call_id or "", item.name, item.arguments)
    if item.type == "message":
        return Text("".join(each.refusal if each.type == "refusal" else each.text for each in item.content))
    return Reasoning("".join(each.text for each in getattr(item, "summary", ())))


def _content(part: InputPart) -> dict[str, Any]:
    if part.kind == "text":
        return {"type": "input_text", "text": part.text}
    if part.category == "image":
        return {"type": "input_image", "image_url": as_url(part), "detail": "auto"}
    source = {"file_url": part.url} if part.url else {"file_data": as_url(part), "filename": file_name(part)}
    return {"type": "input_file", **source}


class _OutputSchema(AgentOutputSchemaBase):
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self._schema = deepcopy(dict(schema))

    def is_plain_text(self) -> bool:
        return False

    def name(self) -> str:
        return "answer"

    def json_schema(self) -> dict[str, Any]:
        return self._schema

    def is_strict_json_schema(self) -> bool:
        return False

    def validate_json(self, json_str: str) -> Any:
        return json.loads(json_str)


async def _never_called(context: object, arguments: str) -> NoReturn:
    raise NotImplementedError("the runtime runs the tools")
