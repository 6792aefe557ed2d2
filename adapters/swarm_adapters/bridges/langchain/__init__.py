"""A bridge to any LangChain chat model."""

from collections.abc import AsyncGenerator, Generator
from copy import deepcopy
from inspect import signature
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, SystemMessage

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.langchain.replies import finish_reason, parsed_calls, read_parts, read_usage, text_in
from swarm_adapters.bridges.langchain.requests import write_input, write_turn
from swarm_adapters.bridges.shared import field_values, option_fields, stop_of, with_fields
from swarm_adapters.bridges.streams import aclosed_after, closed_after
from swarm_adapters.openai_chat.requests import write_tool
from swarm_adapters.options import refuse
from swarm_runtime import Message, ModelRequest, ToolCall
from swarm_runtime.features import MEDIA_FEATURES


class LangChainBridge(Bridge):
    lacks = frozenset({"timeout"})

    def __init__(self, model: BaseChatModel) -> None:
        super().__init__(complete="invoke", acomplete="ainvoke", stream="stream", astream="astream")
        self._model, self.data_key = model, f"langchain:{type(model).__name__}"
        self._fields = option_fields(model)
        if "reasoning_effort" in type(model).model_fields:
            self._fields["reasoning"] = "reasoning_effort"
        features = {*MEDIA_FEATURES, *self._fields, "stop", "tool_choice", "provider_tools"}
        if "parallel_tool_calls" in signature(model.bind_tools).parameters:
            features.add("parallel_tool_calls")
        if (getattr(model, "profile", None) or {}).get("structured_output"):
            features.add("output_schema")
        self.features = features

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        refuse(isinstance(options.reasoning, int), "LangChain", "a budget for reasoning")
        system: list[BaseMessage] = [SystemMessage(request.instructions)] if request.instructions else []
        return {
            "input": system + [self._message(each) for each in request.messages],
            "keywords": {} if options.stop is None else {"stop": list(options.stop)},
            "fields of the model": field_values(options, self._fields),
            "arguments of bind_tools": _tool_arguments(request),
        }

    def _message(self, message: Message) -> BaseMessage:
        if message.role != "assistant":
            return write_input(message)
        own, is_unchanged = self._recall(message)
        return own if is_unchanged else write_turn(message, self.data_key)

    def _complete(self, arguments: dict[str, Any]) -> Any:
        return self._bound(arguments).invoke(arguments["input"], **arguments["keywords"])

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await self._bound(arguments).ainvoke(arguments["input"], **arguments["keywords"])

    def _stream(self, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        chunks = []
        with closed_after(self._bound(arguments).stream(arguments["input"], **arguments["keywords"])) as stream:
            for chunk in stream:
                chunks.append(chunk)
                yield text_in(chunk)
        yield _joined(chunks)

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        chunks = []
        async with aclosed_after(self._bound(arguments).astream(arguments["input"], **arguments["keywords"])) as stream:
            async for chunk in stream:
                chunks.append(chunk)
                yield text_in(chunk)
        yield _joined(chunks)

    def _steps(self, function: str, arguments: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        fields, tools = arguments["fields of the model"], arguments["arguments of bind_tools"]
        steps = [("model_copy", {"update": fields})] if fields else []
        steps += [("bind_tools", tools)] if tools else []
        steps.append((function, {"input": arguments["input"], **arguments["keywords"]}))
        return [*super()._steps(*steps[0]), *steps[1:]]

    def _bound(self, arguments: dict[str, Any]) -> Any:
        model = with_fields(self._model, arguments["fields of the model"])
        return (
            model.bind_tools(**arguments["arguments of bind_tools"]) if arguments["arguments of bind_tools"] else model
        )

    def _read(self, result: AIMessage) -> BridgeReply:
        parts, reason = read_parts(result, self._calls(result), self.data_key), finish_reason(result)
        # A model that can't stream gives one whole message, which can't have been cut.
        has_reason = bool(reason) or not isinstance(result, AIMessageChunk)
        return BridgeReply(self._remember(result, parts), stop_of(reason, parts), read_usage(result), has_reason)

    def _calls(self, message: AIMessage) -> list[ToolCall]:
        return parsed_calls(message)


def _tool_arguments(request: ModelRequest) -> dict[str, Any]:
    """LangChain's common words for a tool choice are `any` and a tool's name. To allow no call, bind no tool."""
    options = request.options
    specs = () if options.tool_choice == "none" else request.tools
    arguments: dict[str, Any] = {}
    if specs and options.forces_a_call:
        arguments["tool_choice"] = options.named_tool or "any"
    if specs and options.parallel_tool_calls is not None:
        arguments["parallel_tool_calls"] = options.parallel_tool_calls
    if options.output_schema is not None:  # This is how LangChain's own agent asks a provider for a schema.
        named = {"name": "answer", "schema": {"title": "answer", **deepcopy(dict(options.output_schema))}}
        arguments["response_format"] = {"type": "json_schema", "json_schema": named}
    if specs or arguments:
        arguments["tools"] = [write_tool(spec, deepcopy(dict(spec.parameters))) for spec in specs]
    return arguments


def _joined(chunks: list[Any]) -> Any:
    return chunks[0] + chunks[1:] if len(chunks) > 1 else chunks[0]
