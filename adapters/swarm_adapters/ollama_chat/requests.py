"""Writes Ollama's chat request."""

import json
from collections.abc import Mapping
from typing import Any

import ollama

from swarm_adapters.support import legal_id
from swarm_runtime import AssistantMessage, Message, ModelRequest, ToolCall, ToolSpec

DIALECT = "ollama-chat"
_LONGEST_ID = 40  # a cloud model's vendor may be stricter than Ollama
_MODEL_OPTIONS = {*ollama.Options.model_fields, "min_p"}


def settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Put the model's options under `options`: anywhere else the server ignores them without a word."""
    nested = dict(options.get("options") or ()) | {name: options[name] for name in options if name in _MODEL_OPTIONS}
    others = {name: value for name, value in options.items() if name not in _MODEL_OPTIONS}
    return others | {"options": {name: value for name, value in nested.items() if value is not None}}


def request_body(request: ModelRequest, *, stream: bool) -> dict[str, Any]:
    system = [{"role": "system", "content": request.instructions}] if request.instructions else []
    body: dict[str, Any] = {"messages": system + [_message(message) for message in request.messages], "stream": stream}
    if request.tools:
        body["tools"] = [_tool(spec) for spec in request.tools]
    return body


def _message(message: Message) -> dict[str, Any]:
    if message.role == "user":
        return {"role": "user", "content": message.text}
    if message.role == "tool":
        call_id = legal_id(message.call_id, _LONGEST_ID)
        return {"role": "tool", "content": message.content, "tool_name": message.name, "tool_call_id": call_id}
    return _assistant_turn(message)


def _assistant_turn(message: AssistantMessage) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": "assistant", "content": message.text}
    for part in message.parts:
        if part.kind == "reasoning" and part.provider_data:
            turn |= part.provider_data.get(DIALECT, {})
    if calls := message.calls:
        turn["tool_calls"] = [_call(index, call) for index, call in enumerate(calls)]
    return turn


def _call(index: int, call: ToolCall) -> dict[str, Any]:
    function = {"index": index, "name": call.name, "arguments": json.loads(call.arguments or "{}")}
    return {"id": legal_id(call.id, _LONGEST_ID), "function": function}


def _tool(spec: ToolSpec) -> dict[str, Any]:
    function = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return {"type": "function", "function": function}
