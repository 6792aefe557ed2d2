"""Writes a Messages request."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from swarm_adapters.support import legal_id
from swarm_runtime import Message, ModelRequest, Part, ToolSpec

DIALECT = "anthropic-messages"
THINKING_BLOCKS = ("thinking", "redacted_thinking")
_ANSWER_TOKENS = 8192
_LONGEST_ID = 64


def request_body(request: ModelRequest, options: Mapping[str, Any]) -> dict[str, Any]:
    turns = _turns(request.messages)
    thinking = options.get("thinking") or {}
    body = {"max_tokens": _ANSWER_TOKENS + thinking.get("budget_tokens", 0), "messages": turns, **options}
    if request.instructions.strip():
        body["system"] = request.instructions
    if request.tools:
        body["tools"] = [_tool(spec) for spec in request.tools]
    else:
        body.pop("tool_choice", None)
    if thinking.get("type") == "enabled" and _loop_began_without_thinking(turns):
        del body["thinking"]
    return body


def _turns(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """A batch's results must share one turn, and no turn may be empty."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        role, blocks = "assistant" if message.role == "assistant" else "user", _blocks(message)
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[dict[str, Any]]:
    if message.role == "user":
        return _text(message.text)
    if message.role == "tool":
        result = {"tool_use_id": legal_id(message.call_id, _LONGEST_ID), "content": message.content}
        return [{"type": "tool_result", **result, "is_error": message.is_error}]
    blocks = [block for part in message.parts for block in _part(part)]
    return blocks if any(block["type"] not in THINKING_BLOCKS for block in blocks) else []


def _part(part: Part) -> list[dict[str, Any]]:
    if part.kind == "text":
        return _text(part.text)
    if part.kind == "call":
        call_id = legal_id(part.id, _LONGEST_ID)
        return [{"type": "tool_use", "id": call_id, "name": part.name, "input": json.loads(part.arguments)}]
    own = (part.provider_data or {}).get(DIALECT)
    if not own:
        return []
    if "data" in own:
        return [{"type": "redacted_thinking", "data": own["data"]}]
    return [{"type": "thinking", "thinking": part.text, "signature": own["signature"]}]


def _text(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text.strip() else []  # Anthropic refuses a blank block


def _tool(spec: ToolSpec) -> dict[str, Any]:
    return {"name": spec.name, "description": spec.description, "input_schema": {"type": "object", **spec.parameters}}


def _loop_began_without_thinking(turns: list[dict[str, Any]]) -> bool:
    """Anthropic refuses to start thinking in the middle of a tool loop, as after a handoff from another model."""
    opening = None
    for turn in reversed(turns):
        if turn["role"] == "assistant":
            opening = turn["content"][0]
        elif turn["content"][-1]["type"] != "tool_result":
            break
    return opening is not None and opening["type"] not in THINKING_BLOCKS
