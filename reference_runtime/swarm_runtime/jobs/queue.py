"""What a queue stores and does. The rules of jobs are not here, nor in any queue."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from swarm_runtime.gateway import Stop
from swarm_runtime.jobs.definition import Definition

RUNS_KEPT = 100
"""For each agent."""
IDEMPOTENCY_SECONDS = 24 * 3600
"""How long an idempotency key is remembered."""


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
    sibling_ids: list[str] = []
    """The agents that were spawned with it and share a target with it, itself among them, in their order."""
    paused: bool = False
    """Its ticks are skipped."""


class Origin(Stored):
    """The agent that began a chain. The time tells it from a later agent with the same id."""

    id: str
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
    origin: Origin | None = None
    most_runs: int | None = None
    """This job's share of its chain's runs, its own run included."""


class ToolUse(Stored):
    name: str
    arguments: str
    """JSON text, which is cut if it is long."""
    is_error: bool | None = None
    """None if the tool never returned."""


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
    stopped_at_limit: list[str] = []
    """The targets that got nothing, because the chain had used up its runs."""
    input_from: list[str] = []
    """The agents whose results it was given."""
    model: str | None = None
    stop: Stop | None = None
    """These two are of its last reply."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    tool_calls: list[ToolUse] = []


@dataclass(frozen=True, slots=True)
class Change:
    """Made whole or not at all, and only once.

    It is not made if its `spawner` has spawned, its `run` is recorded, or an agent's id or its key is taken.
    """

    agents: Sequence[JobAgent] = ()
    jobs: Sequence[Job] = ()
    spawner: str | None = None
    run: RunRecord | None = None
    idempotency_key: str | None = None
    """The first of `agents` is remembered under this key."""


@dataclass(frozen=True, slots=True)
class Page:
    agents: list[JobAgent]
    next_after: str | None
    """Where the next page starts, if there is one."""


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

    async def page(self, limit: int, after: str | None = None) -> Page:
        """Some of the agents, oldest first. `after` is the `next_after` of the page before."""

    async def created_with(self, idempotency_key: str) -> JobAgent | None:
        """The agent that was committed with this key, even if it has been removed since."""

    async def runs(self, agent_id: str) -> list[RunRecord]:
        """Oldest first."""

    async def replace(self, old: JobAgent, new: JobAgent) -> bool:
        """Store `new` in place of `old`, unless that agent has been removed. Give whether it was there."""

    async def remove(self, agent_id: str) -> bool:
        """Forget the agent, its runs and its ticks. Give whether it was there."""

    async def repeat(self, agent_id: str, interval_ms: int) -> None:
        """Deliver a tick now and at each interval, unless that is being done already.

        A tick that comes while the agent's last one is unfinished is skipped.
        """

    async def repeating(self) -> list[str]: ...

    async def work(self, handler: Handler, concurrency: int) -> Worker: ...

    async def workers(self) -> int:
        """Count the workers that are alive."""

    async def ping(self) -> None: ...

    async def close(self) -> None: ...
