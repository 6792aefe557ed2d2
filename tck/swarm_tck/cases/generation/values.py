"""Draws text, JSON Schemas, and values that fit a schema."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")

_PIECES = [
    "word", " ", "\n", "\t", "\r\n", "\n\n", '"', "'", "\\", "\\n", "\\u0041", "/", "{", "}", "[", "]", ",", ": ",
    "%20", "<tag>", "&amp;", "```", "# ", "**", "...", "0", "-1.50", "null", "true", "Error: ", "data: ", "[DONE]",
    "https://a.example/?b=c", "a@b.example", "\u00e9", "e\u0301", "\u00df", "\u0130", "\u20ac", "\u201c", "\u2014",
    "\u65e5\u672c", "\u05e9", "\U0001f4e6", "\ufe0f", "\u00a0", "\u00ad", "\u200d", "\u2028", "\u0085", "\ufeff",
    "\ufffd", "\x00", "\x08", "\x0c", "\x1b", "\x7f",
]  # fmt: skip
_BLOCKS = [0x20, 0x50, 0xA0, 0x300, 0x400, 0x620, 0x900, 0x2000, 0x4E00, 0xAC00, 0xE000, 0xFF00, 0x1F600, 0xE0000]
_NAMES = ["query", "id", "name", "type", "items", "userId", "max_count", "required", "description", "properties", "X"]
_SCALARS: dict[str, list[Any]] = {
    "integer": [0, 1, -1, 17, 2**31, 2**53 + 1, -(2**63) - 1, 10**25],
    "number": [0.5, -2.25, 0.1 + 0.2, 1e-7, 1.5e300, 123456.789012345],
    "boolean": [True, False],
    "null": [None],
}

_ALPHABET = _PIECES + [chr(block + offset) for block in _BLOCKS for offset in (1, 37, 74)]


def below(random: Random, count: int) -> int:
    """Python promises the same numbers from a seed in every version only for `random()`."""
    return int(random.random() * count)


def pick(random: Random, choices: Sequence[T]) -> T:
    return choices[below(random, len(choices))]


def rarely(random: Random, one_in: int) -> bool:
    return below(random, one_in) == 0


def text(random: Random) -> str:
    return "".join(pick(random, _ALPHABET) for _ in range(below(random, 6)))


def long_text(random: Random) -> str:
    """It is mostly short, and now and then has thousands of characters."""
    return text(random) * pick(random, [1] * 12 + [30, 30, 700])


def object_schema(random: Random, depth: int = 0) -> dict[str, Any]:
    properties = {
        pick(random, _NAMES): _schema(random, depth)
        for _ in range(pick(random, [1, 2, 3] if depth else [0, 1, 1, 2, 3]))
    }
    required = [name for name in properties if rarely(random, 2)]
    schema = {"type": "object", "properties": properties}
    return schema | {"required": required} if required else schema


def _schema(random: Random, depth: int) -> dict[str, Any]:
    shapes = ["string", "integer", "number", "boolean", "enum", "described", "nullable", "object"]
    match shape := pick(random, [*shapes, "array", "nested"] if depth < 3 else shapes):
        case "enum":
            return {
                "type": "string",
                "enum": [f"{number}{text(random)}" for number in range(pick(random, [1, 2, 3]))],
            }
        case "described":
            return {"type": "string", "description": f"About{text(random)}it."}
        case "nullable":
            return {"anyOf": [{"type": pick(random, ["string", "integer"])}, {"type": "null"}]}
        case "array":
            return {"type": "array", "items": _schema(random, depth + 1)}
        case "nested":
            return object_schema(random, depth + 1)
    return {"type": shape}


def fitting(random: Random, schema: dict[str, Any]) -> Any:
    """Draw a value that one of these schemas accepts."""
    if "enum" in schema:
        return pick(random, schema["enum"])
    if "anyOf" in schema:
        return fitting(random, pick(random, schema["anyOf"]))
    if "properties" in schema:
        wanted = [name for name in schema["properties"] if name in schema.get("required", ()) or rarely(random, 2)]
        return {name: fitting(random, schema["properties"][name]) for name in wanted}
    if "items" in schema:
        return [fitting(random, schema["items"]) for _ in range(below(random, 3))]
    return _value(random, schema["type"], depth=2)


def _value(random: Random, kind: str, depth: int) -> Any:
    """`depth` is how many more levels of lists and objects it may have."""
    if kind in _SCALARS:
        return pick(random, _SCALARS[kind])
    if kind == "string":
        return text(random)
    kinds = [*_SCALARS, "string", *(["array", "object"] if depth else [])]
    inner = [_value(random, pick(random, kinds), depth - 1) for _ in range(below(random, 3))]
    return inner if kind == "array" else {text(random): each for each in inner}
