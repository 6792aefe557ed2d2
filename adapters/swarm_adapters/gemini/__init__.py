"""Gemini's generateContent, on the official `google-genai` SDK or over plain HTTP."""

from collections.abc import AsyncGenerator, Generator
from typing import Any, cast

import httpx2
from google.genai import Client, types

from swarm_adapters.base import BaseGateway, Call
from swarm_adapters.gemini.replies import GeminiAccumulator, read_reply
from swarm_adapters.gemini.requests import request_body
from swarm_adapters.gemini.settings import is_before_gemini_3
from swarm_adapters.gemini.transport import HttpTransport, SdkTransport, wire_form
from swarm_adapters.output_tool import OutputTool
from swarm_runtime import FEATURES, InvalidInputError, ModelReply, ModelRequest


class GeminiGateway(BaseGateway):
    """`client` is the SDK's `Client`, for the Gemini API or Vertex AI. It serves every way of calling.

    It may also be a sync or async client of httpx2; give both to have every way of calling.
    `options` are fields of the SDK's `GenerateContentConfig`, such as `temperature=0`.
    """

    features = FEATURES - {"parallel_tool_calls"}

    def __init__(
        self,
        client: Client | httpx2.Client | httpx2.AsyncClient,
        model: str,
        *,
        async_client: httpx2.AsyncClient | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(client, Client | httpx2.Client | httpx2.AsyncClient):
            raise InvalidInputError(f"the client must be the SDK's Client or httpx2's, not a {type(client).__name__}")
        if async_client and not (isinstance(client, httpx2.Client) and isinstance(async_client, httpx2.AsyncClient)):
            raise InvalidInputError("async_client must be an httpx2.AsyncClient, beside an httpx2.Client")
        self._model = self.model_name = model
        self._transport: SdkTransport | HttpTransport
        try:
            config = types.GenerateContentConfig(**options)
            if config.automatic_continuation:
                raise ValueError("the gateway has no automatic_continuation: it reports such a reply as cut off")
            self._shared_fields = _shared_fields(config)
            config = config.model_copy(update=dict.fromkeys(("system_instruction", "tools", "tool_config")))
            if isinstance(client, Client):
                self._transport = SdkTransport(client, model, config)
            elif isinstance(client, httpx2.AsyncClient):
                self._transport = HttpTransport(None, client, model, config)
                self._offer_only(sync=False, asynchronous=True)
            else:
                self._transport = HttpTransport(client, async_client, model, config)
                self._offer_only(sync=True, asynchronous=async_client is not None)
        except ValueError as error:
            raise InvalidInputError(f"an option is refused: {error}") from None

    def _complete(self, call: Call) -> ModelReply:
        body = self._transport.post(self._body(call.request), call.request.timeout)
        return read_reply(body, is_vertex=self._transport.is_vertex)

    async def _acomplete(self, call: Call) -> ModelReply:
        body = await self._transport.apost(self._body(call.request), call.request.timeout)
        return read_reply(body, is_vertex=self._transport.is_vertex)

    def _events(self, call: Call) -> Generator[str, None, None]:
        return self._transport.events(self._body(call.request), call.request.timeout)

    def _aevents(self, call: Call) -> AsyncGenerator[str, None]:
        return self._transport.aevents(self._body(call.request), call.request.timeout)

    def _accumulator(self) -> GeminiAccumulator:
        return GeminiAccumulator(is_vertex=self._transport.is_vertex)

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        return OutputTool(request, can_force=True) if request.tools and is_before_gemini_3(self._model) else None

    def _keys(self) -> list[object]:
        return list(self._transport.keys)

    def _body(self, request: ModelRequest) -> dict[str, Any]:
        return request_body(request, self._shared_fields, self._model)


def _shared_fields(config: types.GenerateContentConfig) -> dict[str, Any]:
    """The options that are merged with the agent's instructions and tools, as the wire has them."""
    fields: dict[str, Any] = {}
    if instruction := config.system_instruction:
        content = instruction if isinstance(instruction, types.Content) else types.UserContent(cast(Any, instruction))
        fields["systemInstruction"] = {"parts": wire_form(content).get("parts", [])}
    if config.tools:
        if not all(isinstance(tool, types.Tool) for tool in config.tools):
            raise ValueError("`tools` takes the SDK's Tool objects only. Give functions to the agent")
        fields["tools"] = [wire_form(tool) for tool in config.tools]
    if config.tool_config:
        fields["toolConfig"] = wire_form(config.tool_config)
    return fields
