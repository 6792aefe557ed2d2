"""Writes a Messages request."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from swarm_adapters import claude
from swarm_adapters.media import COMMON_IMAGES, PDF, require_bytes, require_type
from swarm_adapters.output_schemas import claude_schema
from swarm_adapters.support import legal_id
from swarm_adapters.thinking import ThinkingBinding, default_max_tokens, is_current_claude
from swarm_runtime import InvalidInputError, Media, Message, ModelOptions, ModelRequest, Part, ToolSpec
from swarm_runtime.messages import InputPart

DIALECT = "anthropic-messages"
THINKING_BLOCKS = ("thinking", "redacted_thinking")
_LONGEST_ID = 64


def thinking_binding(model: str, options: Mapping[str, Any]) -> ThinkingBinding:
    # An older model binds nothing, and with a budget it needs its block back to go on thinking in a tool loop.
    has_budget = (options.get("thinking") or {}).get("type") == "enabled"
    setting = (options.get("system"), options.get("tools"))
    return ThinkingBinding(DIALECT, setting, keeps_unmarked=has_budget and not is_current_claude(model))


def request_body(request: ModelRequest, options: Mapping[str, Any], model: str = "") -> dict[str, Any]:
    turns = write_turns(request.messages)
    options = _settings(options, request.options, model)
    thinking = options.get("thinking") or {}
    body = {"max_tokens": default_max_tokens(model, thinking), "messages": turns, **options}
    if request.instructions.strip():
        body["system"] = _system(request.instructions, options.get("system"))
    if tools := [*map(_tool, request.tools), *(options.get("tools") or ())]:
        body["tools"] = tools
    else:
        body.pop("tool_choice", None)
    if thinking.get("type") == "enabled" and _loop_began_without_thinking(turns):
        del body["thinking"]
    return body


def _settings(own: Mapping[str, Any], options: ModelOptions, model: str) -> dict[str, Any]:
    settings = claude.settings_for(model, own, options)
    if options.tool_choice or options.parallel_tool_calls is not None:
        settings["tool_choice"] = _tool_choice(own.get("tool_choice") or {}, options)
    if options.output_schema is not None:
        form = {"type": "json_schema", "schema": claude_schema(options.output_schema)}
        settings["output_config"] = {**settings.get("output_config", {}), "format": form}
    if options.cache:
        settings.setdefault("cache_control", {"type": "ephemeral"})  # Anthropic puts it on the last block.
    elif options.cache is False:
        settings.pop("cache_control", None)
    return settings


def _tool_choice(own: Mapping[str, Any], options: ModelOptions) -> dict[str, Any]:
    choice = {"type": "auto", **own}
    if options.tool_choice:
        choice.pop("name", None)
        choice["type"] = {"auto": "auto", "none": "none", "required": "any"}.get(options.tool_choice, "tool")
    if options.named_tool:
        choice["name"] = options.named_tool
    if options.parallel_tool_calls is not None:
        choice["disable_parallel_tool_use"] = not options.parallel_tool_calls
    return {"type": "none"} if choice["type"] == "none" else choice


def _system(instructions: str, option: Any) -> str | list[dict[str, Any]]:
    if not option:
        return instructions
    blocks = _text(option) if isinstance(option, str) else option
    return [*_text(instructions), *blocks]


def write_turns(messages: Iterable[Message]) -> list[dict[str, Any]]:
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
        return _content(message.parts) or _text(message.text)
    if message.role == "tool":
        content: Any = _content(message.parts) or message.content
        if (
            message.is_error and not message.parts and not content.strip()
        ):  # Anthropic refuses an error that says nothing
            content = f"Error.{content}"
        result = {"tool_use_id": legal_id(message.call_id, _LONGEST_ID), "content": content}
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
    if "block" in own:
        return [dict(own["block"])]
    if "data" in own:
        return [{"type": "redacted_thinking", "data": own["data"]}]
    return [{"type": "thinking", "thinking": part.text, "signature": own["signature"]}]


def _content(parts: Iterable[InputPart]) -> list[dict[str, Any]]:
    return [block for part in parts for block in (_text(part.text) if part.kind == "text" else [_media(part)])]


def _media(media: Media) -> dict[str, Any]:
    require_type(media, [*COMMON_IMAGES, PDF, "text/plain"], "Claude")
    if media.media_type == "text/plain":
        require_bytes(media, "Claude")
        source = {"type": "text", "media_type": media.media_type, "data": _decoded(media)}
    elif media.url:
        source = {"type": "url", "url": media.url}
    else:
        source = {"type": "base64", "media_type": media.media_type, "data": media.base64}
    return {"type": media.category, "source": source}


def _decoded(media: Media) -> str:
    try:
        return (media.data or b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError("Claude takes a text document only in UTF-8") from None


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
