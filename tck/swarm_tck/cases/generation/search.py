"""Has Hypothesis generate scenarios, as many as a search is to try."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from signal import SIGINT, default_int_handler, getsignal, signal
from threading import current_thread, main_thread
from time import monotonic
from types import FrameType

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, strategies as st

from swarm_tck.cases.generation import Depth
from swarm_tck.model.scenario import Scenario

# After ten examples Hypothesis mostly varies those, and it remembers them all. So a search is made of short runs.
_BATCH = 10
_SETTINGS = settings(
    settings.get_profile("default"),
    database=None,
    deadline=None,
    max_examples=_BATCH,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _Stop(BaseException):
    """Not an Exception, so that Hypothesis lets it through and doesn't play the scenario again."""


def try_each(scenarios: st.SearchStrategy[Scenario], goes_on: Callable[[Scenario], bool], depth: Depth) -> None:
    deadline = monotonic() + depth.seconds
    simplest: Scenario | None = None
    tried = count(1)

    def attempt(scenario: Scenario) -> None:
        nonlocal simplest
        if scenario == simplest:
            return  # each run begins with it
        simplest = simplest or scenario
        is_over = not goes_on(scenario)
        if interrupts:
            raise KeyboardInterrupt
        if is_over or next(tried) == depth.count or monotonic() > deadline:
            raise _Stop

    with suppress(_Stop), _noting_interrupts() as interrupts:
        for batch in range(depth.count):
            seed(f"{depth.seed} {batch}")(_SETTINGS(given(scenarios)(attempt)))()


@contextmanager
def _noting_interrupts() -> Iterator[list[int]]:
    """Python drops a KeyboardInterrupt that lands in a callback of the garbage collector, and Hypothesis has one."""
    interrupts: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if current_thread() is main_thread() and getsignal(SIGINT) is default_int_handler:
            stack.callback(signal, SIGINT, signal(SIGINT, note))
        yield interrupts
