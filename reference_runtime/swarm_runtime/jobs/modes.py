"""A smart mode: models to try in order, and what an answer must look like."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.gateway import AsyncGateway, ModelReply, ModelRequest, SyncGateway


@dataclass(frozen=True, slots=True)
class Mode:
    models: Sequence[SyncGateway | AsyncGateway]
    parser: Callable[[str], object] | None = None
    """Raises ValueError to refuse an answer."""
    retries: int = 2
    """For each model, after a transient failure."""
    backoff: float = 1.0
    """Seconds before the first retry. It doubles with each."""
    timeout: float = 60.0
    """Seconds for one try."""

    def __post_init__(self) -> None:
        if not self.models or self.retries < 0 or self.backoff < 0 or self.timeout <= 0:
            raise InvalidInputError("a mode needs a model, a timeout above 0, and no negative retries or backoff")

    @property
    def longest_call(self) -> float:
        return float(len(self.models) * ((self.retries + 1) * self.timeout + 2**self.retries * self.backoff) + 1)


class Fallback:
    """One run's gateway. It repeats the model call alone, so no tool runs twice, and stays with a model that works."""

    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self._models: list[Any] = list(mode.models)

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        mode, failures = self._mode, 0
        request = replace(request, timeout=mode.timeout)
        while True:
            try:
                return await self._try(self._models[0], request)
            except Exception as error:
                is_last = failures == mode.retries and len(self._models) == 1
                if is_last or not (isinstance(error, TimeoutError) or getattr(error, "transient", False)):
                    raise
            if failures == mode.retries:
                failures, self._models = 0, self._models[1:]
            else:
                await asyncio.sleep(mode.backoff * 2**failures)
                failures += 1

    async def _try(self, model: Any, request: ModelRequest) -> ModelReply:
        async with asyncio.timeout(request.timeout):
            acomplete = getattr(model, "acomplete", None)
            reply: ModelReply = await (acomplete(request) if acomplete else asyncio.to_thread(model.complete, request))
        return reply
