"""Reads a Chat Completions reply, streamed or not."""

import json
from dataclasses import dataclass, field
from typing import Any

from swarm_adapters.failures import reported_error
from swarm_adapters.openai_chat.requests import DIALECT
from swarm_adapters.support import checked_reply, openai_usage, read_stop
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

_STOPS = {
    **dict.fromkeys(("stop", "tool_calls", "function_call"), Stop.ANSWER),
    **dict.fromkeys(("eos", "eos_token", "end_turn", "stop_sequence", "tool_use"), Stop.ANSWER),  # other vendors'
    **dict.fromkeys(("length", "model_length"), Stop.TOKEN_LIMIT),
    "content_filter": Stop.REFUSAL,
}
_STREAMED_DETAILS = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass(slots=True)
class _Draft:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra_content: Any = None  # where Gemini's compatible endpoint puts a signature

    def add(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        arguments = function.get("arguments") or ""
        self.name = self.name or function.get("name") or ""
        self.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        self.extra_content = fragment.get("extra_content") or self.extra_content

    def call(self) -> ToolCall:
        data = {DIALECT: {"extra_content": self.extra_content}} if self.extra_content else None
        return ToolCall(self.id, self.name, "".join(self.arguments), data)


class ChatAccumulator:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._thoughts: dict[str, list[str]] = {}
        self._thought_details: list[Any] = []
        self._drafts: list[_Draft] = []
        self._open: dict[object, _Draft] = {}
        self._finish_reason: object = None
        self._usage: Usage | None = None
        self._ended = False

    def take(self, event: str) -> str:
        if event == "[DONE]":
            self._ended = True
            return ""
        return self.take_chunk(json.loads(event), "delta") if event else ""

    def take_chunk(self, chunk: dict[str, Any], holder: str) -> str:
        x_groq = (chunk.get("x_groq") or {}) if holder == "delta" else {}  # in a plain reply it has other counts
        if error := chunk.get("error") or x_groq.get("error"):
            raise reported_error(error)
        if usage := chunk.get("usage") or x_groq.get("usage"):
            self._usage = openai_usage(usage, "prompt_tokens", "completion_tokens")
        choice = next((choice for choice in chunk.get("choices") or () if not choice.get("index")), None)
        if choice is None:
            return ""
        delta, finish_reason = choice.get(holder) or {}, choice.get("finish_reason")
        if finish_reason == "error":
            raise reported_error(choice.get("error") or "the provider ended its reply with an error")
        self._ended = self._ended or bool(finish_reason) or holder == "message"
        if delta.get("refusal"):
            self._finish_reason = "content_filter"
        elif read_stop(self._finish_reason, _STOPS, ()).whole:  # a later "stop" doesn't mend a reply that was cut
            self._finish_reason = finish_reason or self._finish_reason
        self._take_thoughts(delta)
        self._take_calls(delta, whole=holder == "message")
        content = delta.get("content") or delta.get("refusal") or ""
        text = content if isinstance(content, str) else "".join(p["text"] for p in content if p["type"] == "text")
        self._texts.append(text)
        return text

    def reply(self) -> ModelReply:
        if not self._ended:
            raise GatewayError("the reply stopped before its end", transient=True)
        thoughts = {name: "".join(pieces) for name, pieces in self._thoughts.items()}
        echo = thoughts | ({"reasoning_details": self._thought_details} if self._thought_details else {})
        parts: list[Part] = [Reasoning(next(iter(thoughts.values()), ""), {DIALECT: echo})] if echo else []
        parts += [Text(text)] if (text := "".join(self._texts)) else []
        parts += [draft.call() for draft in self._drafts]
        return checked_reply(tuple(parts), read_stop(self._finish_reason, _STOPS, parts), self._usage)

    def _take_thoughts(self, delta: dict[str, Any]) -> None:
        for name in ("reasoning_content", "reasoning"):
            if delta.get(name):
                self._thoughts.setdefault(name, []).append(delta[name])
        for detail in delta.get("reasoning_details") or ():
            self._take_detail(detail)

    def _take_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams a block in pieces, and its signature is valid only beside the whole text."""
        last = self._thought_details[-1] if self._thought_details else {}
        name = _STREAMED_DETAILS.get(detail.get("type", ""))
        is_same_block = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if name and is_same_block and not last.get("signature"):
            text = (last.get(name) or "") + (detail.get(name) or "")
            last |= {key: value for key, value in detail.items() if value} | {name: text}
        else:
            self._thought_details.append(dict(detail))

    def _take_calls(self, delta: dict[str, Any], *, whole: bool) -> None:
        fragments = delta.get("tool_calls") or []
        legacy = delta.get("function_call") or {}
        if not fragments and any(legacy.values()):
            fragments = [{"function": legacy}]
        for fragment in fragments:
            index, call_id = fragment.get("index"), fragment.get("id") or ""
            place = (call_id or None) if index is None else index
            draft = self._open.get(place)
            # Some servers give every call index 0, so a new id starts a new call.
            if whole or draft is None or call_id not in ("", draft.id):
                self._drafts.append(draft := _Draft(call_id))
                self._open[place] = self._open[None] = draft
            draft.add(fragment)


def read_reply(body: bytes) -> ModelReply:
    accumulator = ChatAccumulator()
    accumulator.take_chunk(json.loads(body), "message")
    return accumulator.reply()
