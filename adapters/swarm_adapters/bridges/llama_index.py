"""A bridge to any LlamaIndex LLM that can call functions."""

import json
from collections.abc import AsyncGenerator, Generator
from threading import Lock
from typing import Any, NoReturn
from unittest.mock import patch

from llama_index.core.base.llms import types
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import FunctionTool, ToolMetadata

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.shared import class_with_schema, content_of, field_values, option_fields, stop_of
from swarm_adapters.bridges.streams import aclosed_after, closed_after
from swarm_runtime import (
    AssistantMessage,
    InvalidInputError,
    Message,
    ModelRequest,
    Part,
    Reasoning,
    Text,
    ToolCall,
    ToolSpec,
)
from swarm_runtime.messages import InputPart

_BUILDING = Lock()  # A constructor is patched while it runs, so only one thread may build at a time.


class LlamaIndexBridge(Bridge):
    """It calls the LLM as LlamaIndex's own FunctionAgent does. A response has no field for its ending or its usage."""

    lacks = frozenset({"timeout", "stop-reasons", "usage", "error-results"})

    def __init__(self, llm: FunctionCallingLLM) -> None:
        if not isinstance(llm, FunctionCallingLLM) or not llm.metadata.is_function_calling_model:
            raise InvalidInputError(f"this {type(llm).__name__} can't call functions. See `is_function_calling_model`")
        super().__init__(
            complete="chat_with_tools",
            acomplete="achat_with_tools",
            stream="stream_chat_with_tools",
            astream="astream_chat_with_tools",
        )
        self._llm, self._fields = llm, option_fields(llm)
        media = ("image", "document", "audio", "media_url", "media_in_results")
        self.features = {*self._fields, *media, "tool_choice"}

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        system = [types.ChatMessage(role="system", content=request.instructions)] if request.instructions else []
        # LlamaIndex can require some call. For any other choice, it is offered only what may be called.
        specs = [
            each for each in request.tools if options.tool_choice != "none" and options.named_tool in (None, each.name)
        ]
        return {
            "tools": [_tool(spec) for spec in specs],
            "chat_history": system + [self._message(each) for each in request.messages],
            "allow_parallel_tool_calls": True,
            "tool_required": options.forces_a_call,
            "settings": field_values(options, self._fields),
        }

    def _message(self, message: Message) -> Any:
        if message.role == "assistant":
            return self._turn(message)
        blocks = [_block(part) for part in content_of(message)]
        extra = {"tool_call_id": message.call_id} if message.role == "tool" else {}
        return types.ChatMessage(role=message.role, blocks=blocks, additional_kwargs=extra)

    def _turn(self, message: AssistantMessage) -> Any:
        own, is_unchanged = self._recall(message)
        if is_unchanged:
            return own
        texts = [types.TextBlock(text=part.text) for part in message.parts if part.kind == "text"]
        calls = [
            types.ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=json.loads(call.arguments))
            for call in message.calls
        ]
        # Each block takes the place of the one that it was read from, since signatures may be kept by position.
        waiting: dict[str, list[Any]] = {"text": texts, "tool_call": calls}
        blocks = []
        for block in own.blocks if own else ():
            if block.block_type not in waiting:
                blocks.append(block)
            elif waiting[block.block_type]:
                blocks.append(waiting[block.block_type].pop(0))
        blocks = [*blocks, *texts, *calls] or [types.TextBlock(text="")]
        extra = {name: value for name, value in own.additional_kwargs.items() if name != "tool_calls"} if own else {}
        return types.ChatMessage(role="assistant", blocks=blocks, additional_kwargs=extra)

    def _call(self, way: str, arguments: dict[str, Any]) -> Any:
        with _BUILDING:
            llm = self._with_settings(arguments["settings"])
        return getattr(llm, self._functions[way])(**_keywords(arguments))

    def _with_settings(self, settings: dict[str, Any]) -> FunctionCallingLLM:
        """Some LLMs read their settings only once, so `build` runs again, and the constructor also gets these."""
        if not settings:
            return self._llm
        kind = type(self._llm)
        construct = kind.__init__

        def with_settings(llm: FunctionCallingLLM, *arguments: Any, **keywords: Any) -> None:
            construct(llm, *arguments, **keywords | settings)

        with patch.object(kind, "__init__", with_settings):
            llm: FunctionCallingLLM = self.build_again() if self.build_again else self._llm
        if llm is self._llm:
            raise InvalidInputError("an option needs a new LLM, and `build` gives the same one each time")
        return llm

    def _steps(self, function: str, arguments: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        keywords = _keywords(arguments)
        if arguments["settings"]:
            return [(type(self._llm).__name__, arguments["settings"]), (function, keywords)]
        return super()._steps(function, keywords)

    def _complete(self, arguments: dict[str, Any]) -> Any:
        return self._call("complete", arguments)

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await self._call("acomplete", arguments)

    def _stream(self, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        """Each response of a stream holds all that came before it."""
        yield types.ChatResponse(message=types.ChatMessage(role="assistant"))
        with closed_after(self._call("stream", arguments)) as responses:
            for response in responses:
                yield response.delta or ""
                yield response

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        yield types.ChatResponse(message=types.ChatMessage(role="assistant"))
        async with aclosed_after(await self._call("astream", arguments)) as responses:
            async for response in responses:
                yield response.delta or ""
                yield response

    def _read(self, result: types.ChatResponse) -> BridgeReply:
        parts: list[Part] = []
        for block in result.message.blocks:
            if isinstance(block, types.TextBlock):
                parts.append(Text(block.text))
            elif isinstance(block, types.ThinkingBlock):
                parts.append(Reasoning(block.content or ""))
        selections = self._llm.get_tool_calls_from_response(result, error_on_no_tool_call=False)
        parts += [ToolCall(each.tool_id, each.tool_name, json.dumps(each.tool_kwargs)) for each in selections]
        return BridgeReply(self._remember(result.message, parts), stop_of(None, parts))


def _keywords(arguments: dict[str, Any]) -> dict[str, Any]:
    """Give the arguments of the call itself. The settings are for the constructor."""
    return {name: value for name, value in arguments.items() if name != "settings"}


def _tool(spec: ToolSpec) -> FunctionTool:
    return FunctionTool(_never_called, ToolMetadata(spec.description, spec.name, class_with_schema(spec.parameters)))


def _block(part: InputPart) -> Any:
    if part.kind == "text":
        return types.TextBlock(text=part.text)
    if part.category == "image":
        return types.ImageBlock(image=part.data, url=part.url, image_mimetype=part.media_type)
    if part.category == "audio":
        audio_format = part.media_type.removeprefix("audio/").replace("mpeg", "mp3")
        return types.AudioBlock(audio=part.data, url=part.url, format=audio_format)
    return types.DocumentBlock(data=part.data, url=part.url, document_mimetype=part.media_type, title="document")


def _never_called() -> NoReturn:
    raise NotImplementedError("the runtime runs the tools")
