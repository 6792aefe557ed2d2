"""The four ways of calling a LangChain chat model."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import Any, cast

from langchain_core.exceptions import ModelTimeoutError
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from swarm_adapters.frameworks import seems_transient
from swarm_adapters.langchain.replies import finish_reason, read_reply
from swarm_adapters.langchain.requests import write_messages, write_tool
from swarm_adapters.support import failure
from swarm_runtime import GatewayError, InvalidInputError, ModelReply, ModelRequest


class LangChainGateway:
    """LangChain has no timeout for one call. If the model's `invoke` takes one, name it in `timeout_keyword`:
    it is "timeout" for ChatOpenAI and ChatAnthropic. Otherwise a sync call waits as long as the model's own setting.

    A stream that gives no finish reason counts as cut off. For a model that never gives one, set
    `needs_finish_reason=False`.
    """

    def __init__(
        self, chat_model: BaseChatModel, *, timeout_keyword: str = "", needs_finish_reason: bool = True
    ) -> None:
        if not isinstance(chat_model, BaseChatModel):
            raise InvalidInputError(f"LangChainGateway takes a chat model, not a {type(chat_model).__name__}")
        self._model = chat_model
        self._timeout_keyword, self._needs_finish_reason = timeout_keyword, needs_finish_reason
        self._data_key = f"langchain:{type(chat_model).__name__}"

    def complete(self, request: ModelRequest) -> ModelReply:
        with self._translated():
            return read_reply(self._bound(request).invoke(self._messages(request)), self._data_key)

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        with self._translated():
            return read_reply(await self._bound(request).ainvoke(self._messages(request)), self._data_key)

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        chunks = []
        with self._translated():
            stream = self._bound(request).stream(self._messages(request))
            with closing(cast(Generator[AIMessage, None, None], stream)) as opened:
                for chunk in opened:
                    chunks.append(chunk)
                    if chunk.text:
                        yield str(chunk.text)
            yield self._joined(chunks)

    async def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        chunks = []
        with self._translated():
            async with aclosing(_read_ahead(self._bound(request).astream(self._messages(request)))) as opened:
                async for chunk in opened:
                    chunks.append(chunk)
                    if chunk.text:
                        yield str(chunk.text)
            yield self._joined(chunks)

    def _bound(self, request: ModelRequest) -> Runnable[LanguageModelInput, AIMessage]:
        options: dict[str, Any] = {self._timeout_keyword: request.timeout} if self._timeout_keyword else {}
        model = self._model.bind_tools([write_tool(spec) for spec in request.tools]) if request.tools else self._model
        return model.bind(**options)

    def _messages(self, request: ModelRequest) -> list[BaseMessage]:
        return write_messages(request, self._data_key)

    def _joined(self, chunks: list[AIMessage]) -> ModelReply:
        whole = chunks[0]
        if isinstance(whole, AIMessageChunk):  # a model that can't stream gives one whole message
            whole = whole + cast(list[AIMessageChunk], chunks[1:])
            if self._needs_finish_reason and not finish_reason(whole):
                raise GatewayError("the reply stopped with no finish reason", transient=True)
        return read_reply(whole, self._data_key)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (ModelTimeoutError, TimeoutError):
            raise TimeoutError from None
        except Exception as error:
            keys = [value.get_secret_value() for _, value in self._model if isinstance(value, SecretStr)]
            transient = getattr(error, "is_retryable", False) or seems_transient(error) or _failed_in_stream(error)
            scrubbed = failure(error, *keys, transient=transient)
            raise scrubbed from scrubbed.__cause__


def _failed_in_stream(error: Exception) -> bool:
    """Anthropic's SDK gives an error event the status of its stream, so LangChain doesn't classify it."""
    return getattr(error, "status_code", None) == 200 and getattr(error, "type", None) != "invalid_request_error"


async def _read_ahead(stream: AsyncIterator[AIMessage]) -> AsyncGenerator[AIMessage, None]:
    """Closing LangChain's generator may leave its connection open. Cancelling a task in mid-read does close it."""
    chunks: asyncio.Queue[AIMessage | None] = asyncio.Queue()

    async def read() -> None:
        async for chunk in stream:
            chunks.put_nowait(chunk)

    reading = asyncio.create_task(read())
    reading.add_done_callback(lambda _: chunks.put_nowait(None))
    try:
        while (chunk := await chunks.get()) is not None:
            yield chunk
        await reading
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)
