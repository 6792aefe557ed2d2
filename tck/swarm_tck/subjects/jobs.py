"""Judges agents on a queue. For each case the subject gives a JobRunner: an empty queue, with workers running."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

from swarm_tck.model.runner import KitTool
from swarm_tck.subjects.base import Endpoint, Subject


@dataclass(frozen=True, slots=True)
class JobMode:
    models: list[str]
    """Model names, all served by the endpoint."""
    parser: Callable[[str], object] | None = None
    """Raises ValueError to refuse an answer."""


@dataclass(frozen=True, slots=True)
class JobSetup:
    modes: dict[str, JobMode]
    tools: list[KitTool]
    retries: int
    """For each model, after a transient failure."""


@dataclass(frozen=True, slots=True)
class JobRun:
    result: str | None
    code: str | None = None
    stopped: bool = False
    """Its record says that the chain of handoffs stopped here."""
    model: str | None = None
    stop: str | None = None
    tokens: tuple[int | None, int | None] = (None, None)
    """In and out."""
    tool_calls: Sequence[str] = ()
    """The tools' names. These last four are for the feature `run-details`."""


class JobRunner(Protocol):
    async def create(self, definition: dict[str, Any], agent_id: str | None) -> str:
        """Give the agent's id, or raise an error that names the field. A chosen id may be the agent's own target."""

    async def remove(self, agent_id: str) -> object: ...

    async def agents(self) -> list[str]: ...

    async def runs(self, agent_id: str) -> list[JobRun]: ...

    async def repeating(self) -> list[str]:
        """The agents that have a repeating job."""

    def now(self) -> float:
        """Seconds, on the queue's clock."""

    async def wait(self, seconds: float) -> None:
        """Let that much pass on the queue's clock, while the workers work."""

    async def crash(self) -> None:
        """Kill the workers in mid-job, restart the queue if it can be, and start new workers."""


@dataclass(frozen=True, kw_only=True)
class JobSubject(Subject):
    build: Callable[[Endpoint], Any]
    assemble: Callable[[Any, JobSetup], AbstractAsyncContextManager[Any]]
    stop: Callable[[Any], object] | None = None
    """Ends what `build` started."""
    chosen_ids: bool = True
    """Whether `create` takes an id. Without that no cycle can be made, and its case is left out."""
    most_runs: int = 1000
    """The most runs that one job can cause through handoffs, its own included."""
    features: Collection[Literal["target-only", "steering", "run-details"]] = ()
    """What else it has. With `steering`, its runner also has `pause`, `resume` and `run_now`, which take an id."""
    kind: ClassVar[str] = "jobs"
