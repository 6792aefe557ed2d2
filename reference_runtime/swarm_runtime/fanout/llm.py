"""The LLM router: a swarm in which the model's pick is a call, so the machine's checks and corrections apply."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError
from swarm_runtime.fanout.routers import Routing
from swarm_runtime.fanout.state import StepError
from swarm_runtime.gateway import GATEWAY_METHODS, Gateway, ModelReply, ModelRequest
from swarm_runtime.incomplete import why_incomplete
from swarm_runtime.limits import Limits
from swarm_runtime.redaction import Redactor
from swarm_runtime.result import RunResult
from swarm_runtime.swarm import Swarm
from swarm_runtime.tools import ToolSpec
from swarm_runtime.topology import Agent

_FOR_ONE = "Hand the user's request off to the agent that suits it best. Don't answer it yourself."
_FOR_SEVERAL = "Pick every agent that the user's request needs, and no other. Don't answer it yourself."
_ROUTER = "(router)"


class _Picked:
    """Stands in for a model once the pick is made, and ends the run at once."""

    def complete(self, request: ModelRequest) -> ModelReply:
        return ModelReply(())

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        return ModelReply(())


class _PickTool:
    def __init__(self, agents: Mapping[str, str], most: int) -> None:
        lines = [f"- {agent}: {about}" if about else f"- {agent}" for agent, about in agents.items()]
        ids = {"type": "array", "items": {"type": "string", "enum": list(agents)}, "minItems": 1, "maxItems": most}
        schema = {
            "type": "object",
            "properties": {"agents": ids},
            "required": ["agents"],
            "additionalProperties": False,
        }
        self._spec = ToolSpec("pick", "\n".join([f"Pick up to {most} agents, in one call. Agents:", *lines]), schema)
        self.picks: list[str] = []

    def specs(self) -> list[ToolSpec]:
        return [self._spec]

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> str:
        self.picks = list(dict.fromkeys([*self.picks, *arguments["agents"]]))
        return "Picked."


class _UntilPicked:
    """The model has nothing to add to a valid pick, so it is not asked again."""

    def __init__(self, model: Gateway, tool: _PickTool) -> None:
        self._model, self._tool = model, tool

    def __getattr__(self, name: str) -> Any:
        if name not in GATEWAY_METHODS:
            raise AttributeError(name)
        return getattr(_Picked() if self._tool.picks else self._model, name)


class LLMRouter:
    """Has a model pick one of the available agents, or up to `most` of them, by their descriptions."""

    def __init__(self, model: Gateway, *, instructions: str = "", corrections: int = 2, most: int = 1) -> None:
        if type(most) is not int or most < 1:
            raise InvalidInputError(f"most must be a whole number from 1 up, not {most!r}")
        self._router = Agent(
            _ROUTER, model=model, instructions=instructions or (_FOR_SEVERAL if most > 1 else _FOR_ONE)
        )
        self._limits, self._most = Limits(corrections=corrections), most

    def route(self, routing: Routing) -> list[str]:
        swarm, tool = self._swarm(routing)
        return self._picks(swarm.run(routing.state.query, context=routing.state.context), tool)

    async def aroute(self, routing: Routing) -> list[str]:
        swarm, tool = self._swarm(routing)
        return self._picks(await swarm.arun(routing.state.query, context=routing.state.context), tool)

    def _swarm(self, routing: Routing) -> tuple[Swarm, _PickTool | None]:
        """One agent is picked by a handoff to it. Several are picked with a tool."""
        hide = Redactor(routing.state.context.secrets).text
        agents = {agent: hide(about) for agent, about in routing.agents.items()}
        timeout = min(routing.timeout or self._limits.model_timeout, self._limits.model_timeout)
        limits = replace(self._limits, turns=self._limits.corrections + 2, model_timeout=timeout)
        if self._most > 1:
            tool = _PickTool(agents, self._most)
            router = replace(self._router, model=_UntilPicked(self._router.model, tool), tools=[tool])
            return Swarm([router], entry=_ROUTER, limits=limits), tool
        targets = [Agent(agent, model=_Picked(), description=about) for agent, about in agents.items()]
        return Swarm([self._router, *targets], entry=_ROUTER, handoffs={_ROUTER: list(agents)}, limits=limits), None

    def _picks(self, result: RunResult, tool: _PickTool | None) -> list[str]:
        if not result.stop.whole:
            raise StepError(f"the model picked no agent: {why_incomplete(result.stop)}")
        picks = tool.picks if tool else [result.current_agent]
        if picks in ([], [_ROUTER]):
            raise StepError(f"the model picked no agent, and said: {result.answer[:200]!r}")
        if len(picks) > self._most:
            raise StepError(f"the model picked {len(picks)} agents in several calls, and may pick {self._most}")
        return picks
