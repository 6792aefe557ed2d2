"""What `explain` and `list` print."""

from collections.abc import Iterator
from textwrap import fill

from swarm_tck import scenarios
from swarm_tck.dialects import NAMES, dialect_named
from swarm_tck.errors import unknown
from swarm_tck.fanout.suite import FanoutSuite
from swarm_tck.jobs.suite import JobSuite
from swarm_tck.registry import registered
from swarm_tck.requirements import REQUIREMENTS


def explain(name: str) -> Iterator[str]:
    """A requirement and its cases; or for a case, what it is about and its requirements."""
    fixed = [scenario for dialect in NAMES for scenario in scenarios.fixed(dialect_named(dialect))]
    cases = {each.id: (each.about, each.covers) for each in fixed}
    for suite in (FanoutSuite, JobSuite):
        cases |= {each.id: (each.about, list(each.covers)) for each in suite.checks}
    if name in cases:
        yield f"{name}: {cases[name][0]}"
        yield from (f"  {each:<12}{REQUIREMENTS[each].title}" for each in cases[name][1])
        return
    if not (requirement := REQUIREMENTS.get(name.upper())):
        raise unknown("case", name, cases) if "/" in name else unknown("requirement", name.upper(), REQUIREMENTS)
    kind = "safety" if requirement.safety else "policy"
    yield f"{requirement.id} ({requirement.level}, {kind}): {requirement.title}\n"
    yield f"{fill(requirement.text, 100)}\n\n{fill(f'Why, and what to do: {requirement.hint}', 100)}\n\nCases:"
    yield from (f"  {case:<38}{about}" for case, (about, covers) in cases.items() if requirement.id in covers)


def listing() -> Iterator[str]:
    yield "Subjects, for --swarm-adapter (or name your own as module:attribute):"
    for name, entry in sorted(registered().items()):
        yield f"  {name:<24}{f'extra {entry.extras[0]}' if entry.extras else entry.value}"
    yield "Dialects:"
    yield from (f"  {name:<24}base URL http://127.0.0.1:PORT{dialect_named(name).base_path}" for name in NAMES)
