"""What Ollama refuses in a chat request, beside fields of the wrong type, which the decoder refuses."""

import re
from collections.abc import Iterator
from typing import Any

from swarm_runtime import ToolCall, ToolResult
from swarm_tck._util.json_values import json_text
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.rules.common import Rules

SHARED = Rules()
DROPPED = Rules()
"""What the server takes, and doesn't pass on to the model. It reads tools alike in each dialect."""
_CLOUD_MODEL = re.compile(r"[:-]cloud$")
_CLOUD_MISTRAL = re.compile(r"stral.*[:-]cloud$")
_SERVER_TYPES = "https://github.com/ollama/ollama/blob/main/api/types.go"


@SHARED.check(
    "for a cloud model, each result follows a call",
    "https://github.com/ollama/ollama/issues/12395, https://github.com/jonigl/mcp-client-for-ollama/pull/106",
    "WIRE-01",
)
def _orphans(request: WireRequest) -> Iterator[str]:
    """A local model is only confused by one."""
    if not _CLOUD_MODEL.search(request.model):
        return
    waiting = 0
    for where, value in request.contents:
        if isinstance(value, ToolCall):
            waiting += 1
        elif isinstance(value, ToolResult) and waiting:
            waiting -= 1
        elif isinstance(value, ToolResult):
            yield where


@SHARED.check(
    "for a Mistral model in the cloud, a result's id is that of an earlier call",
    "https://github.com/onyx-dot-app/onyx/pull/8522",
    "WIRE-01",
)
def _unknown_ids(request: WireRequest) -> Iterator[str]:
    if not _CLOUD_MISTRAL.search(request.model):
        return
    known = {None, ""}
    for index, message in enumerate(request.body.get("messages") or ()):
        known.update(call.get("id") for call in message.get("tool_calls") or ())
        if message.get("tool_call_id") not in known:
            yield f"messages[{index}]"


@SHARED.check(
    "a tool's schema has one `type`, a list for `required`, and a well-formed object for each property", _SERVER_TYPES
)
def _misshapen_schemas(request: WireRequest) -> Iterator[str]:
    for index, tool in enumerate(request.tools):
        if not (isinstance(tool.parameters.get("type"), str | None) and _has_readable_members(tool.parameters)):
            yield f"tools[{index}]"


def _has_readable_members(schema: dict[str, Any]) -> bool:
    """Only the top level: older servers don't look deeper."""
    properties = schema.get("properties")
    return (
        _is_names(schema.get("required"))
        and isinstance(properties, dict | None)
        and all(_is_property(each) for each in (properties or {}).values() if each is not None)
    )


def _is_property(schema: object) -> bool:
    return (
        isinstance(schema, dict)
        and (isinstance(schema.get("type"), str) or _is_names(schema.get("type")))
        and isinstance(schema.get("description"), str | None)
        and isinstance(schema.get("enum"), list | None)
    )


def _is_names(value: object) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(name, str | None) for name in value))


BESIDE_TOOLS = Rules()
"""This holds in each dialect that the server has."""
BESIDE_TOOLS.add(
    "an output schema doesn't come beside tools, which the model then can't call",
    "https://github.com/ollama/ollama/issues/11185, https://github.com/ollama/ollama-python/issues/546",
    lambda request: ["the output's schema"] if request.output_schema and request.tools else [],
    "OUTPUT-02",
)
SHARED.add(
    "`model` is not empty", "https://docs.ollama.com/api/chat", lambda request: [] if request.model else ["model"]
)


@DROPPED.check(
    "a property's schema is written in place: the server drops a `$ref`, and the model learns nothing of that property",
    f"`ToolProperty` in {_SERVER_TYPES}",
    "TOOL-08",
)
def _dropped_references(request: WireRequest) -> Iterator[str]:
    for index, tool in enumerate(request.tools):
        # A reference that the definitions use too may be recursive, and then nobody can write it in place.
        recursive = json_text([tool.parameters.get("$defs"), tool.parameters.get("definitions"), "#"])
        if any(json_text(reference) not in recursive for reference in _bare_references(tool.parameters)):
            yield f"tools[{index}]"


def _bare_references(schema: object) -> Iterator[object]:
    """The server passes `items` on as it came, so a reference in there is kept."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema and schema.keys().isdisjoint(("properties", "enum", "anyOf")):
        yield schema["$ref"]
    for keyword in ("properties", "anyOf", "oneOf", "allOf"):
        held = schema.get(keyword)
        if isinstance(held, dict | list):
            for inner in held.values() if isinstance(held, dict) else held:
                yield from _bare_references(inner)
