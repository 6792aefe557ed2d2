"""Drives a run on the calling thread. Only a streamed run's model calls leave it, so that they can be cancelled."""

import asyncio
from collections.abc import Awaitable, Generator, Iterator
from contextlib import suppress
from functools import partial
from inspect import isawaitable, iscoroutine
from threading import Lock
from time import monotonic
from typing import Self

from swarm_runtime.driver import Driver, Work, first_method
from swarm_runtime.effects import CallModel, RunHook, RunTool
from swarm_runtime.events import Event, EventSink
from swarm_runtime.machine import Machine
from swarm_runtime.result import RunResult
from swarm_runtime.transitions import State
from swarm_runtime.waiting import ModelThread


class RunStream(Driver):
    """A run that advances as its events are read. Leaving the loop or the `with` block cancels it."""

    def __init__(self, machine: Machine, sink: EventSink | None, *, streamed: bool) -> None:
        super().__init__(machine, sink, streamed=streamed)
        self._pieces: Iterator[object] | None = None
        self._thread = ModelThread() if streamed else None
        self._events = self._drive()
        self._driving = Lock()  # a reader and a canceller may be on different threads

    def __iter__(self) -> Iterator[Event]:
        """Give each event. After the last, raise RunError if the run failed."""
        with self:
            while event := self._next_event():
                yield event
        while self._unread:
            yield self._unread.pop(0)
        self._raise_failure()

    def result(self) -> RunResult:
        """Finish the run, and give its result or raise RunError."""
        with self._driving:
            self._unread += self._events
        return self._outcome()

    def cancel(self) -> None:
        """Close the connection and end the run. From another thread, this interrupts the wait for a model."""
        self._cancel_wanted = True
        if self._thread:
            self._thread.cancel()
        if self._driving.acquire(blocking=False):  # else the run is in mid-step, and will see the flag
            try:
                self._unread += self._events
            finally:
                self._driving.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()

    def _next_event(self) -> Event | None:
        with self._driving:
            return next(self._events, None)

    def _drive(self) -> Generator[Event, None, None]:
        try:
            yield from self._each_effect()
        finally:
            if self._thread:
                self._thread.close()

    def _each_effect(self) -> Generator[Event, None, None]:
        value: object = None
        error: BaseException | None = None
        while effect := self._advance(value, error):
            value = error = None
            if self._pieces and self._machine.state is not State.ASKING:
                try:
                    self._close_stream()
                except BaseException as interruption:
                    self._interrupt(interruption)
            if not isinstance(effect, Event):
                try:
                    value = self._perform(effect)
                except BaseException as failure:
                    error = failure
            elif self._streamed:
                yield effect

    def _perform(self, work: Work) -> object:
        if isinstance(work, RunTool):
            return finished(work.bridge.call(work.name, work.arguments, work.context))
        if isinstance(work, RunHook):
            return finished(work.hook(work.context))
        if isinstance(work, CallModel):
            self._close_stream()
        since = monotonic()
        try:
            value = self._thread.call(partial(self._ask, work)) if self._thread else self._ask(work)
        except Exception:  # not `finally`: a timeout must not swallow Ctrl-C
            self._charge_model(since)
            raise
        self._charge_model(since)
        return value

    def _ask(self, work: Work) -> object:
        return self._call_model(work) if isinstance(work, CallModel) else next(self._pieces or iter(()), None)

    def _call_model(self, work: CallModel) -> object:
        self._seconds_left = work.request.timeout
        name, method = first_method(work.gateway, ("stream", "complete") if self._streamed else ("complete", "stream"))
        output = method(work.request)
        if name == "complete" and not self._streamed:
            return output
        self._pieces = pieces = iter((output.text, output) if name == "complete" else output)
        return next(pieces, None)

    def _close_stream(self) -> None:
        if self._pieces:
            pieces, self._pieces = self._pieces, None
            close = getattr(pieces, "close", lambda: None)
            with suppress(Exception):  # the reply is already in, or the run has already failed
                if self._thread:
                    self._thread.clean_up(close)
                else:
                    close()


def finished(output: object) -> object:
    """Await an async tool or hook without leaving the calling thread."""
    if type(output) is str or not isawaitable(output):
        return output
    if _is_in_event_loop():
        if iscoroutine(output):
            output.close()
        raise RuntimeError("a sync run inside an event loop can't await an async tool or hook: use `arun`")
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:  # leaves the thread's own loop set
        return runner.run(_awaited(output))


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _awaited(output: Awaitable[object]) -> object:
    return await output
