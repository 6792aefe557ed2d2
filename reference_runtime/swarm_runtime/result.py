"""What a finished run gives."""

from dataclasses import dataclass, field

from swarm_runtime.context import Context
from swarm_runtime.gateway import Stop, Usage
from swarm_runtime.messages import Message


@dataclass(frozen=True, slots=True)
class DelegateAnswer:
    """A delegate's whole answer, however much of it the parent got."""

    agent: str
    task: str
    answer: str


@dataclass(frozen=True, slots=True)
class RunResult:
    answer: str
    run_id: str
    current_agent: str
    stop: Stop
    usage: Usage
    history: tuple[Message, ...] = field(repr=False)
    delegates: tuple[DelegateAnswer, ...] = field(repr=False)
    context: Context = field(repr=False)

    def __str__(self) -> str:
        return self.answer
