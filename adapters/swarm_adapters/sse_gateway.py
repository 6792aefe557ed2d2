"""The four ways of calling, written once for the SDKs that give raw httpx2 responses: OpenAI's and Anthropic's."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, contextmanager
from inspect import iscoroutinefunction
from typing import Any, ClassVar

import httpx2

from swarm_adapters.support import Assembly, failure, is_transient
from swarm_runtime import InvalidInputError, ModelReply, ModelRequest


class SseGateway(ABC):
    """`client` is the SDK's sync or async client; give both to have every way of calling.

    `options` go into each request's body, such as `temperature=0`. The SDK keeps its part: address, credentials,
    retries and errors. Bodies bypass its typed models, which cost more than the call and drop vendors' fields.
    """

    timeout_error: ClassVar[type[Exception]]
    connection_error: ClassVar[type[Exception]]

    def __init__(self, client: Any, model: str, *, async_client: Any = None, **options: Any) -> None:
        if not hasattr(client, "with_raw_response"):
            raise InvalidInputError(f"{type(self).__name__} takes the SDK's client, not a {type(client).__name__}")
        if iscoroutinefunction(client.close):
            client, async_client = None, client
        self._client, self._async_client = client, async_client
        self._model, self._options = model, options
        for name in ("complete", "stream") * (client is None) + ("acomplete", "astream") * (async_client is None):
            setattr(self, name, None)

    @abstractmethod
    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        """Call the SDK's `with_raw_response` method."""

    @abstractmethod
    def _read(self, body: bytes) -> ModelReply: ...

    @abstractmethod
    def _assembly(self) -> Assembly: ...

    def complete(self, request: ModelRequest) -> ModelReply:
        with self._translated(self._client):
            return self._read(self._send(self._client, request, stream=False).http_response.content)

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        with self._translated(self._async_client):
            return self._read((await self._send(self._async_client, request, stream=False)).http_response.content)

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        assembly = self._assembly()
        with self._translated(self._client):
            with closing(self._send(self._client, request, stream=True).http_response) as response:
                for event in httpx2.EventSource(response, max_event_size=None):
                    if text := assembly.take(event.data):
                        yield text
            yield assembly.reply()

    async def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        assembly = self._assembly()
        with self._translated(self._async_client):
            async with aclosing((await self._send(self._async_client, request, stream=True)).http_response) as response:
                async for event in httpx2.EventSource(response, max_event_size=None):
                    if text := assembly.take(event.data):
                        yield text
            yield assembly.reply()

    @contextmanager
    def _translated(self, client: Any) -> Iterator[None]:
        try:
            yield
        except (self.timeout_error, httpx2.TimeoutException):
            raise TimeoutError from None
        except Exception as error:
            lost = isinstance(error, self.connection_error | httpx2.NetworkError | httpx2.RemoteProtocolError)
            transient = lost or getattr(error, "transient", False) or is_transient(getattr(error, "status_code", 0))
            scrubbed = failure(error, client.api_key or getattr(client, "auth_token", None), transient=transient)
            raise scrubbed from scrubbed.__cause__
