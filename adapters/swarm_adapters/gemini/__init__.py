"""Gemini's generateContent, on the official `google-genai` SDK."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

from google.genai import Client, errors

from swarm_adapters.gemini.replies import GeminiAssembly, read_reply
from swarm_adapters.gemini.requests import request_body
from swarm_adapters.gemini.transport import Transport
from swarm_adapters.support import failure, is_transient
from swarm_runtime import InvalidInputError, ModelReply, ModelRequest

# By name, since the SDK runs on whichever of httpx2, httpx, aiohttp and requests it finds.
_TIMEOUTS = {"TimeoutError", "TimeoutException", "Timeout"}
_LOST_CONNECTIONS = {
    "NetworkError",
    "RemoteProtocolError",
    "ClientConnectionError",
    "ClientPayloadError",
    "ConnectionError",
    "ChunkedEncodingError",
}


class GeminiGateway:
    """`client` is the SDK's `Client`, for the Gemini API or Vertex AI. It serves every way of calling.

    `options` are fields of the SDK's `GenerateContentConfig`, such as `temperature=0`.
    """

    def __init__(self, client: Client, model: str, **options: Any) -> None:
        if not isinstance(client, Client):
            raise InvalidInputError(f"GeminiGateway takes the SDK's Client, not a {type(client).__name__}")
        self._client = client  # the SDK closes a client's connections when it is collected
        try:
            self._transport = Transport(client, model, options)
        except ValueError as error:
            raise InvalidInputError(f"google-genai refuses the model or an option: {error}") from None

    def complete(self, request: ModelRequest) -> ModelReply:
        with self._translated():
            return read_reply(self._transport.post(self._body(request), request.timeout))

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        with self._translated():
            return read_reply(await self._transport.apost(self._body(request), request.timeout))

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        assembly = GeminiAssembly()
        with self._translated():
            with self._transport.events(self._body(request), request.timeout) as events:
                for event in events:
                    if text := assembly.take(event):
                        yield text
            yield assembly.reply()

    async def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        assembly = GeminiAssembly()
        with self._translated():
            async with self._transport.aevents(self._body(request), request.timeout) as events:
                async for event in events:
                    if text := assembly.take(event):
                        yield text
            yield assembly.reply()

    def _body(self, request: ModelRequest) -> dict[str, Any]:
        return request_body(request, self._transport.settings)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            kinds = {kind.__name__ for kind in type(error).__mro__}
            if kinds & _TIMEOUTS:
                raise TimeoutError from None
            busy = isinstance(error, errors.APIError) and is_transient(error.code)
            transient = busy or bool(kinds & _LOST_CONNECTIONS) or getattr(error, "transient", False)
            scrubbed = failure(error, self._transport.key, transient=transient)
            raise scrubbed from scrubbed.__cause__
