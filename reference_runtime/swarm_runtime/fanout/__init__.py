"""Fan-out: a router picks agents, and a scheduler runs them and gathers their outputs."""

from swarm_runtime.fanout.llm import LLMRouter
from swarm_runtime.fanout.routers import (
    CostAwareRouter,
    RoundRobinRouter,
    Router,
    Routing,
    StaticRouter,
    WeightedChoiceRouter,
    WeightedRouter,
)
from swarm_runtime.fanout.rules import RuleRouter
from swarm_runtime.fanout.scheduler import Scheduler
from swarm_runtime.fanout.state import AgentError, RunState, StepError

__all__ = [
    "AgentError", "CostAwareRouter", "LLMRouter", "RoundRobinRouter", "Router", "Routing", "RuleRouter", "RunState",
    "Scheduler", "StaticRouter", "StepError", "WeightedChoiceRouter", "WeightedRouter",
]  # fmt: skip
