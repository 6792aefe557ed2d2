"""Lets another thread end a sync stream's wait for its model.

A blocking call can't be interrupted, so the gateway's calls are made on a thread of their own, one at a time, while the
run's thread waits for either the result or a cancel.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from swarm_runtime.effects import Cancel

_CURRENT: ContextVar["ModelThread | None"] = ContextVar("model thread", default=None)


class ModelThread:
    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[tuple[object, BaseException | None]] = SimpleQueue()
        self._lock = Lock()
        self._aborts: list[Callable[[], object]] = []
        self._has_started = self._is_abandoned = self._is_cancelled = self._is_waiting = False

    def call(self, function: Callable[[], Any]) -> Any:
        """Give the function's result, or raise Cancel as soon as `cancel` is called."""
        with self._lock:
            if self._is_cancelled:
                raise Cancel
            self._is_waiting = True
        return self._outcome_of(function)

    def clean_up(self, function: Callable[[], object]) -> None:
        """After an abandoned call, this is done once that call returns, and nobody waits for it."""
        if self._is_abandoned:
            self._calls.put(function)
        else:
            self._outcome_of(function)

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._is_waiting:
                self._abandon()
                self._outcomes.put((None, Cancel()))

    def close(self) -> None:
        self._calls.put(None)

    @contextmanager
    def aborted_by(self, abort: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._aborts.append(abort)
            if self._is_abandoned:  # The cancel came while the gateway was still waiting for its response.
                self._abandon()
        try:
            yield
        finally:
            with self._lock:
                self._aborts.remove(abort)

    def _outcome_of(self, function: Callable[[], Any]) -> Any:
        if not self._has_started:
            self._has_started = True
            Thread(target=copy_context().run, args=[self._serve], name="swarm-model", daemon=True).start()
        self._calls.put(function)
        try:
            value, error = self._outcomes.get()
        except BaseException:  # This is Ctrl-C.
            with self._lock:
                self._abandon()
            raise
        if error:
            raise error
        return value

    def _abandon(self) -> None:
        self._is_abandoned, self._is_waiting = True, False
        for abort in self._aborts:
            with suppress(OSError):
                abort()

    def _serve(self) -> None:
        _CURRENT.set(self)
        while function := self._calls.get():
            outcome: tuple[object, BaseException | None]
            try:
                outcome = function(), None
            except BaseException as error:
                outcome = None, error
            with self._lock:
                self._is_waiting = False
                if not self._is_abandoned:
                    self._outcomes.put(outcome)


@contextmanager
def on_cancel(abort: Callable[[], object]) -> Iterator[None]:
    """In a gateway's `stream`, have `abort` called from the cancelling thread, to end a read that is blocked."""
    if thread := _CURRENT.get():
        with thread.aborted_by(abort):
            yield
    else:
        yield
