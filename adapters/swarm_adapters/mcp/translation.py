"""MCP's tool names and results, in a form that a model can take."""

import json
import re
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from typing import Any

from mcp_types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    TextContent,
    TextResourceContents,
)

from swarm_runtime import Media
from swarm_runtime.tools import LEGAL_NAME
from swarm_runtime.topology import DELEGATE, HANDOFF

_FOR_MODELS = re.compile(r"(image|audio|video)/|application/pdf")
MALFORMED = "x-swarm-malformed"
"""Marks the stand-in for a schema that MCP does not allow."""


def legal_names(names: Collection[str]) -> dict[str, str]:
    """A changed name ends in a digest of the original, so it stays the same when the server's other tools change."""
    kept = {name for name in names if LEGAL_NAME.fullmatch(name)} - {HANDOFF, DELEGATE}
    legal: dict[str, str] = {}
    for name in names:
        candidate = name
        while name not in kept and (candidate == name or candidate in kept or candidate in legal.values()):
            stem = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)
            candidate = f"{stem[:57]}_{sha256(candidate.encode()).hexdigest()[:6]}"
        legal[name] = candidate
    return legal


def mend_listing(result: dict[str, Any]) -> None:
    """Change a raw list of tools in place, because the SDK would refuse all of it for one tool's schema."""
    tools = result.get("tools")
    if not isinstance(tools, list):
        return
    for tool in tools:
        if not isinstance(tool, dict):
            continue
        tool.pop("outputSchema", None)  # The bridge has no use for it.
        schema = tool.get("inputSchema") or {}
        if isinstance(schema, dict):
            # Servers written in Go give null for an empty list or map, and some leave out the type.
            schema = {"type": "object"} | {key: value for key, value in schema.items() if value is not None}
        if _is_object_schema(schema):
            tool["inputSchema"] = schema
        else:
            tool["inputSchema"] = {"type": "object", MALFORMED: True}


def _is_object_schema(schema: Any) -> bool:
    if not isinstance(schema, dict) or schema["type"] != "object":
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return (
        isinstance(schema.get("$schema", ""), str)
        and isinstance(properties, dict)
        and all(isinstance(each, dict | bool) for each in properties.values())
        and isinstance(required, list)
        and all(isinstance(each, str) for each in required)
    )


def content_of(result: CallToolResult, *, with_media: bool) -> list[str | Media]:
    """Give its texts and media in their order. Texts that come in a row are one."""
    items = [(with_media and _media(block)) or _block_text(block) for block in result.content]
    if result.structured_content is not None and not _is_repeated_in_text(result):
        items.append(json.dumps(result.structured_content, ensure_ascii=False))
    content: list[str | Media] = []
    for item in items:
        if isinstance(item, str) and content and isinstance(content[-1], str):
            content[-1] += f"\n{item}"
        else:
            content.append(item)
    return content


def _media(block: ContentBlock) -> Media | None:
    """None also for data that can't be read, which then get a note."""
    with suppress(ValueError):
        match block:
            case ImageContent(data=data, mime_type=kind) | AudioContent(data=data, mime_type=kind):
                return Media(kind, b64decode(data))
            case EmbeddedResource(resource=BlobResourceContents(blob=data, mime_type=str(kind))) if _FOR_MODELS.match(
                kind
            ):
                return Media(kind, b64decode(data))
    return None


def _is_repeated_in_text(result: CallToolResult) -> bool:
    texts = [block.text for block in result.content if isinstance(block, TextContent)]
    if not texts:
        return False
    structured, values = result.structured_content, [_parsed(text) for text in texts]
    if structured in values:
        return True
    # The official SDK wraps a plain value as {"result": value}, and gives each item of a list a block of its own.
    if isinstance(structured, dict) and list(structured) == ["result"]:
        return structured["result"] in (texts, values, *texts, *values)
    return False


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _block_text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink(uri=uri):
            return f"[link to a resource: {uri}]"
        case EmbeddedResource(resource=resource):
            return f"[left out: binary resource {resource.uri}]"
        case _:
            return f"[left out: {block.type}, {block.mime_type}]"
