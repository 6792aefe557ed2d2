"""A queue in this process's memory. What it holds is lost with the process."""

import asyncio
import logging
from collections import deque
from itertools import count

from swarm_runtime.jobs.clocks import Clock, ManualClock
from swarm_runtime.jobs.queue import IDEMPOTENCY_SECONDS, RUNS_KEPT, Change, Handler, Job, JobAgent, Page, RunRecord

_log = logging.getLogger("swarm_runtime.jobs")


class MemoryQueue:
    def __init__(self, clock: Clock | None = None) -> None:
        self._clock = clock or Clock()
        self._agents: dict[str, JobAgent] = {}
        self._places: dict[str, str] = {}  # For each agent, text that sorts in the order of creation.
        self._numbers = count()
        self._by_key: dict[str, JobAgent] = {}
        self._runs: dict[str, deque[RunRecord]] = {}
        self._spawners: set[str] = set()
        self._unrecorded: set[str] = set()
        self._waiting: asyncio.Queue[Job] = asyncio.Queue()
        self._tickers: dict[str, asyncio.Task[None]] = {}
        self._workers: list[_Worker] = []
        if isinstance(clock, ManualClock):
            clock.keep_pace_with(self.idle)

    def now(self) -> float:
        return self._clock.now()

    async def commit(self, change: Change) -> bool:
        if any(agent.id in self._agents for agent in change.agents):
            return False
        if change.idempotency_key and await self.created_with(change.idempotency_key):
            return False
        if change.spawner:
            if change.spawner not in self._agents or change.spawner in self._spawners:
                return False
            self._spawners.add(change.spawner)
        if run := change.run:
            if run.job_id not in self._unrecorded or run.agent_id not in self._agents:
                return False
            self._unrecorded.remove(run.job_id)
            self._runs.setdefault(run.agent_id, deque(maxlen=RUNS_KEPT)).append(run)
        if change.idempotency_key:
            self._by_key[change.idempotency_key] = change.agents[0]
        for agent in change.agents:
            self._agents[agent.id] = agent
            self._places[agent.id] = f"{next(self._numbers):018}"
        for job in change.jobs:
            self._put(job)
        return True

    async def agent(self, agent_id: str) -> JobAgent | None:
        return self._agents.get(agent_id)

    async def agents(self) -> list[JobAgent]:
        return list(self._agents.values())

    async def page(self, limit: int, after: str | None = None) -> Page:
        later = [agent_id for agent_id, place in self._places.items() if after is None or place > after]
        next_after = self._places[later[limit - 1]] if len(later) > limit else None
        return Page([self._agents[agent_id] for agent_id in later[:limit]], next_after)

    async def created_with(self, idempotency_key: str) -> JobAgent | None:
        self._forget_old_keys()
        return self._by_key.get(idempotency_key)

    async def runs(self, agent_id: str) -> list[RunRecord]:
        return list(self._runs.get(agent_id, ()))

    async def replace(self, old: JobAgent, new: JobAgent) -> bool:
        is_there = old.id in self._agents and self._agents[old.id].created_at == old.created_at
        if is_there:
            self._agents[old.id] = new
        return is_there

    async def remove(self, agent_id: str) -> bool:
        if ticker := self._tickers.pop(agent_id, None):
            ticker.cancel()
        self._runs.pop(agent_id, None)
        self._places.pop(agent_id, None)
        self._spawners.discard(agent_id)
        return self._agents.pop(agent_id, None) is not None

    async def repeat(self, agent_id: str, interval_ms: int) -> None:
        if agent_id not in self._tickers:
            first = self._put_tick(agent_id)
            self._tickers[agent_id] = asyncio.create_task(self._tick(first, interval_ms / 1000, self.now()))

    async def repeating(self) -> list[str]:
        return list(self._tickers)

    async def work(self, handler: Handler, concurrency: int) -> "_Worker":
        self._workers.append(worker := _Worker(self._waiting, self._unrecorded, handler, concurrency))
        return worker

    async def workers(self) -> int:
        return sum(not worker.is_closing for worker in self._workers)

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

    def _put_tick(self, agent_id: str) -> Job:
        tick = Job(id=f"{agent_id}-{next(self._numbers)}", agent_id=agent_id, kind="tick")
        self._put(tick)
        return tick

    async def _tick(self, last: Job, interval: float, began: float) -> None:
        number = 0
        while True:
            # Ticks that were missed, as while the machine slept, are not made up for.
            number = max(number + 1, int((self.now() - began) / interval))
            await self._clock.wait_until(began + number * interval)
            if last.id not in self._unrecorded:
                last = self._put_tick(last.agent_id)

    def _forget_old_keys(self) -> None:
        while self._by_key:
            oldest = next(iter(self._by_key))
            if self.now() - self._by_key[oldest].created_at < IDEMPOTENCY_SECONDS:
                break
            del self._by_key[oldest]


class _Worker:
    def __init__(self, waiting: asyncio.Queue[Job], unrecorded: set[str], handler: Handler, concurrency: int) -> None:
        self._waiting, self._unrecorded, self._handler = waiting, unrecorded, handler
        self.is_closing = False
        self._busy: set[int] = set()
        self._hands = [asyncio.create_task(self._serve(number)) for number in range(concurrency)]

    async def close(self, force: bool = False) -> None:
        self.is_closing = True
        for number, hand in enumerate(self._hands):
            if force or number not in self._busy:
                hand.cancel()
        await asyncio.gather(*self._hands, return_exceptions=True)

    async def _serve(self, number: int) -> None:
        while not self.is_closing:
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
