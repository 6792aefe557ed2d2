"""Writes generateContent replies."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json, to_json

from swarm_runtime import ModelReply, Part, Reasoning, Stop
from swarm_tck._util.json_values import json_object
from swarm_tck.dialects.base import Frame, Spelling, fragments
from swarm_tck.dialects.gemini.chunks import Chunks
from swarm_tck.dialects.sse import reframe, sse, sse_data
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, block_of, signature_of, signed

CRLF = b"\r\n"
_USUAL_SIGNATURE = b"\xfb\xef\xffstep signed"  # `+`, `/` and padding in base64
_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if any(json_object(call.arguments) is None for call in wire.calls):
        return "arguments that are not a JSON object"
    return "interleaved calls" if streamed and delivery.interleave and len(wire.calls) > 1 else ""


def arrange(parts: list[Part]) -> list[Part]:
    """Thoughts come first, unsigned. A reply has one signature: on its first call, else on its last text."""
    thoughts = [part for part in parts if part.kind == "reasoning"]
    said: list[Part] = [part for part in parts if part.kind != "reasoning"]
    first_call = next((at for at, part in enumerate(said) if part.kind == "call"), None)
    if thoughts or first_call is not None:
        signature = signed("", signature_of(thoughts[-1]) if thoughts else _USUAL_SIGNATURE)
        said.insert(max(len(said) - 1, 0) if first_call is None else first_call, signature)
    return [*(Reasoning(thought.text) for thought in thoughts if thought.text), *said]


def provider_blocks(number: int) -> list[dict[str, Any]]:
    return [
        {"executableCode": {"language": "PYTHON", "code": f"print({number} * 17)"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": f"{number * 17}\n"}},
    ]


def error_body(status: int, message: str, **details: dict[str, Any]) -> dict[str, Any]:
    """Write an error as all of Google's APIs do. Each detail is given under the name of its type."""
    fields: dict[str, Any] = {"code": status, "message": message, "status": _STATUSES.get(status, "INTERNAL")}
    if details:
        fields["details"] = [{"@type": f"type.googleapis.com/google.rpc.{name}"} | details[name] for name in details]
    return {"error": fields}


def error(status: int, message: str) -> HttpResponse:
    return HttpResponse(status, to_json(error_body(status, message)))


def stream_error(message: str, spelling: Spelling) -> bytes:
    if "bare-error" in spelling:
        return to_json(error_body(500, message), indent=2) + b"\n"
    return sse(error_body(500, message), newline=CRLF)


def reframe_recording(body: bytes, request: WireRequest) -> bytes:
    """A client chooses between server-sent events and one JSON array."""
    is_array = body.lstrip().startswith(b"[")
    if is_array and not request.stream_type:
        return b"".join(sse(chunk, newline=CRLF) for chunk in from_json(body))
    if request.stream_type and not is_array:
        return b"[" + b",".join(sse_data(body)) + b"]"
    return body


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    return to_json(Chunks(wire, request, spelling).holding(list(_parts(wire, request, spelling)), last=True))


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    groups = _groups(list(_parts(wire, request, spelling)), spelling)
    frames = []
    for number, parts in enumerate(groups, 1):
        last = number == len(groups)
        chunk = Chunks(wire, request, spelling).holding(parts, last=last)
        if request.stream_type:
            data = (b"[" if number == 1 else b"," + CRLF) + to_json(chunk) + (b"]" if last else b"")
        else:
            data = sse(chunk, newline=b"\n" if "lf" in spelling else CRLF)
        has_text = any(part.get("text") and not part.get("thought") for part in parts)
        frames.append(Frame(data, "end" if last else "text" if has_text else "other"))
    return frames if request.stream_type else reframe(frames, spelling)


def _groups(parts: list[dict[str, Any]], spelling: Spelling) -> list[list[dict[str, Any]]]:
    """The parts of each chunk. A text's signature usually waits for an empty part at the end."""
    pieces: list[dict[str, Any]] = []
    closing = {"text": ""}
    for part in parts:
        if "text" not in part:
            pieces.append(part)
            continue
        seal = {"thoughtSignature": part.pop("thoughtSignature")} if "thoughtSignature" in part else {}
        own = [part | {"text": piece} for piece in fragments(part["text"])]
        if own and "signature-first" in spelling:
            own[0] |= seal
        else:
            closing |= seal
        pieces += own
    groups = _grouped(pieces, spelling)
    if groups and "empty-candidate" in spelling:
        groups.insert(0, [])
    is_signed = "thoughtSignature" in closing
    if "bare-finish" in spelling:
        return [*groups, [closing], []] if is_signed else [*groups, []]
    if "part-with-finish" in spelling and groups and not is_signed:
        return groups
    return [*groups, [closing] if parts else []]


def _grouped(pieces: list[dict[str, Any]], spelling: Spelling) -> list[list[dict[str, Any]]]:
    groups: list[list[dict[str, Any]]] = []
    for piece in pieces:
        follows_call = groups and "functionCall" in groups[-1][0] and "functionCall" in piece
        if (groups and "parts-together" in spelling) or (follows_call and "calls-together" in spelling):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _parts(wire: ModelReply, request: WireRequest, spelling: Spelling) -> Iterator[dict[str, Any]]:
    seal: dict[str, Any] = {}
    for position, part in enumerate(wire.parts):
        if signature := signature_of(part):
            seal = {"thoughtSignature": b64encode(signature).decode()}
            continue
        if block := block_of(part):
            yield dict(block)
        elif part.kind == "call":
            call_id = part.id or (f"fc{len(request.contents)}x{position}" if "call-ids" in spelling else "")
            call = {"name": part.name, "args": json_object(part.arguments)} | ({"id": call_id} if call_id else {})
            yield {"functionCall": call} | seal
        else:
            yield {"text": part.text} | ({"thought": True} if part.kind == "reasoning" else {}) | seal
        seal = {}
    if seal or (not wire.parts and wire.stop is Stop.ANSWER):
        yield {"text": ""} | seal
