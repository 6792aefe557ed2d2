"""Corners that cut across the areas."""

from collections.abc import Iterator

from swarm_tck.scenario import Scenario
from swarm_tck.scenarios.shorthand import SOLO, case, run


def scenarios() -> Iterator[Scenario]:
    yield case("edge/one-character", "an answer of one character", "ROUTE-01", SOLO, run("0", answer="0"))
