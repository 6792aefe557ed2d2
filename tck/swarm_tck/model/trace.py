"""The evidence of a case, and what the reference machine did on the same script. Nothing here changes once made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import InstanceOf

from swarm_runtime import ModelOptions, ModelReply, ModelRequest
from swarm_tck.model.http import HttpRequest, HttpResponse, SentResponse
from swarm_tck.model.lacks import Lack
from swarm_tck.model.runner import NotedEvent, Outcome, Setup
from swarm_tck.model.scenario import STREAMED_WAYS, Reply, Run, Scenario, Way
from swarm_tck.model.wire import BrokenRule, WireRequest


class RecordedReply(Reply):
    """A reply from someone's cassette: the provider's bytes, and what they say."""

    decoded: InstanceOf[ModelReply]
    response: InstanceOf[HttpResponse]
    streamed: bool
    host: str
    """Whose rules bind the requests that follow it."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request and its answer. `request` is None if it could not be read, for the reason in `fault`."""

    http: HttpRequest
    request: WireRequest | None
    fault: str
    broken_rules: tuple[BrokenRule, ...]
    speakers: tuple[str, ...]
    """The agents whose markers are in its instructions."""
    reply: Reply | None
    """The script's reply for it, or None if the script had ended."""
    served: ModelReply | None
    """That reply as this provider words it, or None if the request was refused."""
    response: HttpResponse | None
    retries: tuple[HttpRequest, ...]
    retry_delay: float | None
    """The seconds between the request and its first retry."""
    wait_expired: bool
    """The provider paused for the subject to do something, and the subject didn't."""
    sent: tuple[SentResponse | None, ...] = ()
    """What went out for the request and for each retry."""


@dataclass(frozen=True, slots=True)
class GatewayCall:
    """What went into a gateway and what came out. A call that was cancelled has neither a reply nor an error."""

    request: ModelRequest
    exchanges: range
    """The indexes of the requests that arrived while it ran."""
    pieces: tuple[str, ...]
    reply: ModelReply | None
    error: Exception | None
    library: Any = None
    """Behind a bridge, the library's own call: an object with `result`, and `steps` or a command's `source`."""


@dataclass(frozen=True, slots=True)
class ToolRun:
    name: str
    arguments: Any
    context: Mapping[str, Any]
    thread: int
    turn: int
    """The index of the last reply that was served before it started."""


@dataclass(frozen=True, slots=True)
class HookRun:
    kind: Literal["enter", "exit"]
    agent: str
    context: Mapping[str, Any]
    thread: int


@dataclass(frozen=True, slots=True)
class RunTrace:
    run: Run
    exchanges: tuple[Exchange, ...]
    calls: tuple[GatewayCall, ...]
    tool_runs: tuple[ToolRun, ...]
    hook_runs: tuple[HookRun, ...]
    deltas: tuple[tuple[str, str], ...]
    """Each piece of streamed text, after its agent."""
    events: tuple[NotedEvent, ...]
    late: tuple[str, ...]
    """What began after the run had ended or was cancelled."""
    slow_tools: tuple[Literal["running", "finished", "cancelled"], ...]
    """What had become of each slow tool that started, at the moment when the run ended."""
    outcome: Outcome
    was_cancelled: bool
    history_changed: bool

    def tools_after(self, turn: int) -> list[ToolRun]:
        return [each for each in self.tool_runs if each.turn == turn]


@dataclass(frozen=True, slots=True)
class GatewayFacts:
    """What the harness knows of a gateway from outside this case."""

    features: frozenset[str] = frozenset()
    first_request: WireRequest | None = None
    """It was sent before any call had options, so it shows the gateway's own settings."""
    earlier_options: tuple[ModelOptions, ...] = ()
    lacks: frozenset[Lack] = frozenset()
    built_as: str = ""
    """For a library behind a bridge, comment lines that name its class or function."""


@dataclass(frozen=True, slots=True)
class Trace:
    """One scenario, run in one way of calling."""

    scenario: Scenario
    way: Way
    token: str
    """What the markers in its instructions and prompts hold."""
    setup: Setup
    runs: tuple[RunTrace, ...]
    refusal: Exception | None
    """What the subject raised when it built the swarm."""
    hung_after: float | None
    """The seconds after which the harness gave the subject up. The last run is the one that hung."""
    logs: tuple[str, ...] | None
    """All that was logged or printed, or None if that was not captured."""
    thread: int
    new_threads: frozenset[str]
    is_single_call: bool
    """A gateway was called once, with no swarm around it."""
    gateway: GatewayFacts

    @property
    def streamed(self) -> bool:
        return self.way in STREAMED_WAYS


@dataclass(frozen=True, slots=True)
class Turn:
    """One model call of the reference machine, and what it did with the reply."""

    request: ModelRequest
    agent: str
    reply: Reply | None
    depth: int = 0
    """How many delegations deep the agent is."""
    effect: Literal["answer", "tools", "handoff", "delegate", "invalid", "stopped", "failure"] = "failure"
    """`stopped` is a reply whose calls don't run, because it was refused or ended for an unknown reason."""
    flaws: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DelegateResult:
    answer: str
    """All that the delegate wrote."""
    limit: int
    is_whole: bool


@dataclass(frozen=True, slots=True)
class Expected:
    """One run of the reference machine. Its own messages are keyed by their text, since a subject may change ids."""

    run: RunTrace
    turns: tuple[Turn, ...]
    corrections: frozenset[str]
    delegate_results: Mapping[str, DelegateResult]
    closing_text: str
    """The result with which it closes a call that never ran."""
