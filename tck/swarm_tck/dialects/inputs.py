"""Reads what the dialects share in a request's media and settings."""

from base64 import b64decode
from collections.abc import Iterable
from typing import Any

from swarm_runtime.media import usual_type
from swarm_runtime.messages import InputPart
from swarm_tck.dialects.base import string
from swarm_tck.model.wire import WireMedia, WireResult, WireTool


def inline_media(media_type: object, data: object) -> WireMedia:
    """Text that is not standard base64 is kept as it is, and so differs from the bytes that were meant."""
    text = string(data, "a file's data")
    try:
        decoded = b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        decoded = text.encode()
    return WireMedia(usual_type(string(media_type, "a media type")), decoded)


def linked_media(media_type: str, address: object) -> WireMedia:
    """The address is a URL, a `data:` URL or the id of an upload."""
    url = string(address, "a file's URL")
    if url.startswith("data:") and ";base64," in url[:200]:
        named_type, _, data = url.removeprefix("data:").partition(";base64,")
        return inline_media(named_type, data)
    return WireMedia(media_type, url=url)


def result_of(call_id: str, name: str, parts: Iterable[InputPart], **flags: Any) -> WireResult:
    parts = tuple(parts)
    if any(part.kind == "media" for part in parts):
        return WireResult(call_id, name, "", parts=parts, **flags)
    return WireResult(call_id, name, "".join([part.text for part in parts if part.kind == "text"]), **flags)


def answer_schema(schema: Any) -> WireTool | None:
    return WireTool("", "", dict(schema)) if schema else None


def reasoning_of(*settings: object) -> frozenset[str | int]:
    """Each setting is an effort, a budget, a switch, or None."""
    found: set[str | int] = set()
    for each in settings:
        if each is False or each in (0, "disabled"):
            found.add("none")
        elif each is True or each in (-1, "enabled", "adaptive"):
            found.add("on")
        elif isinstance(each, str | int):
            found.add(each.lower() if isinstance(each, str) else each)
    return frozenset(found)


def claudes_reasoning(fields: Any, *more: object) -> frozenset[str | int]:
    thinking, config = fields.get("thinking") or {}, fields.get("output_config") or {}
    return reasoning_of(thinking.get("type"), thinking.get("budget_tokens"), config.get("effort"), *more)


def marks_in(*holders: Any, key: str = "cache_control") -> int:
    """Count the cache marks on the members of these lists."""
    return sum(
        isinstance(each, dict) and bool(each.get(key)) for held in holders if isinstance(held, list) for each in held
    )
