"""The kinds of subject that a user can declare."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from inspect import isasyncgenfunction, iscoroutinefunction
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from swarm_runtime import Gateway, ToolBridge
from swarm_runtime.gateway import GATEWAY_METHODS
from swarm_tck.dialects import dialect_named
from swarm_tck.errors import KitError, unknown
from swarm_tck.reference import KitBridge, ReferenceRunner
from swarm_tck.runner import RUNNER_METHODS, KitTool, Setup
from swarm_tck.scenario import WAYS, Way

if TYPE_CHECKING:
    from swarm_tck.suite import Settings, Suite

ModelCall: TypeAlias = tuple[str, dict[str, Any]]
"""A tool's name, and arguments for it."""

EVIDENCE = {
    "agent": "the current agent, in `Outcome.agent`",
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


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where the subject must send its requests. `base_url` is what the dialect's official SDK takes."""

    base_url: str
    api_key: str
    model: str
    dialect: str


@dataclass(frozen=True, kw_only=True)
class Subject(ABC):
    name: str
    dialect: str
    allow: Collection[str] = ()
    """Addresses that it may connect to besides the endpoint: `host:port`, `host`, or a Unix socket's path."""
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        dialect_named(self.dialect)
        if isinstance(self.allow, str):
            raise KitError(f"allow must be a list of addresses: write [{self.allow!r}]")

    @abstractmethod
    def suite(self, settings: "Settings") -> "Suite": ...

    def release(self, built: Any) -> None:  # noqa: B027 (most subjects start nothing)
        """End what `build` started. This may be called while the subject hangs, from another thread."""


def reserved_handoff(target: str) -> ModelCall:
    return "handoff", {"target": target}


def reserved_delegate(target: str, task: str) -> ModelCall:
    return "delegate", {"target": target, "task": task}


@dataclass(frozen=True, kw_only=True)
class RuntimeSubject(Subject):
    """A whole multi-agent runtime. `build` runs once; `assemble` makes a runner from what it gave, for each case."""

    build: Callable[[Endpoint], Any]
    assemble: Callable[[Any, Setup], object]
    handoff: Callable[[str], ModelCall] = reserved_handoff
    """The call by which a model hands off in this runtime. It must work for a target that is not offered, too."""
    delegate: Callable[[str, str], ModelCall] = reserved_delegate
    evidence: Collection[str] = ()
    retries: int | None = None
    """How often it repeats a failed request. By default, as often as the dialect's official SDK."""
    kind: ClassVar[str] = "runtime"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in set(self.evidence) - set(EVIDENCE):
            raise unknown("evidence", name, EVIDENCE)

    def suite(self, settings: "Settings") -> "Suite":
        from swarm_tck.conversations import ConversationSuite

        return ConversationSuite(self, settings)

    def check_built(self, built: Any) -> None:
        """Raise KitError if what `build` gave can't work. Only `assemble` knows that of a runtime."""

    def ways(self, built: Any, runner: object) -> list[Way]:
        if ways := [way for way, method in RUNNER_METHODS.items() if getattr(runner, method, None)]:
            return ways
        raise KitError(f"`assemble` gave a {type(runner).__name__}, with none of: {', '.join(RUNNER_METHODS.values())}")


class GatewaySubject(RuntimeSubject):
    """A gateway, judged under the reference runtime. `tools` wraps the kit's tools in a bridge to be judged too."""

    kind: ClassVar[str] = "gateway"

    def __init__(
        self,
        *,
        name: str,
        dialect: str,
        build: Callable[[Endpoint], Gateway],
        tools: Callable[[Sequence[KitTool]], ToolBridge] = KitBridge,
        retries: int | None = None,
        allow: Collection[str] = (),
    ) -> None:
        super().__init__(
            name=name,
            dialect=dialect,
            build=build,
            assemble=lambda gateway, setup: ReferenceRunner(gateway, setup, tools),
            evidence=tuple(EVIDENCE),
            retries=retries,
            allow=allow,
        )

    def check_built(self, built: Any) -> None:
        if not self.ways(built, None):
            raise KitError(
                f"`build` gave a {type(built).__name__}, with none of the methods {', '.join(GATEWAY_METHODS)}"
            )
        for name in ("complete", "stream"):
            if iscoroutinefunction(method := getattr(built, name, None)) or isasyncgenfunction(method):
                raise KitError(f"{type(built).__name__}.{name} is async: name it `a{name}`")

    def ways(self, built: Any, runner: object) -> list[Way]:
        return [way for way, method in zip(WAYS, GATEWAY_METHODS, strict=True) if getattr(built, method, None)]
