"""The scheduler's cost for each agent, beside bare asyncio.gather and LangGraph's fan-out."""

import asyncio
import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send
from timing import faster, race, within

from swarm_runtime.fanout import RunState, Scheduler, StaticRouter


class Outputs(TypedDict):
    outputs: Annotated[list, operator.iadd]


async def agent(state):
    return {"outputs": [1]}


def measure(size, loop):
    scheduler, everyone = Scheduler({f"a{number}": agent for number in range(size)}), StaticRouter()
    graph = (
        StateGraph(Outputs)
        .add_node("agent", agent)
        .add_conditional_edges(START, lambda state: [Send("agent", {})] * size)
        .compile()
    )

    async def ours():
        return await scheduler.astep(everyone, RunState("Hello"))

    async def gather():
        return await asyncio.gather(*(agent(None) for _ in range(size)))

    async def langgraph():
        return (await graph.ainvoke({"outputs": []}))["outputs"]

    async def several(step):
        for _ in range(steps):
            assert len(await step()) == size

    steps = max(1, 1000 // size)
    seconds = race({step.__name__: lambda step=step: loop.run(several(step)) for step in (ours, gather)})
    seconds |= race({"langgraph": lambda: loop.run(several(langgraph))}, rounds=1)
    return {name: taken / steps / size for name, taken in seconds.items()}


def main():
    with asyncio.Runner() as loop:
        for size in (10, 1000, 10_000):
            seconds, work = measure(size, loop), f"Fan-out, for each of {size:,} agents"
            within(work, seconds["ours"], "`asyncio.gather`", seconds["gather"], 3)
            faster(work, seconds["ours"], "LangGraph", seconds["langgraph"], 10)
