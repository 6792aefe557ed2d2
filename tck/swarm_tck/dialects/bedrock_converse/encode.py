"""Writes Converse replies."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from string import ascii_letters
from typing import Any

from pydantic_core import to_json

from swarm_runtime import ModelReply, Part, Reasoning, Stop, Text, ToolCall
from swarm_tck._util.json_values import json_object, json_text
from swarm_tck.dialects.base import UNKNOWN_REASON, Frame, Quirk, Spelling, fragments, rare_stop, redacted
from swarm_tck.dialects.bedrock_converse import eventstream
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest, block_of, signature_of

QUIRKS = {
    "empty-text-block": Quirk("empty text", "a block of empty text comes first"),
    "whole-input": Quirk("calls", "each call's input comes in one piece"),
    "typed-calls": Quirk("optional fields", "each call has the type `tool_use`"),
    "dotted-ids": Quirk("call ids", "call ids have the form `functions.name:0`"),
    "end-turn-with-calls": Quirk("stop reason", "`stopReason` is `end_turn` beside tool calls"),
    "stop-sequence": Quirk("stop reason", "an answer ends at a stop sequence"),
    "unsigned-reasoning": Quirk("reasoning", "reasoning comes without a signature"),
    "signature-only": Quirk("reasoning", "`reasoningText` has a signature and no text", "signature-only"),
    "unknown-event": Quirk("other events", "an event of a type that clients don't know yet"),
    "no-cache-counts": Quirk("usage fields", "the usage has no counts for the cache"),
    "repeated-cache-counts": Quirk("usage fields", "each count for the cache comes under a second name too"),
    "no-block-stop": Quirk("blocks", "no `contentBlockStop` closes a block"),
    "early-metadata": Quirk("ending", "`metadata` comes before `messageStop`"),
    "model-stream-error": Quirk("failure", "the stream ends in a `modelStreamErrorException`", "error"),
    "unavailable-in-stream": Quirk("failure", "the stream ends in a `serviceUnavailableException`", "error"),
}
_STOP_REASONS = {
    Stop.ANSWER: "end_turn",
    Stop.TOOL_CALLS: "tool_use",
    Stop.TOKEN_LIMIT: "max_tokens",
    Stop.REFUSAL: "content_filtered",
    Stop.MALFORMED: "malformed_tool_use",
    Stop.UNKNOWN: UNKNOWN_REASON,
}
RARE_STOPS = {
    "model_context_window_exceeded": Stop.TOKEN_LIMIT,
    "malformed_model_output": Stop.MALFORMED,
    "content_filtered": Stop.REFUSAL,
}
_ERROR_TYPES = {
    401: "UnrecognizedClientException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}


def cannot(wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if not all(call.id for call in wire.calls):
        return "a call without an id"
    if streamed:
        return "interleaved calls" if delivery.interleave else ""
    broken = any(json_object(call.arguments) is None for call in wire.calls)
    return "arguments that are not a JSON object, unless streamed" if broken else ""


def provider_blocks(number: int) -> list[dict[str, Any]]:
    call = {"toolUseId": f"tooluse_own{number:04}", "name": "nova_code_interpreter", "type": "server_tool_use"}
    result = {"toolUseId": call["toolUseId"], "type": "nova_code_interpreter_result", "status": "success"}
    return [
        {"toolUse": call | {"input": {"snippet": "3 * 17"}}},
        {"toolResult": result | {"content": [{"json": {"stdOut": "51"}}]}},
    ]


def stream_error(message: str, spelling: Spelling) -> bytes:
    if "model-stream-error" in spelling:
        return exception("modelStreamErrorException", message)
    if "unavailable-in-stream" in spelling:
        return exception("serviceUnavailableException", message)
    return exception("internalServerException", message)


def exception(name: str, message: str) -> bytes:
    return eventstream.pack("exception", name, to_json({"message": message}))


def error(status: int, message: str) -> HttpResponse:
    kind = _ERROR_TYPES.get(status, "InternalServerException" if status >= 500 else "ValidationException")
    headers = {"content-type": "application/json", "x-amzn-errortype": kind}
    return HttpResponse(status, to_json({"message": message}), headers)


def reply(wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes:
    message = {"role": "assistant", "content": [_block(part, spelling) for part in _parts(wire, spelling)]}
    return to_json(
        {"output": {"message": message}, "stopReason": _stop_reason(wire, spelling), **_metadata(wire, spelling)}
    )


def stream(wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
    spelling = delivery.spelling
    frames = [Frame(_event("messageStart", {"role": "assistant"}))]
    frames += [Frame(_event("futureEvent", {}))] if "unknown-event" in spelling else []
    for index, part in enumerate(_parts(wire, spelling)):
        place = {"contentBlockIndex": index}
        if start := _start(part, spelling):
            frames.append(Frame(_event("contentBlockStart", place | {"start": start})))
        for delta in _deltas(part, spelling):
            data = _event("contentBlockDelta", place | {"delta": delta})
            frames.append(Frame(data, "text" if delta.get("text") else "other"))
        if "no-block-stop" not in spelling:
            frames.append(Frame(_event("contentBlockStop", place)))
    stop = Frame(_event("messageStop", {"stopReason": _stop_reason(wire, spelling)}), "end")
    metadata = _event("metadata", _metadata(wire, spelling))
    if "early-metadata" in spelling:
        return [*frames, Frame(metadata), stop]
    return [*frames, stop, Frame(metadata, "end")]


def _event(name: str, payload: dict[str, Any]) -> bytes:
    return eventstream.pack("event", name, to_json(payload | {"p": ascii_letters[: len(name)]}))


def _parts(wire: ModelReply, spelling: Spelling) -> Sequence[Part]:
    extra: dict[str, Part] = {"empty-text-block": Text(""), "unsigned-reasoning": Reasoning("A simple matter.")}
    return [*(part for name, part in extra.items() if name in spelling), *wire.parts]


def _start(part: Part, spelling: Spelling) -> dict[str, Any]:
    if block := block_of(part):
        [(kind, value)] = block.items()
        return {kind: {name: each for name, each in value.items() if name not in ("input", "content")}}
    return {"toolUse": _call(part, spelling)} if part.kind == "call" else {}


def _block(part: Part, spelling: Spelling) -> dict[str, Any]:
    if block := block_of(part):
        return block
    if part.kind == "call":
        return {"toolUse": _call(part, spelling) | {"input": json_object(part.arguments)}}
    if part.kind == "reasoning":
        seal = _seal(part, spelling)
        if "redactedContent" in seal:
            return {"reasoningContent": seal}
        return {"reasoningContent": {"reasoningText": {"text": part.text} | seal}}
    return {"text": part.text}


def _deltas(part: Part, spelling: Spelling) -> Iterator[dict[str, Any]]:
    if (block := block_of(part)) and "toolUse" in block:
        yield {"toolUse": {"input": json_text(block["toolUse"]["input"])}}
    elif block:
        yield {"toolResult": block["toolResult"]["content"]}
    elif part.kind == "call":
        pieces = [part.arguments] if "whole-input" in spelling else ["", *fragments(part.arguments)]
        yield from ({"toolUse": {"input": piece}} for piece in pieces)
    elif part.kind == "reasoning":
        yield from ({"reasoningContent": {"text": piece}} for piece in fragments(part.text))
        yield from [{"reasoningContent": _seal(part, spelling)}] if signature_of(part) else []
    else:
        yield from ({"text": piece} for piece in [*fragments(part.text), ""])


def _seal(thought: Reasoning, spelling: Spelling) -> dict[str, str]:
    if not thought.text and "signature-only" not in spelling:
        # The provider's blob is printable, and some clients count on that.
        return {"redactedContent": b64encode(redacted(signature_of(thought), as_text=True)).decode()}
    return {"signature": b64encode(signature_of(thought)).decode()} if signature_of(thought) else {}


def _call(call: ToolCall, spelling: Spelling) -> dict[str, Any]:
    call_id = f"functions.{call.name}:{call.id.removeprefix('tooluse_')}" if "dotted-ids" in spelling else call.id
    return {"toolUseId": call_id, "name": call.name} | ({"type": "tool_use"} if "typed-calls" in spelling else {})


def _stop_reason(wire: ModelReply, spelling: Spelling) -> str:
    if rare := rare_stop(RARE_STOPS, wire, spelling):
        return rare
    if wire.stop is Stop.REFUSAL and wire.text:
        return "guardrail_intervened"
    if wire.stop is Stop.ANSWER and "stop-sequence" in spelling:
        return "stop_sequence"
    if wire.stop is Stop.TOOL_CALLS and "end-turn-with-calls" in spelling:
        return "end_turn"
    return _STOP_REASONS[wire.stop]


def _metadata(wire: ModelReply, spelling: Spelling) -> dict[str, Any]:
    """`inputTokens` leaves out what was written to the cache or read from it."""
    assert wire.usage
    read, written = wire.usage.input_tokens, wire.usage.output_tokens
    cached = {"cacheReadInputTokens": read // 4, "cacheWriteInputTokens": read // 8}
    if "no-cache-counts" in spelling:
        cached = {}
    counts = {"inputTokens": read - sum(cached.values()), "outputTokens": written, "totalTokens": read + written}
    usage: dict[str, Any] = counts | cached
    if "repeated-cache-counts" in spelling:
        usage |= {name.replace("Tokens", "TokenCount"): count for name, count in cached.items()}
        usage["serverToolUsage"] = {}
    return {"usage": usage, "metrics": {"latencyMs": 1}}
