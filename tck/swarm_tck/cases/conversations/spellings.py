"""The same replies, spelled in other ways: each quirk alone, and then the provider's own in pairs.

Each is a conversation, since what a gateway makes of a quirk must be legal when it goes back.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations
from math import prod

from swarm_runtime import Stop, Usage
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.shorthand import Cases, Draft, calls, case, lookup, run
from swarm_tck.dialects.base import Quirk
from swarm_tck.model.scenario import WAYS, Delivery, Failure, Reply, Scenario, Thought
from swarm_tck.profiles.base import Profile

_TWO = lookup("order 1"), lookup("order 2")
_THOUGHT = [Thought(text="I should look the order up.")]
_COUNTED = Reply(text=DONE, usage=Usage(1234, 56))
_CONSIDERED = Reply(text=DONE, usage=Usage(1234, 56), reasoning=[Thought(text="That settles the matter.")])
_SCRIPTS = {
    "answer": run(DONE, answer=DONE),
    "batch": run(calls(*_TWO, text="Let me look."), _COUNTED, answer=DONE),
    "thinking": run(calls(lookup(), text="Let me look.", reasoning=_THOUGHT), _CONSIDERED, tools="lookup", answer=DONE),
    "signature-only": run(calls(lookup(), reasoning=[Thought()]), DONE, tools="lookup", answer=DONE),
    "no-id": run(lookup(id=""), DONE, tools="lookup"),
    "cut-off": run(Reply(text="It was on its w", stop=Stop.TOKEN_LIMIT)),
    "refusal": run(Reply(text="I can't help with that.", stop=Stop.REFUSAL)),
    "blocked": run(Reply(stop=Stop.REFUSAL)),
    "unknown-stop": run(calls(lookup(), stop=Stop.UNKNOWN), tools=""),
    "error": run(Reply(text=DONE, failure=Failure(kind="error")), code="model_failed"),
    "cut-late": run(Reply(text=DONE, failure=Failure(kind="cut-late")), code="model_failed"),
}
_OWN_CLAIMS = {
    "answer": "ROUTE-01",
    "cut-off": "WIRE-07",
    "refusal": "WIRE-07",
    "blocked": "WIRE-07",
    "unknown-stop": "CORRECT-02",
    "error": "STREAM-04",
    "cut-late": "STREAM-04",
}


def cases(profile: Profile) -> Cases:
    found = Cases()
    for name, quirk in profile.dialect.quirks.items():
        is_own = name in profile.sometimes
        if name in profile.always or not (is_own or quirk.is_standard or profile.meets_other_quirks):
            continue
        claim, delivery = _OWN_CLAIMS.get(quirk.script, "TOOL-01") if is_own else "STREAM-07", Delivery(habit=name)
        ways = ["stream", "async-stream"] if quirk.script in ("error", "cut-late") else list(WAYS)
        needs = [] if quirk.script == "batch" else ["replies"]
        draft = found.add(case_id(name, quirk), quirk.about, claim, SOLO, delivery=delivery, needs=needs, ways=ways)
        draft.runs.append(_SCRIPTS[quirk.script])
    for number, names in enumerate(pairwise_cover(combinable(profile, profile.sometimes)), 1):
        found.append(Draft(partial(together, f"stream/spelling-{number}", names)))
    return found


def case_id(name: str, quirk: Quirk) -> str:
    return f"stream/habit-{name}" if quirk.script == "batch" else f"edge/habit-{name}"


def together(name: str, quirks: list[str]) -> Scenario:
    script = run(calls(*_TWO, text="Let me look.", reasoning=_THOUGHT), _CONSIDERED, answer=DONE)
    about = f"these quirks together: {', '.join(quirks)}"
    return case(name, about, "TOOL-01", SOLO, script, delivery=Delivery(quirks=quirks))


def combinable(profile: Profile, names: Iterable[str]) -> dict[str, str]:
    """Give the axis of each of these quirks that can be mixed with others."""
    quirks = {name: profile.dialect.quirks[name] for name in names}
    return {name: each.axis for name, each in quirks.items() if each.combines and each.script in ("batch", "thinking")}


def pairwise_cover(axes: dict[str, str]) -> list[list[str]]:
    """Give a few spellings, such that any two quirks of different axes are together in one."""
    quirks_of = {axis: [name for name in axes if axes[name] == axis] for axis in axes.values()}
    pairs = [frozenset(pair) for pair in combinations(axes, 2) if axes[pair[0]] != axes[pair[1]]]
    # The largest axes decide how many spellings there must be, so each spelling starts from a pair of theirs.
    pairs.sort(key=lambda pair: -prod(len(quirks_of[axes[name]]) for name in pair))
    uncovered, spellings = set(pairs), []
    for pair in (each for each in pairs if each in uncovered):
        chosen = set(pair)
        for axis, names in quirks_of.items():
            gains = {name: sum(frozenset((name, other)) in uncovered for other in chosen) for name in names}
            if all(axes[name] != axis for name in chosen) and any(gains.values()):
                chosen.add(max(names, key=gains.__getitem__))
        spellings.append(sorted(chosen))
        uncovered -= set(map(frozenset, combinations(chosen, 2)))
    return spellings
