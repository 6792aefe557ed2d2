"""One worker's time for each job with an instant model, beside bare BullMQ jobs that do nothing."""

import asyncio
import time
from contextlib import closing
from itertools import count
from statistics import median

import bullmq
from timing import within

from swarm_adapters.bullmq import BullQueue
from swarm_adapters.bullmq.private_redis import PrivateRedis
from swarm_runtime import ModelReply, Text
from swarm_runtime.jobs import Jobs, Mode

JOBS, CONCURRENCY = 2000, 16
names = (f"bench{number}" for number in count())


class Instant:
    async def acomplete(self, request):
        return ModelReply((Text("done"),))


async def drained(worker, events):
    began, completed, done = time.perf_counter(), count(1), asyncio.Event()
    events.on("completed", lambda job, result: next(completed) == JOBS and done.set())
    await done.wait()
    seconds = time.perf_counter() - began
    await worker.close()
    return seconds / JOBS


async def ours(url):
    jobs = Jobs(queue := BullQueue(url, next(names)), {"balanced": Mode([Instant()])})
    agents = [await jobs.create({"text": "Work.", "runOnce": True}) for _ in range(JOBS)]
    seconds = await drained(worker := await jobs.work(CONCURRENCY), worker.bull)
    assert [run.result for run in await queue.runs(agents[-1].id)] == ["done"]
    await queue.close()
    return seconds


async def bare(url):
    async def nothing(job, token):
        return "done"

    queue = bullmq.Queue(name := next(names), {"connection": url})
    await queue.addBulk([{"name": "job", "data": {"text": "Work."}, "opts": {"removeOnComplete": True}}] * JOBS)
    await queue.close()
    worker = bullmq.Worker(name, nothing, {"connection": url, "concurrency": CONCURRENCY})
    return await drained(worker, worker)


def main():
    with closing(PrivateRedis()) as redis:
        rounds = [[asyncio.run(each(redis.url)) for each in (ours, bare)] for _ in range(5)]
    mine, theirs = map(median, zip(*rounds, strict=True))
    within("A job on Redis, with its run and its record", mine, "bare BullMQ", theirs, 2)
