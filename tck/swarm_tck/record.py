"""The evidence of one run: what the endpoint received, and what the kit's tools saw."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import InstanceOf

from swarm_tck.dialect import Breach
from swarm_tck.http import HttpRequest, HttpResponse
from swarm_tck.runner import Job, Outcome
from swarm_tck.scenario import Call, Reply, Run
from swarm_tck.wire import WireReply, WireRequest


class RecordedReply(Reply):
    """A reply from someone's cassette: the provider's bytes, and what they say."""

    wire: InstanceOf[WireReply]
    response: InstanceOf[HttpResponse]
    streamed: bool
    host: str
    """Whose rules bind the requests that follow it."""


@dataclass(slots=True)
class ToolRun:
    name: str
    arguments: Any
    context: dict[str, Any]
    thread: int


@dataclass(slots=True)
class HookRun:
    kind: Literal["enter", "exit"]
    agent: str
    context: dict[str, Any]
    thread: int


@dataclass(slots=True)
class Exchange:
    """A request and what was done with it. `request` is None if it could not be read, for the reason in `fault`."""

    http: HttpRequest
    request: WireRequest | None = None
    fault: str = ""
    speakers: list[str] = field(default_factory=list)
    """The agents whose markers are in its instructions."""
    breaches: list[Breach] = field(default_factory=list)
    reply: Reply | None = None
    response: HttpResponse | None = None
    retries: list[HttpRequest] = field(default_factory=list)
    held: Literal["", "open after cancel", "in vain"] = ""
    """Set if the endpoint paused for the subject, and gave up waiting."""


@dataclass(slots=True, eq=False)
class Record:
    run: Run
    job: Job = field(init=False)
    exchanges: list[Exchange] = field(default_factory=list)
    tool_runs: dict[int, list[ToolRun]] = field(default_factory=dict)
    """By the number of replies that had been served when they started."""
    hook_runs: list[HookRun] = field(default_factory=list)
    deltas: list[tuple[str, str]] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    """What began after the run had ended or was cancelled."""
    outcome: Outcome | None = None
    served: int = 0
    pending: list[Call] = field(default_factory=list)
    """The scripted calls of the last reply whose tools have not run."""
    holding: int = 0
    history_changed: bool = False

    @property
    def is_over(self) -> bool:
        return self.outcome is not None or self.job.cancelled
