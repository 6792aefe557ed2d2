import asyncio
from contextlib import suppress
from typing import Any, Final, Self

from openai import AsyncOpenAI

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_runtime.jobs import Jobs, ManualClock, MemoryQueue, Mode, Queue, RunRecord
from swarm_tck import Endpoint, JobRun, JobSetup, JobSubject, KitBridge

_WORKERS = 2
FEATURES: Final = ("target-only", "steering", "run-details")
MOST_RUNS = 50
"""Far below the default, so that the case that reaches it is quick."""


class Models:
    def __init__(self, endpoint: Endpoint) -> None:
        self._client = AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)

    def named(self, model: str) -> OpenAIChatGateway:
        return OpenAIChatGateway(self._client, model)


class Runner:
    """All but the passing of time is the same for any queue."""

    def __init__(self, models: Models, setup: JobSetup, queue: Queue) -> None:
        modes = {
            name: Mode([models.named(model) for model in mode.models], mode.parser, setup.retries, backoff=0)
            for name, mode in setup.modes.items()
        }
        self.queue, self.jobs = queue, Jobs(queue, modes, tools=[KitBridge(setup.tools)], most_runs=MOST_RUNS)
        self.now, self.remove, self.repeating = queue.now, queue.remove, queue.repeating

    async def __aenter__(self) -> Self:
        self._workers = [await self.jobs.work() for _ in range(_WORKERS)]
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._kill_workers()
        await self.queue.close()

    async def create(self, definition: dict[str, Any], agent_id: str | None) -> str:
        return (await self.jobs.create(definition, agent_id=agent_id)).id

    async def agents(self) -> list[str]:
        return [agent.id for agent in await self.queue.agents()]

    async def runs(self, agent_id: str) -> list[JobRun]:
        return [_job_run(record) for record in await self.queue.runs(agent_id)]

    async def pause(self, agent_id: str) -> None:
        await self.jobs.pause(agent_id)

    async def resume(self, agent_id: str) -> None:
        await self.jobs.resume(agent_id)

    async def run_now(self, agent_id: str) -> None:
        await self.jobs.run_now(agent_id)

    async def crash(self) -> None:
        await self._kill_workers()
        await self.restart_queue()
        await self.__aenter__()

    async def restart_queue(self) -> None:
        """A queue in memory has nothing to restart from."""

    async def _kill_workers(self) -> None:
        for worker in self._workers:
            await worker.close(force=True)


def _job_run(record: RunRecord) -> JobRun:
    tokens, calls = (record.input_tokens, record.output_tokens), [call.name for call in record.tool_calls]
    return JobRun(record.result, record.code, bool(record.stopped_at_depth), record.model, record.stop, tokens, calls)


class MemoryRunner(Runner):
    def __init__(self, models: Models, setup: JobSetup) -> None:
        self._clock = ManualClock()
        self._memory = MemoryQueue(self._clock)
        super().__init__(models, setup, self._memory)

    async def wait(self, seconds: float) -> None:
        await self._clock.advance(seconds)
        with suppress(TimeoutError):  # the kit may be holding a request
            await asyncio.wait_for(self._memory.idle(), 0.1)


subject = JobSubject(
    name="reference-jobs",
    dialect="openai-chat",
    build=Models,
    assemble=MemoryRunner,
    most_runs=MOST_RUNS,
    features=FEATURES,
)
