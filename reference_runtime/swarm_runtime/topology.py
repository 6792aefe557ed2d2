"""Agents, the whitelist of edges between them, and what each is offered."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeAlias

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError
from swarm_runtime.features import require_features
from swarm_runtime.functions import FunctionTool
from swarm_runtime.gateway import GATEWAY_METHODS, Gateway
from swarm_runtime.options import NO_OPTIONS, ModelOptions
from swarm_runtime.output import OutputReader, TypedReader
from swarm_runtime.tools import ToolBridge, ToolSpec

HANDOFF = "handoff"
DELEGATE = "delegate"

Hook: TypeAlias = Callable[[Context], object]
Edges: TypeAlias = Mapping[str, Sequence[str]]

_PURPOSES = {
    HANDOFF: "Give the conversation to another agent, which then answers the user.",
    DELEGATE: "Have another agent do one task and return its answer to you. It sees nothing but the task.",
}


@dataclass(frozen=True, slots=True)
class Agent:
    id: str
    _: KW_ONLY
    model: Gateway
    name: str = ""
    """For display, in place of the id. No model sees it."""
    instructions: str = ""
    description: str = ""
    tools: Sequence[ToolBridge | Callable[..., Any]] = ()
    on_enter: Hook | None = None
    on_exit: Hook | None = None
    check_answer: Callable[[str], object] | None = None
    """Raises ValueError to refuse an answer, which is then corrected as any invalid output is. It may be async."""
    options: ModelOptions = NO_OPTIONS
    output_type: Any = None
    """Any type that pydantic can validate. The agent's answer must then be its JSON."""

    @property
    def display_name(self) -> str:
        return self.name or self.id


@dataclass(frozen=True, slots=True)
class Offer:
    """What one agent may call in one position."""

    specs: tuple[ToolSpec, ...]
    tools: Mapping[str, tuple[ToolSpec, ToolBridge]]
    targets: Mapping[str, tuple[str, ...]]

    def check_choice(self, options: ModelOptions) -> None:
        names = [spec.name for spec in self.specs]
        if options.forces_a_call and not (names and options.named_tool in (None, *names)):
            offered = ", ".join(names) or "none"
            raise InvalidInputError(f"tool_choice is {options.tool_choice!r}, but the tools on offer are: {offered}")


class Topology:
    """A checked swarm. Nothing in it belongs to a run."""

    def __init__(self, agents: Sequence[Agent], entry: str, handoffs: Edges, delegates: Edges, name: str = "") -> None:
        refuse_repeats([agent.id for agent in agents], "two agents have the id")
        self.agents = {agent.id: agent for agent in agents}
        self.entry, self.name = entry, name
        self.require(entry, "the entry agent")
        self._tools = {agent.id: _tools_of(agent) for agent in agents}
        self._edges = {HANDOFF: self._checked(handoffs, HANDOFF), DELEGATE: self._checked(delegates, DELEGATE)}
        self._offers: dict[tuple[str, bool, bool], Offer] = {}
        self.options: dict[str, ModelOptions] = {}
        """Each agent's options, with the schema of its output type."""
        self.readers: dict[str, OutputReader] = {}
        for agent in agents:
            self._take_options(agent)

    def require(self, agent_id: str, role: str) -> Agent:
        if agent_id not in self.agents:
            raise InvalidInputError(f"{role} {agent_id!r} is not in the swarm, which has {list(self.agents)[:20]}")
        return self.agents[agent_id]

    def offer(self, agent_id: str, *, may_hand_off: bool, may_delegate: bool) -> Offer:
        key = (agent_id, may_hand_off, may_delegate)
        if key not in self._offers:
            allowed = {HANDOFF: may_hand_off, DELEGATE: may_delegate}
            targets = {kind: to for kind, edges in self._edges.items() if allowed[kind] and (to := edges.get(agent_id))}
            tools = self._tools[agent_id]
            specs = [spec for spec, _ in tools.values()] + [self._reserved(kind, to) for kind, to in targets.items()]
            self._offers[key] = Offer(tuple(specs), tools, targets)
        return self._offers[key]

    def _take_options(self, agent: Agent) -> None:
        options = agent.options
        if not isinstance(options, ModelOptions):
            raise InvalidInputError(
                f"the options of agent {agent.id!r} must be ModelOptions, not a {type(options).__name__}"
            )
        if agent.output_type is not None and options.output_schema is not None:
            raise InvalidInputError(f"agent {agent.id!r} has both an output_type and an output_schema: keep one")
        if options.output_schema is not None:
            self.readers[agent.id] = OutputReader(options.output_schema)
        elif agent.output_type not in (None, str):
            self.readers[agent.id] = reader = TypedReader(agent.output_type)
            options = replace(options, output_schema=reader.schema)
        if options:
            try:
                require_features(agent.model, options.given())
                self.offer(agent.id, may_hand_off=True, may_delegate=True).check_choice(options)
            except InvalidInputError as error:
                raise InvalidInputError(f"the options of agent {agent.id!r}: {error}") from None
        self.options[agent.id] = options

    def _checked(self, edges: Edges, kind: str) -> dict[str, tuple[str, ...]]:
        checked = {}
        for source, targets in edges.items():
            self.require(source, f"the {kind} source")
            if isinstance(targets, str):
                raise InvalidInputError(f"the {kind} targets of {source!r} must be a list: write [{targets!r}]")
            checked[source] = tuple(dict.fromkeys(targets))
            for target in checked[source]:
                self.require(target, f"the {kind} target")
        return checked

    def _reserved(self, kind: str, targets: tuple[str, ...]) -> ToolSpec:
        lines = [f"- {to}: {about}" if (about := self.agents[to].description) else f"- {to}" for to in targets]
        properties: dict[str, Any] = {"target": {"type": "string", "enum": list(targets)}}
        if kind == DELEGATE:
            properties["task"] = {"type": "string", "description": "The whole task, with all that it needs."}
        return ToolSpec(
            kind,
            "\n".join([f"{_PURPOSES[kind]} Call it alone. Targets:", *lines]),
            {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False},
        )


def _tools_of(agent: Agent) -> dict[str, tuple[ToolSpec, ToolBridge]]:
    if not isinstance(agent.id, str) or not agent.id.strip():
        raise InvalidInputError(f"an agent's id must be text that is not blank, not {agent.id!r}")
    if not isinstance(agent.instructions, str):
        raise InvalidInputError(f"the instructions of agent {agent.id!r} must be text")
    if not any(getattr(agent.model, method, None) for method in GATEWAY_METHODS):
        raise InvalidInputError(
            f"the model of agent {agent.id!r} is a {type(agent.model).__name__}, not a gateway: "
            f"it has none of the methods {', '.join(GATEWAY_METHODS)}"
        )
    bridges = [tool if isinstance(tool, ToolBridge) else FunctionTool(tool) for tool in agent.tools]
    tools = [(spec, bridge) for bridge in bridges for spec in bridge.specs()]
    names = [spec.name for spec, _ in tools]
    refuse_repeats(names, f"agent {agent.id!r} has two tools named")
    for reserved in _PURPOSES:
        if reserved in names:
            raise InvalidInputError(f"agent {agent.id!r} has a tool named {reserved!r}, which is reserved: rename it")
    return dict(zip(names, tools, strict=True))


def refuse_repeats(names: Iterable[str], problem: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInputError(f"{problem} {name!r}")
