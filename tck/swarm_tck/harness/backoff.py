"""Shortens the pauses that a subject makes before it retries, which would otherwise be most of a run's time."""

import asyncio
import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from swarm_tck.server.http import SERVER_THREAD

_SPEED = 1000  # Pauses keep their order, so a long one that guards a call still outlasts the call.
_SHORTEST_BACKOFF = 0.02  # A shorter pause is taken for polling, which would only spin if it were cut.
_USUAL_PAUSES = 10  # A client that counts its retries seldom makes more.
_ON_REAL_TIME = {*sys.stdlib_module_names, "swarm_runtime", "swarm_tck", "swarm_adapters"}


@contextmanager
def shortened(is_backing_off: Callable[[], bool]) -> Iterator[None]:
    """While that holds, `time.sleep` and `asyncio.sleep` are quick. Timeouts are left alone.

    A subject that pauses many times may be retrying until a deadline, so its clocks then show the time that it skipped.
    They don't do so earlier, since a subject may keep a time that it has read, such as the end of a cooldown.
    """
    real_sleep, real_call_later = time.sleep, asyncio.BaseEventLoop.call_later
    skipped: list[float] = []

    def scaled(seconds: float) -> float:
        is_subject = threading.current_thread().name != SERVER_THREAD
        if seconds < _SHORTEST_BACKOFF or not is_subject or not is_backing_off():
            return seconds
        skipped.append(seconds - seconds / _SPEED)
        return seconds / _SPEED

    def sleep(seconds: float) -> None:
        real_sleep(scaled(seconds))

    # anyio has imported `asyncio.sleep` by name, so it is changed where it sets its timer.
    def call_later(loop: asyncio.BaseEventLoop, delay: float, *arguments: Any, **keywords: Any) -> asyncio.TimerHandle:
        frame = inspect.currentframe()
        is_sleep = frame and frame.f_back and frame.f_back.f_code is asyncio.sleep.__code__
        return real_call_later(loop, scaled(delay) if is_sleep else delay, *arguments, **keywords)

    def moved(real_clock: Callable[[], float]) -> Callable[[], float]:
        def clock() -> float:
            if len(skipped) <= _USUAL_PAUSES:
                return real_clock()
            frame = inspect.currentframe()
            module = frame.f_back.f_globals.get("__name__", "") if frame and frame.f_back else ""
            return real_clock() if module.partition(".")[0] in _ON_REAL_TIME else real_clock() + sum(skipped)

        return clock

    clocks: dict[str, Any] = {name: moved(getattr(time, name)) for name in ("time", "monotonic", "perf_counter")}
    with patch.multiple(time, sleep=sleep, **clocks), patch.object(asyncio.BaseEventLoop, "call_later", call_later):
        yield
