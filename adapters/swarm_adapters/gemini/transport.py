"""The two ways to reach Gemini: the SDK's public methods, and plain HTTP. Both give replies as the wire has them."""

import json
import math
from base64 import b64encode
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing
from datetime import datetime
from typing import Any, cast

import httpx2
from google.genai import Client, types

from swarm_adapters.failures import credentials_in, reported_error
from swarm_adapters.gemini.events import EventReader
from swarm_adapters.gemini.settings import merged_config
from swarm_adapters.support import cancellable, read_ahead

_SHORTEST_DEADLINE = 10  # seconds: Gemini refuses a request that gives it less
# These options are fields of the request itself, and the others are fields of its `generationConfig`.
_REQUEST_FIELDS = (
    "cacheControl",
    "cachedContent",
    "continuationToken",
    "labels",
    "modelArmorConfig",
    "safetySettings",
    "serviceTier",
    "store",
)
_NEED_THE_SDK = (
    "generation_output_config",
    "http_options",
    "model_selection_config",
    "response_schema",
    "speech_config",
)


def wire_form(value: Any) -> dict[str, Any]:
    """One of the SDK's objects, as the JSON that stands for it."""
    return dict(json.loads(json.dumps(value.model_dump(by_alias=True, exclude_none=True), default=_as_text)))


def _as_text(value: object) -> str:
    if isinstance(value, datetime):  # Vertex AI dates each chunk.
        return value.isoformat()
    if not isinstance(value, bytes):
        raise ValueError(f"{value!r} can't be written as JSON")
    return b64encode(value).decode()


class SdkTransport:
    """The SDK keeps its part: address, credentials, retries and errors."""

    def __init__(self, client: Client, model: str, config: types.GenerateContentConfig) -> None:
        self._client, self._model, self._config = client, model, config
        self.is_vertex = bool(client.vertexai)
        self.keys: list[str] = []

    def post(self, body: dict[str, Any], seconds: float) -> str:
        return _raw_body(self._client.models.generate_content(**self._arguments(body, seconds, stream=False)))

    async def apost(self, body: dict[str, Any], seconds: float) -> str:
        return _raw_body(await self._client.aio.models.generate_content(**self._arguments(body, seconds, stream=False)))

    def events(self, body: dict[str, Any], seconds: float) -> Generator[str, None, None]:
        chunks = self._client.models.generate_content_stream(**self._arguments(body, seconds, stream=True))
        with closing(cast(Generator[types.GenerateContentResponse, None, None], chunks)):
            for chunk in chunks:
                yield json.dumps(wire_form(chunk))

    async def aevents(self, body: dict[str, Any], seconds: float) -> AsyncGenerator[str, None]:
        chunks = await self._client.aio.models.generate_content_stream(**self._arguments(body, seconds, stream=True))
        async with aclosing(read_ahead(chunks)) as opened:
            async for chunk in opened:
                yield json.dumps(wire_form(chunk))

    def _arguments(self, body: dict[str, Any], seconds: float, *, stream: bool) -> dict[str, Any]:
        http = self._config.http_options or types.HttpOptions()
        # The SDK would also send a short timeout as the server's deadline.
        headers = {"X-Server-Timeout": str(max(math.ceil(seconds), _SHORTEST_DEADLINE)), **(http.headers or {})}
        fields = {name: value for name, value in body.items() if name not in ("contents", "generationConfig")}
        own = (
            wire_form(self._config.model_copy(update=dict.fromkeys(_NEED_THE_SDK)))
            if "generationConfig" in body
            else {}
        )
        written = types.GenerateContentConfig.model_validate(
            merged_config(own, body.get("generationConfig", {})) | fields
        )
        changes = {name: getattr(written, name) for name in written.model_fields_set}
        if written.response_json_schema is not None:
            changes["response_schema"] = None
        changes |= {
            "system_instruction": written.system_instruction,
            "tools": written.tools,
            "tool_config": written.tool_config,
            "http_options": http.model_copy(update={"timeout": math.ceil(seconds * 1000), "headers": headers}),
            "automatic_function_calling": types.AutomaticFunctionCallingConfig(disable=True),
            "automatic_continuation": False,
            "should_return_http_response": not stream,
        }
        # A part goes back as it came, and may have a field that is newer than the SDK.
        contents = [types.Content.model_validate(content, extra="ignore") for content in body["contents"]]
        return {"model": self._model, "contents": contents, "config": self._config.model_copy(update=changes)}


def _raw_body(response: types.GenerateContentResponse) -> str:
    assert response.sdk_http_response
    return response.sdk_http_response.body or ""


class HttpTransport:
    """A client's `base_url` is what comes before `models/`, and its headers or `auth` hold the credentials."""

    def __init__(self, client: Any, async_client: Any, model: str, config: types.GenerateContentConfig) -> None:
        self._client, self._async_client = client, async_client
        self._path = model if "/" in model else f"models/{model}"
        self._settings = _settings(config)
        clients = [each for each in (client, async_client) if each is not None]
        self.is_vertex = "publishers/" in f"{clients[0].base_url}{self._path}"
        self.keys = [key for each in clients for key in credentials_in(each.headers)]

    def post(self, body: dict[str, Any], seconds: float) -> str:
        return _checked(self._client.request(**self._arguments(body, seconds, stream=False)))

    async def apost(self, body: dict[str, Any], seconds: float) -> str:
        return _checked(await self._async_client.request(**self._arguments(body, seconds, stream=False)))

    def events(self, body: dict[str, Any], seconds: float) -> Generator[str, None, None]:
        with self._client.stream(**self._arguments(body, seconds, stream=True)) as response, cancellable(response):
            if _has_events(response):
                reader = EventReader()
                for chunk in response.iter_bytes():
                    yield from reader.feed(chunk)
                yield from reader.errors()
            else:
                response.read()
                yield _checked(response)

    async def aevents(self, body: dict[str, Any], seconds: float) -> AsyncGenerator[str, None]:
        async with self._async_client.stream(**self._arguments(body, seconds, stream=True)) as response:
            if _has_events(response):
                reader = EventReader()
                async for chunk in response.aiter_bytes():
                    for event in reader.feed(chunk):
                        yield event
                for event in reader.errors():
                    yield event
            else:
                await response.aread()
                yield _checked(response)

    def _arguments(self, body: dict[str, Any], seconds: float, *, stream: bool) -> dict[str, Any]:
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        config = merged_config(self._settings["generationConfig"], body.get("generationConfig", {}))
        body = self._settings | body | {"generationConfig": config}
        return {"method": "POST", "url": f"/{self._path}:{method}", "json": body, "timeout": seconds}


def _settings(config: types.GenerateContentConfig) -> dict[str, Any]:
    for name in _NEED_THE_SDK:
        if getattr(config, name) is not None:
            raise ValueError(f"{name} works only with the SDK's Client")
    generation = wire_form(config)
    for name in ("automaticContinuation", "automaticFunctionCalling", "shouldReturnHttpResponse"):
        generation.pop(name, None)
    settings = {name: generation.pop(name) for name in _REQUEST_FIELDS if name in generation}
    return settings | {"generationConfig": generation}


def _has_events(response: httpx2.Response) -> bool:
    return response.is_success and not response.headers.get("content-type", "").startswith("application/json")


def _checked(response: httpx2.Response) -> str:
    if not response.is_success:
        raise reported_error(response.text, response)
    return response.text
