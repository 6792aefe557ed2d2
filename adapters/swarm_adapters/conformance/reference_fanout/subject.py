from collections.abc import Callable
from typing import Any

from swarm_adapters.openai_chat.subject import build
from swarm_runtime import Agent, Context, Gateway, fanout
from swarm_tck import Entry, FanoutAgent, FanoutSetup, FanoutSubject, RouterSetup, Step, StepOutcome


class Runner:
    def __init__(self, gateway: Gateway, setup: FanoutSetup) -> None:
        agents = {agent.id: _runnable(agent, gateway) for agent in setup.agents}
        self.scheduler = fanout.Scheduler(agents, limit=setup.limit, fail_fast=setup.fail_fast)
        self.router = _router(setup.router, gateway)
        self.timeout = setup.timeout

    def step(self, step: Step) -> StepOutcome:
        state = _state(step)
        return _outcome(self.scheduler.step(self.router, state, timeout=self.timeout), state)

    async def astep(self, step: Step) -> StepOutcome:
        state = _state(step)
        return _outcome(await self.scheduler.astep(self.router, state, timeout=self.timeout), state)


def _runnable(agent: FanoutAgent, gateway: Gateway) -> Agent | Callable[[fanout.RunState], Any]:
    if not (call := agent.call):
        return Agent(agent.id, model=gateway, instructions=agent.instructions, description=agent.description)

    def function(state: fanout.RunState) -> Any:
        return call()

    function.__doc__ = agent.description
    return function


def _router(setup: RouterSetup, gateway: Gateway) -> fanout.Router:
    routers: dict[str, Callable[[], fanout.Router]] = {
        "static": lambda: fanout.StaticRouter(setup.agents),
        "rule": lambda: fanout.RuleRouter({agent: _rule(rule) for agent, rule in setup.rules.items()}),
        "weighted": lambda: fanout.WeightedRouter(setup.weights, seed=setup.seed),
        "weighted-choice": lambda: fanout.WeightedChoiceRouter(setup.weights, seed=setup.seed),
        "cost-aware": lambda: fanout.CostAwareRouter(setup.prices, budget=setup.budget),
        "round-robin": lambda: fanout.RoundRobinRouter(setup.agents),
        "llm": lambda: fanout.LLMRouter(gateway, most=setup.most),
    }
    return routers[setup.kind]()


def _rule(rule: str | Callable[[dict[str, Any]], bool]) -> str | Callable[[fanout.RunState], bool]:
    return rule if isinstance(rule, str) else lambda state: rule(state.context.public)


def _state(step: Step) -> fanout.RunState:
    if step.saved:
        return fanout.RunState.load(step.saved, secrets=step.secrets)
    return fanout.RunState(step.query, Context(step.values, secrets=step.secrets), step.token_estimate)


def _outcome(outputs: dict[str, Any], state: fanout.RunState) -> StepOutcome:
    returned, stored = (
        [
            Entry(a, error=repr(each)) if isinstance(each, fanout.AgentError) else Entry(a, each)
            for a, each in found.items()
        ]
        for found in (outputs, state.outputs)
    )
    return StepOutcome(returned, stored, state.query, state.context.public | state.context.internal, state.dump())


subject = FanoutSubject(
    name="reference-fanout",
    dialect="openai-chat",
    build=build,
    assemble=Runner,
    pick_several=lambda agents: ("pick", {"agents": agents}),
    features=("weighted-choice", "rule-keys"),
)
