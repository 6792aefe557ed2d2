"""Writes Messages replies."""

from base64 import b64encode
from typing import Any

from pydantic_core import to_json

from swarm_runtime import ModelReply, Part, Stop
from swarm_tck._util.json_values import json_object, json_text
from swarm_tck.dialects.anthropic_messages.quirks import RARE_STOPS
from swarm_tck.dialects.base import UNKNOWN_REASON, Frame, Spelling, fragments, merge, rare_stop, redacted
from swarm_tck.dialects.sse import reframe, sse
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, block_of, signature_of, text_of

_STOP_REASONS = {
    Stop.ANSWER: "end_turn",
    Stop.TOOL_CALLS: "tool_use",
    Stop.TOKEN_LIMIT: "max_tokens",
    Stop.REFUSAL: "refusal",
    Stop.MALFORMED: "schema_enforcement_failed",
    Stop.UNKNOWN: UNKNOWN_REASON,
}
_OTHER_REASONS = [
    ("end-turn-with-calls", Stop.TOOL_CALLS, "end_turn"),
    ("stop-sequence", Stop.ANSWER, "stop_sequence"),
    ("pause-turn", Stop.UNKNOWN, "pause_turn"),
    ("compaction", Stop.UNKNOWN, "compaction"),
]
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if not all(call.id for call in wire.calls):
        return "a call without an id"
    if not streamed and any(json_object(call.arguments) is None for call in wire.calls):
        return "arguments that are no JSON object, outside a stream"
    return "interleaved calls" if streamed and delivery.interleave else ""


def provider_blocks(number: int) -> list[dict[str, Any]]:
    call_id = f"srvtoolu_tck{number:04}"
    page = {
        "type": "web_search_result",
        "url": "https://example.com/",
        "title": "A page",
        "encrypted_content": "c2VhbGVk",
    }
    return [
        {"type": "server_tool_use", "id": call_id, "name": "web_search", "input": {"query": "parcel delays today"}},
        {"type": "web_search_tool_result", "tool_use_id": call_id, "content": [page]},
    ]


def error(status: int, message: str) -> HttpResponse:
    kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return HttpResponse(status, to_json(error_body(kind, message)))


def error_body(kind: str, message: str, **more: object) -> dict[str, Any]:
    return {"type": "error", "error": {"type": kind, "message": message, **more}, "request_id": "req_tck"}


def stream_error(message: str, spelling: Spelling) -> bytes:
    return sse(error(529, message).body, "error")


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    content = [_block(part, spelling) for part in wire.parts]
    usage = _with_details(_counts(wire, spelling), spelling) | _thinking_count(wire, spelling)
    return to_json(_envelope(request) | {"content": content, **_ending(wire, spelling), "usage": usage})


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    ending = _ending(wire, spelling)
    if "no-stop-reason" in spelling and wire.stop in (Stop.ANSWER, Stop.TOOL_CALLS):
        ending = dict.fromkeys(ending)
    opening = _envelope(request) | {"content": (), **dict.fromkeys(ending), "usage": _first_usage(wire, spelling)}
    blocks = [_block_frames(index, part, spelling) for index, part in enumerate(wire.parts)]
    frames = [
        Frame(_event("message_start", message=opening)),
        *merge(blocks, interleave="overlapping-blocks" in spelling),
    ]
    frames.insert(2, Frame(_event("ping")))
    if "unknown-event" in spelling:
        frames.append(Frame(_event("future_notice")))
    frames.append(Frame(_event("message_delta", delta=ending, usage=_last_usage(wire, spelling)), "end"))
    if "no-message-stop" not in spelling:
        frames.append(Frame(_event("message_stop"), "end"))
    if "done-after-stop" in spelling:
        frames.append(Frame(sse(b"[DONE]"), "end"))
    return reframe(frames, spelling)


def _event(kind: str, **fields: object) -> bytes:
    """Anthropic pads each event with spaces, before and after its last brace."""
    data = to_json({"type": kind, **fields})
    return sse(data[:-1] + b" " * (len(data) % 7) + b"}" + b" " * (len(data) % 3), kind)


def _envelope(request: WireRequest) -> dict[str, Any]:
    return {"id": f"msg_{len(request.contents)}", "type": "message", "role": "assistant", "model": request.model}


def _block(part: Part, spelling: Spelling) -> dict[str, Any]:
    if block := block_of(part):
        return dict(block)
    if part.kind == "text":
        return {"type": "text", "text": part.text}
    if part.kind == "call":
        call = {"type": "tool_use", "id": part.id, "name": part.name, "input": json_object(part.arguments)}
        return call if "few-fields" in spelling else {**call, "caller": {"type": "direct"}}
    if part.text or "signature-only" in spelling:
        return {"type": "thinking", "thinking": part.text, "signature": b64encode(signature_of(part)).decode()}
    return {"type": "redacted_thinking", "data": b64encode(redacted(signature_of(part))).decode()}


def _block_frames(index: int, part: Part, spelling: Spelling) -> list[Frame]:
    block, pieces = _block(part, spelling), fragments(text_of(part))
    deltas: list[dict[str, Any]] = []
    if block["type"] == "text":
        block["text"] = pieces.pop(0) if pieces and "text-at-start" in spelling else ""
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    elif block["type"] == "thinking" and "whole-thinking-at-start" not in spelling:
        if "empty-thinking-delta" in spelling:
            pieces.append("")
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces]
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        block |= {"thinking": "", "signature": ""}
    elif block["type"] in ("tool_use", "server_tool_use") and "whole-input-at-start" not in spelling:
        pieces = fragments(json_text(block["input"])) if block_of(part) else pieces
        # The first fragment is empty, and a call without arguments has no other.
        pieces = [""] if block["input"] == {} else ["", *pieces]
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        block["input"] = {}
    start = _event("content_block_start", index=index, content_block=block)
    frames = [Frame(start, "text" if block.get("text") else "other")]
    for delta in deltas:
        data = _event("content_block_delta", index=index, delta=delta)
        frames.append(Frame(data, "text" if "text" in delta else "other"))
    if "no-block-stop" not in spelling:
        frames.append(Frame(_event("content_block_stop", index=index)))
    return frames


def _ending(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    reason = _stop_reason(wire, spelling)
    ending: dict[str, Any] = {"stop_reason": reason, "stop_sequence": "###" if reason == "stop_sequence" else None}
    if "few-fields" not in spelling:
        refusal = {"type": "refusal", "category": None, "explanation": None}
        ending["stop_details"] = refusal if reason == "refusal" else None
    return ending


def _stop_reason(wire: ModelReply, spelling: Spelling) -> str:
    for quirk, stop, reason in _OTHER_REASONS:
        if quirk in spelling and wire.stop is stop:
            return reason
    return rare_stop(RARE_STOPS, wire, spelling) or _STOP_REASONS[wire.stop]


def _counts(wire: ModelReply, spelling: Spelling) -> dict[str, int]:
    """`input_tokens` leaves out what was written to the cache or read from it."""
    assert wire.usage
    total = wire.usage.input_tokens
    cached = {"cache_creation_input_tokens": total // 5, "cache_read_input_tokens": total // 4}
    if "no-cache-counts" in spelling:
        cached = {}
    return {"input_tokens": total - sum(cached.values()), **cached, "output_tokens": wire.usage.output_tokens}


def _with_details(counts: dict[str, int], spelling: Spelling) -> dict[str, Any]:
    if "no-cache-counts" in spelling:
        return counts
    by_lifetime = {"ephemeral_5m_input_tokens": counts["cache_creation_input_tokens"], "ephemeral_1h_input_tokens": 0}
    return {**counts, "cache_creation": by_lifetime, "service_tier": "standard", "inference_geo": "global"}


def _thinking_count(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    """These tokens are among `output_tokens`, so a client must not add them."""
    assert wire.usage
    if "thinking-tokens" not in spelling:
        return {}
    thinks = any(part.kind == "reasoning" for part in wire.parts)
    return {"output_tokens_details": {"thinking_tokens": wire.usage.output_tokens // 2 if thinks else 0}}


def _first_usage(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    assert wire.usage
    if "recounted-usage" in spelling:
        return {"input_tokens": wire.usage.input_tokens, "output_tokens": 0}
    counts = _counts(wire, spelling)
    counts["output_tokens"] = min(1, counts["output_tokens"])  # The count only grows.
    if "late-input-usage" in spelling:
        counts = dict.fromkeys(counts, 0)
    if "growing-usage" in spelling:
        counts["input_tokens"] //= 2
    return _with_details(counts, spelling)


def _last_usage(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    counts = _counts(wire, spelling)
    output = {"output_tokens": counts["output_tokens"], **_thinking_count(wire, spelling)}
    if "output-usage-only" in spelling:
        return output
    if "null-input-usage" in spelling:
        return dict.fromkeys(counts) | output
    return counts | output
