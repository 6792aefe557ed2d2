"""The job queue on BullMQ and Redis. Delivery, schedules, retries and stalled jobs are BullMQ's."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bullmq
import redis.asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, WatchError

from swarm_adapters.bullmq import scripts
from swarm_adapters.bullmq.durability import DataLossError, refuse_data_loss
from swarm_adapters.bullmq.worker import BullWorker, with_long_timeout
from swarm_runtime.jobs import Change, Job, JobAgent, Page, QueueDownError, RunRecord, Worker
from swarm_runtime.jobs.queue import IDEMPOTENCY_SECONDS, RUNS_KEPT, Handler

__all__ = ["BullQueue", "DataLossError"]

_log = logging.getLogger("swarm_runtime.jobs")
_TIMEOUT = 3.0
_BATCH = 500  # Agents that are read at once. Other requests are served between batches.
_JOB_OPTIONS: Any = {
    "attempts": 10,  # for trouble with Redis; a run's own failure is recorded, not retried
    "backoff": {"type": "exponential", "delay": 500},
    "removeOnComplete": True,
    "removeOnFail": 1000,
}


class BullQueue:
    """`url` is a Redis URL. A dead worker's job is delivered again after one to three times `stall_seconds`.

    Its first use raises DataLossError if Redis can lose what it has accepted, unless `accept_data_loss` is set.
    """

    def __init__(
        self, url: str, name: str = "swarm-jobs", *, stall_seconds: float = 30.0, accept_data_loss: bool = False
    ) -> None:
        self._url, self._name, self._stall_ms = url, name, int(stall_seconds * 1000)
        self._must_check_redis = not accept_data_loss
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
        self._commit = self._redis.register_script(scripts.COMMIT)
        self._remove = self._redis.register_script(scripts.REMOVE)
        self._add_places = self._redis.register_script(scripts.ADD_PLACES)
        self._begin_tick = self._redis.register_script(scripts.BEGIN_TICK)
        self._replace = self._redis.register_script(scripts.REPLACE)
        self._heartbeat = self._redis.register_script(scripts.HEARTBEAT)
        self._workers = f"{name}:workers"
        self._ids, self._places = f"{name}:agents", f"{name}:places"
        self._agent_prefix, self._runs_prefix = f"{name}:agent:", f"{name}:runs:"
        self._key_prefix = f"{name}:idempotency:"
        self._job_prefix: str = self._queue.keys[""]

    def now(self) -> float:
        return time.time()

    async def commit(self, change: Change) -> bool:
        owner, mark, run = "", "", ""
        marked = self._agent_prefix
        if change.run:
            # The mark of a recorded run is on BullMQ's own job, so it lasts just as long as the job can come again.
            owner, mark, run = change.run.agent_id, "recorded", change.run.model_dump_json()
            marked = self._job_prefix + change.run.job_id
        elif change.spawner:
            owner, mark = change.spawner, "spawned"
            marked = self._agent_prefix + owner
        keys = [marked, self._agent_prefix + owner, self._ids, self._places, self._runs_prefix + owner]
        arguments: list[Any] = [mark, run, RUNS_KEPT, self._agent_prefix]
        for agent in change.agents:
            arguments += [agent.id, agent.model_dump_json()]
        with _reaching_redis():
            await self._check_redis()
            if not change.jobs and not change.agents:
                return bool(await self._commit(keys, arguments))
            while True:
                # redis-py raises this also when a reply is lost. The next attempt sees whether the change was made.
                with suppress(WatchError):
                    return await self._commit_with_jobs(change, mark, keys, arguments)

    async def _commit_with_jobs(self, change: Change, mark: str, keys: list[str], arguments: list[Any]) -> bool:
        """One script can't call another, so BullMQ's joins ours in a transaction, and the conditions come first.

        Watching keys also stops redis-py from sending the transaction again, blindly, after a lost reply.
        """
        marked, owner = keys[:2]
        new_keys = [self._agent_prefix + agent.id for agent in change.agents]
        if change.idempotency_key:
            new_keys.append(self._key_prefix + change.idempotency_key)
        async with self._redis.pipeline() as transaction:
            await transaction.watch(marked, owner, *new_keys)
            if new_keys and await transaction.exists(*new_keys):
                return False
            if mark and (await transaction.hexists(marked, mark) or await transaction.exists(marked, owner) < 2):
                return False
            transaction.multi()
            await self._commit(keys, arguments, client=transaction)
            if change.idempotency_key:
                first_answer = change.agents[0].model_dump_json()
                transaction.set(self._key_prefix + change.idempotency_key, first_answer, ex=IDEMPOTENCY_SECONDS)
            for job in change.jobs:
                queued = bullmq.Job(self._queue, job.kind, job.model_dump(), _JOB_OPTIONS | {"jobId": job.id})
                await self._queue.scripts.addJob(queued, transaction)
            return bool((await transaction.execute())[0])

    async def agent(self, agent_id: str) -> JobAgent | None:
        with _reaching_redis():
            stored = await self._redis.hget(self._agent_prefix + agent_id, "json")
        return JobAgent.model_validate_json(stored) if stored else None

    async def agents(self) -> list[JobAgent]:
        page = await self.page(_BATCH)
        agents = list(page.agents)
        while page.next_after:
            page = await self.page(_BATCH, page.next_after)
            agents += page.agents
        return agents

    async def page(self, limit: int, after: str | None = None) -> Page:
        start = f"({after}" if after else "-"
        with _reaching_redis():
            await self._add_missing_places()
            # One place more than the limit shows whether there is a next page.
            places = await self._redis.zrangebylex(self._places, start, "+", 0, limit + 1)
            async with self._redis.pipeline(transaction=False) as batch:
                for place in places[:limit]:
                    _, _, agent_id = place.partition("-")
                    batch.hget(self._agent_prefix + agent_id, "json")
                agents = [JobAgent.model_validate_json(stored) for stored in await batch.execute() if stored]
        return Page(agents, places[limit - 1] if len(places) > limit else None)

    async def _add_missing_places(self) -> None:
        """Agents that version 0.1.0 stored are in the set of ids only."""
        async with self._redis.pipeline() as transaction:
            id_count, place_count = await transaction.scard(self._ids).zcard(self._places).execute()
        if place_count >= id_count:
            return
        cursor = 0
        while True:
            cursor, ids = await self._redis.sscan(self._ids, cursor, count=_BATCH)
            await self._add_places([self._places, *(self._agent_prefix + agent_id for agent_id in ids)])
            if cursor == 0:
                return

    async def created_with(self, idempotency_key: str) -> JobAgent | None:
        with _reaching_redis():
            stored = await self._redis.get(self._key_prefix + idempotency_key)
        return JobAgent.model_validate_json(stored) if stored else None

    async def runs(self, agent_id: str) -> list[RunRecord]:
        with _reaching_redis():
            stored = await self._redis.lrange(self._runs_prefix + agent_id, 0, -1)
        return [RunRecord.model_validate_json(each) for each in stored]

    async def replace(self, old: JobAgent, new: JobAgent) -> bool:
        with _reaching_redis():
            return bool(await self._replace([self._agent_prefix + old.id], [old.created_at, new.model_dump_json()]))

    async def remove(self, agent_id: str) -> bool:
        keys = [self._agent_prefix + agent_id, self._runs_prefix + agent_id, self._ids, self._places]
        with _reaching_redis():
            was_there = await self._remove(keys, [agent_id])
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
        async def handle_in_turn(job: Job) -> None:
            # BullMQ queues the next tick as soon as one starts, however long that one then takes.
            if job.kind == "tick" and not await self._may_tick(job):
                _log.debug("tick %s skipped: the agent's last tick is unfinished", job.id)
            else:
                await handler(job)

        await self.ping()
        options: Any = {
            "connection": with_long_timeout(self._url),
            "concurrency": concurrency,
            "lockDuration": self._stall_ms,
            "stalledInterval": self._stall_ms,
            "maxStalledCount": 100,
            "runRetryDelay": 500,
        }
        worker = BullWorker(self._name, handle_in_turn, options, self._count_as_alive)
        with _reaching_redis():  # until it knows the version, BullMQ rounds each wait up to a whole second
            await worker.bull.blockingRedisConnection.getRedisVersion()
        await worker.start_heartbeat()
        return worker

    async def workers(self) -> int:
        with _reaching_redis():
            return int(await self._heartbeat([self._workers]))

    async def _count_as_alive(self, worker_id: str, seconds: int) -> None:
        with suppress(RedisError, OSError):  # The next beat tries again.
            await self._heartbeat([self._workers], [worker_id, seconds])

    async def _may_tick(self, job: Job) -> bool:
        with _reaching_redis():
            return bool(await self._begin_tick([self._agent_prefix + job.agent_id, self._job_prefix + job.id]))

    async def ping(self) -> None:
        with _reaching_redis():
            await self._redis.ping()
            await self._check_redis()

    async def _check_redis(self) -> None:
        if self._must_check_redis:
            await refuse_data_loss(self._redis)
            self._must_check_redis = False

    async def close(self) -> None:
        await self._redis.aclose()


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise QueueDownError(f"Redis is not available: {error}") from error
