"""The router protocol, and the routers that need nothing but arithmetic."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Protocol, TypeAlias, TypeVar

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.fanout.state import RunState, StepError
from swarm_runtime.topology import refuse_repeats

T = TypeVar("T")
ByAgent: TypeAlias = Mapping[str, T] | Iterable[tuple[str, T]]

_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Routing:
    run_id: str
    state: RunState
    agents: Mapping[str, str]
    """The available agents' ids, with their descriptions."""
    timeout: float | None = None


class Router(Protocol):
    """A router may also have `async def aroute`, which async steps then use in place of `route`."""

    def route(self, routing: Routing) -> Sequence[str]: ...


class StaticRouter:
    """Picks its list, or every available agent when it has none."""

    def __init__(self, agents: Iterable[str] = ()) -> None:
        self._agents = _ids(agents)

    def route(self, routing: Routing) -> list[str]:
        return list(self._agents or routing.agents)


class RoundRobinRouter:
    """Picks one agent in turn. Routers with the same list share a cursor in a state, unless they have a `name`."""

    def __init__(self, agents: Iterable[str] = (), *, name: str = "") -> None:
        self._agents = _ids(agents)
        self._name = name or ",".join(self._agents)

    def route(self, routing: Routing) -> list[str]:
        agents, cursors = self._agents or list(routing.agents), routing.state.cursors
        position = cursors.get(self._name, 0) % len(agents)
        cursors[self._name] = position + 1
        return [agents[position]]


class WeightedRouter:
    """Picks each agent with its weight as the chance. If none is drawn, it picks one, by weight."""

    def __init__(self, weights: ByAgent[float], *, seed: int | None = None) -> None:
        self._weights, self._random = _positive_weights(weights), Random(seed)
        for agent, weight in self._weights.items():
            if weight > 1:
                raise InvalidInputError(
                    f"the weight of {agent!r} is a chance, so it can't be {weight!r}. "
                    "To pick exactly one agent by weight, use WeightedChoiceRouter"
                )

    def route(self, routing: Routing) -> list[str]:
        drawn = [agent for agent, weight in self._weights.items() if self._random.random() < weight]
        return drawn or self._random.choices(list(self._weights), list(self._weights.values()))


class WeightedChoiceRouter:
    """Picks exactly one agent, in proportion to the weights, as an A/B test does."""

    def __init__(self, weights: ByAgent[float], *, seed: int | None = None) -> None:
        self._weights, self._random = _positive_weights(weights), Random(seed)

    def route(self, routing: Routing) -> list[str]:
        return self._random.choices(list(self._weights), list(self._weights.values()))


class CostAwareRouter:
    """Picks the cheapest agent, if it is within `budget` dollars. Prices are dollars for 1,000 tokens."""

    def __init__(self, prices: ByAgent[float], *, budget: float) -> None:
        dollars = {agent: _dollars(price, f"the price of {agent!r}") for agent, price in by_agent(prices).items()}
        if not dollars:
            raise InvalidInputError("a cost-aware router needs at least one price")
        self._agent, self._price = min(dollars.items(), key=lambda priced: priced[1])
        self._budget = _dollars(budget, "the budget")

    def route(self, routing: Routing) -> list[str]:
        tokens = routing.state.token_estimate
        if tokens is None:
            tokens = math.ceil(len(routing.state.query) / _CHARACTERS_PER_TOKEN)
        if (cost := self._price * _dollars(tokens, "the token estimate") / 1000) > self._budget:
            raise StepError(
                f"no agent fits the budget of ${float(self._budget):g}: "
                f"{self._agent!r}, the cheapest, costs ${float(cost):g} for {tokens} tokens"
            )
        return [self._agent]


def by_agent(given: ByAgent[T]) -> dict[str, T]:
    pairs = list(given.items() if isinstance(given, Mapping) else given)
    _ids(agent for agent, _ in pairs)
    return dict(pairs)


def _positive_weights(weights: ByAgent[float]) -> dict[str, float]:
    numbers = {agent: _number(weight, f"the weight of {agent!r}") for agent, weight in by_agent(weights).items()}
    if not (positive := {agent: weight for agent, weight in numbers.items() if weight > 0}):
        raise InvalidInputError("no weight is above 0, so no agent could be picked")
    return positive


def _ids(agents: Iterable[str]) -> list[str]:
    if isinstance(agents, str):
        raise InvalidInputError(f"agents must be a list of ids: write [{agents!r}]")
    refuse_repeats(ids := list(agents), "this id is given twice:")
    return ids


def _number(value: float, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InvalidInputError(f"{what} must be a number, not {value!r}")
    return value


def _dollars(value: float, what: str) -> Fraction:
    """Exact as written, so that 3,000 tokens at 0.1 fit a budget of 0.3."""
    if _number(value, what) < 0:
        raise InvalidInputError(f"{what} must not be negative, and is {value!r}")
    return Fraction(str(value))
