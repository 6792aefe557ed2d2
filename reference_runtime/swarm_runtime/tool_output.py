"""Turns what a tool returned into what the model gets."""

from collections.abc import Mapping

from pydantic_core import to_json

from swarm_runtime.media import Media
from swarm_runtime.messages import InputPart, Text
from swarm_runtime.tools import ToolError


def content_of(output: object) -> tuple[str, list[InputPart]]:
    """Give its text, or its parts if it has media."""
    if isinstance(output, str):
        return output, []
    if isinstance(output, ToolError):
        return str(output.message), []
    items = output if isinstance(output, list | tuple) else [output]
    if any(isinstance(item, Media) for item in items):
        return "", [part for item in items for part in _parts_of(item)]
    found: list[Media] = []
    text = to_json(_without_media(output, found), fallback=str).decode()
    return text, [Text(text), *found] if found else []


def _parts_of(item: object) -> list[InputPart]:
    if isinstance(item, Media | Text):
        return [item]
    text, parts = content_of(item)
    return parts or [Text(text)]


def _without_media(value: object, found: list[Media]) -> object:
    """Media inside other data are numbered there, and follow its JSON."""
    if isinstance(value, Media):
        found.append(value)
        return f"[media {len(found)}]"
    if isinstance(value, Mapping):
        return {key: _without_media(item, found) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_media(item, found) for item in value]
    return value
