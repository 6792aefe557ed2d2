"""Writes Ollama's chat replies."""

import re
from typing import Any

from pydantic_core import to_json

from swarm_runtime import ModelReply, Stop
from swarm_tck._util.json_values import json_object
from swarm_tck.dialects.base import Frame, Quirk, Spelling, fragments, thought_of
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest

QUIRKS = {
    "call-ids": Quirk("call ids", "calls have ids, as on newer servers"),
    "no-index": Quirk("calls", "calls have no index, as on older servers"),
    "calls-at-zero": Quirk("calls", "each call has index 0"),
    "calls-in-one-line": Quirk("call lines", "all calls come in one line"),
    "calls-with-done": Quirk("call lines", "the last line has the calls"),
    "text-with-done": Quirk("last event", "the last line has text too"),
    "answer-with-done": Quirk("last event", "the last line has the whole answer", "answer", combines=False),
    "no-last-message": Quirk("last event", "the last line has no message, unless it has calls"),
    "thinking-with-text": Quirk(
        "end of thinking", "one line has the last of the thinking and the first text", "thinking"
    ),
    "text-with-calls": Quirk("end of text", "one line has the last of the text and the first call"),
    "empty-messages": Quirk("other lines", "lines with an empty message come between the others"),
    "no-done-reason": Quirk("stop reason", "the last line has no `done_reason`"),
    "no-prompt-count": Quirk(
        "usage", "the last line has no `prompt_eval_count`, as for a cached prompt", "answer", combines=False
    ),
    "crlf": Quirk("line ends", "lines end in CRLF", is_standard=True),
    "blank-lines": Quirk("line ends", "an empty line follows each line"),
    "no-last-newline": Quirk("ending", "no newline follows the last line"),
}
_LINE_ENDS = {"crlf": b"\r\n", "blank-lines": b"\n\n"}
_DURATIONS = {"total_duration": 9000, "load_duration": 1000, "prompt_eval_duration": 3000, "eval_duration": 5000}
_GO_ESCAPES = re.compile("[<>&\u2028\u2029]")  # U+0085 stays raw, and Python takes it for a line end too


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if any(json_object(call.arguments) is None for call in wire.calls):
        return "arguments that are not a JSON object"
    if streamed and delivery.interleave and len(wire.calls) > 1:
        return "interleaved calls"
    return "" if wire.stop.whole or wire.stop is Stop.TOKEN_LIMIT else f"the stop reason {wire.stop}"


def error(status: int, message: str) -> HttpResponse:
    return HttpResponse(status, _json({"error": message}))


def stream_error(message: str, spelling: Spelling) -> bytes:
    return _json({"error": message}) + b"\n"


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    said = {"content": wire.text, "thinking": thought_of(wire), "tool_calls": _calls(wire, request, spelling)}
    return _json(_chunk(request, said) | _end(wire, spelling))


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    newline = next((end for name, end in _LINE_ENDS.items() if name in spelling), b"\n")
    *messages, final = _messages(wire, _calls(wire, request, spelling), spelling)
    if "empty-messages" in spelling:
        messages = [each for message in messages for each in ({}, message)]
    frames = [
        Frame(_json(_chunk(request, each)) + newline, "text" if "content" in each else "other") for each in messages
    ]
    last = _chunk(request, final) | _end(wire, spelling)
    if "no-last-message" in spelling and not final:
        del last["message"]
    return [*frames, Frame(_json(last) + (b"" if "no-last-newline" in spelling else newline), "end")]


def _messages(wire: ModelReply, calls: list[dict[str, Any]], spelling: Spelling) -> list[dict[str, Any]]:
    """Give what each line of a stream says. The last is that of the line with `done`."""
    thoughts: list[dict[str, Any]] = [{"thinking": piece} for piece in fragments(thought_of(wire))]
    texts: list[dict[str, Any]] = [{"content": piece} for piece in fragments(wire.text)]
    batches: list[dict[str, Any]] = [{"tool_calls": [call]} for call in calls]
    if calls and not spelling.isdisjoint(("calls-in-one-line", "calls-with-done")):
        batches = [{"tool_calls": calls}]
    if texts and not calls and "answer-with-done" in spelling:
        return [*thoughts, {"content": wire.text}]
    if "thinking-with-text" in spelling and thoughts and texts:
        texts[0] |= thoughts.pop()
    if "text-with-calls" in spelling and texts and batches:
        batches[0] |= texts.pop()
    messages = thoughts + texts + batches
    if calls and "calls-with-done" in spelling:
        return messages
    if texts and not calls and "text-with-done" in spelling:
        return messages
    return [*messages, {}]


def _json(value: object) -> bytes:
    return _GO_ESCAPES.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(value).decode()).encode()


def _chunk(request: WireRequest, said: dict[str, Any]) -> dict[str, Any]:
    message = {"role": "assistant", "content": ""} | {key: value for key, value in said.items() if value}
    return {"model": request.model, "created_at": "2026-01-01T00:00:00Z", "message": message, "done": False}


def _calls(wire: ModelReply, request: WireRequest, spelling: Spelling) -> list[dict[str, Any]]:
    calls = []
    for index, call in enumerate(wire.calls):
        place = {} if "no-index" in spelling else {"index": 0 if "calls-at-zero" in spelling else index}
        function = {**place, "name": call.name, "arguments": json_object(call.arguments)}
        call_id = call.id or (f"call_{len(request.contents):04}{index:04}" if "call-ids" in spelling else "")
        calls.append({"id": call_id, "function": function} if call_id else {"function": function})
    return calls


def _end(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    assert wire.usage
    reason = "length" if wire.stop is Stop.TOKEN_LIMIT else "stop"  # also beside calls
    counts = {"prompt_eval_count": wire.usage.input_tokens, "eval_count": wire.usage.output_tokens}
    if "no-prompt-count" in spelling:
        del counts["prompt_eval_count"]
    return {"done": True, **({} if "no-done-reason" in spelling else {"done_reason": reason}), **counts, **_DURATIONS}
