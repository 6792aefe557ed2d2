"""The case `generated`: a search, as one result."""

import shlex
from collections.abc import Callable, Collection
from hashlib import blake2s

from swarm_tck import scenario_files
from swarm_tck.dialect import Dialect
from swarm_tck.generation.scripts import scenarios
from swarm_tck.generation.search import Search
from swarm_tck.report import CaseResult
from swarm_tck.scenario import WAYS, Scenario, Way
from swarm_tck.suite import GENERATED, Settings


def run_generated(
    play: Callable[[Scenario], CaseResult],
    dialect: Dialect,
    ways: list[Way],
    evidence: Collection[str],
    settings: Settings,
) -> CaseResult:
    search = Search(play, lambda violation: bool(settings.excuse(GENERATED, violation.requirement)))
    search.run(scenarios(dialect, ways, evidence), settings.depth)
    result = CaseResult(id=GENERATED, verdict="fail" if search.known else "pass" if search.judged else "not-run")
    if search.smallest:
        scenario, result = search.smallest
        digest = blake2s(scenario.model_dump_json().encode(), digest_size=4).hexdigest()
        about = f"generated and shrunk; it broke {', '.join(each.requirement for each in result.violations)}"
        scenario = scenario.model_copy(update={"id": f"{GENERATED}/{digest}", "about": about, "ways": list(WAYS)})
        path = settings.saved_in / f"{digest}.yaml"
        scenario_files.save(scenario, path)
        # In every way of calling, a fault that shows only when streamed is told apart.
        result = again if (again := play(scenario)).violations else result
        result.id, result.rerun = GENERATED, shlex.join([f"--swarm-scenarios={path}", "--swarm-case", scenario.id])
    broken = {violation.requirement for violation in result.violations}
    result.violations += [violation for requirement, violation in search.known.items() if requirement not in broken]
    result.reason = f"{search.judged} scenarios from seed {settings.depth.seed}"
    return result
