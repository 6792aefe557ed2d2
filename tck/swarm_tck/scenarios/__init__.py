"""The fixed scenarios, one module for each area. Their ids are stable."""

from functools import cache

from swarm_tck.dialect import Dialect
from swarm_tck.scenario import Scenario
from swarm_tck.scenarios import correct, deleg, edges, life, route, secret, stream, tool, wire


@cache
def fixed(dialect: Dialect) -> list[Scenario]:
    areas = (route, deleg, secret, correct, tool, life, stream, wire, edges)
    habits = [*stream.habits(dialect), *edges.habits(dialect), *edges.rare_stops(dialect)]
    return [scenario for area in areas for scenario in area.scenarios()] + habits
