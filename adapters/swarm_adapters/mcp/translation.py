"""MCP's tool names and results, in a form that a model can take."""

import json
import re
from collections.abc import Collection
from hashlib import sha256

from mcp_types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent, TextResourceContents

from swarm_runtime.tools import LEGAL_NAME
from swarm_runtime.topology import DELEGATE, HANDOFF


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


def text_of(result: CallToolResult) -> str:
    texts = [_block_text(block) for block in result.content]
    if result.structured_content is not None and not any(isinstance(block, TextContent) for block in result.content):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(texts)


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
