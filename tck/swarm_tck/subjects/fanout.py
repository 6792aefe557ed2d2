"""Judges routers and a scheduler. The subject turns a FanoutSetup into a runner with `step`, `astep`, or both."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from swarm_tck.subjects.base import Endpoint, ModelCall, Subject, reserved_handoff


@dataclass(frozen=True, slots=True)
class FanoutAgent:
    """A plain function of no arguments if it has `call`. Otherwise its output is its model's answer to the query."""

    id: str
    description: str
    instructions: str
    call: Callable[[], Any] | None = None


@dataclass(frozen=True, slots=True)
class RouterSetup:
    kind: Literal["static", "rule", "weighted", "weighted-choice", "cost-aware", "round-robin", "llm"]
    agents: list[str] = field(default_factory=list)
    """For static and round-robin. Empty means all."""
    rules: dict[str, str | Callable[[dict[str, Any]], bool]] = field(default_factory=dict)
    """An expression such as `score > 5`, or a function of the state's values."""
    weights: dict[str, float] = field(default_factory=dict)
    seed: int | None = None
    prices: dict[str, float] = field(default_factory=dict)
    budget: float = 0.0
    most: int = 1
    """How many agents the LLM router may pick."""


@dataclass(frozen=True, slots=True)
class FanoutSetup:
    agents: list[FanoutAgent]
    router: RouterSetup
    limit: int = 64
    fail_fast: bool = False
    timeout: float | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One step, on a new state or on one that an earlier StepOutcome `saved`."""

    query: str = "Where is my order?"
    values: dict[str, Any] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    token_estimate: int | None = None
    saved: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """An agent's output, or the text of its error entry."""

    agent: str
    output: Any = None
    error: str | None = None


@dataclass(slots=True)
class StepOutcome:
    """What the step returned, and the state after it. A step that fails as a whole raises instead."""

    returned: list[Entry]
    stored: list[Entry]
    query: str
    values: dict[str, Any]
    saved: str
    """The state as JSON."""


@dataclass(frozen=True, kw_only=True)
class FanoutSubject(Subject):
    build: Callable[[Endpoint], Any]
    assemble: Callable[[Any, FanoutSetup], object]
    pick: Callable[[str], ModelCall] = reserved_handoff
    """The call by which the LLM router's model picks an agent."""
    pick_several: Callable[[list[str]], ModelCall] | None = None
    """The call by which it picks several, if it can."""
    features: Collection[Literal["weighted-choice", "rule-keys"]] = ()
    """What else it has. The cases for the rest are unsupported."""
    kind: ClassVar[str] = "fan-out"
