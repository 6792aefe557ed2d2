"""Reads a Responses reply, streamed or not."""

import json
from typing import Any

from swarm_adapters.failures import reported_error
from swarm_adapters.openai_responses.requests import DIALECT
from swarm_adapters.support import checked_reply, checked_text, openai_usage
from swarm_runtime import GatewayError, ModelReply, Part, Reasoning, Stop, Text, ToolCall

_INCOMPLETE_STOPS = {"max_output_tokens": Stop.TOKEN_LIMIT, "content_filter": Stop.REFUSAL}

_RUN_BY_THE_PROVIDER = (
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
)


class ResponseAccumulator:
    """Deltas only deliver text early. The reply is read from whole items, as a plain one is."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._items: list[dict[str, Any]] = []
        self._asides: set[int | None] = set()
        self._delivered: set[int | None] = set()
        self._response: dict[str, Any] | None = None

    def take(self, event: str) -> str:
        if event in ("", "[DONE]"):
            return ""
        data = json.loads(event)
        kind, index = data.get("type"), data.get("output_index")
        if kind == "error" or data.get("error"):
            raise reported_error(data.get("error") or data)
        if kind in ("response.output_text.delta", "response.refusal.delta") and index not in self._asides:
            self._delivered.add(index)
            return checked_text(data["delta"] or "")
        if kind == "response.output_item.added" and _is_aside(data["item"]):
            self._asides.add(index)
        elif kind == "response.output_item.done":
            self._items.append(item := data["item"])
            if item["type"] == "message" and not _is_aside(item) and self._delivered.isdisjoint((index, None)):
                return _text(item["content"])
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            self._response = data["response"]
            if not self._items and not self._delivered and kind != "response.failed":
                # A server that finishes no item and sends no delta has its text only here.
                messages = [item for item in data["response"].get("output") or () if item["type"] == "message"]
                return "".join(_text(item["content"]) for item in messages if not _is_aside(item))
        return ""

    def reply(self) -> ModelReply:
        if self._response is None:
            raise GatewayError("the reply stopped before its end", transient=True)
        return _reply(self._response | {"output": self._response.get("output") or self._items}, self._model)


def read_reply(body: bytes, model: str) -> ModelReply:
    return _reply(json.loads(body), model)


def _reply(response: dict[str, Any], model: str) -> ModelReply:
    if response.get("error"):
        raise reported_error(response["error"])
    if response.get("status") not in (None, "completed", "incomplete"):
        # The provider took the request, and names no fault in it.
        is_failed = response["status"] == "failed"
        raise GatewayError(f"the response is {response['status']}, not completed", transient=is_failed)
    parts = tuple(part for item in response["output"] if (part := _part(item, model)))
    counts = response.get("usage")
    usage = openai_usage(counts, "input_tokens", "output_tokens") if counts else None
    return checked_reply(parts, _stop(response), usage)


def _part(item: dict[str, Any], model: str) -> Part | None:
    if item["type"] == "reasoning":
        echo = {name: item[name] for name in ("type", "id", "encrypted_content", "content") if item.get(name)}
        echo["summary"] = item.get("summary") or []
        text = "\n\n".join(block["text"] for block in item.get("summary") or item.get("content") or ())
        return Reasoning(text, {DIALECT: {"model": model, "reasoning": echo}})
    if item["type"] in _RUN_BY_THE_PROVIDER:
        return Reasoning("", {DIALECT: {"item": item}})
    data = {DIALECT: {name: item[name] for name in ("id", "phase") if item.get(name)}}
    if item["type"] == "function_call":
        return ToolCall(item.get("call_id") or "", item.get("name") or "", item.get("arguments") or "", data)
    if item["type"] == "message" and (text := _text(item["content"])):
        return Reasoning(text, data) if _is_aside(item) else Text(text, data)
    return None


def _is_aside(item: dict[str, Any]) -> bool:
    """Commentary tells of the work in progress. It goes back to the model, and is no part of the answer."""
    return item.get("phase") == "commentary"


def _text(content: list[dict[str, Any]]) -> str:
    return "".join(block.get("text") or block.get("refusal") or "" for block in content)


def _stop(response: dict[str, Any]) -> Stop:
    if response.get("status") == "incomplete":
        reason = (response.get("incomplete_details") or {}).get("reason")
        return _INCOMPLETE_STOPS.get(str(reason), Stop.UNKNOWN)
    output = response["output"]
    if any(block["type"] == "refusal" for item in output if item["type"] == "message" for block in item["content"]):
        return Stop.REFUSAL
    return Stop.TOOL_CALLS if any(item["type"] == "function_call" for item in output) else Stop.ANSWER
