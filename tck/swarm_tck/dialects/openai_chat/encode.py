"""Writes Chat Completions replies."""

from pydantic_core import to_json

from swarm_runtime import ModelReply, Stop
from swarm_tck.dialects.base import Frame, Spelling
from swarm_tck.dialects.openai_chat import messages
from swarm_tck.dialects.openai_chat.messages import Json
from swarm_tck.dialects.openai_chat.vendors import FILTER_RESULTS, PROMPT_FILTER, X_GROQ, vendor_of
from swarm_tck.dialects.sse import reframe, sse
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest

_FINISH_REASONS = {
    Stop.TOOL_CALLS: "tool_calls",
    Stop.TOKEN_LIMIT: "length",
    Stop.REFUSAL: "content_filter",
    Stop.UNKNOWN: "insufficient_system_resource",
}
_OWN_FINISH_REASONS = {
    ("model-length", Stop.TOKEN_LIMIT): "model_length",
    ("function-call", Stop.TOOL_CALLS): "function_call",
    ("stop-with-calls", Stop.TOOL_CALLS): "stop",
    ("eos-finish", Stop.ANSWER): "eos",
}
_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}
_CREATED = 1767225600
_CHUNK = "chat.completion.chunk"
_BLANK_ENVELOPE: Json = {"id": "", "object": "", "created": 0, "model": ""}


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if wire.stop is Stop.UNKNOWN and "unknown-finish" not in delivery.spelling:
        return "an unknown stop reason, which only other vendors are known to send"
    return "a reply marked malformed" if wire.stop is Stop.MALFORMED else ""


def provider_blocks(number: int) -> list[Json]:
    """All that shows of a search is the pages that the answer cites."""
    page = {"url": "https://example.com/", "title": "A page", "start_index": 0, "end_index": 3}
    return [{"type": "url_citation", "url_citation": page}]


def error(status: int, message: str) -> HttpResponse:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    details = {"message": message, "type": kind, "param": None, "code": _ERROR_CODES.get(status)}
    return HttpResponse(status, to_json({"error": details}))


def stream_error(message: str, spelling: Spelling) -> bytes:
    if "error-event" in spelling:
        return sse({"error": {"message": message, "type": "internal_server_error", "status_code": 500}}, "error")
    if "error-in-chunk" in spelling:
        envelope = {"id": "chatcmpl-0", "object": _CHUNK, "created": _CREATED, "model": "scripted"}
        choice = _choice({"delta": {"role": "assistant", "content": ""}}, None, spelling)
        return sse(envelope | {"error": {"code": 502, "message": message}, "choices": [choice]}) + sse(b"[DONE]")
    return sse(error(500, message).body) + sse(b"[DONE]")


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    choice = _choice({"message": messages.message(wire, spelling)}, _finish_reason(wire, spelling), spelling)
    said = {"choices": [choice], "usage": _usage(wire, spelling)}
    return to_json({**_envelope(request, "chat.completion", spelling), **said, **vendor_of(spelling).reply})


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    vendor, usage = vendor_of(spelling), _usage(wire, spelling)
    wants_usage = bool((request.body.get("stream_options") or {}).get("include_usage"))
    envelope = {
        **_envelope(request, _CHUNK, spelling),
        **vendor.chunk,
        **_early_usage(usage, spelling, wanted=wants_usage),
    }

    def chunk(delta: Json, finish_reason: str | None = None) -> Json:
        return envelope | {"choices": [_choice({"delta": delta}, finish_reason, spelling)]}

    *deltas, last = messages.deltas(wire, delivery)
    frames = _opening(envelope, spelling)
    frames += [Frame(sse(chunk(delta)), "text" if messages.has_text(delta) else "other") for delta in deltas]
    frames += [Frame(sse(each)) for each in _annotations(wire, spelling)]

    reason = _finish_reason(wire, spelling)
    finish = {**chunk(last, reason), **vendor.last_chunk}
    if spelling & {"usage-with-finish", "growing-usage"}:
        finish["usage"] = usage
    if "usage-in-x-groq" in spelling or "x_groq" in finish:
        finish["x_groq"] = {"id": X_GROQ["id"], "usage": usage}
    frames.append(Frame(sse(finish), "other" if "error-finish" in spelling else "end"))

    rest = _annotations(wire, spelling)
    if "finish-twice" in spelling:
        rest.append(chunk({"content": ""}, reason) | ({"usage": usage} if finish.get("usage") else {}))
    if "usage-with-choice" in spelling:
        rest.append(chunk({"role": "assistant", "content": ""}) | {"usage": usage})
    elif wants_usage and "usage-with-finish" not in spelling:
        rest.append(envelope | {"choices": [], "usage": usage})
    frames += [Frame(sse(each), "end") for each in rest]
    if "no-done" not in spelling:
        frames.append(Frame(sse(b"[DONE]"), "end"))
    return reframe(frames, spelling)


def _envelope(request: WireRequest, kind: str, spelling: Spelling) -> Json:
    if "bare-envelope" in spelling:
        return {}
    return {"id": f"chatcmpl-{len(request.contents)}", "object": kind, "created": _CREATED, "model": request.model}


def _choice(said: Json, finish_reason: str | None, spelling: Spelling) -> Json:
    choice = {"index": 0, **said, **vendor_of(spelling).choice, "finish_reason": finish_reason}
    if "native_finish_reason" in choice:
        choice["native_finish_reason"] = finish_reason
    return choice


def _opening(envelope: Json, spelling: Spelling) -> list[Frame]:
    frames = [Frame(b"retry: 3000\n\n")] if "empty-event" in spelling else []
    if "empty-first-chunk" in spelling:
        frames.append(Frame(sse(envelope | {"choices": []})))
    if "filter-first-chunk" in spelling:
        frames.append(Frame(sse({**_BLANK_ENVELOPE, "choices": [], **PROMPT_FILTER})))
    return frames


def _annotations(wire: ModelReply, spelling: Spelling) -> list[Json]:
    """Azure's asynchronous filter reports on text that has already been sent."""
    if "filter-chunks" not in spelling:
        return []
    offsets = {"check_offset": 0, "start_offset": 0, "end_offset": len(wire.text)}
    results = {"content_filter_results": FILTER_RESULTS, "content_filter_offsets": offsets}
    return [_BLANK_ENVELOPE | {"choices": [{"index": 0, "finish_reason": None, **results}]}]


def _finish_reason(wire: ModelReply, spelling: Spelling) -> str:
    if "no-finish-reason" in spelling:
        return ""
    if "error-finish" in spelling:
        return "error"
    for (name, stop), own in _OWN_FINISH_REASONS.items():
        if name in spelling and stop is wire.stop:
            return own
    if wire.stop is Stop.REFUSAL and wire.text and "filtered-text" not in spelling:
        return "stop"
    return _FINISH_REASONS.get(wire.stop, "stop")


def _early_usage(usage: Json, spelling: Spelling, *, wanted: bool) -> Json:
    """Give what the chunks before the end say of usage."""
    if "usage-on-each-chunk" in spelling:
        return {"usage": usage}
    if "growing-usage" in spelling:
        return {"usage": {"prompt_tokens": usage["prompt_tokens"], "completion_tokens": None, "total_tokens": None}}
    return {"usage": None} if wanted else {}


def _usage(wire: ModelReply, spelling: Spelling) -> Json:
    assert wire.usage
    read, written = wire.usage.input_tokens, wire.usage.output_tokens
    totals = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {**totals, **vendor_of(spelling).usage(wire.usage)}
