"""Shortens the pauses that a subject makes before it retries, which would otherwise be most of a run's time."""

import asyncio
import inspect
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from swarm_tck.server.http import SERVER_THREAD

_SPEED = 1000  # Pauses keep their order, so a long one that guards a call still outlasts the call.
_SHORTEST_BACKOFF = 0.02  # A shorter pause is taken for polling, which would only spin if it were cut.


@contextmanager
def shortened(is_backing_off: Callable[[], bool]) -> Iterator[None]:
    """While that holds, `time.sleep` and `asyncio.sleep` are quick. Clocks and timeouts are left alone."""
    real_sleep, real_call_later = time.sleep, asyncio.BaseEventLoop.call_later

    def scaled(seconds: float) -> float:
        is_subject = threading.current_thread().name != SERVER_THREAD
        return seconds / _SPEED if seconds >= _SHORTEST_BACKOFF and is_subject and is_backing_off() else seconds

    def sleep(seconds: float) -> None:
        real_sleep(scaled(seconds))

    # anyio has imported `asyncio.sleep` by name, so it is changed where it sets its timer.
    def call_later(loop: asyncio.BaseEventLoop, delay: float, *arguments: Any, **keywords: Any) -> asyncio.TimerHandle:
        frame = inspect.currentframe()
        is_sleep = frame and frame.f_back and frame.f_back.f_code is asyncio.sleep.__code__
        return real_call_later(loop, scaled(delay) if is_sleep else delay, *arguments, **keywords)

    with patch.object(time, "sleep", sleep), patch.object(asyncio.BaseEventLoop, "call_later", call_later):
        yield
