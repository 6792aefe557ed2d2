"""Writes the parameters of a Converse call."""

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from swarm_adapters.bedrock_converse.content import Blocks
from swarm_adapters.bedrock_converse.settings import settings_for
from swarm_adapters.media import with_media_after_results
from swarm_adapters.support import legal_id
from swarm_adapters.thinking import ThinkingBinding, default_max_tokens, is_current_claude
from swarm_runtime import Media, Message, ModelRequest, Part, ToolResult, ToolSpec

DIALECT = "bedrock-converse"
_LONGEST_ID = 64
# Only these take a status on a result. They also take text beside results, which Llama and Pixtral refuse.
_CLAUDE_OR_NOVA = re.compile(r"claude|nova")
# Bedrock's own limit for Claude is about 4,096 tokens. Only the models before 3.7 can't all write more.
_CLAUDE_WITH_LONG_OUTPUT = re.compile(r"claude-(3-7|[a-z]+-\d)")
# Bedrock refuses tool history unless some tool is on offer.
_PLACEHOLDER = {
    "toolSpec": {
        "name": "no_tools_available",
        "description": "You have no tools. Never call this.",
        "inputSchema": {"json": {"type": "object", "properties": {}}},
    }
}


def thinking_binding(request: ModelRequest, model: str, options: Mapping[str, Any]) -> ThinkingBinding:
    options = settings_for(options, request.options, model)
    # An older model binds nothing, and with a budget it needs its block back to go on thinking in a tool loop.
    has_budget = _thinking(options).get("type") == "enabled"
    setting = (model, options.get("system"), _tool_config(request, options).get("tools"))
    return ThinkingBinding(DIALECT, setting, keeps_unmarked=has_budget and not is_current_claude(model))


def request_parameters(request: ModelRequest, model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    options = settings_for(options, request.options, model)
    if request.options.tool_choice == "none" and "claude" not in model:
        request = replace(request, tools=())  # Converse has no such choice.
    turns = _turns(request.messages, model)
    if request.options.cache and _CLAUDE_OR_NOVA.search(model):
        _mark_for_caching(turns[-1]["content"])
    parameters = {**options, "modelId": model, "messages": turns}
    if request.instructions.strip():
        parameters["system"] = [{"text": request.instructions}, *options.get("system", ())]
    parameters.pop("toolConfig", None)
    if config := _tool_config(request, options):
        parameters["toolConfig"] = config
    fields = options.get("additionalModelRequestFields") or {}
    if "tool_choice" in fields and not request.tools:
        parameters["additionalModelRequestFields"] = fields = {k: v for k, v in fields.items() if k != "tool_choice"}
    thinking = _thinking(options)
    thinks = thinking.get("type") in ("enabled", "adaptive")
    if (thinks or _CLAUDE_WITH_LONG_OUTPUT.search(model)) and "max_tokens" not in fields:
        limit = {"maxTokens": default_max_tokens(model, thinking)}
        parameters["inferenceConfig"] = limit | options.get("inferenceConfig", {})
    if thinking.get("type") == "enabled" and _loop_lacks_reasoning(turns):
        # Claude can't start thinking in the middle of a tool loop that another model began.
        parameters["additionalModelRequestFields"] = {name: fields[name] for name in fields if name != "thinking"}
    return parameters


def _mark_for_caching(blocks: list[dict[str, Any]]) -> None:
    """Bedrock refuses a mark straight after some documents, so it goes before those at the end."""
    at = len(blocks)
    while at and "document" in blocks[at - 1]:
        at -= 1
    if at:
        blocks.insert(at, {"cachePoint": {"type": "default"}})


def _thinking(options: Mapping[str, Any]) -> dict[str, Any]:
    return (options.get("additionalModelRequestFields") or {}).get("thinking") or {}


def _tool_config(request: ModelRequest, options: Mapping[str, Any]) -> dict[str, Any]:
    config = options.get("toolConfig", {})
    tools = [*map(_tool, request.tools), *config.get("tools", ())]
    if any("cachePoint" not in tool for tool in tools):
        return {**config, "tools": tools}
    if any(message.role == "tool" for message in request.messages):
        return {"tools": [_PLACEHOLDER]}
    return {}


def _turns(messages: Iterable[Message], model: str) -> list[dict[str, Any]]:
    """A batch's results must share one message, and some models want the roles to alternate."""
    turns: list[dict[str, Any]] = []
    content = Blocks(model)
    for message in with_media_after_results(messages, lambda media: _fits_in_a_result(media, model)):
        if message.role == "assistant":
            role, blocks = "assistant", [block for part in message.parts if (block := _block(part, model))]
        elif message.role == "tool":
            role, blocks = "user", [_result(message, content.of(message.parts), model)]
        else:
            role, blocks = "user", content.of(message.parts) or [{"text": message.text}]
            has_document = any("document" in block for block in blocks)
            if has_document and not message.text.strip():
                blocks.append({"text": "."})  # Bedrock refuses a document with no text beside it.
            shares_with_results = _CLAUDE_OR_NOVA.search(model) and not has_document
            if turns and "toolResult" in turns[-1]["content"][-1] and not shares_with_results:
                # Bedrock joins neighbouring turns of one role, so only a turn of the model keeps the two apart.
                turns.append({"role": "assistant", "content": [{"text": "."}]})
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    if turns and turns[0]["role"] == "assistant" and "claude" not in model:
        # Nova, Llama and most others refuse a conversation that the model begins.
        turns.insert(0, {"role": "user", "content": [{"text": "."}]})
    return turns


def _fits_in_a_result(media: Media, model: str) -> bool:
    if "claude" in model:
        return True
    return "nova" in model and media.category == "image"


def _block(part: Part, model: str) -> dict[str, Any] | None:
    if part.kind == "text":
        return {"text": part.text} if part.text.strip() else None
    if part.kind == "call":
        call_id = legal_id(part.id, _LONGEST_ID)
        arguments = json.loads(part.arguments, object_hook=_without_empty_key)
        return {"toolUse": {"toolUseId": call_id, "name": part.name, "input": arguments}}
    seal = (part.provider_data or {}).get(DIALECT)
    if not seal or seal["model"] != model:  # Bedrock serves many vendors, which can't read each other's signatures
        return None
    if "redacted" in seal:
        return {"reasoningContent": {"redactedContent": b64decode(seal["redacted"])}}
    return {"reasoningContent": {"reasoningText": {"text": part.text, "signature": seal["signature"]}}}


def _without_empty_key(fields: dict[str, Any]) -> dict[str, Any]:
    """Some models write an empty key, and Bedrock refuses it when the call comes back."""
    return {name: value for name, value in fields.items() if name}


def _result(result: ToolResult, blocks: list[dict[str, Any]], model: str) -> dict[str, Any]:
    text, status = result.content, {}
    if result.is_error and _CLAUDE_OR_NOVA.search(model):
        status = {"status": "error"}
        if not text.strip():  # Claude refuses an error that says nothing
            text = f"Error.{text}"
    elif result.is_error:
        text = f"Error. {text}"
    call_id = legal_id(result.call_id, _LONGEST_ID)
    return {"toolResult": {"toolUseId": call_id, "content": blocks or [{"text": text}], **status}}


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
