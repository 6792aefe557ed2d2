"""A bridge to any function that takes the arguments of Chat Completions, and returns data of that shape."""

from collections.abc import AsyncGenerator, Callable, Generator
from copy import deepcopy
from functools import partial
from inspect import Parameter, iscoroutine, iscoroutinefunction, signature, unwrap
from typing import Any

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.chat_function.replies import Completion
from swarm_adapters.bridges.streams import aclosed_after, closed_after
from swarm_adapters.openai_chat.content import user_content
from swarm_adapters.openai_chat.requests import write_message, write_tool
from swarm_adapters.openai_chat.vendors import ANY_VENDOR
from swarm_adapters.options import refuse, renamed_options
from swarm_runtime import InvalidInputError, Message, ModelRequest, UserMessage

_ABOUT_TOOLS = ("tool_choice", "parallel_tool_calls")
_SAME_NAMES = ("max_tokens", "temperature", "top_p", "stop", "seed", "tool_choice", "parallel_tool_calls")
_ARGUMENTS = {
    **{name: name for name in _SAME_NAMES},
    "reasoning": "reasoning_effort",
    "output_schema": "response_format",
}


class ChatFunctionBridge(Bridge):
    """It passes only the arguments that the function takes. `model` is passed unless a `partial` has set it."""

    data_key = "chat-function"

    def __init__(self, function: Callable[..., Any], model: str = "", twin: Callable[..., Any] | None = None) -> None:
        """`twin` is the same function for async callers."""
        inner = function.func if isinstance(function, partial) else function
        self._fixed = function.keywords if isinstance(function, partial) else {}
        is_async = iscoroutinefunction(unwrap(inner))
        self._sync: Callable[..., Any] | None = None if is_async else function
        self._async: Callable[..., Any] | None = function if is_async else twin
        self._parameters = signature(inner).parameters
        self._model = {"model": model} if model and self._takes("model") and "model" not in self._fixed else {}
        ways = ["complete", "stream"] if self._takes("stream") else ["complete"]
        names = {way: _name_of(self._sync) for way in ways if self._sync}
        super().__init__(**names, **{f"a{way}": _name_of(self._async) for way in ways if self._async})
        self.features = {"image", "document", "audio", "media_url"}
        self.features |= {option for option, name in _ARGUMENTS.items() if self._takes(name)}
        # A function that only passes its keywords on may hand these two to a provider that doesn't know them.
        self.lacks = {"error-results"} if "timeout" in self._parameters else {"error-results", "timeout"}
        self.streaming_arguments = {"stream": True}
        if "stream_options" in self._parameters:
            self.streaming_arguments = {"stream": True, "stream_options": {"include_usage": True}}

    @classmethod
    def of(cls, built: Any, model: str) -> Bridge:
        return cls(built, model)

    def _takes(self, name: str) -> bool:
        return name in self._parameters or any(each.kind is Parameter.VAR_KEYWORD for each in self._parameters.values())

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        options = request.options
        refuse(isinstance(options.reasoning, int), "Chat Completions", "a budget for reasoning")
        system = [{"role": "system", "content": request.instructions}] if request.instructions else []
        arguments = {"messages": system + [self._message(each) for each in request.messages]}
        settings = renamed_options(options, _ARGUMENTS)
        if options.stop == ():
            settings["stop"] = None
        if options.named_tool:
            settings["tool_choice"] = {"type": "function", "function": {"name": options.named_tool}}
        if options.output_schema is not None:
            named = {"name": "answer", "schema": dict(options.output_schema)}
            settings["response_format"] = {"type": "json_schema", "json_schema": named}
        tools = [
            *(write_tool(spec, dict(spec.parameters)) for spec in request.tools),
            *(self._fixed.get("tools") or ()),
        ]
        if tools:
            arguments["tools"] = tools
        else:  # Providers refuse these in a request that has no tools.
            settings = {name: value for name, value in settings.items() if name not in _ABOUT_TOOLS}
            settings |= {name: None for name in _ABOUT_TOOLS if name in self._fixed}
        if "timeout" not in self.lacks and "timeout" not in self._fixed:
            settings["timeout"] = request.timeout
        # Some libraries edit schemas and messages in place.
        return deepcopy(self._model | arguments | settings)

    def _message(self, message: Message) -> dict[str, Any]:
        written = write_message(message, self.data_key, replays_all_reasoning=True)
        if message.role == "tool" and message.parts:
            written["content"] = user_content(UserMessage.of(message.parts), ANY_VENDOR)
        elif message.role == "assistant" and not message.calls:
            written["content"] = message.text
        return written

    def _steps(self, function: str, arguments: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        return [(function, arguments)]

    def _complete(self, arguments: dict[str, Any]) -> Any:
        return self._whole(self._call(arguments))

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        assert self._async
        return self._whole(await self._async(**arguments))

    def _stream(self, arguments: dict[str, Any]) -> Generator[Any, None, None]:
        completion = self._completion()
        with closed_after(self._call(arguments | dict(self.streaming_arguments))) as stream:
            for chunk in stream:
                yield completion.take(chunk, "delta")
        completion.end(stream)
        yield completion

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        assert self._async
        completion = self._completion()
        async with aclosed_after(await self._async(**arguments | dict(self.streaming_arguments))) as stream:
            async for chunk in stream:
                yield completion.take(chunk, "delta")
        completion.end(stream)
        yield completion

    def _call(self, arguments: dict[str, Any]) -> Any:
        assert self._sync
        if iscoroutine(result := self._sync(**arguments)):
            result.close()
            raise InvalidInputError("the function gave an awaitable: declare it with `async def`")
        return result

    def _whole(self, response: Any) -> Completion:
        completion = self._completion()
        completion.take(response, "message")
        return completion

    def _completion(self) -> Completion:
        return Completion()

    def _read(self, result: Completion) -> BridgeReply:
        return result.reply(self.data_key)


def _name_of(function: object) -> str:
    inner = function.func if isinstance(function, partial) else function
    return getattr(inner, "__name__", type(inner).__name__)
