"""Writes Responses replies."""

from pydantic_core import to_json

from swarm_runtime import ModelReply, Part, Reasoning, Stop, Text, Usage
from swarm_tck.dialects.base import UNKNOWN_REASON, Frame, Spelling, fragments, rare_stop
from swarm_tck.dialects.openai_responses import ids
from swarm_tck.dialects.openai_responses.events import Json, event, events_of
from swarm_tck.dialects.openai_responses.quirks import RARE_STOPS
from swarm_tck.dialects.sse import reframe, sse
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, block_of, signature_of, signed, text_of

_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded", 500: "server_error"}
_ENDS = ("response.completed", "response.incomplete")
_TEXT_DELTAS = ("response.output_text.delta", "response.refusal.delta")
# OpenAI's specification requires these of every response. They repeat a request's settings, which no client reads.
_REQUIRED: Json = {
    "object": "response",
    "created_at": 1767225600,
    "error": None,
    "incomplete_details": None,
    "instructions": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "temperature": 1.0,
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
}
_FILTER_RESULTS: list[Json] = [
    {
        "blocked": False,
        "source_type": source,
        "content_filter_raw": [],
        "content_filter_results": {"violence": {"filtered": False, "severity": "safe"}},
        "content_filter_offsets": {"check_offset": 0, "start_offset": 0, "end_offset": 12},
    }
    for source in ("prompt", "completion")
]


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if wire.stop is Stop.MALFORMED:
        return "a reply marked malformed"
    return "" if all(call.id for call in wire.calls) else "a call without an id"


def arrange(parts: list[Part]) -> list[Part]:
    """Any order can be sent, but a signature must fit in an item's id."""
    return [signed(p.text, ids.make("rs", signature_of(p)).encode()) if p.kind == "reasoning" else p for p in parts]


def provider_blocks(number: int) -> list[Json]:
    action = {"type": "search", "query": "parcel delays today"}
    return [{"id": f"ws_tck{number:04}", "type": "web_search_call", "status": "completed", "action": action}]


def error(status: int, message: str) -> HttpResponse:
    return HttpResponse(status, to_json({"error": _details(status, message)}))


def _details(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"message": message, "type": kind, "param": None, "code": _ERROR_CODES.get(status)}


def stream_error(message: str, spelling: Spelling) -> bytes:
    return failure_events(_details(500, message), spelling)


def failure_events(details: Json, spelling: Spelling = frozenset()) -> bytes:
    """The SDK's type of the `error` event has the details at the top, and real servers put them under `error`."""
    brief = {"code": details["code"], "message": details["message"]}
    response: Json = _REQUIRED | {"id": "resp_failed", "model": "", "status": "failed", "output": [], "usage": None}
    failed = event("failed", response=response | {"error": brief})
    flat, nested = details | {"type": "error"}, {"type": "error", "error": details}
    orders = {
        "failed-alone": [failed],
        "error-alone": [nested],
        "flat-error": [flat],
        "failed-before-error": [event("failed", response=response), nested],
    }
    events = next((order for quirk, order in orders.items() if quirk in spelling), [flat | nested, failed])
    frames = [_frame(each | {"sequence_number": number}, spelling) for number, each in enumerate(events, 98)]
    return b"".join(frame.data for frame in reframe(frames, spelling))


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    return to_json(_response(wire, request, spelling))


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    events = events_of(_response(wire, request, spelling), spelling, interleave=delivery.interleave)
    frames = [_frame(each, spelling) for each in events]
    if "done-marker" in spelling:
        frames.append(Frame(sse(b"[DONE]"), "end"))
    return reframe(frames, spelling)


def _frame(each: Json, spelling: Spelling) -> Frame:
    name = each["type"]
    data = sse(each, "" if "no-event-lines" in spelling else name)
    return Frame(data, "end" if name in _ENDS else "text" if name in _TEXT_DELTAS else "other")


def _response(wire: ModelReply, request: WireRequest, spelling: Spelling) -> Json:
    assert wire.usage
    # Lengths, not texts: those hold the case's token, and a recording must come out the same each time.
    seed = [len(text_of(value)) for _, value in request.contents], wire.parts
    response_id = ids.make("resp", seed)
    output: list[Json] = []
    is_empty_answer = wire.stop is Stop.ANSWER and not wire.parts
    for at, part in enumerate([Text("")] if is_empty_answer else wire.parts):
        after = output[-1]["id"] if output and output[-1]["type"] == "reasoning" else ""
        item_id = ids.make("fc" if part.kind == "call" else "msg", (response_id, at), after)
        output.append(_item(wire, part, item_id, spelling))
    reason = _why_incomplete(wire, spelling)
    if reason and output and "cut-item-completed" not in spelling:
        output[-1]["status"] = "incomplete"
    response = {"id": response_id, **_REQUIRED, "model": request.model, "status": "completed", "output": output}
    if reason:
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if "filter-results" in spelling:
        response["content_filters"] = _FILTER_RESULTS
    return response | {"usage": _usage(wire.usage, spelling)}


def _why_incomplete(wire: ModelReply, spelling: Spelling) -> str:
    if wire.stop is Stop.REFUSAL and ("filtered-text" in spelling or not wire.text):
        return "content_filter"
    usual = {Stop.TOKEN_LIMIT: "max_output_tokens", Stop.UNKNOWN: UNKNOWN_REASON}.get(wire.stop, "")
    return rare_stop(RARE_STOPS, wire, spelling) or usual


def _usage(usage: Usage, spelling: Spelling) -> Json:
    read, written = usage.input_tokens, usage.output_tokens
    totals: Json = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    if "no-usage-details" in spelling:
        return totals
    cache = {"cached_tokens": read // 4}
    if "no-cache-writes" not in spelling:
        cache["cache_write_tokens"] = read // 8
    return totals | {"input_tokens_details": cache, "output_tokens_details": {"reasoning_tokens": written // 4}}


def _item(wire: ModelReply, part: Part, item_id: str, spelling: Spelling) -> Json:
    if block := block_of(part):
        return dict(block)
    if part.kind == "reasoning":
        return _reasoning(part, spelling)
    if part.kind == "call":
        call = {"call_id": part.id, "name": part.name, "arguments": part.arguments}
        return {"id": item_id, "type": "function_call", "status": "completed", **call}
    texts = fragments(part.text) if "several-parts" in spelling and part.text else [part.text]
    content: list[Json] = [{"type": "output_text", "text": text, "annotations": [], "logprobs": []} for text in texts]
    if wire.stop is Stop.REFUSAL and "filtered-text" not in spelling:
        content = [{"type": "refusal", "refusal": part.text}]
    message = {"id": item_id, "type": "message", "status": "completed", "role": "assistant", "content": content}
    if "answer-phase" in spelling and not wire.calls:
        message["phase"] = "final_answer"
    return message


def _reasoning(part: Reasoning, spelling: Spelling) -> Json:
    own_id = signature_of(part).decode()
    item: Json = {"id": own_id, "type": "reasoning", "summary": [], "encrypted_content": ids.seal(own_id)}
    if "no-summary" in spelling:
        item["content"] = []
    elif "raw-reasoning" in spelling and part.text:
        item["content"] = [{"type": "reasoning_text", "text": part.text}]
    elif part.text:
        texts = fragments(part.text) if "summary-parts" in spelling else [part.text]
        item["summary"] = [{"type": "summary_text", "text": text} for text in texts]
    return item
