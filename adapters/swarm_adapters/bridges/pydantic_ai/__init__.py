"""A bridge to any Pydantic AI model. Those are async only."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

from pydantic_ai import direct, messages as ai
from pydantic_ai.models import Model

from swarm_adapters.bridges.base import Bridge, BridgeReply
from swarm_adapters.bridges.pydantic_ai.replies import read_reply, refusal_in, text_in
from swarm_adapters.bridges.pydantic_ai.requests import (
    DATA_KEY,
    SETTING_NAMES,
    write_messages,
    write_parameters,
    write_settings,
    write_turn,
)
from swarm_runtime import AssistantMessage, ModelRequest
from swarm_runtime.features import MEDIA_FEATURES


class PydanticAIBridge(Bridge):
    features = frozenset({*MEDIA_FEATURES, *SETTING_NAMES, "output_schema"})
    data_key = DATA_KEY
    imports = ("from pydantic_ai import direct",)

    def __init__(self, model: Model) -> None:
        super().__init__(acomplete="direct.model_request", astream="direct.model_request_stream")
        self._model = model

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        return {
            "messages": write_messages(request, self._turn),
            "model_request_parameters": write_parameters(request),
            "model_settings": write_settings(request),
        }

    def _turn(self, message: AssistantMessage) -> ai.ModelResponse:
        own, is_unchanged = self._recall(message)
        return own if is_unchanged else write_turn(message)

    async def _acomplete(self, arguments: dict[str, Any]) -> Any:
        return await direct.model_request(self._model, **arguments)

    async def _astream(self, arguments: dict[str, Any]) -> AsyncGenerator[Any, None]:
        async with direct.model_request_stream(self._model, **arguments) as stream:
            async for event in stream:
                yield text_in(event)
        yield refusal_in(response := stream.get())  # A refusal has no events.
        yield response

    def _read(self, result: ai.ModelResponse) -> BridgeReply:
        reply = read_reply(result)
        return replace(reply, parts=self._remember(result, reply.parts))
