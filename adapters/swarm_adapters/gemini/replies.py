"""Reads a generateContent reply, streamed or not."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from swarm_adapters.gemini.requests import DIALECT
from swarm_adapters.support import checked_reply, is_transient
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

# Any other reason names a filter. A proxy may ask Vertex for enums as numbers.
_STOPS: dict[str | int, Stop] = {
    "STOP": Stop.ANSWER,
    "MAX_TOKENS": Stop.TOKEN_LIMIT,
    "MALFORMED_FUNCTION_CALL": Stop.MALFORMED,
    "MALFORMED_RESPONSE": Stop.MALFORMED,
    "UNEXPECTED_TOOL_CALL": Stop.MALFORMED,
    "TOO_MANY_TOOL_CALLS": Stop.MALFORMED,
    1: Stop.ANSWER,
    2: Stop.TOKEN_LIMIT,
    9: Stop.MALFORMED,
}


class GeminiAssembly:
    def __init__(self) -> None:
        self._parts: list[dict[str, Any]] = []
        self._stop: Stop | None = None
        self._usage: Usage | None = None

    def take(self, event: str) -> str:
        """An event is one chunk, or an array of all of them from a server that ignores `alt=sse`."""
        chunks = json.loads(event) if event else []
        return "".join(map(self.take_chunk, chunks)) if isinstance(chunks, list) else self.take_chunk(chunks)

    def take_chunk(self, chunk: dict[str, Any], *, whole: bool = False) -> str:
        if error := chunk.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            transient = not isinstance(code, int) or is_transient(code)
            raise GatewayError(f"the provider reported an error: {error}", transient=transient)
        self._take_usage(chunk.get("usageMetadata") or {})
        if (chunk.get("promptFeedback") or {}).get("blockReason"):
            self._stop = Stop.REFUSAL
        candidate = next((each for each in chunk.get("candidates") or () if not each.get("index")), None)
        if candidate is None:
            return ""
        reason = candidate.get("finishReason") or ("STOP" if whole else None)
        if reason == "MISSING_THOUGHT_SIGNATURE":
            raise GatewayError("the provider missed a thought signature in the request")
        self._stop = _STOPS.get(reason, Stop.REFUSAL) if reason else self._stop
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
            self._usage = Usage(read, written)


def read_reply(body: str) -> ModelReply:
    assembly = GeminiAssembly()
    assembly.take_chunk(json.loads(body), whole=True)
    return assembly.reply()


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
