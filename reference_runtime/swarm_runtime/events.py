"""What a run tells of itself, in order. No event holds a secret."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import time as now
from typing import Any, Protocol

from swarm_runtime.errors import Code
from swarm_runtime.gateway import Stop, Usage
from swarm_runtime.messages import AssistantMessage, Message, ToolCall, ToolResult
from swarm_runtime.review import Flaw


@dataclass(frozen=True, slots=True)
class Event:
    run_id: str
    agent: str
    time: float = field(default_factory=now, kw_only=True, compare=False, repr=False)
    """When it happened, in seconds since 1970."""


@dataclass(frozen=True, slots=True)
class RunStarted(Event):
    swarm: str = ""
    """The swarm's name, if it has one."""


@dataclass(frozen=True, slots=True)
class AgentEntered(Event):
    """`depth` is 0 for the agent in control, and one more for each delegation. `context` has the public values."""

    depth: int
    context: Mapping[str, Any]
    name: str = ""
    """The agent's name for display."""


@dataclass(frozen=True, slots=True)
class AgentExited(Event):
    pass


@dataclass(frozen=True, slots=True)
class TextDelta(Event):
    """Text that the caller may show: it comes from the agent in control, and has passed that agent's check, if any."""

    text: str


@dataclass(frozen=True, slots=True)
class PrivateTextDelta(Event):
    """Text that is not for the user: a delegate's, or text that an output type or `check_answer` may still refuse."""

    text: str


@dataclass(frozen=True, slots=True)
class ModelReplied(Event):
    message: AssistantMessage
    stop: Stop
    usage: Usage | None


@dataclass(frozen=True, slots=True)
class Corrected(Event):
    flaws: tuple[Flaw, ...]
    corrections: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class ToolStarted(Event):
    call: ToolCall


@dataclass(frozen=True, slots=True)
class ToolFinished(Event):
    result: ToolResult


@dataclass(frozen=True, slots=True)
class HandedOff(Event):
    target: str


@dataclass(frozen=True, slots=True)
class DelegateStarted(Event):
    target: str
    task: str


@dataclass(frozen=True, slots=True)
class DelegateFinished(Event):
    """`answer` is all that the delegate wrote, and `stop` why it ended. `result` is what the parent's model gets."""

    target: str
    answer: str
    result: ToolResult
    stop: Stop = Stop.ANSWER


@dataclass(frozen=True, slots=True)
class RunEnded(Event):
    history: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class RunCompleted(RunEnded):
    answer: str
    stop: Stop = Stop.ANSWER


@dataclass(frozen=True, slots=True)
class RunFailed(RunEnded):
    code: Code
    detail: str


@dataclass(frozen=True, slots=True)
class RunCancelled(RunEnded):
    pass


class EventSink(Protocol):
    def __call__(self, event: Event, /) -> object: ...
