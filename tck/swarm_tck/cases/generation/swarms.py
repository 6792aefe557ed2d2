"""Draws swarms, contexts, limits and delivery."""

from random import Random

from swarm_runtime import Limits
from swarm_tck.cases.generation.values import object_schema, pick, rarely, text
from swarm_tck.model.scenario import Agent, Delivery, Effects, Tool, Values

_AGENT_IDS = ["alpha", "bravo", "charlie", "delta"]
_TOOL_NAMES = ["lookup", "getOrder", "send-mail", "_v2", "lookup_all"]
# What ends a run early is rare, or little else would be reached.
_HOOKS = [None] * 30 + [Effects(raises="No.")] + [Effects(writes={"step": "hooked"}), Effects()] * 8
_PLACEHOLDERS = [""] * 30 + [" Use {token}."] + [" In {locale}.", " For {tier}, at {step}."] * 5


def agents(random: Random, *, hooks: bool) -> list[Agent]:
    ids = _AGENT_IDS[: pick(random, [2, 3, 1, 4, 2, 3])]
    # Half the swarms have edges in one direction only, since some runtimes can build nothing but a tree.
    has_cycles = rarely(random, 2)
    made = []
    for number, own in enumerate(ids):
        others = ids[number + 1 :] + (ids[:number] if has_cycles else [])
        kinds = {
            other: pick(random, ["handoff", "delegate", "none", "both", "delegate", "handoff"]) for other in others
        }
        names = dict.fromkeys(pick(random, _TOOL_NAMES) for _ in range(pick(random, [1, 2, 0, 1, 2])))
        made.append(
            Agent(
                id=own,
                instructions=f"Act as number {number}.{pick(random, _PLACEHOLDERS)}{text(random)}",
                tools=[
                    Tool(name=name, description=f"Does{text(random)}work.", parameters=object_schema(random))
                    for name in names
                ],
                handoffs=[other for other in others if kinds[other] in ("handoff", "both")],
                delegates=[other for other in others if kinds[other] in ("delegate", "both")],
                on_enter=pick(random, _HOOKS) if hooks else None,
                on_exit=pick(random, _HOOKS) if hooks else None,
            )
        )
    return made


def context(random: Random) -> Values | None:
    if rarely(random, 4):
        return None
    secrets = {"token": f"hunter-5c1e9a70b2d4{text(random)}"}
    return Values(public={"locale": f"de{text(random)}"}, internal={"tier": "internal-gold"}, secrets=secrets)


def limits(random: Random) -> Limits:
    return Limits(
        turns=pick(random, [10, 10, 10, 1, 2, 3, 5, 10, 10, 10, 10]),
        corrections=pick(random, [2, 2, 0, 1, 3, 3, 2]),
        delegate_bytes=pick(random, [32_000, 64, 65, 66, 67, 500]),
        delegate_depth=pick(random, [3, 1, 2, 3]),
    )


def delivery(random: Random, axes: dict[str, str]) -> Delivery:
    """`axes` has the quirks to choose from, each with its axis."""
    if axes and rarely(random, 3):
        names = [pick(random, sorted(axes)) for _ in range(pick(random, [1, 2, 3, 4, 6]))]
        one_for_each_axis = {axes[name]: name for name in names}
        return Delivery(quirks=list(one_for_each_axis.values()))
    if not rarely(random, 3):
        return Delivery()
    return Delivery(split=pick(random, [0, 1000, 61, 17]), gzip=rarely(random, 4), interleave=rarely(random, 4))
