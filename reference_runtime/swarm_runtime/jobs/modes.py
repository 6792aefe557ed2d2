"""A smart mode: models to try in order, and what an answer must look like."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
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
    longest_wait: float = 120.0
    """A model whose provider asks for a wait of more seconds than this is not tried again."""

    def __post_init__(self) -> None:
        if not self.models or self.timeout <= 0 or min(self.retries, self.backoff, self.longest_wait) < 0:
            raise InvalidInputError("a mode needs a model, a timeout above 0, and no negative retries, backoff or wait")

    @property
    def longest_call(self) -> float:
        """More seconds than all the tries of all the models can take."""
        tries = (self.retries + 1) * self.timeout
        waits = 2**self.retries * self.backoff + self.retries * self.longest_wait
        return float(len(self.models) * (tries + waits) + 1)


class Fallback:
    """One run's gateway. It repeats the model call alone, so no tool runs twice, and stays with a model that works."""

    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self._models: list[Any] = list(mode.models)
        self.last_reply: ModelReply | None = None

    @property
    def model_name(self) -> str:
        """That of the model which was asked last."""
        return str(getattr(self._models[0], "model_name", "") or type(self._models[0]).__name__)

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        request = replace(request, timeout=self._mode.timeout)
        while True:
            try:
                self.last_reply = await self._with_retries(self._models[0], request)
                return self.last_reply
            except Exception:
                if len(self._models) == 1:
                    raise
                del self._models[0]

    async def _with_retries(self, model: Any, request: ModelRequest) -> ModelReply:
        mode = self._mode
        for retry in range(mode.retries):
            try:
                return await _try(model, request)
            except Exception as error:
                is_transient = isinstance(error, TimeoutError) or getattr(error, "transient", False)
                asked_wait = getattr(error, "retry_after", None) or 0
                if not is_transient or asked_wait > mode.longest_wait:
                    raise
            await asyncio.sleep(max(mode.backoff * 2**retry, asked_wait))
        return await _try(model, request)


async def _try(model: Any, request: ModelRequest) -> ModelReply:
    async with asyncio.timeout(request.timeout):
        if getattr(model, "acomplete", None):
            reply: ModelReply = await model.acomplete(request)
            return reply
        return await _in_own_thread(model, request)


async def _in_own_thread(model: SyncGateway, request: ModelRequest) -> ModelReply:
    """The loop's own pool has only a few threads, and a call would spend its timeout waiting for one."""
    pool = ThreadPoolExecutor(1, "swarm-job")
    try:
        return await asyncio.get_running_loop().run_in_executor(pool, copy_context().run, model.complete, request)
    finally:
        pool.shutdown(wait=False)
