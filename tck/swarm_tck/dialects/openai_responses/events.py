"""Takes a whole Responses reply apart into the events of its stream."""

from itertools import groupby
from typing import Any, TypeAlias

from swarm_tck.dialects.base import Spelling, fragments, merge

Json: TypeAlias = dict[str, Any]


def event(name: str, /, **fields: Any) -> Json:
    return {"type": f"response.{name}", **fields}


def events_of(final: Json, spelling: Spelling, *, interleave: bool) -> list[Json]:
    opening: Json = final | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    events = [event("created", response=opening), event("in_progress", response=opening)]
    if "keepalive" in spelling:
        events.append({"type": "keepalive"})
    for is_call, group in groupby(enumerate(final["output"]), lambda pair: pair[1]["type"] == "function_call"):
        items = [_item_events(index, item, spelling) for index, item in group]
        merged = merge(items, interleave=interleave and is_call)
        if interleave and is_call:
            # Their fragments alternate, but no provider is known to finish a later call before an earlier one.
            merged = [each for each in merged if not each["type"].endswith(".done")]
            merged += [each for item in items for each in item if each["type"].endswith(".done")]
        events += merged
    if "empty-last-output" in spelling:
        final = final | {"output": []}
    events.append(event("completed" if "cut-in-completed" in spelling else final["status"], response=final))
    left_out = {"no-indexes": ("output_index", "sequence_number"), "no-obfuscation": ("obfuscation",)}
    absent = {name for quirk, names in left_out.items() if quirk in spelling for name in names}
    numbered = [each | {"sequence_number": number} for number, each in enumerate(events)]
    return [{name: value for name, value in each.items() if name not in absent} for each in numbered]


def _deltas(name: str, text: str, **fields: Any) -> list[Json]:
    return [event(f"{name}.delta", delta=piece, obfuscation="x7Q", **fields) for piece in fragments(text)]


def _item_events(index: int, item: Json, spelling: Spelling) -> list[Json]:
    inner = [each for at, part in enumerate(item.get("summary", ())) for each in _summary_events(at, part)]
    inner += [each for at, part in enumerate(item.get("content", ())) for each in _content_events(at, part, spelling)]
    begun: Json = {name: [] for name in ("summary", "content") if name in item}
    if item["type"] == "reasoning":
        # As the SDK warns, the encrypted content is whole only once the item is done.
        begun["encrypted_content"] = item["encrypted_content"][:24]
    else:
        begun["status"] = "in_progress"
    if item["type"] == "function_call":
        begun["arguments"] = ""
        inner = _argument_events(item, spelling)
    events = [event("output_item.added", item=item | begun), *(each | {"item_id": item["id"]} for each in inner)]
    if "no-item-done" not in spelling:
        events.append(event("output_item.done", item=item))
    return [each | {"output_index": index} for each in events]


def _argument_events(call: Json, spelling: Spelling) -> list[Json]:
    if "calls-in-items" in spelling:
        return []
    deltas = [] if "whole-calls" in spelling else _deltas("function_call_arguments", call["arguments"])
    named = {} if "unnamed-arguments" in spelling else {"name": call["name"]}
    return [*deltas, event("function_call_arguments.done", arguments=call["arguments"], **named)]


def _summary_events(index: int, part: Json) -> list[Json]:
    events = [
        event("reasoning_summary_part.added", part=part | {"text": ""}),
        *_deltas("reasoning_summary_text", part["text"]),
        event("reasoning_summary_text.done", text=part["text"]),
        event("reasoning_summary_part.done", part=part),
    ]
    return [each | {"summary_index": index} for each in events]


def _content_events(index: int, part: Json, spelling: Spelling) -> list[Json]:
    name = part["type"]
    field = "refusal" if name == "refusal" else "text"
    extra: Json = {"logprobs": []} if name == "output_text" else {}
    events = [
        event("content_part.added", part=part | {field: ""}),
        *([] if "whole-text" in spelling else _deltas(name, part[field], **extra)),
        event(f"{name}.done", **{field: part[field]}, **extra),
        event("content_part.done", part=part),
    ]
    return [each | {"content_index": index} for each in events]
