"""Route an order to the checks that it needs, run them at the same time, and resume from saved state."""

import asyncio

from swarm_runtime import Context
from swarm_runtime.fanout import RoundRobinRouter, RuleRouter, RunState, Scheduler


async def stock(state: RunState) -> str:
    return "in stock"


async def fraud(state: RunState) -> str:
    raise ConnectionError("the fraud service is down")


def customs(state: RunState) -> str:
    return f"declared for {state.context.public['country']}"


scheduler = Scheduler([stock, fraud, customs], limit=8)
router = RuleRouter({"stock": "True", "fraud": "total > 500", "customs": "country != 'CH'"})

state = RunState("Ship order 17", Context({"total": 900, "country": "JP"}))
print(asyncio.run(scheduler.astep(router, state, timeout=5)))

in_turn = RoundRobinRouter(["stock", "customs"])
scheduler.step(in_turn, state)
print(scheduler.step(in_turn, RunState.load(state.dump())))
