"""Drives a run on an event loop. Sync gateways and tools go to a thread, so that they don't block it."""

import asyncio
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import suppress
from inspect import isawaitable
from time import monotonic
from typing import Any, Self

from swarm_runtime.driver import Driver, Work, first_method
from swarm_runtime.effects import CallModel, Cancel, RunHook, RunTool
from swarm_runtime.events import Event, EventSink
from swarm_runtime.machine import Machine
from swarm_runtime.result import RunResult
from swarm_runtime.transitions import State

_PLAIN_FIRST = ("acomplete", "astream", "complete", "stream")
_STREAMED_FIRST = ("astream", "stream", "acomplete", "complete")


class AsyncRunStream(Driver):
    """A run that advances as its events are read. Leaving the loop or the `async with` block cancels it."""

    def __init__(self, machine: Machine, sink: EventSink | None, *, streamed: bool) -> None:
        super().__init__(machine, sink, streamed=streamed)
        self._pieces: AsyncIterator[object] | None = None
        self._events = self._drive()
        self._driving = asyncio.Lock()  # a reader and a canceller may be in different tasks
        self._waiting: asyncio.Timeout | None = None

    def __aiter__(self) -> AsyncIterator[Event]:
        """Give each event. After the last, raise RunError if the run failed."""
        reader = self._read()
        # The loop closes a dropped generator only later, and the run must not go on in between.
        weakref.finalize(reader, setattr, self, "_cancel_wanted", True)
        return reader

    async def _read(self) -> AsyncIterator[Event]:
        async with self:
            while event := await self._next_event():
                yield event
        while self._unread:
            yield self._unread.pop(0)
        self._raise_failure()

    async def result(self) -> RunResult:
        """Finish the run, and give its result or raise RunError."""
        await self._drain()
        return self._outcome()

    async def cancel(self) -> None:
        """Close the connection and end the run. From another task, this interrupts the model or tool awaited."""
        self._cancel_wanted = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)
        elif not self._driving.locked():
            await self._drain()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.cancel()

    async def _next_event(self) -> Event | None:
        async with self._driving:
            return await anext(self._events, None)

    async def _drain(self) -> None:
        async with self._driving:
            # They are kept one by one, since a cancelled task raises after the last, and a reader still needs them.
            while event := await anext(self._events, None):
                self._unread.append(event)

    async def _drive(self) -> AsyncGenerator[Event, None]:
        value: object = None
        error: BaseException | None = None
        while effect := self._advance(value, error):
            value = error = None
            if self._pieces and self._machine.state is not State.ASKING:
                try:
                    await self._close_stream()
                except BaseException as interruption:
                    self._interrupt(interruption)
            if not isinstance(effect, Event):
                try:
                    value = await self._perform(effect)
                except TimeoutError as failure:
                    error = Cancel() if self._cancel_wanted else failure
                except BaseException as failure:
                    error = failure
            elif self._streamed:
                yield effect

    async def _perform(self, work: Work) -> object:
        if isinstance(work, RunHook):
            return await _finished(work.hook(work.context))
        if isinstance(work, RunTool) and not self._streamed:
            return await _run_tool(work)  # Only a stream has `cancel`, which needs the timeout below.
        if isinstance(work, CallModel):
            self._seconds_left = work.request.timeout
        since = monotonic()
        try:
            async with asyncio.timeout(None if isinstance(work, RunTool) else self._seconds_left) as self._waiting:
                if isinstance(work, RunTool):
                    return await _run_tool(work)
                value = await (self._call_model(work) if isinstance(work, CallModel) else self._next_piece())
        finally:
            self._waiting = None
        self._charge_model(since)
        return value

    async def _call_model(self, work: CallModel) -> object:
        if self._pieces:
            await self._close_stream()
        name, method = first_method(work.gateway, _STREAMED_FIRST if self._streamed else _PLAIN_FIRST)
        if name == "astream":
            self._pieces = aiter(method(work.request))
        elif name == "stream":
            self._pieces = _in_thread(iter(await _to_thread(method, work.request)))
        else:
            reply = await (method(work.request) if name == "acomplete" else _to_thread(method, work.request))
            if not self._streamed:
                return reply
            self._pieces = _each(reply.text, reply)
        return await self._next_piece()

    async def _next_piece(self) -> object:
        return await anext(self._pieces, None) if self._pieces else None

    async def _close_stream(self) -> None:
        pieces, self._pieces = self._pieces, None
        if close := getattr(pieces, "aclose", None):
            with suppress(Exception):  # the reply is already in, or the run has already failed
                await close()


async def _run_tool(work: RunTool) -> object:
    if acall := getattr(work.bridge, "acall", None):
        return await acall(work.name, work.arguments, work.context)
    return await _finished(await _to_thread(work.bridge.call, work.name, work.arguments, work.context))


async def _to_thread(function: Callable[..., Any], *arguments: object) -> Any:
    def call() -> object:
        try:
            return function(*arguments)
        except StopIteration as error:  # a future can't hold one, and would never finish
            raise RuntimeError("function raised StopIteration") from error

    return await asyncio.to_thread(call)


async def _finished(output: object) -> object:
    return await output if isawaitable(output) else output


async def _each(*pieces: object) -> AsyncIterator[object]:
    for piece in pieces:
        yield piece


async def _in_thread(pieces: Iterator[object]) -> AsyncIterator[object]:
    try:
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            yield piece
    finally:
        with suppress(ValueError):  # its thread is still in a read; it is closed when that ends and lets go of it
            getattr(pieces, "close", lambda: None)()
