"""The subjects that are judged on conversations: whole runtimes, and gateways in Python or in another process."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, TypeAlias

from swarm_runtime import ToolBridge
from swarm_tck._util.errors import KitError, unknown
from swarm_tck.model.runner import KitTool, Setup
from swarm_tck.subjects.base import Endpoint, ModelCall, Subject, reserved_delegate, reserved_handoff

EVIDENCE = {
    "agent": "the current agent, in `Outcome.agent`",
    "async-tools": "that an async run awaits `KitTool.acall`",
    "codes": "the contract's failure codes, in `Outcome.code` and `Outcome.failed_agent`",
    "delegates": "whole delegate answers, in `Outcome.delegates`",
    "events": "its own events, through `Job.note`",
    "typed-events": "events with a kind and a run id, through `Job.note`",
    "history": "a history that resumes, in `Outcome.history`",
    "neutral-history": "histories in the reference runtime's format",
    "hooks": "enter and exit hooks",
    "replies": "each reply's stop reason and usage, in `Outcome.replies`, and a failure's `Outcome.transient`",
    "timeout": "the model timeout of `Job.limits`",
}


@dataclass(frozen=True, kw_only=True)
class RuntimeSubject(Subject):
    """A whole multi-agent runtime. `build` runs once; `assemble` makes a runner from what it gave, for each case."""

    build: Callable[[Endpoint], Any]
    assemble: Callable[[Any, Setup], object]
    handoff: Callable[[str], ModelCall] | None = reserved_handoff
    """The call by which a model hands off, even to a target that is not offered. None if it has no handoffs."""
    delegate: Callable[[str, str], ModelCall] | None = reserved_delegate
    """The call by which a model delegates. None if the runtime has no delegates."""
    turn_limit: int | None = None
    """The number of model calls at which the runtime ends a loop, if it has a limit of its own."""
    evidence: Collection[str] = ()
    retries: int | None = None
    """How often it repeats a failed request. By default, as often as the dialect's official SDK."""
    kind: ClassVar[str] = "runtime"

    def __post_init__(self) -> None:
        super().__post_init__()
        if misspelt := sorted(set(self.evidence) - set(EVIDENCE)):
            raise unknown("evidence", misspelt[0], EVIDENCE)
        if self.turn_limit is not None and self.turn_limit < 1:
            raise KitError(f"turn_limit must be a number of model calls, not {self.turn_limit!r}")


@dataclass(frozen=True, kw_only=True)
class AnyGatewaySubject(Subject):
    """A gateway runs under the reference runtime, so it has that runtime's conventions and all of its evidence."""

    tools: Callable[[Sequence[KitTool]], ToolBridge] | None = None
    """Wraps the kit's tools in a bridge that is to be judged too."""
    retries: int | None = None
    kind: ClassVar[str] = "gateway"
    handoff = staticmethod(reserved_handoff)
    delegate = staticmethod(reserved_delegate)
    turn_limit = None
    evidence = tuple(name for name in EVIDENCE if name != "async-tools")  # A gateway has no part in those.


@dataclass(frozen=True, kw_only=True)
class GatewaySubject(AnyGatewaySubject):
    build: Callable[[Endpoint], Any]
    """It gives a gateway, or a library's own model object or function, for which the kit finds a bridge."""


@dataclass(frozen=True, kw_only=True)
class ProxySubject(AnyGatewaySubject):
    """A server that takes requests in the dialect `front`, and makes its own in `dialect`."""

    front: str
    start: Callable[[Endpoint], AbstractContextManager[Endpoint]]
    """It starts the proxy against the kit's endpoint, and yields the endpoint at which the proxy serves `front`."""


@dataclass(frozen=True, kw_only=True)
class CommandSubject(AnyGatewaySubject):
    command: Sequence[str | PathLike[str]]
    cwd: str | PathLike[str] | None = None
    startup_timeout: float = 20.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.command, str) or not self.command:
            example = '["node", "gateway.mjs"]'
            raise KitError(f"command must be a list of arguments, such as {example}, not {self.command!r}")


ConversationSubject: TypeAlias = RuntimeSubject | AnyGatewaySubject
