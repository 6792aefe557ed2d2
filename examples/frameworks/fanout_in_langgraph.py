"""A fan-out step as one node of a LangGraph workflow. It needs no key."""

import asyncio
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from swarm_runtime.fanout import RuleRouter, RunState, Scheduler


class Ticket(TypedDict, total=False):
    text: str
    findings: dict[str, Any]


def words(state: RunState) -> int:
    return len(state.query.split())


def urgency(state: RunState) -> str:
    return "high"


scheduler = Scheduler([words, urgency])
router = RuleRouter({"words": "True", "urgency": "'!' in query"})


async def analyse(ticket: Ticket) -> Ticket:
    return {"findings": await scheduler.astep(router, RunState(ticket["text"]), timeout=30)}


workflow = StateGraph(Ticket).add_node(analyse).add_edge(START, "analyse").compile()
print(asyncio.run(workflow.ainvoke({"text": "The site is down!"}))["findings"])
