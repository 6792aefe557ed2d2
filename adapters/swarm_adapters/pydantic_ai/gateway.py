"""A gateway on a Pydantic AI model."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Generator
from contextlib import aclosing
from functools import partial
from typing import Any

from pydantic_ai.models import KnownModelName, Model, infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel

from swarm_adapters.base import Call
from swarm_adapters.bridges.pydantic_ai import PydanticAIBridge
from swarm_adapters.failures import keys_of_client
from swarm_adapters.frameworks import FrameworkGateway
from swarm_adapters.pydantic_ai.loop import SHARED_LOOP, ModelLoop
from swarm_runtime import ModelReply


class PydanticAIGateway(FrameworkGateway):
    """`model` is a Model or its name. Settings, such as a temperature, go on the Model.

    Calls run on a background event loop, so any thread or loop may share the gateway. Don't also use the model's
    client on another loop: gateways whose models share a client must share `loop`, as they do by default.

    A stream that gives no finish reason counts as cut off. For a model that never gives one, set
    `needs_finish_reason=False`.
    """

    def __init__(
        self,
        model: Model | KnownModelName | str,
        *,
        needs_finish_reason: bool = True,
        loop: ModelLoop = SHARED_LOOP,
        features: Collection[str] = (),
    ) -> None:
        self._model, self._loop = infer_model(model), loop
        bridge = PydanticAIBridge(self._model)
        super().__init__(bridge, self._model.model_name, features, needs_finish_reason=needs_finish_reason)

    def _complete(self, call: Call) -> ModelReply:
        future = self._loop.submit(super()._acomplete(call))
        try:
            return future.result()
        finally:
            future.cancel()

    async def _acomplete(self, call: Call) -> ModelReply:
        return await asyncio.wrap_future(self._loop.submit(super()._acomplete(call)))

    def _events(self, call: Call) -> Generator[Any, None, None]:
        return self._loop.relay(partial(self._pass_on, call))

    def _aevents(self, call: Call) -> AsyncGenerator[Any, None]:
        return self._loop.arelay(partial(self._pass_on, call))

    async def _pass_on(self, call: Call, put: Callable[[Any], object]) -> None:
        async with aclosing(super()._aevents(call)) as events:
            async for event in events:
                put(event)

    def _keys(self) -> list[object]:
        return _keys_of(self._model)


def _keys_of(model: Model) -> list[object]:
    """The credentials that the model's SDK clients show."""
    if isinstance(model, FallbackModel):
        return [key for each in model.models for key in _keys_of(each)]
    if isinstance(model, WrapperModel):
        return _keys_of(model.wrapped)
    return keys_of_client(model.provider and model.provider.client)
