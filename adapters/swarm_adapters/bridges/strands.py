"""A bridge to any Strands model. Those only stream, and are async only."""

import json
import mimetypes
from collections.abc import AsyncGenerator
from copy import deepcopy
from itertools import count
from typing import Any

from strands.event_loop.streaming import stream_messages
from strands.models import Model

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.shared import content_of, stop_of, usage_of, with_batches
from swarm_adapters.bridges.streams import aclosed_after
from swarm_runtime import AssistantMessage, Message, ModelRequest, Part, Reasoning, Text, ToolCall, ToolResult
from swarm_runtime.messages import InputPart

_DOCUMENT_NUMBERS = count(1)


class StrandsBridge(Bridge):
    """It goes through the function by which a Strands agent calls its model and joins the events."""

    features = frozenset({"image", "document", "video", "media_in_results", "tool_choice"})
    lacks = frozenset({"timeout", "usage-details"})
    imports = ("from strands.event_loop.streaming import stream_messages",)

    def __init__(self, model: Model) -> None:
        super().__init__(astream="stream_messages")
        self._model = model

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        specs = [
            {
                "name": each.name,
                "description": each.description,
                "inputSchema": {"json": deepcopy(dict(each.parameters))},
            }
            for each in request.tools
            if options.tool_choice != "none"
        ]
        arguments: dict[str, Any] = {
            "system_prompt": request.instructions or None,
            "system_prompt_content": [{"text": request.instructions}] if request.instructions else None,
            "messages": [self._message(each) for each in with_batches(request.messages)],
            "tool_specs": specs,
        }
        if options.forces_a_call:
            arguments["tool_choice"] = {"tool": {"name": options.named_tool}} if options.named_tool else {"any": {}}
        return arguments

    def _message(self, message: Message | list[ToolResult]) -> dict[str, Any]:
        if isinstance(message, list):
            return {"role": "user", "content": [{"toolResult": _result(each)} for each in message]}
        if message.role == "assistant":
            return {"role": "assistant", "content": self._turn(message)}
        return {"role": "user", "content": [_block(part) for part in content_of(message)]}

    def _turn(self, message: AssistantMessage) -> list[dict[str, Any]]:
        """Each part was read from one block."""
        own = self._recall(message)[0]
        has_own = own and len(own) == len(message.parts)
        earlier: list[dict[str, Any]] = deepcopy(own) if has_own else [{} for _ in message.parts]
        blocks = []
        for part, block in zip(message.parts, earlier, strict=True):
            if part.kind == "call":
                written = {"toolUseId": part.id, "name": part.name, "input": json.loads(part.arguments)}
                blocks.append({"toolUse": block.get("toolUse", {}) | written})
            elif part.kind == "text":
                blocks.append(block if _text_in(block) == part.text else {"text": part.text})
            elif block:
                blocks.append(block)
        return blocks

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        async with aclosed_after(stream_messages(self._model, **arguments)) as events:
            async for event in events:
                yield event.get("stop") or event.get("data", "")

    def _read(self, result: Any) -> BridgeReply:
        reason, message, counts = result[:3]
        parts = [_part(block) for block in message["content"]]
        cache = counts.get("cacheReadInputTokens", 0), counts.get("cacheWriteInputTokens", 0)
        # Some models count cached tokens among those that went in, and some beside them. The total tells which.
        is_apart = counts["inputTokens"] + counts["outputTokens"] != counts["totalTokens"]
        usage = usage_of(counts["inputTokens"] + (sum(cache) if is_apart else 0), counts["outputTokens"], *cache)
        return BridgeReply(self._remember(message["content"], parts), stop_of(reason, parts), usage)


def _result(result: ToolResult) -> dict[str, Any]:
    content = [_block(part) for part in content_of(result)]
    return {"toolUseId": result.call_id, "status": "error" if result.is_error else "success", "content": content}


def _block(part: InputPart) -> dict[str, Any]:
    if part.kind == "text":
        return {"text": part.text}
    extension = (mimetypes.guess_extension(part.media_type) or part.media_type).lstrip(".")
    file = {"format": "jpeg" if extension == "jpg" else extension, "source": {"bytes": part.data}}
    # Bedrock wants a name of its own for each document.
    return {
        part.category: file | {"name": f"document {next(_DOCUMENT_NUMBERS)}"} if part.category == "document" else file
    }


def _text_in(block: dict[str, Any]) -> str | None:
    if cited := block.get("citationsContent"):
        return "".join(each["text"] for each in cited["content"])
    return block.get("text")


def _part(block: dict[str, Any]) -> Part:
    if use := block.get("toolUse"):
        return ToolCall(use["toolUseId"] or "", use["name"], json.dumps(use["input"]))
    if (text := _text_in(block)) is not None:
        return Text(text)
    return Reasoning(block.get("reasoningContent", {}).get("reasoningText", {}).get("text", ""))
