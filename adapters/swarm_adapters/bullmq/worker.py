"""BullMQ's worker, with a connection that outlasts its waits and a close that keeps its locks."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

import bullmq

from swarm_runtime.jobs import Job
from swarm_runtime.jobs.queue import Handler

_log = logging.getLogger("swarm_runtime.jobs")
_DRAIN_SECONDS = 3.0
_SOCKET_SECONDS = 15.0
_ALIVE_SECONDS = 10


def with_long_timeout(url: str) -> str:
    """An idle worker asks Redis to stay silent for up to 10 seconds, but redis-py gives up after 5 by default.

    It then starts the same wait again, so the worker never looks for the tick that is due.
    """
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    options["socket_timeout"] = str(max(float(options.get("socket_timeout", 0)), _SOCKET_SECONDS))
    return f"{address}?{urlencode(options)}"


class BullWorker:
    def __init__(self, name: str, handler: Handler, options: Any, beat: Callable[[str, int], Awaitable[None]]) -> None:
        """`beat` has a worker count as alive for some seconds."""
        self._beat = partial(beat, uuid4().hex)
        self._handler, self._in_hand = handler, 0
        self.bull: Any = bullmq.Worker(name, self._process, options)
        self.bull.on("failed", lambda queued, error: _log.error("job %s could not be handled: %s", queued.id, error))
        self.bull.on("error", lambda error, *_: _log.error("the queue reports: %s", error))

    async def start_heartbeat(self) -> None:
        await self._beat(_ALIVE_SECONDS)
        self._beating = asyncio.create_task(self._keep_beating())

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_ALIVE_SECONDS / 3)
            await self._beat(_ALIVE_SECONDS)

    async def close(self, force: bool = False) -> None:
        self._beating.cancel()
        if not force:
            await self._drain()
            await self._beat(0)
        await self.bull.close(force=True)

    async def _drain(self) -> None:
        """BullMQ's own gentle close lets the locks of the jobs in hand lapse, and never ends while Redis is down."""
        self.bull.opts["concurrency"] = 0
        deadline = time.monotonic() + _DRAIN_SECONDS
        while self._in_hand or (len(self.bull.processing) > bool(self.bull.waiting) and time.monotonic() < deadline):
            if self._in_hand:
                deadline = time.monotonic() + _DRAIN_SECONDS
            await asyncio.sleep(0.02)

    async def _process(self, queued: Any, token: str) -> None:
        self._in_hand += 1
        try:
            await self._handler(Job.model_validate(queued.data | {"id": queued.id}))
        finally:
            self._in_hand -= 1
