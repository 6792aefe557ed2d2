"""Reads Messages requests and replies."""

import re
from typing import Any

from pydantic_core import from_json

from swarm_runtime import Media, Part, Stop, Text, ToolCall, Usage, UserMessage
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_signature, read_stop, string, unredacted
from swarm_tck.dialects.inputs import answer_schema, claudes_reasoning, inline_media, marks_in, result_of
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import (
    OTHER_CONTENT,
    Content,
    Located,
    WireMedia,
    WireReply,
    WireRequest,
    WireTool,
    message_text,
    provider_block,
    signed,
)

VERTEX_PATH = r"/publishers/anthropic/models/(?!count-tokens)([^/:]+):(?:rawPredict|streamRawPredict)"
THINKING_BLOCKS = ("thinking", "redacted_thinking")
_MEDIA = {"image": "image/*", "document": "application/*", "container_upload": "application/*"}
_ROLE_OF_BLOCK = {"tool_result": "user", "tool_use": "assistant"} | dict.fromkeys(THINKING_BLOCKS, "assistant")
_STOPS = {
    "max_tokens": Stop.TOKEN_LIMIT,
    "model_context_window_exceeded": Stop.TOKEN_LIMIT,
    "pause_turn": Stop.TOKEN_LIMIT,
    "refusal": Stop.REFUSAL,
    "schema_enforcement_failed": Stop.MALFORMED,
}
_ORDINARY_STOPS = ("end_turn", "tool_use", "stop_sequence")
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def request(http: HttpRequest, body: Any) -> WireRequest:
    model_in_path = found[1] if (found := re.search(VERTEX_PATH, http.path)) else ""
    wire = WireRequest(body, string(body.get("model"), "model") or model_in_path, bool(body.get("stream")))
    wire.instructions = _text(wire, body.get("system"), "system")
    if not isinstance(body["messages"], list):
        raise TypeError("messages must be a list")
    for index, message in enumerate(body["messages"]):
        _add_message(wire, message, f"messages[{index}]")
    for tool in body.get("tools") or ():
        _add_tool(wire, tool)
    if choice := body.get("tool_choice"):
        if choice["type"] not in ("auto", "none", "any", "tool"):
            raise ValueError(f"tool_choice has the unknown type {choice['type']!r}")
        wire.tool_choice = choice["type"] if choice["type"] in ("auto", "none") else "forced"
        wire.named_tools = [string(choice["name"], "tool_choice.name")] if choice["type"] == "tool" else []
        if (is_serial := choice.get("disable_parallel_tool_use")) is not None:
            wire.parallel_calls = not is_serial
    form = (body.get("output_config") or {}).get("format") or body.get("output_format") or {}
    wire.output_schema, wire.reasoning = answer_schema(form.get("schema")), claudes_reasoning(body)
    contents = [message["content"] for message in body["messages"]]
    wire.cache_marks = marks_in([body], body.get("tools"), body.get("system"), *contents)
    wire.offers_provider_tools |= bool(body.get("mcp_servers"))
    return wire


def blocks(content: Any) -> list[Any]:
    """A string is short for one text block."""
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if string(content, "content that is no list") else []


def _add_message(wire: WireRequest, message: Any, where: str) -> None:
    role = message["role"]
    if role not in ("user", "assistant", "system"):
        raise ValueError(f"{where} has the unknown role {role!r}")
    for index, block in enumerate(blocks(message["content"])):
        at = f"{where}.content[{index}]"
        if _ROLE_OF_BLOCK.get(block["type"], role) != role:
            raise ValueError(f"{at} is a {block['type']} block in a message of the role {role}")
        if content := _content(wire, block, role, at):
            wire.contents.append(Located(at, content))


def _add_tool(wire: WireRequest, tool: Any) -> None:
    if tool.get("type") in (None, "custom", "function"):
        name, description = string(tool["name"], "a tool's name"), string(tool.get("description"), "a description")
        wire.tools.append(WireTool(name, description, dict(tool["input_schema"])))
    else:
        wire.offers_provider_tools = True


def _content(wire: WireRequest | WireReply, block: Any, role: Any, at: str) -> Content | None:
    match block["type"]:
        case "text":
            return message_text(role, string(block["text"], at))
        case "thinking":
            return signed(string(block["thinking"], at), read_signature(string(block.get("signature"), at)))
        case "redacted_thinking":
            return signed("", unredacted(read_signature(string(block["data"], at))))
        case "tool_use":
            is_streamed = isinstance(wire, WireReply) and block.get("partial_json")
            arguments = block["partial_json"] if is_streamed else json_text(block["input"])
            return ToolCall(string(block["id"], at), string(block["name"], at), arguments)
        case "tool_result":
            parts = [
                _media(b) if b["type"] in _MEDIA else Text(_text(wire, [b], at)) for b in blocks(block.get("content"))
            ]
            call_id = string(block["tool_use_id"], at)
            return result_of(call_id, "", parts, is_error=bool(block.get("is_error")), has_flag=True)
        case kind if kind in _MEDIA and role == "user":
            return UserMessage("", parts=(_media(block),))
        case kind if kind.endswith(("_tool_use", "_tool_result")) and role == "assistant":
            return provider_block({name: value for name, value in block.items() if name != "partial_json"})
    wire.unmodelled = f"{OTHER_CONTENT} {block['type']}"
    return None


def _media(block: Any) -> Media:
    source, any_type = block.get("source") or block, _MEDIA[block["type"]]
    if source["type"] == "base64":
        return inline_media(source["media_type"], source["data"])
    if source["type"] == "text":
        return WireMedia("text/plain", string(source["data"], "a document's text").encode())
    return WireMedia(any_type, url=string(source.get("url") or source.get("file_id"), "a file's source"))


def _text(wire: WireRequest | WireReply, content: Any, where: str) -> str:
    texts = []
    for block in blocks(content):
        if block["type"] == "text":
            texts.append(string(block["text"], where))
        else:
            wire.unmodelled = f"{OTHER_CONTENT} {block['type']}"
    return "".join(texts)


def reply(body: bytes) -> WireReply:
    message = from_json(body) if body.lstrip().startswith(b"{") else _gathered(body)
    if message.get("error"):
        return WireReply(error=json_text(message["error"]))
    wire = WireReply()
    for block in message["content"]:
        if isinstance(part := _content(wire, block, "assistant", "the reply"), Part):
            wire.parts.append(part)
    wire.stop = read_stop(message.get("stop_reason"), _ORDINARY_STOPS, _STOPS, wire)
    if usage := message.get("usage"):
        wire.usage = Usage(
            sum(usage.get(name) or 0 for name in _INPUT_COUNTS),
            int(usage.get("output_tokens") or 0),
            usage.get("cache_read_input_tokens"),
            usage.get("cache_creation_input_tokens"),
            (usage.get("output_tokens_details") or {}).get("thinking_tokens"),
        )
    if message.get("stop_reason") == "pause_turn":
        wire.unmodelled = "a paused turn"
    return wire


def _gathered(body: bytes) -> dict[str, Any]:
    """Build the message that a stream spells. A call's fragments stay text, since they may be broken."""
    content: dict[int, Any] = {}
    usage: dict[str, Any] = {}
    stop_reason, ended = None, False
    for event in (from_json(data) for data in sse_data(body) if data.strip() not in (b"", b"[DONE]")):
        if event.get("error"):
            return {"error": event["error"]}
        match event["type"]:
            case "message_start":
                content = dict(enumerate(event["message"].get("content") or ()))
                usage = event["message"].get("usage") or {}
            case "content_block_start":
                content[event["index"]] = {"input": {}} | event["content_block"]  # llama.cpp leaves it out
            case "content_block_delta" if field := _DELTA_FIELDS.get(event["delta"]["type"]):
                block = content[event["index"]]
                block[field] = (block.get(field) or "") + event["delta"][field]
            case "message_delta":
                stop_reason = event["delta"].get("stop_reason") or stop_reason
                usage |= {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
            case "message_stop":
                ended = True
    if not (ended or stop_reason):
        return {"error": "the stream stops before its end"}
    return {"content": list(content.values()), "stop_reason": stop_reason, "usage": usage}
