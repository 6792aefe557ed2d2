"""What the gateways share on the SDKs that give raw httpx2 responses: OpenAI's and Anthropic's."""

from abc import abstractmethod
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing
from inspect import iscoroutinefunction
from typing import Any, ClassVar

from swarm_adapters.base import BaseGateway, Call
from swarm_adapters.failures import credentials_in, keys_of_client
from swarm_adapters.options import split_options
from swarm_adapters.support import cancellable
from swarm_runtime import InvalidInputError, ModelReply, ModelRequest


class SseGateway(BaseGateway):
    """`client` is the SDK's sync or async client; give both to have every way of calling.

    `options` go into each request's body, such as `temperature=0`. `extra_body`, `extra_headers` and `extra_query`
    mean what they do in the SDK. The SDK keeps its part: address, credentials, retries and errors. Bodies bypass its
    typed models, which cost more than the call and drop vendors' fields.
    """

    sdk_arguments: ClassVar[tuple[str, ...]] = ()
    """The other options that are no fields of the body."""

    def __init__(self, client: Any, model: str, *, async_client: Any = None, **options: Any) -> None:
        if not hasattr(client, "with_options"):
            raise InvalidInputError(f"{type(self).__name__} takes the SDK's client, not a {type(client).__name__}")
        if iscoroutinefunction(client.close):
            client, async_client = None, client
        self._client, self._async_client = client, async_client
        self._model = self.model_name = model
        self._options, self._arguments = split_options(options, self.sdk_arguments)
        clients = [each for each in (client, async_client) if each is not None]
        headers = [self._arguments.get("extra_headers", {}), *(each.default_headers for each in clients)]
        self._keys_in_headers = [key for each in headers for key in credentials_in(each)]
        self._offer_only(sync=client is not None, asynchronous=async_client is not None)

    @abstractmethod
    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        """Call the SDK's `with_raw_response` method."""

    @abstractmethod
    def _read(self, body: bytes) -> ModelReply: ...

    def _keys(self) -> list[object]:
        return [*keys_of_client(self._client), *keys_of_client(self._async_client), *self._keys_in_headers]

    def _complete(self, call: Call) -> ModelReply:
        return self._read(_opened(call, self._send(self._client, call.request, stream=False)).content)

    async def _acomplete(self, call: Call) -> ModelReply:
        return self._read(_opened(call, await self._send(self._async_client, call.request, stream=False)).content)

    def _events(self, call: Call) -> Generator[str, None, None]:
        response = _opened(call, self._send(self._client, call.request, stream=True))
        with closing(response), cancellable(response):
            for event in _events_of(response):
                yield event.data

    async def _aevents(self, call: Call) -> AsyncGenerator[str, None]:
        async with aclosing(_opened(call, await self._send(self._async_client, call.request, stream=True))) as response:
            async for event in _events_of(response):
                yield event.data


def _events_of(response: Any) -> Any:
    # The bridges share this package's code for Chat Completions, and run where httpx2 is not installed.
    from httpx2 import EventSource

    return EventSource(response, max_event_size=None)


def _opened(call: Call, raw: Any) -> Any:
    response = raw.http_response
    call.secrets += credentials_in(response.request.headers)
    return response
