"""The job queue on BullMQ and Redis. Delivery, schedules, retries and stalled jobs are BullMQ's."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bullmq
import redis.asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, WatchError

from swarm_runtime.jobs import Change, Job, JobAgent, QueueDownError, RunRecord, Worker
from swarm_runtime.jobs.queue import RUNS_KEPT, Handler

_log = logging.getLogger("swarm_runtime.jobs")
_TIMEOUT = 3.0
_JOB_OPTIONS: Any = {
    "attempts": 10,  # for trouble with Redis; a run's own failure is recorded, not retried
    "backoff": {"type": "exponential", "delay": 500},
    "removeOnComplete": True,
    "removeOnFail": 1000,
}
# KEYS: the hash that is marked, an agent that must exist, the index of agents, a list of runs.
# ARGV: the mark, a run, how many runs to keep, the prefix of agents' keys, then an id and its JSON for each agent.
_COMMIT = """
if ARGV[1] ~= '' and (redis.call('EXISTS', KEYS[1], KEYS[2]) < 2 or redis.call('HSETNX', KEYS[1], ARGV[1], 1) == 0) then
  return 0
end
if ARGV[2] ~= '' then
  redis.call('RPUSH', KEYS[4], ARGV[2])
  redis.call('LTRIM', KEYS[4], -ARGV[3], -1)
end
for at = 5, #ARGV, 2 do
  redis.call('HSET', ARGV[4] .. ARGV[at], 'json', ARGV[at + 1])
  redis.call('SADD', KEYS[3], ARGV[at])
end
return 1
"""


class BullQueue:
    """`url` is a Redis URL. A dead worker's job is delivered again after one to three times `stall_seconds`."""

    def __init__(self, url: str, name: str = "swarm-jobs", *, stall_seconds: float = 30.0) -> None:
        self._url, self._name, self._stall_ms = url, name, int(stall_seconds * 1000)
        # BullMQ's own client retries for minutes, which suits a worker. A caller must hear at once.
        self._redis: Any = redis.from_url(
            url,
            decode_responses=True,
            socket_timeout=_TIMEOUT,
            socket_connect_timeout=_TIMEOUT,
            retry=Retry(NoBackoff(), 1),
            max_connections=2**16,
        )
        # This connects nothing, but refuses an unknown option in the URL.
        self._redis.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        self._queue: Any = bullmq.Queue(name, {"connection": self._redis})
        self._commit = self._redis.register_script(_COMMIT)
        self._index, self._agent_prefix, self._runs_prefix = (f"{name}:{key}" for key in ("agents", "agent:", "runs:"))

    def now(self) -> float:
        return time.time()

    async def commit(self, change: Change) -> bool:
        # The mark of a recorded run is on BullMQ's own job, so it lasts just as long as the job can come again.
        owner = change.run.agent_id if change.run else change.spawner or ""
        marked = f"{self._queue.keys['']}{change.run.job_id}" if change.run else self._agent_prefix + owner
        mark = "recorded" if change.run else "spawned" if change.spawner else ""
        keys = [marked, self._agent_prefix + owner, self._index, self._runs_prefix + owner]
        arguments: list[Any] = [mark, change.run.model_dump_json() if change.run else "", RUNS_KEPT, self._agent_prefix]
        arguments += [each for agent in change.agents for each in (agent.id, agent.model_dump_json())]
        with _reaching_redis():
            if not change.jobs:
                return bool(await self._commit(keys, arguments))
            return await self._commit_with_jobs(change, mark, keys, arguments)

    async def _commit_with_jobs(self, change: Change, mark: str, keys: list[str], arguments: list[Any]) -> bool:
        """One script can't call another, so BullMQ's joins ours in a transaction, and the mark is checked first."""
        while True:
            async with self._redis.pipeline() as transaction:
                if mark:
                    await transaction.watch(*keys[:2])
                    if await transaction.hexists(keys[0], mark) or await transaction.exists(*keys[:2]) < 2:
                        return False
                transaction.multi()
                await self._commit(keys, arguments, client=transaction)
                for job in change.jobs:
                    queued = bullmq.Job(self._queue, job.kind, job.model_dump(), _JOB_OPTIONS | {"jobId": job.id})
                    await self._queue.scripts.addJob(queued, transaction)
                try:
                    return bool((await transaction.execute())[0])
                except WatchError:
                    continue

    async def agent(self, agent_id: str) -> JobAgent | None:
        with _reaching_redis():
            stored = await self._redis.hget(self._agent_prefix + agent_id, "json")
        return JobAgent.model_validate_json(stored) if stored else None

    async def agents(self) -> list[JobAgent]:
        with _reaching_redis():
            async with self._redis.pipeline(transaction=False) as batch:
                for agent_id in await self._redis.smembers(self._index):
                    batch.hget(self._agent_prefix + agent_id, "json")
                found = [JobAgent.model_validate_json(stored) for stored in await batch.execute() if stored]
        return sorted(found, key=lambda agent: agent.created_at)

    async def runs(self, agent_id: str) -> list[RunRecord]:
        with _reaching_redis():
            stored = await self._redis.lrange(self._runs_prefix + agent_id, 0, -1)
        return [RunRecord.model_validate_json(each) for each in stored]

    async def remove(self, agent_id: str) -> bool:
        with _reaching_redis():
            async with self._redis.pipeline() as transaction:
                transaction.srem(self._index, agent_id).delete(
                    self._agent_prefix + agent_id, self._runs_prefix + agent_id
                )
                was_there, _ = await transaction.execute()
            await self._queue.removeJobScheduler(agent_id)
        return bool(was_there)

    async def repeat(self, agent_id: str, interval_ms: int) -> None:
        tick = Job(id="", agent_id=agent_id, kind="tick").model_dump()
        with _reaching_redis():
            if not await self._queue.isJobScheduler(agent_id):
                await self._queue.upsertJobScheduler(agent_id, {"every": interval_ms}, "tick", tick, _JOB_OPTIONS)

    async def repeating(self) -> list[str]:
        with _reaching_redis():
            return [scheduler["key"] for scheduler in await self._queue.getJobSchedulers()]

    async def work(self, handler: Handler, concurrency: int) -> Worker:
        await self.ping()
        options: Any = {
            "connection": self._url,
            "concurrency": concurrency,
            "lockDuration": self._stall_ms,
            "stalledInterval": self._stall_ms,
            "maxStalledCount": 100,
            "runRetryDelay": 500,
        }
        worker = _Worker(self._name, handler, options)
        with _reaching_redis():  # until it knows the version, BullMQ rounds each wait up to a whole second
            await worker.bull.blockingRedisConnection.getRedisVersion()
        return worker

    async def is_durable(self) -> bool:
        """Whether Redis keeps an append-only file."""
        with _reaching_redis():
            return bool((await self._redis.info("persistence")).get("aof_enabled"))

    async def ping(self) -> None:
        with _reaching_redis():
            await self._redis.ping()

    async def close(self) -> None:
        await self._redis.aclose()


class _Worker:
    def __init__(self, name: str, handler: Handler, options: Any) -> None:
        self._handler, self._in_hand = handler, 0
        self.bull: Any = bullmq.Worker(name, self._process, options)
        self.bull.on("failed", lambda queued, error: _log.error("job %s could not be handled: %s", queued.id, error))
        self.bull.on("error", lambda error, *_: _log.error("the queue reports: %s", error))

    async def close(self, force: bool = False) -> None:
        if not force:
            await self._drain()
        await self.bull.close(force=True)

    async def _drain(self) -> None:
        """BullMQ's own gentle close lets the locks of the jobs in hand lapse, and never ends while Redis is down."""
        self.bull.opts["concurrency"] = 0
        deadline = time.monotonic() + _TIMEOUT
        while self._in_hand or (len(self.bull.processing) > bool(self.bull.waiting) and time.monotonic() < deadline):
            if self._in_hand:
                deadline = time.monotonic() + _TIMEOUT
            await asyncio.sleep(0.02)

    async def _process(self, queued: Any, token: str) -> None:
        self._in_hand += 1
        try:
            await self._handler(Job.model_validate(queued.data | {"id": queued.id}))
        finally:
            self._in_hand -= 1


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise QueueDownError(f"Redis is not available: {error}") from error
