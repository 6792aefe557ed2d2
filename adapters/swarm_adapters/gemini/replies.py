"""Reads a generateContent reply, streamed or not."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from swarm_adapters.failures import reported_error
from swarm_adapters.gemini.requests import DIALECT
from swarm_adapters.support import checked_reply, read_stop
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

_FILTERS = (
    "BLOCKLIST",
    "ESCALATION",
    "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
    "IMAGE_SAFETY",
    "LANGUAGE",
    "MODEL_ARMOR",
    "PROHIBITED_CONTENT",
    "PUP_LIMITED_DISABLED",
    "RECITATION",
    "SAFETY",
    "SPII",
)
_BAD_OUTPUT = ("MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "TOO_MANY_TOOL_CALLS", "UNEXPECTED_TOOL_CALL")
# A proxy may ask for enums as numbers. The two services agree on their meaning only up to 8.
_STOPS = {
    **dict.fromkeys(("STOP", "1"), Stop.ANSWER),
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION", "2"), Stop.TOKEN_LIMIT),
    **dict.fromkeys((*_FILTERS, "3", "4", "6", "7", "8"), Stop.REFUSAL),
    **dict.fromkeys(_BAD_OUTPUT, Stop.MALFORMED),
}
_GEMINI_API_STOPS = (
    _STOPS | dict.fromkeys(("9", "11", "14", "17"), Stop.REFUSAL) | dict.fromkeys(("10", "12", "13"), Stop.MALFORMED)
)
_VERTEX_STOPS = (
    _STOPS | dict.fromkeys(("10", "11", "12", "13"), Stop.REFUSAL) | dict.fromkeys(("9", "15"), Stop.MALFORMED)
)


class GeminiAccumulator:
    def __init__(self, *, is_vertex: bool = False) -> None:
        self._stops = _VERTEX_STOPS if is_vertex else _GEMINI_API_STOPS
        self._parts: list[dict[str, Any]] = []
        self._stop: Stop | None = None
        self._usage: Usage | None = None

    def take(self, event: str) -> str:
        """An event is one chunk, or an array of all of them from a server that ignores `alt=sse`."""
        chunks = json.loads(event) if event else []
        return "".join(map(self.take_chunk, chunks)) if isinstance(chunks, list) else self.take_chunk(chunks)

    def take_chunk(self, chunk: dict[str, Any], *, whole: bool = False) -> str:
        if error := chunk.get("error"):
            raise reported_error(error)
        self._take_usage(chunk.get("usageMetadata") or {})
        if (chunk.get("promptFeedback") or {}).get("blockReason"):
            self._stop = Stop.REFUSAL
        candidate = next((each for each in chunk.get("candidates") or () if not each.get("index")), None)
        if candidate is None:
            return ""
        reason = candidate.get("finishReason")
        if reason == "MISSING_THOUGHT_SIGNATURE":
            raise GatewayError("the provider missed a thought signature in the request")
        # An ordinary ending doesn't mend a reply that was blocked or cut before it.
        if (reason or whole) and self._stop in (None, Stop.ANSWER):
            self._stop = read_stop(reason, self._stops, ())
        parts = (candidate.get("content") or {}).get("parts") or []
        self._parts += parts
        return "".join([part.get("text") or "" for part in parts if not part.get("thought")])

    def reply(self) -> ModelReply:
        if self._stop is None:
            raise GatewayError("the reply stopped before its end", transient=True)
        parts = tuple([_part(part) for part in _joined(self._parts)])
        calling = self._stop is Stop.ANSWER and any(part.kind == "call" for part in parts)
        return checked_reply(parts, Stop.TOOL_CALLS if calling else self._stop, self._usage)

    def _take_usage(self, counts: dict[str, Any]) -> None:
        read = counts.get("promptTokenCount", 0) + counts.get("toolUsePromptTokenCount", 0)
        written = counts.get("candidatesTokenCount", 0) + counts.get("thoughtsTokenCount", 0)
        if read or written or (self._usage is None and "promptTokenCount" in counts):
            self._usage = Usage(
                read, written, counts.get("cachedContentTokenCount"), None, counts.get("thoughtsTokenCount")
            )


def read_reply(body: str, *, is_vertex: bool = False) -> ModelReply:
    accumulator = GeminiAccumulator(is_vertex=is_vertex)
    accumulator.take_chunk(json.loads(body), whole=True)
    return accumulator.reply()


def _joined(parts: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Join fragments of text, and of thought. A signed part must go back as it came, even an empty one."""
    for (is_fragment, thought), run in groupby(parts, lambda p: (p.keys() <= {"text", "thought"}, p.get("thought"))):
        if not is_fragment:
            yield from run
        elif text := "".join([part.get("text") or "" for part in run]):
            yield {"text": text, "thought": True} if thought else {"text": text}


def _part(part: dict[str, Any]) -> Part:
    """What the neutral part has no field for is kept under `part`, and goes back with it."""
    signed = {"part": {"thoughtSignature": part["thoughtSignature"]}} if part.get("thoughtSignature") else {}
    if (call := part.get("functionCall")) is not None:
        data = signed | {"has_id": True} if call.get("id") else signed
        arguments = "{}" if call.get("args") is None else json.dumps(call["args"], ensure_ascii=False)
        return ToolCall(call.get("id") or "", call.get("name") or "", arguments, {DIALECT: data} if data else None)
    if "text" in part and not part.get("thought"):
        return Text(part["text"] or "", {DIALECT: signed} if signed else None)
    text = part.get("text") or ""
    return Reasoning(text, {DIALECT: {"part": part | {"text": ""} if text else part}})
