"""Writes what the model says in a Chat Completions reply: as one message, or as the deltas of a stream."""

from typing import Any, TypeAlias

from swarm_runtime import ModelReply, Stop, ToolCall
from swarm_tck._util.json_values import json_object
from swarm_tck.dialects.base import Spelling, fragments, merge, thought_of
from swarm_tck.dialects.openai_chat import reasoning
from swarm_tck.dialects.openai_chat.vendors import vendor_of
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import block_of

Json: TypeAlias = dict[str, Any]
_NULLS = dict.fromkeys(("content", "reasoning_content", "tool_calls"))


def message(wire: ModelReply, spelling: Spelling) -> Json:
    vendor = vendor_of(spelling)
    said = _joined(reasoning.on_message(thought_of(wire), spelling), _text(wire, wire.text, spelling))
    if wire.calls:
        places = [{"index": index} if vendor.numbers_calls else {} for index in range(len(wire.calls))]
        calls = [place | _whole_call(call, spelling) for place, call in zip(places, wire.calls, strict=True)]
        said |= _calls(calls, spelling)
    unused = _NULLS if "null-fields" in spelling else {}
    no_text = vendor.beside_calls if wire.calls else {"content": ""}
    return {"role": "assistant", **unused, **no_text, **vendor.message, **said, **_citations(wire)}


def deltas(wire: ModelReply, delivery: Delivery) -> list[Json]:
    """The last delta is that of the chunk with the finish reason."""
    spelling = delivery.spelling
    texts = [_text(wire, piece, spelling) for piece in fragments(wire.text)]
    found: list[Json] = []
    for part in (reasoning.deltas(thought_of(wire), spelling), texts, _call_deltas(wire, delivery)):
        if "shared-deltas" in spelling and found and part:
            found[-1] = _joined(found[-1], part.pop(0))
        found += part
    if citations := _citations(wire):
        found.append(citations)
    ends_with_part = "calls-with-finish" in spelling if wire.calls else "text-with-finish" in spelling and wire.text
    if not ends_with_part:
        found.append(dict(vendor_of(spelling).closing))
    found = _with_role(found, spelling)
    return [_NULLS | delta for delta in found] if "null-fields" in spelling else found


def has_text(delta: Json) -> bool:
    content = delta.get("content") or delta.get("refusal")
    return any(part["type"] == "text" for part in content) if isinstance(content, list) else bool(content)


def _citations(wire: ModelReply) -> Json:
    blocks = [block for part in wire.parts if (block := block_of(part))]
    return {"annotations": blocks} if blocks else {}


def _with_role(found: list[Json], spelling: Spelling) -> list[Json]:
    if "no-role" in spelling:
        return found
    opening = {"role": "assistant", **vendor_of(spelling).opening}
    if "role-on-each-delta" in spelling:
        return [{"role": "assistant", "content": ""} | delta for delta in [opening, *found]]
    if "role-with-first-part" in spelling:
        return [opening | found[0], *found[1:]]
    if "null-opening" in spelling:
        opening["content"] = None
    return [opening, *found]


def _joined(first: Json, second: Json) -> Json:
    """Text that follows a thinking part becomes a part too."""
    parts, text = first.get("content"), second.get("content")
    if isinstance(parts, list) and text:
        return first | second | {"content": parts + (text if isinstance(text, list) else [_text_part(text)])}
    return first | second


def _text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def _text(wire: ModelReply, text: str, spelling: Spelling) -> Json:
    if not text:
        return {}
    if wire.stop is Stop.REFUSAL and "filtered-text" not in spelling:
        return {"content": None, "refusal": text}
    said: Json = {"content": text}
    if spelling & {"content-parts", "several-parts"}:
        said["content"] = [_text_part(piece) for piece in (fragments(text) if "several-parts" in spelling else [text])]
    if "empty-call-list" in spelling:
        said["tool_calls"] = []
    if "blank-function-call" in spelling:
        said["function_call"] = {"name": "", "arguments": ""}
    return said


def _calls(calls: list[Json], spelling: Spelling) -> Json:
    return {"function_call": calls[0]["function"]} if "function-call" in spelling else {"tool_calls": calls}


def _whole_call(call: ToolCall, spelling: Spelling) -> Json:
    whole = _call(call, json_object(call.arguments) if "object-arguments" in spelling else call.arguments, spelling)
    if not call.arguments and vendor_of(spelling).omits_empty_arguments:
        del whole["function"]["arguments"]
    return whole


def _call(call: ToolCall, arguments: object, spelling: Spelling) -> Json:
    typed = {"type": "function"} if vendor_of(spelling).types_calls and "no-role" not in spelling else {}
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, **typed, "function": function, **reasoning.on_call(spelling)}


def _call_deltas(wire: ModelReply, delivery: Delivery) -> list[Json]:
    spelling = delivery.spelling
    calls = [_call_fragments(index, call, spelling) for index, call in enumerate(wire.calls)]
    pieces = merge(calls, interleave=delivery.interleave)
    if pieces and "calls-in-one-chunk" in spelling:
        return [_calls(pieces, spelling)]
    return [_calls([piece], spelling) for piece in pieces]


def _call_fragments(index: int, call: ToolCall, spelling: Spelling) -> list[Json]:
    if spelling & {"whole-calls", "whole-calls-at-zero", "calls-in-one-chunk", "object-arguments"}:
        return [{"index": 0 if "whole-calls-at-zero" in spelling else index} | _whole_call(call, spelling)]
    place: Json = {"index": None, "id": call.id} if "no-index" in spelling else {"index": index}
    pieces = fragments(call.arguments)
    start = pieces.pop(0) if pieces and "arguments-with-name" in spelling else ""
    return [place | _call(call, start, spelling), *(place | _later_fragment(piece, spelling) for piece in pieces)]


def _later_fragment(arguments: str, spelling: Spelling) -> Json:
    if "empty-id" in spelling:
        return {"id": "", "function": {"name": "", "arguments": arguments}}
    if "empty-type" in spelling:
        return {"id": "", "type": "", "function": {"name": "", "arguments": arguments}}
    if "null-id" in spelling:
        return {"id": None, "type": None, "function": {"name": None, "arguments": arguments}}
    return {"function": {"arguments": arguments}}
