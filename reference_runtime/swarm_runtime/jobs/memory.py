"""A queue in this process's memory. What it holds is lost with the process."""

import asyncio
import logging
import time
from collections import deque

from swarm_runtime.jobs.queue import RUNS_KEPT, Change, Handler, Job, JobAgent, RunRecord

_log = logging.getLogger("swarm_runtime.jobs")


class Clock:
    def now(self) -> float:
        return time.time()

    async def wait_until(self, moment: float) -> None:
        await asyncio.sleep(moment - self.now())


class ManualClock(Clock):
    """Time that passes only when a test says so."""

    def __init__(self) -> None:
        self._now = 0.0
        self._sleepers: dict[asyncio.Event, float] = {}

    def now(self) -> float:
        return self._now

    async def wait_until(self, moment: float) -> None:
        self._sleepers[woken := asyncio.Event()] = moment
        try:
            await woken.wait()
        finally:
            self._sleepers.pop(woken, None)

    async def advance(self, seconds: float) -> None:
        """Stop at each moment that something waits for, so that no tick is skipped."""
        end = round(self._now + seconds, 6)
        await asyncio.sleep(0)
        while due := [woken for woken, moment in self._sleepers.items() if round(moment, 6) <= end]:
            self._now = max(self._now, self._sleepers.pop(first := min(due, key=self._sleepers.__getitem__)))
            first.set()
            await asyncio.sleep(0)
        self._now = end


class MemoryQueue:
    def __init__(self, clock: Clock | None = None) -> None:
        self._clock = clock or Clock()
        self._agents: dict[str, JobAgent] = {}
        self._runs: dict[str, deque[RunRecord]] = {}
        self._spawners: set[str] = set()
        self._unrecorded: set[str] = set()
        self._waiting: asyncio.Queue[Job] = asyncio.Queue()
        self._tickers: dict[str, asyncio.Task[None]] = {}

    def now(self) -> float:
        return self._clock.now()

    async def commit(self, change: Change) -> bool:
        if change.spawner:
            if change.spawner not in self._agents or change.spawner in self._spawners:
                return False
            self._spawners.add(change.spawner)
        if run := change.run:
            if run.job_id not in self._unrecorded or run.agent_id not in self._agents:
                return False
            self._unrecorded.remove(run.job_id)
            self._runs.setdefault(run.agent_id, deque(maxlen=RUNS_KEPT)).append(run)
        self._agents.update({agent.id: agent for agent in change.agents})
        for job in change.jobs:
            self._put(job)
        return True

    async def agent(self, agent_id: str) -> JobAgent | None:
        return self._agents.get(agent_id)

    async def agents(self) -> list[JobAgent]:
        return list(self._agents.values())

    async def runs(self, agent_id: str) -> list[RunRecord]:
        return list(self._runs.get(agent_id, ()))

    async def remove(self, agent_id: str) -> bool:
        if ticker := self._tickers.pop(agent_id, None):
            ticker.cancel()
        self._runs.pop(agent_id, None)
        self._spawners.discard(agent_id)
        return self._agents.pop(agent_id, None) is not None

    async def repeat(self, agent_id: str, interval_ms: int) -> None:
        if agent_id not in self._tickers:
            self._tickers[agent_id] = asyncio.create_task(self._tick(agent_id, interval_ms / 1000, self.now()))
            self._put(Job(id=f"{agent_id}-0", agent_id=agent_id, kind="tick"))

    async def repeating(self) -> list[str]:
        return list(self._tickers)

    async def work(self, handler: Handler, concurrency: int) -> "_Worker":
        return _Worker(self._waiting, self._unrecorded, handler, concurrency)

    async def idle(self) -> None:
        """Wait until every job that is due has been handled."""
        await self._waiting.join()

    async def ping(self) -> None:
        pass

    async def close(self) -> None:
        for ticker in self._tickers.values():
            ticker.cancel()
        await asyncio.gather(*self._tickers.values(), return_exceptions=True)

    def _put(self, job: Job) -> None:
        self._unrecorded.add(job.id)
        self._waiting.put_nowait(job)

    async def _tick(self, agent_id: str, interval: float, began: float) -> None:
        number = 0
        while True:
            # Ticks that were missed, as while the machine slept, are not made up for.
            number = max(number + 1, int((self.now() - began) / interval))
            await self._clock.wait_until(began + number * interval)
            self._put(Job(id=f"{agent_id}-{number}", agent_id=agent_id, kind="tick"))


class _Worker:
    def __init__(self, waiting: asyncio.Queue[Job], unrecorded: set[str], handler: Handler, concurrency: int) -> None:
        self._waiting, self._unrecorded, self._handler = waiting, unrecorded, handler
        self._closing = False
        self._busy: set[int] = set()
        self._hands = [asyncio.create_task(self._serve(number)) for number in range(concurrency)]

    async def close(self, force: bool = False) -> None:
        self._closing = True
        for number, hand in enumerate(self._hands):
            if force or number not in self._busy:
                hand.cancel()
        await asyncio.gather(*self._hands, return_exceptions=True)

    async def _serve(self, number: int) -> None:
        while not self._closing:
            job = await self._waiting.get()
            self._busy.add(number)
            try:
                await self._handler(job)
            except asyncio.CancelledError:
                self._waiting.put_nowait(job)
                raise
            except Exception:
                _log.exception("job %s could not be handled", job.id)
            finally:
                self._busy.discard(number)
                self._waiting.task_done()
            self._unrecorded.discard(job.id)
