"""Reads a Messages reply, streamed or not."""

import json
from collections import defaultdict
from typing import Any

from swarm_adapters.anthropic_messages.requests import DIALECT
from swarm_adapters.failures import reported_error
from swarm_adapters.support import checked_reply, checked_text, read_stop
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

_STOPS = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use"), Stop.ANSWER),
    "max_tokens": Stop.TOKEN_LIMIT,
    "model_context_window_exceeded": Stop.TOKEN_LIMIT,
    "pause_turn": Stop.TOKEN_LIMIT,
    "refusal": Stop.REFUSAL,
    "schema_enforcement_failed": Stop.MALFORMED,
}
_GROWING_FIELDS = ("text", "partial_json", "thinking", "signature")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class MessageAccumulator:
    """The SDK's own accumulator completes cut-off arguments, and takes a cut stream for a whole one."""

    def __init__(self) -> None:
        self._blocks: dict[int, dict[str, Any]] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._usage: dict[str, Any] = {}
        self._stop_reason = ""
        self._ended = False

    def take(self, event: str) -> str:
        if event in ("", "[DONE]"):
            return ""
        data = _parsed(event)
        match data.get("type"):
            case "content_block_delta":
                return self._extend(data["index"], data["delta"])
            case "content_block_start":
                return self._begin(data["index"], data["content_block"])
            case "message_start":
                self._count(data["message"])
                return "".join([self._begin(*each) for each in enumerate(data["message"].get("content") or ())])
            case "message_delta":
                self._count(data)
                self._stop_reason = data["delta"].get("stop_reason") or self._stop_reason
            case "message_stop":
                self._ended = True
        return ""

    def reply(self) -> ModelReply:
        if not (self._ended or self._stop_reason):
            raise GatewayError("the reply stopped before its end", transient=True)
        for (index, name), pieces in self._pieces.items():
            self._blocks[index][name] = "".join(pieces)
        return _reply({"content": self._blocks.values(), "stop_reason": self._stop_reason, "usage": self._usage})

    def _begin(self, index: int, block: dict[str, Any]) -> str:
        self._blocks[index] = block
        return self._extend(index, block)

    def _extend(self, index: int, fields: dict[str, Any]) -> str:
        for name in _GROWING_FIELDS:
            if piece := fields.get(name):
                self._pieces[index, name].append(piece)
        return checked_text(fields.get("text") or "") if self._blocks[index]["type"] == "text" else ""

    def _count(self, holder: dict[str, Any]) -> None:
        """Counts are running totals, so a later one replaces an earlier."""
        self._usage |= {name: count for name, count in (holder.get("usage") or {}).items() if count is not None}


def read_reply(body: bytes) -> ModelReply:
    return _reply(_parsed(body))


def _parsed(text: str | bytes) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(text)
    if error := data.get("error"):
        raise reported_error(error)
    return data


def _reply(message: dict[str, Any]) -> ModelReply:
    parts = tuple([part for block in message["content"] if (part := read_block(block))])
    return checked_reply(parts, read_stop(message.get("stop_reason"), _STOPS, parts), _usage(message.get("usage")))


def read_block(block: dict[str, Any]) -> Part | None:
    match block["type"]:
        case "text" if block.get("text"):
            return Text(block["text"])
        case "tool_use":
            arguments = block.get("partial_json") or json.dumps(block.get("input", {}), ensure_ascii=False)
            return ToolCall(block.get("id") or "", block["name"], arguments)
        case "thinking":
            return Reasoning(block.get("thinking") or "", {DIALECT: {"signature": block.get("signature") or ""}})
        case "redacted_thinking":
            return Reasoning("", {DIALECT: {"data": block["data"]}})
        case str(kind) if kind.endswith(("_tool_use", "_tool_result")):
            return _run_by_the_provider(dict(block))
    return None


def _run_by_the_provider(block: dict[str, Any]) -> Part | None:
    """Claude needs such a block back as it was, and nobody else has a use for it."""
    if streamed_input := block.pop("partial_json", None):
        try:
            block["input"] = json.loads(streamed_input)
        except ValueError:
            return None  # The reply was cut off inside it, so the tool never ran.
    return Reasoning("", {DIALECT: {"block": block}})


def _usage(counts: dict[str, Any] | None) -> Usage | None:
    if not counts:
        return None
    cached = counts.get("cache_read_input_tokens"), counts.get("cache_creation_input_tokens")
    thought = (counts.get("output_tokens_details") or {}).get("thinking_tokens")
    return Usage(
        sum(counts.get(name) or 0 for name in _INPUT_COUNTS), counts.get("output_tokens") or 0, *cached, thought
    )
