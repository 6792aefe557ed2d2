"""Ollama's own chat API, over plain HTTP."""

from collections.abc import AsyncGenerator, Generator
from typing import Any

import httpx
import ollama

from swarm_adapters.base import BaseGateway, Call
from swarm_adapters.failures import credentials_in, reported_error
from swarm_adapters.ollama_chat.replies import LineAccumulator, read_reply
from swarm_adapters.ollama_chat.requests import request_body, settings
from swarm_adapters.options import split_options
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.support import cancellable
from swarm_runtime import FEATURES, InvalidInputError, ModelReply, ModelRequest

_PATH = "/api/chat"


class OllamaChatGateway(BaseGateway):
    """`client` is a sync or async client, the SDK's or httpx's; give one of each kind to have every way of calling.

    `options` go into each request, such as `think=True`, `temperature=0` or `num_ctx=32768`. The client gives the
    address, headers and connections. The SDK's `chat` is not used: that drops nested properties from a tool's schema,
    splits a stream at Unicode line separators, takes no timeout, and can't turn truncation off.
    """

    features = FEATURES - {"parallel_tool_calls", "document", "audio", "video", "media_url", "provider_tools"}
    needs_key = False

    def __init__(
        self,
        client: ollama.Client | ollama.AsyncClient | httpx.Client | httpx.AsyncClient,
        model: str,
        *,
        async_client: ollama.AsyncClient | httpx.AsyncClient | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(client, ollama.Client | ollama.AsyncClient | httpx.Client | httpx.AsyncClient):
            raise InvalidInputError(f"the client must be ollama's or httpx's, not a {type(client).__name__}")
        if not isinstance(async_client, ollama.AsyncClient | httpx.AsyncClient | None):
            raise InvalidInputError(f"async_client must be an AsyncClient, not a {type(async_client).__name__}")
        sync_client: object = client
        if isinstance(client, ollama.AsyncClient | httpx.AsyncClient):
            sync_client, async_client = None, client
        self._http: Any = sync_client and _http_client(sync_client)
        self._async_http: Any = async_client and _http_client(async_client)
        self._offer_only(sync=sync_client is not None, asynchronous=async_client is not None)
        fields, arguments = split_options(options)
        self.model_name = model
        self._fields = {"model": model, **settings(fields, options.get("extra_body") or {})}
        self._headers, self._query = arguments.get("extra_headers", {}), arguments.get("extra_query")

    def _complete(self, call: Call) -> ModelReply:
        return read_reply(_content(self._http.post(_PATH, **self._arguments(call.request, stream=False))))

    async def _acomplete(self, call: Call) -> ModelReply:
        return read_reply(_content(await self._async_http.post(_PATH, **self._arguments(call.request, stream=False))))

    def _events(self, call: Call) -> Generator[bytes | None, None, None]:
        with self._http.stream("POST", _PATH, **self._arguments(call.request, stream=True)) as response:
            if not response.is_success:
                response.read()
                raise reported_error(response.text, response)
            with cancellable(response):
                yield from response.iter_bytes()
        yield None

    async def _aevents(self, call: Call) -> AsyncGenerator[bytes | None, None]:
        async with self._async_http.stream("POST", _PATH, **self._arguments(call.request, stream=True)) as response:
            if not response.is_success:
                await response.aread()
                raise reported_error(response.text, response)
            async for data in response.aiter_bytes():
                yield data
        yield None

    def _accumulator(self) -> LineAccumulator:
        return LineAccumulator()

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        """A `format` keeps the model from calling any tool."""
        has_tools = request.tools and request.options.tool_choice != "none"
        return OutputTool(request, can_force=False) if has_tools else None

    def _arguments(self, request: ModelRequest, *, stream: bool) -> dict[str, Any]:
        body = self._fields | request_body(request, stream=stream)
        body["options"] = self._fields["options"] | body["options"]
        if request.options.tool_choice == "none":
            body.pop("tools", None)
        elif request.tools:
            body["tools"] += self._fields.get("tools") or ()
        return {"json": body, "headers": self._headers, "params": self._query, "timeout": request.timeout}

    def _keys(self) -> list[object]:
        headers = [self._headers, *(http.headers for http in (self._http, self._async_http) if http)]
        return [key for each in headers for key in credentials_in(each)]


def _http_client(client: object) -> Any:
    """The SDK's client tells nobody its address or headers, so borrow the HTTP client that it holds.

    That is sought by what it can do, since neither its name nor its library is part of the SDK's interface.
    """
    for candidate in (client, *vars(client).values()):
        if hasattr(candidate, "build_request") and hasattr(candidate, "base_url"):
            return candidate
    raise InvalidInputError("this version of ollama can't lend its connection: pass an httpx client with a base_url")


def _content(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise reported_error(response.text, response)
    return response.content
