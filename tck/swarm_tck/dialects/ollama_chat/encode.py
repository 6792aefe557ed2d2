"""Writes Ollama's chat replies."""

import re
from typing import Any

from pydantic_core import to_json

from swarm_runtime import Stop
from swarm_tck.dialect import Frame, fragments, json_object
from swarm_tck.wire import WireReply, WireRequest

HABITS = {
    "call-ids": "calls have ids, as on newer servers",
    "no-index": "calls have no index, as on older servers",
    "calls-at-zero": "each call has index 0",
    "calls-in-one-line": "all calls come in one line",
    "calls-with-done": "the last line has the calls",
    "text-with-done": "the last line has text too",
    "no-done-reason": "the last line has no `done_reason`",
    "crlf": "lines end in CRLF",
    "blank-lines": "an empty line follows each line",
    "no-last-newline": "no newline follows the last line",
}
_LINE_ENDS = {"crlf": b"\r\n", "blank-lines": b"\n\n"}
_GO_ESCAPES = re.compile("[<>&\u2028\u2029]")  # U+0085 stays raw, and Python takes it for a line end too


def error(message: str) -> bytes:
    return _json({"error": message})


def reply(wire: WireReply, request: WireRequest, habit: str) -> bytes:
    return _json(_chunk(request, wire.text, _thought(wire), _calls(wire, request, habit)) | _end(wire, habit))


def stream(wire: WireReply, request: WireRequest, habit: str) -> list[Frame]:
    newline = _LINE_ENDS.get(habit, b"\n")
    texts, calls = fragments(wire.text), _calls(wire, request, habit)
    last_text = texts.pop() if habit == "text-with-done" and texts and not calls else ""
    last_calls, calls = (calls, []) if habit == "calls-with-done" else ([], calls)
    batches = [calls] if habit == "calls-in-one-line" and calls else [[call] for call in calls]
    last = _json(_chunk(request, last_text, calls=last_calls) | _end(wire, habit))
    return [
        *(Frame(_json(_chunk(request, thought=piece)) + newline) for piece in fragments(_thought(wire))),
        *(Frame(_json(_chunk(request, piece)) + newline, "text") for piece in texts),
        *(Frame(_json(_chunk(request, calls=batch)) + newline) for batch in batches),
        Frame(last if habit == "no-last-newline" else last + newline, "end"),
    ]


def _json(value: object) -> bytes:
    return _GO_ESCAPES.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(value).decode()).encode()


def _chunk(request: WireRequest, text: str = "", thought: str = "", calls: object = None) -> dict[str, Any]:
    optional = {key: value for key, value in (("thinking", thought), ("tool_calls", calls)) if value}
    message = {"role": "assistant", "content": text, **optional}
    return {"model": request.model, "created_at": "2026-01-01T00:00:00Z", "message": message, "done": False}


def _thought(wire: WireReply) -> str:
    return "".join(part.text for part in wire.parts if part.kind == "reasoning")


def _calls(wire: WireReply, request: WireRequest, habit: str) -> list[dict[str, Any]]:
    calls = []
    for index, call in enumerate(wire.calls):
        place = {} if habit == "no-index" else {"index": 0 if habit == "calls-at-zero" else index}
        function = {**place, "name": call.name, "arguments": json_object(call.text)}
        call_id = call.id or (f"call_{len(request.items):04}{index:04}" if habit == "call-ids" else "")
        calls.append({"id": call_id, "function": function} if call_id else {"function": function})
    return calls


def _end(wire: WireReply, habit: str) -> dict[str, Any]:
    assert wire.usage
    reason = "length" if wire.stop is Stop.TOKEN_LIMIT else "stop"  # also beside calls
    counts = {"prompt_eval_count": wire.usage.input_tokens, "eval_count": wire.usage.output_tokens}
    return {"done": True, **({} if habit == "no-done-reason" else {"done_reason": reason}), **counts}
