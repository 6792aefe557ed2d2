"""Writes the parameters of a Converse call."""

import json
from base64 import b64decode
from collections.abc import Iterable, Mapping
from typing import Any

from swarm_adapters.support import legal_id
from swarm_runtime import Message, ModelRequest, Part, ToolResult, ToolSpec

DIALECT = "bedrock-converse"
_LONGEST_ID = 64
# Bedrock refuses tool history unless some tool is on offer.
_PLACEHOLDER = {
    "toolSpec": {
        "name": "no_tools_available",
        "description": "You have no tools. Never call this.",
        "inputSchema": {"json": {"type": "object", "properties": {}}},
    }
}


def request_parameters(request: ModelRequest, model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    turns = _turns(request.messages, model)
    parameters = {**options, "modelId": model, "messages": turns}
    if request.instructions.strip():
        parameters["system"] = [{"text": request.instructions}, *options.get("system", ())]
    config = parameters.pop("toolConfig", {})
    if request.tools:
        parameters["toolConfig"] = config | {"tools": [*map(_tool, request.tools), *config.get("tools", ())]}
    elif any(message.role == "tool" for message in request.messages):
        parameters["toolConfig"] = {"tools": [_PLACEHOLDER]}
    fields = options.get("additionalModelRequestFields") or {}
    if fields.get("thinking", {}).get("type") == "enabled" and _loop_lacks_reasoning(turns):
        # Claude can't start thinking in the middle of a tool loop that another model began.
        parameters["additionalModelRequestFields"] = {name: fields[name] for name in fields if name != "thinking"}
    return parameters


def _turns(messages: Iterable[Message], model: str) -> list[dict[str, Any]]:
    """A batch's results must share one message, and some models want the roles to alternate."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        if message.role == "assistant":
            role, blocks = "assistant", [block for part in message.parts if (block := _block(part, model))]
        else:
            role, blocks = "user", [{"text": message.text} if message.role == "user" else _result(message)]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _block(part: Part, model: str) -> dict[str, Any] | None:
    if part.kind == "text":
        return {"text": part.text} if part.text.strip() else None
    if part.kind == "call":
        call_id = legal_id(part.id, _LONGEST_ID)
        return {"toolUse": {"toolUseId": call_id, "name": part.name, "input": json.loads(part.arguments)}}
    seal = (part.provider_data or {}).get(DIALECT)
    if not seal or seal["model"] != model:  # Bedrock serves many vendors, which can't read each other's signatures
        return None
    if "redacted" in seal:
        return {"reasoningContent": {"redactedContent": b64decode(seal["redacted"])}}
    return {"reasoningContent": {"reasoningText": {"text": part.text, "signature": seal["signature"]}}}


def _result(result: ToolResult) -> dict[str, Any]:
    block = {"toolUseId": legal_id(result.call_id, _LONGEST_ID), "content": [{"text": result.content}]}
    if result.is_error:  # not every model takes a status, so a success goes without
        text = result.content if result.content.strip() else f"Error.{result.content}"
        block |= {"status": "error", "content": [{"text": text}]}
    return {"toolResult": block}


def _tool(spec: ToolSpec) -> dict[str, Any]:
    described = {"description": spec.description} if spec.description else {}
    return {"toolSpec": {"name": spec.name, **described, "inputSchema": {"json": dict(spec.parameters)}}}


def _loop_lacks_reasoning(turns: list[dict[str, Any]]) -> bool:
    lacks = False
    for turn in reversed(turns):
        if turn["role"] == "assistant":
            lacks = "reasoningContent" not in turn["content"][0]
        elif "toolResult" not in turn["content"][-1]:
            break
    return lacks
