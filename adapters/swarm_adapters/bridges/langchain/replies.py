"""Reads a LangChain message, whole or joined from chunks."""

import json
from dataclasses import replace
from typing import Any, cast

from langchain_core.messages import AIMessage
from pydantic_core import to_jsonable_python

from swarm_adapters.bridges.shared import STOPS, usage_of
from swarm_runtime import Part, Reasoning, Stop, Text, ToolCall, Usage

# Integrations that don't normalise the reason pass on their provider's name and words for it.
_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
_CALL_BLOCKS = ("tool_call", "tool_call_chunk", "invalid_tool_call")
# These repeat the text or the calls, which the runtime may have to change.
_REPEATED = ("tool_calls", "function_call", "refusal", "parsed")


def finish_reason(message: AIMessage) -> str:
    metadata = message.response_metadata
    given = [*map(metadata.get, _REASON_KEYS), (metadata.get("incomplete_details") or {}).get("reason")]
    if message.additional_kwargs.get("refusal") or any(block.get("type") == "refusal" for block in _content(message)):
        given.insert(0, "refusal")
    if (metadata.get("prompt_feedback") or {}).get("block_reason"):
        given.append("content_filter")
    reasons = [str(reason).lower() for reason in given if reason]
    if not reasons:  # The Responses API has a status where the others have a reason.
        return {"failed": "error", None: ""}.get(status := metadata.get("status"), str(status))
    # LangChain's word may hide the provider's, so a known reason for a bad ending counts first, and then any other.
    unusual = [reason for reason in reasons if STOPS.get(reason) is not Stop.ANSWER and reason != "other"]
    known = [reason for reason in reasons if reason in STOPS]
    return ([each for each in unusual if each in STOPS] + unusual + known + reasons)[0]


def text_in(chunk: AIMessage) -> str:
    """`text` leaves a refusal out."""
    refusals = [block.get("refusal", "") for block in _content(chunk) if block.get("type") == "refusal"]
    return "".join([str(chunk.text), *refusals, chunk.additional_kwargs.get("refusal") or ""])


def read_usage(message: AIMessage) -> Usage | None:
    if not (counts := message.usage_metadata):
        return None
    cache, output = counts.get("input_token_details", {}), counts.get("output_token_details", {})
    # Claude's writes may be counted by how long they are kept instead.
    by_lifetime = [cast(int, count) or 0 for name, count in cache.items() if name.startswith("ephemeral_")]
    details = cache.get("cache_read"), cache.get("cache_creation") or sum(by_lifetime), output.get("reasoning")
    return usage_of(counts["input_tokens"], counts["output_tokens"], *details)


def parsed_calls(message: AIMessage) -> list[ToolCall]:
    parsed = [ToolCall(call["id"] or "", call["name"], json.dumps(call["args"])) for call in message.tool_calls]
    broken = [ToolCall(raw["id"] or "", raw["name"] or "", raw["args"] or "") for raw in message.invalid_tool_calls]
    # LangChain holds the broken calls apart. The raw ones, where it keeps those, have the order.
    raw_calls = getattr(message, "tool_call_chunks", None) or _content(message)
    order = [raw.get("call_id") or raw.get("id") for raw in raw_calls]
    calls = parsed + broken
    return sorted(calls, key=lambda call: order.index(call.id)) if all(c.id in order for c in calls) else calls


def read_parts(message: AIMessage, calls: list[ToolCall], data_key: str) -> list[Part]:
    def kept(block: dict[str, Any], *fields: str) -> dict[str, Any] | None:
        own = {field: block[field] for field in fields if field in block}
        return {data_key: {"provider": message.response_metadata.get("model_provider"), "block": own}} if own else None

    parts: list[Part] = []
    for block in _blocks(message):
        if block["type"] in _CALL_BLOCKS:
            if call := next((call for call in calls if call.id == block.get("id")), None):
                calls.remove(call)
                parts.append(ToolCall(call.id, call.name, call.arguments, kept(block, "extras")))
        elif block["type"] in ("text", "refusal"):
            parts.append(Text(block.get(block["type"], ""), kept(block, "id", "extras")))
        else:  # This is reasoning, or something else that the provider wants back, such as its own tools' work.
            parts.append(Reasoning(block.get("reasoning", ""), kept(block, *(key for key in block if key != "index"))))
    if (refusal := message.additional_kwargs.get("refusal")) and not any(p.kind == "text" and p.text for p in parts):
        parts.append(Text(refusal))
    parts += calls
    extra = {name: value for name, value in message.additional_kwargs.items() if value and name not in _REPEATED}
    if extra and parts:  # Gemini's integration has its signatures here.
        ids = [part.id for part in parts if part.kind == "call"]
        own = {**(parts[0].provider_data or {}).get(data_key, {}), "additional_kwargs": extra, "call_ids": ids}
        parts[0] = replace(parts[0], provider_data={data_key: to_jsonable_python(own, bytes_mode="base64")})
    return parts


def _blocks(message: AIMessage) -> list[dict[str, Any]]:
    """A joined stream may hold bare strings beside its blocks, and `content_blocks` would drop them."""
    if isinstance(message.content, list):
        message = message.model_copy(update={"content": _content(message)})
    return cast(list[dict[str, Any]], message.content_blocks)


def _content(message: AIMessage) -> list[dict[str, Any]]:
    content = message.content if isinstance(message.content, list) else []
    return [{"type": "text", "text": each} if isinstance(each, str) else each for each in content if each]
