import asyncio
from dataclasses import dataclass
from itertools import count

from swarm_adapters.bullmq import BullQueue
from swarm_adapters.bullmq.private_redis import PrivateRedis
from swarm_adapters.conformance.reference_jobs.subject import FEATURES, MOST_RUNS, Models, Runner
from swarm_tck import JobSetup, JobSubject

_queue_numbers = count()


@dataclass
class Built:
    models: Models
    redis: PrivateRedis


class BullRunner(Runner):
    def __init__(self, built: Built, setup: JobSetup) -> None:
        super().__init__(
            built.models, setup, BullQueue(built.redis.url, f"case{next(_queue_numbers)}", stall_seconds=0.5)
        )
        self._redis = built.redis

    async def wait(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def restart_queue(self) -> None:
        self._redis.kill()
        self._redis.start()


subject = JobSubject(
    name="bullmq-jobs",
    dialect="openai-chat",
    build=lambda endpoint: Built(Models(endpoint), PrivateRedis()),
    assemble=BullRunner,
    stop=lambda built: built.redis.close(),
    most_runs=MOST_RUNS,
    features=FEATURES,
    allow=["127.0.0.1"],
)
