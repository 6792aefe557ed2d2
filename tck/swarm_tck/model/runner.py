"""What the kit gives a runtime, and what it wants back."""

from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from swarm_runtime import Limits, Media, ModelOptions, Stop, ToolError, Usage
from swarm_runtime.messages import Prompt
from swarm_runtime.options import NO_OPTIONS
from swarm_tck.model.scenario import Values, Way

ContextView: TypeAlias = MutableMapping[str, Any]
"""The context as a tool or hook can reach it in that runtime, all visibilities together."""

EventKind: TypeAlias = Literal["started", "tool", "handoff", "delegate", "completed", "failed", "cancelled"]

RUNNER_METHODS: dict[Way, str] = {"sync": "run", "async": "arun", "stream": "stream", "async-stream": "astream"}
"""A runner has any of these. Each takes a Job, and gives an Outcome or raises the run's failure."""


class TextWithMedia(str):
    """The start of a result, with the rest of it attached. Only the kit's own bridge is given one."""

    attachments: Sequence[Media | str]


class JsonText(str):
    """A tool's result as compact JSON. A bridge may pass on the value that it spells, or the text."""


@dataclass(frozen=True, slots=True)
class KitTool:
    """Offer it under this name, description and schema, and pass each call on to `call`, which may raise."""

    name: str
    description: str
    parameters: dict[str, Any]
    call: Callable[[dict[str, Any], ContextView], str | ToolError]
    awaited: Callable[[dict[str, Any], ContextView], Awaitable[str | ToolError]] | None = None

    async def acall(self, arguments: dict[str, Any], context: ContextView) -> str | ToolError:
        """Call it as an async tool, which may be slow."""
        return await self.awaited(arguments, context) if self.awaited else self.call(arguments, context)


@dataclass(frozen=True, slots=True)
class AgentSetup:
    id: str
    instructions: str
    description: str
    tools: list[KitTool]
    handoffs: list[str]
    delegates: list[str]
    on_enter: Callable[[ContextView], None] | None
    on_exit: Callable[[ContextView], None] | None
    options: ModelOptions = NO_OPTIONS


@dataclass(frozen=True, slots=True)
class Setup:
    agents: list[AgentSetup]
    entry: str

    def agent(self, agent_id: str) -> AgentSetup:
        return {agent.id: agent for agent in self.agents}[agent_id]


@dataclass(frozen=True, slots=True)
class NotedEvent:
    event: object
    kind: EventKind | None
    run_id: str


@dataclass(slots=True)
class Job:
    """One run. `history` and `agent` are those of an earlier Outcome, after a trip through JSON."""

    prompt: str | None
    context: Values | None
    limits: Limits
    on_text: Callable[[str, str], None]
    """Call it with the agent's id and each piece of streamed text. Then, if `cancelled` is set, cancel the run."""
    history: Any = None
    agent: str | None = None
    cancelled: bool = False
    events: list[NotedEvent] = field(default_factory=list)
    attachments: Sequence[Media | str] = ()
    options: ModelOptions = NO_OPTIONS
    """Only a gateway's cases have these two."""

    @property
    def message(self) -> Prompt | None:
        return [self.prompt or "", *self.attachments] if self.attachments else self.prompt

    def note(self, event: object, kind: EventKind | None = None, run_id: str = "") -> None:
        """Pass on an event of the runtime's own. `kind` and `run_id` are for the `typed-events` evidence."""
        self.events.append(NotedEvent(event, kind, run_id))


@dataclass(slots=True)
class Outcome:
    """How a run ended: with `answer`, or without. The other fields are for the evidence that the subject declares."""

    answer: str | None = None
    error: BaseException | str | None = None
    code: str | None = None
    failed_agent: str | None = None
    agent: str | None = None
    history: Any = None
    delegates: list[str] = field(default_factory=list)
    replies: list[tuple[Stop, Usage | None]] = field(default_factory=list)
    transient: bool = False
    """The run failed, and the same run may succeed later."""
    result: object = None
    """The runtime's own result object. Its `repr` is searched for secrets."""

    def ending(self) -> str:
        if self.answer is not None:
            return f"the answer {self.answer!r:.200}"
        if isinstance(self.error, BaseException):
            return f"{type(self.error).__name__}: {self.error}"
        return f"a failure: {self.error or self.code}"
