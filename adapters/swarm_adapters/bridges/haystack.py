"""A bridge to any Haystack chat generator."""

import asyncio
import json
from collections.abc import AsyncGenerator
from copy import deepcopy
from dataclasses import replace
from typing import Any, NoReturn

from haystack import dataclasses as hay
from haystack.tools.tool import Tool

from swarm_adapters.bridges.base import Bridge, BridgeReply, Variable
from swarm_adapters.bridges.shared import stop_of, usage_of
from swarm_adapters.media import file_name
from swarm_runtime import AssistantMessage, ModelRequest, Part, Reasoning, Text, ToolCall, Usage
from swarm_runtime.messages import InputPart


class HaystackBridge(Bridge):
    """Haystack streams to a callback, which only an async caller can stop, so only that way streams."""

    lacks = frozenset({"timeout", "usage-details"})
    streaming_arguments = {"streaming_callback": Variable("any_async_callback")}

    def __init__(self, generator: Any) -> None:
        asynchronous = {"acomplete": "run_async", "astream": "run_async"} if hasattr(generator, "run_async") else {}
        super().__init__(complete="run", **asynchronous)
        self._generator = generator
        # The settings other than the temperature have each provider's own names.
        self.features = {"temperature", "image"} | (
            {"document", "media_in_results"} if hasattr(hay, "FileContent") else set()
        )
        if hasattr(generator, "warm_up"):  # A pipeline would do this.
            generator.warm_up()

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        messages = [hay.ChatMessage.from_system(request.instructions)] if request.instructions else []
        calls: dict[str | None, hay.ToolCall] = {}
        for message in request.messages:
            if message.role == "assistant":
                messages.append(turn := self._turn(message))
                calls = {call.id: own for call, own in zip(message.calls, turn.tool_calls, strict=True)}
            elif message.role == "tool":
                result: Any = [_content(part) for part in message.parts] or message.content
                messages.append(hay.ChatMessage.from_tool(result, calls[message.call_id], message.is_error))
            elif message.parts:
                messages.append(hay.ChatMessage.from_user(content_parts=[_content(part) for part in message.parts]))
            else:
                messages.append(hay.ChatMessage.from_user(message.text))
        arguments: dict[str, Any] = {"messages": messages}
        if request.tools:
            arguments["tools"] = [
                Tool(spec.name, spec.description, deepcopy(dict(spec.parameters)), _never_called)
                for spec in request.tools
            ]
        if request.options.temperature is not None:
            arguments["generation_kwargs"] = {"temperature": request.options.temperature}
        return arguments

    def _turn(self, message: AssistantMessage) -> Any:
        own, is_unchanged = self._recall(message)
        if is_unchanged:
            return own
        calls = [hay.ToolCall(call.name, json.loads(call.arguments), call.id) for call in message.calls]
        text = message.text if message.text or not calls else None
        if own is None:
            return hay.ChatMessage.from_assistant(text, tool_calls=calls)
        calls = [_like(earlier, call) for call, earlier in zip(calls, own.tool_calls, strict=False)]
        return hay.ChatMessage.from_assistant(text, own.meta, tool_calls=calls, reasoning=own.reasoning)

    def _complete(self, arguments: dict[str, Any]) -> Any:
        return self._generator.run(**arguments)

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await self._generator.run_async(**arguments)

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        texts: asyncio.Queue[str | None] = asyncio.Queue()

        async def take(chunk: hay.StreamingChunk) -> None:
            texts.put_nowait(chunk.content)

        running = asyncio.create_task(self._generator.run_async(**arguments, streaming_callback=take))
        running.add_done_callback(lambda _: texts.put_nowait(None))
        try:
            while (text := await texts.get()) is not None:
                yield text
            result = await running
            yield _refusal_in(result["replies"][0])  # A refusal has no chunks of text.
            yield result
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def _read(self, result: dict[str, Any]) -> BridgeReply:
        message = result["replies"][0]
        parts: list[Part] = [Reasoning(each.reasoning_text) for each in message.reasonings]
        parts += [Text(text) for text in message.texts]
        if refusal := _refusal_in(message):
            parts.append(Text(refusal))
        parts += [ToolCall(_id_of(call), call.tool_name, json.dumps(call.arguments)) for call in message.tool_calls]
        stop = stop_of(message.meta.get("finish_reason"), parts)
        return BridgeReply(self._remember(message, parts), stop, _usage(message.meta.get("usage") or {}))


def _refusal_in(message: hay.ChatMessage) -> str:
    return "" if any(message.texts) else message.meta.get("refusal") or ""


def _id_of(call: hay.ToolCall) -> str:
    """From the Responses API, `id` is that of the item, and the id that a result answers is an extra."""
    return str((call.extra or {}).get("call_id", call.id) or "")


def _like(earlier: hay.ToolCall, call: hay.ToolCall) -> hay.ToolCall:
    if earlier.extra and "call_id" in earlier.extra:
        return replace(call, id=earlier.id, extra=earlier.extra | {"call_id": call.id})
    return replace(call, extra=earlier.extra)


def _usage(counts: dict[str, Any]) -> Usage:
    """Generators give the totals the names of one of OpenAI's two APIs."""
    read = counts.get("prompt_tokens") or counts.get("input_tokens")
    return usage_of(read, counts.get("completion_tokens") or counts.get("output_tokens"))


def _content(part: InputPart) -> Any:
    if part.kind == "text":
        return hay.TextContent(part.text)
    if part.category == "image":
        return hay.ImageContent(part.base64, part.media_type)
    return hay.FileContent(part.base64, part.media_type, file_name(part))


def _never_called(**arguments: Any) -> NoReturn:
    raise NotImplementedError("the runtime runs the tools")
