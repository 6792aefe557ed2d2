"""Writes messages as LangChain's."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from swarm_runtime import AssistantMessage, Part, ToolCall, ToolResult, UserMessage
from swarm_runtime.messages import InputPart

ANY_MODEL = "langchain"
"""The key of `provider_data` for a host's own messages, whose model is not known."""


def write_input(message: UserMessage | ToolResult) -> BaseMessage:
    blocks: list[Any] = [_input_block(part) for part in message.parts]
    if message.role == "user":
        return HumanMessage(blocks or message.text)
    status = "error" if message.is_error else "success"
    return ToolMessage(blocks or message.content, tool_call_id=message.call_id, status=status)


def _input_block(part: InputPart) -> dict[str, Any]:
    if part.kind == "text":
        return {"type": "text", "text": part.text}
    source = {"url": part.url} if part.url else {"base64": part.base64}
    return {"type": "file" if part.category == "document" else part.category, "mime_type": part.media_type, **source}


def write_turn(message: AssistantMessage, data_key: str) -> AIMessage:
    """Put a model's turn together from its parts, and from what `read_parts` kept with them."""
    calls = [_call(call) for call in message.calls]
    stored = [part.provider_data or {} for part in message.parts]
    kept = [data.get(data_key) or data.get(ANY_MODEL, {}) for data in stored]
    extra = _extra(kept[0], message.calls) if kept else {}
    if not any("block" in own for own in kept):
        # Plain text suits every integration, and standard blocks only those that wrote some.
        return AIMessage(message.text, tool_calls=calls, additional_kwargs=extra)
    blocks: list[Any] = [
        own.get("block", {}) | _block(part)
        for part, own in zip(message.parts, kept, strict=True)
        if "block" in own or part.kind == "call" or (part.kind == "text" and part.text)
    ]
    metadata = {"output_version": "v1", "model_provider": next(own["provider"] for own in kept if "block" in own)}
    return AIMessage(blocks, tool_calls=calls, additional_kwargs=extra, response_metadata=metadata)


def _extra(own: dict[str, Any], calls: list[ToolCall]) -> dict[str, Any]:
    """Some of these values are keyed by a call's id, which the runtime may have had to change."""
    pairs = list(zip(own.get("call_ids", ()), [call.id for call in calls], strict=False))
    new_ids = dict(reversed(pairs))  # Of two calls with one id, the first keeps what is stored under it.
    return {
        name: {new_ids.get(key, key): each for key, each in value.items()} if isinstance(value, dict) else value
        for name, value in own.get("additional_kwargs", {}).items()
    }


def _block(part: Part) -> dict[str, Any]:
    if part.kind == "call":
        return _call(part)
    return {"type": "text", "text": part.text} if part.kind == "text" else {}


def _call(call: ToolCall) -> dict[str, Any]:
    return {"type": "tool_call", "id": call.id, "name": call.name, "args": json.loads(call.arguments)}
