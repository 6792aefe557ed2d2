"""What `explain` and `list` print."""

from collections.abc import Iterator
from textwrap import fill

from swarm_tck._util.errors import unknown
from swarm_tck.cases import calls, conversations
from swarm_tck.cases.features import media, options, output, provider_tools
from swarm_tck.dialects import NAMES
from swarm_tck.profiles import profiles_on
from swarm_tck.spec import REQUIREMENTS
from swarm_tck.subjects.registry import extra_of, registered
from swarm_tck.suites.fanout import FanoutSuite
from swarm_tck.suites.jobs import JobSuite

_SOURCES = (conversations, calls, provider_tools, media, output, options)


def explain(name: str) -> Iterator[str]:
    """A requirement and its cases; or for a case, what it is about and its requirements."""
    profiles = [profile for dialect in NAMES for profile in profiles_on(dialect)]
    fixed = [each for profile in profiles for source in _SOURCES for each in source.scenarios(profile)]
    cases = {each.id: (each.about, each.covers) for each in fixed}
    for suite in (FanoutSuite, JobSuite):
        cases |= {each.id: (each.about, [each.requirement]) for each in suite.functions}
    if name in cases:
        yield f"{name}: {cases[name][0]}"
        yield from (f"  {each:<12}{REQUIREMENTS[each].title}" for each in cases[name][1])
        return
    if not (requirement := REQUIREMENTS.get(name.upper())):
        raise unknown("case", name, cases) if "/" in name else unknown("requirement", name.upper(), REQUIREMENTS)
    kind = "safety" if requirement.safety else "policy"
    yield f"{requirement.id} ({requirement.level}, {kind}): {requirement.title}\n"
    yield f"{fill(requirement.text, 100)}\n\n{fill(f'Why, and what to do: {requirement.hint}', 100)}\n\nCases:"
    yield from (f"  {case:<37} {about}" for case, (about, covers) in cases.items() if requirement.id in covers)


def listing() -> Iterator[str]:
    yield "Subjects, for --swarm-adapter (or name your own as module:attribute):"
    for name, entry in sorted(registered().items()):
        yield f"  {name:<24}{f'extra {extra_of(entry)}' if extra_of(entry) else entry.value}"
    yield "Dialects, each with its providers:"
    for name in NAMES:
        yield f"  {name}"
        yield from (f"    {each.name:<22}base URL http://127.0.0.1:PORT{each.base_path}" for each in profiles_on(name))
