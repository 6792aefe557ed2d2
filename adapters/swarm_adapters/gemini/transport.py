"""The SDK's plain HTTP layer. It is private, and this module alone touches it.

The SDK keeps its part: address, credentials, retries and errors. Its public methods are slower, and
their stream fails on an SSE comment.
"""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx2
from google.genai import Client, _common, models, types

_ANY_REQUEST = httpx2.Request("POST", "/")  # httpx2 reads events only from a response that has a request


class Transport:
    def __init__(self, client: Client, model: str, options: Mapping[str, Any]) -> None:
        self._api = client._api_client
        config = types.GenerateContentConfig(**options)
        call = types._GenerateContentParameters(model=model, config=config)
        to_wire = (
            models._GenerateContentParameters_to_vertex
            if client.vertexai
            else models._GenerateContentParameters_to_mldev
        )
        body = to_wire(self._api, call, None, call)
        self._model_path = body.pop("_url")["model"]
        self._http_options = config.http_options
        self.settings = _common.encode_unserializable_types(_common.convert_to_dict(body))
        """The options, as fields of a request's body."""

    @property
    def key(self) -> object:
        return self._api.api_key or getattr(self._api._credentials, "token", None)

    def post(self, body: dict[str, Any], seconds: float) -> str:
        request = self._request("generateContent", body, seconds)
        return str(self._api._request(request, self._http_options).response_stream[0])

    async def apost(self, body: dict[str, Any], seconds: float) -> str:
        request = self._request("generateContent", body, seconds)
        return str((await self._api._async_request(request, self._http_options)).response_stream[0])

    @contextmanager
    def events(self, body: dict[str, Any], seconds: float) -> Iterator[Iterator[str]]:
        request = self._request("streamGenerateContent?alt=sse", body, seconds)
        raw: Any = self._api._request(request, self._http_options, stream=True).response_stream
        try:
            # The SDK may be on httpx2, httpx or requests.
            yield _events(_response(raw, raw.iter_bytes() if hasattr(raw, "iter_bytes") else raw.iter_content(None)))
        finally:
            raw.close()

    @asynccontextmanager
    async def aevents(self, body: dict[str, Any], seconds: float) -> AsyncIterator[AsyncIterator[str]]:
        request = self._request("streamGenerateContent?alt=sse", body, seconds)
        raw: Any = (await self._api._async_request(request, self._http_options, stream=True)).response_stream
        on_aiohttp = not hasattr(raw, "aiter_bytes")
        try:
            yield _aevents(_response(raw, raw.content.iter_any() if on_aiohttp else raw.aiter_bytes()))
        finally:
            if on_aiohttp:
                raw.release()
            else:
                await raw.aclose()

    def _request(self, method: str, body: dict[str, Any], seconds: float) -> Any:
        request = self._api._build_request("post", f"{self._model_path}:{method}", body, self._http_options)
        # The SDK's own option also sends the timeout as the server's deadline, which has a minimum.
        request.timeout = seconds
        return request


def _response(raw: Any, content: Any) -> httpx2.Response:
    headers = {"content-type": raw.headers.get("content-type", "")}
    return httpx2.Response(200, headers=headers, content=content, request=_ANY_REQUEST)


def _is_json(response: httpx2.Response) -> bool:
    return response.headers["content-type"].startswith("application/json")


def _events(response: httpx2.Response) -> Iterator[str]:
    if _is_json(response):
        yield response.read().decode()
    else:
        yield from (event.data for event in httpx2.EventSource(response, max_event_size=None))


async def _aevents(response: httpx2.Response) -> AsyncIterator[str]:
    if _is_json(response):
        yield (await response.aread()).decode()
    else:
        async for event in httpx2.EventSource(response, max_event_size=None):
            yield event.data
