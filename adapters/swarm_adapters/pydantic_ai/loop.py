"""One event loop for every call. A model's pooled connections work only on the loop that opened them."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Producer: TypeAlias = Callable[[Callable[[T], object]], Coroutine[Any, Any, None]]
"""Passes each piece to the function that it is given."""


@cache
def model_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="pydantic-ai-models", daemon=True).start()
    return loop


if hasattr(os, "register_at_fork"):  # a child has the loop but not its thread
    os.register_at_fork(after_in_child=model_loop.cache_clear)


def relay(produce: Producer[T]) -> Iterator[T]:
    pieces: SimpleQueue[T | None] = SimpleQueue()
    work = _start(produce, pieces.put)
    try:
        while (piece := pieces.get()) is not None:
            yield piece
        work.result()
    finally:
        work.cancel()


async def arelay(produce: Producer[T]) -> AsyncIterator[T]:
    pieces: asyncio.Queue[T | None] = asyncio.Queue()
    here = asyncio.get_running_loop()
    work = _start(produce, lambda piece: here.call_soon_threadsafe(pieces.put_nowait, piece))
    try:
        while (piece := await pieces.get()) is not None:
            yield piece
        work.result()
    finally:
        work.cancel()


def _start(produce: Producer[T], put: Callable[[T | None], object]) -> Future[None]:
    work = asyncio.run_coroutine_threadsafe(produce(put), model_loop())
    work.add_done_callback(lambda _: put(None))
    return work
