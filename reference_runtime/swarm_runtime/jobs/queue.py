"""What a queue stores and does. The rules of jobs are not here, nor in any queue."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from swarm_runtime.jobs.definition import Definition

RUNS_KEPT = 100
"""For each agent."""


class QueueDownError(Exception):
    """The queue can't be reached."""


class Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True, validate_by_name=True, frozen=True)

    format: Literal[1] = 1


class JobAgent(Stored):
    id: str
    definition: Definition
    parent_id: str | None = None
    created_at: float


class Job(Stored):
    id: str
    agent_id: str
    kind: Literal["once", "schedule", "tick", "handoff"]
    """`schedule` runs nothing: it starts an interval agent's ticks."""
    source_id: str | None = None
    input: str | None = None
    depth: int = 0
    max_depth: int | None = None
    """That of the agent that began the chain."""


class RunRecord(Stored):
    job_id: str
    agent_id: str
    source_id: str | None
    depth: int
    started_at: float
    finished_at: float
    result: str | None = None
    code: str | None = None
    error: str | None = None
    handed_off: list[str] = []
    stopped_at_depth: list[str] = []
    """The targets that got nothing, because the chain had reached its depth."""


@dataclass(frozen=True, slots=True)
class Change:
    """Made whole or not at all. With `spawner` or `run`, it is made only the first time for that agent or job."""

    agents: Sequence[JobAgent] = ()
    jobs: Sequence[Job] = ()
    spawner: str | None = None
    run: RunRecord | None = None


Handler: TypeAlias = Callable[[Job], Awaitable[None]]


class Worker(Protocol):
    async def close(self, force: bool = False) -> None:
        """Finish the jobs in hand, or with `force` abandon them to be delivered again."""


class Queue(Protocol):
    """A job is delivered at least once. Any method may raise QueueDownError."""

    def now(self) -> float: ...

    async def commit(self, change: Change) -> bool:
        """Give whether the change was made."""

    async def agent(self, agent_id: str) -> JobAgent | None: ...

    async def agents(self) -> list[JobAgent]:
        """Oldest first."""

    async def runs(self, agent_id: str) -> list[RunRecord]:
        """Oldest first."""

    async def remove(self, agent_id: str) -> bool:
        """Forget the agent, its runs and its ticks. Give whether it was there."""

    async def repeat(self, agent_id: str, interval_ms: int) -> None:
        """Deliver a tick now and at each interval, unless that is being done already."""

    async def repeating(self) -> list[str]: ...

    async def work(self, handler: Handler, concurrency: int) -> Worker: ...

    async def ping(self) -> None: ...

    async def close(self) -> None: ...
