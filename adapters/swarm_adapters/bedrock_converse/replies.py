"""Reads a Converse reply, streamed or not, as boto3 has parsed it."""

import json
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any

from swarm_adapters.bedrock_converse.requests import DIALECT
from swarm_adapters.support import checked_reply, checked_text, read_stop
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

_STOPS = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use"), Stop.ANSWER),
    "max_tokens": Stop.TOKEN_LIMIT,
    "model_context_window_exceeded": Stop.TOKEN_LIMIT,
    "content_filtered": Stop.REFUSAL,
    "guardrail_intervened": Stop.REFUSAL,
    "malformed_tool_use": Stop.MALFORMED,
    "malformed_model_output": Stop.MALFORMED,
}


def read_reply(response: dict[str, Any], model: str) -> ModelReply:
    if "output" not in response:  # boto3 takes any body that comes with HTTP 200 for a success
        raise GatewayError("the provider's answer holds no reply", transient=True)
    return _reply([_part(block, model) for block in response["output"]["message"]["content"]], response)


def _part(block: dict[str, Any], model: str) -> Part | None:
    if call := block.get("toolUse"):
        return _call(call, json.dumps(call.get("input", {}), ensure_ascii=False))
    if content := block.get("reasoningContent"):
        thought = content.get("reasoningText", {})
        return _reasoning(thought.get("text", ""), thought.get("signature"), content.get("redactedContent"), model)
    text = "".join([piece.get("text", "") for piece in block.get("citationsContent", {}).get("content", [block])])
    return Text(text) if text else None


def _call(call: dict[str, Any], arguments: str) -> ToolCall | None:
    if call.get("type") == "server_tool_use":  # Bedrock has run it already
        return None
    return ToolCall(call.get("toolUseId", ""), call.get("name", ""), arguments)


def _reasoning(text: str, signature: str | None, redacted: bytes | None, model: str) -> Reasoning:
    if redacted:
        return Reasoning(text, {DIALECT: {"model": model, "redacted": b64encode(redacted).decode()}})
    return Reasoning(text, {DIALECT: {"model": model, "signature": signature}} if signature else None)


def _reply(found: list[Part | None], ending: dict[str, Any]) -> ModelReply:
    parts = tuple(part for part in found if part is not None)
    usage = None
    if counts := ending.get("usage"):
        read, written = counts.get("cacheReadInputTokens"), counts.get("cacheWriteInputTokens")
        total = counts.get("inputTokens", 0) + (read or 0) + (written or 0)
        usage = Usage(total, counts.get("outputTokens", 0), read, written)
    return checked_reply(parts, read_stop(ending.get("stopReason"), _STOPS, parts), usage)


@dataclass(slots=True)
class _Draft:
    kind: str
    call: dict[str, Any] = field(default_factory=dict)
    pieces: list[str] = field(default_factory=list)
    signature: str = ""
    redacted: bytes = b""

    def part(self, model: str) -> Part | None:
        text = "".join(self.pieces)
        if self.kind == "toolUse":
            return _call(self.call, text or "{}")
        if self.kind == "reasoningContent":
            return _reasoning(text, self.signature, self.redacted, model)
        return Text(text) if text else None


class StreamAccumulator:
    def __init__(self, model: str) -> None:
        self._model = model
        self._drafts: list[_Draft] = []
        self._open: dict[int, _Draft] = {}
        self._ending: dict[str, Any] = {}

    def take(self, event: dict[str, Any]) -> str:
        """Read one event, and give the answer text in it."""
        if change := event.get("contentBlockDelta"):
            return self._take_delta(change.get("contentBlockIndex", 0), change["delta"])
        if (opening := event.get("contentBlockStart")) and (call := opening.get("start", {}).get("toolUse")):
            self._begin(opening.get("contentBlockIndex", 0), _Draft("toolUse", call))
        self._ending |= event.get("messageStop") or event.get("metadata") or {}
        return ""

    def reply(self) -> ModelReply:
        if "stopReason" not in self._ending:  # boto3 ends a cut stream as it does a whole one
            raise GatewayError("the reply stopped before its end", transient=True)
        return _reply([draft.part(self._model) for draft in self._drafts], self._ending)

    def _take_delta(self, index: int, delta: dict[str, Any]) -> str:
        if text := delta.get("text"):
            self._draft(index, "text").pieces.append(text)
        elif call := delta.get("toolUse"):
            self._draft(index, "toolUse").pieces.append(call["input"])
        elif thought := delta.get("reasoningContent"):
            draft = self._draft(index, "reasoningContent")
            draft.pieces.append(thought.get("text", ""))
            draft.signature += thought.get("signature", "")
            draft.redacted += thought.get("redactedContent", b"")
        return checked_text(text or "")

    def _draft(self, index: int, kind: str) -> _Draft:
        if index not in self._open or self._open[index].kind != kind:
            self._begin(index, _Draft(kind))
        return self._open[index]

    def _begin(self, index: int, draft: _Draft) -> None:
        self._open[index] = draft
        self._drafts.append(draft)
