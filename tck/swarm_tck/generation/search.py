"""Has Hypothesis generate scenarios until one fails."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from swarm_tck.scenario import Scenario
from swarm_tck.suite import Depth

_BATCH = 200  # Hypothesis remembers every example of a run, so a long search is made of short ones
_SETTINGS = settings(
    settings.get_profile("default"),
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _Stop(BaseException):
    """Not an Exception, so that Hypothesis lets it through and doesn't play the scenario again."""


def first_failing(
    scenarios: st.SearchStrategy[Scenario], fails: Callable[[Scenario], bool], depth: Depth
) -> Scenario | None:
    deadline = monotonic() + depth.seconds
    found: list[Scenario] = []

    def attempt(scenario: Scenario) -> None:
        found.extend([scenario] * fails(scenario))
        if found or monotonic() > deadline:
            raise _Stop

    with suppress(_Stop):
        for done in range(0, depth.count, _BATCH):
            batch = settings(_SETTINGS, max_examples=min(_BATCH, depth.count - done))
            seed(f"{depth.seed} {done}")(batch(given(scenarios)(attempt)))()
    return found[0] if found else None
