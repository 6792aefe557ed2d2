"""Ollama's own chat API, on the HTTP client of the official `ollama` SDK."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import ollama

from swarm_adapters.ollama_chat.replies import ChatAssembly, read_reply
from swarm_adapters.ollama_chat.requests import request_body, settings
from swarm_adapters.support import failure, is_transient
from swarm_runtime import InvalidInputError, ModelReply, ModelRequest

_PATH = "/api/chat"


class OllamaChatGateway:
    """`client` is the SDK's sync or async client; give both to have every way of calling.

    `options` go into each request, such as `think=True`, `temperature=0` or `num_ctx=32768`. The client gives the
    address, headers and connections. Its `chat` is not used: that drops nested properties from a tool's schema,
    splits a stream at Unicode line separators, and takes no timeout.
    """

    def __init__(
        self,
        client: ollama.Client | ollama.AsyncClient,
        model: str,
        *,
        async_client: ollama.AsyncClient | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(client, ollama.Client | ollama.AsyncClient):
            raise InvalidInputError(f"{type(self).__name__} takes the SDK's client, not a {type(client).__name__}")
        if not isinstance(async_client, ollama.AsyncClient | None):
            raise InvalidInputError(f"async_client must be an ollama.AsyncClient, not a {type(async_client).__name__}")
        if isinstance(client, ollama.AsyncClient):
            async_client = client
        self._http: Any = client._client if isinstance(client, ollama.Client) else None
        self._async_http: Any = async_client._client if async_client else None
        self._settings = {"model": model, **settings(options)}
        for name in ("complete", "stream") * (not self._http) + ("acomplete", "astream") * (not self._async_http):
            setattr(self, name, None)

    def complete(self, request: ModelRequest) -> ModelReply:
        with _translated(self._http):
            return read_reply(_content(self._http.post(_PATH, **self._call(request, stream=False))))

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        with _translated(self._async_http):
            return read_reply(_content(await self._async_http.post(_PATH, **self._call(request, stream=False))))

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        assembly = ChatAssembly()
        with _translated(self._http):
            with self._http.stream("POST", _PATH, **self._call(request, stream=True)) as response:
                if not response.is_success:
                    response.read()
                    raise _refusal(response)
                for data in response.iter_bytes():
                    yield from assembly.feed(data)
            yield from assembly.finish()

    async def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        assembly = ChatAssembly()
        with _translated(self._async_http):
            async with self._async_http.stream("POST", _PATH, **self._call(request, stream=True)) as response:
                if not response.is_success:
                    await response.aread()
                    raise _refusal(response)
                async for data in response.aiter_bytes():
                    for text in assembly.feed(data):
                        yield text
            for last in assembly.finish():
                yield last

    def _call(self, request: ModelRequest, *, stream: bool) -> dict[str, Any]:
        return {"json": self._settings | request_body(request, stream=stream), "timeout": request.timeout}


def _content(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise _refusal(response)
    return response.content


def _refusal(response: httpx.Response) -> Exception:
    return ollama.ResponseError(response.text, response.status_code)


@contextmanager
def _translated(http: httpx.Client | httpx.AsyncClient) -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException:
        raise TimeoutError from None
    except Exception as error:
        lost = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
        transient = lost or getattr(error, "transient", False) or is_transient(getattr(error, "status_code", 0))
        key = http.headers.get("authorization", "").rpartition(" ")[2]
        scrubbed = failure(error, key or None, transient=transient)
        raise scrubbed from scrubbed.__cause__
