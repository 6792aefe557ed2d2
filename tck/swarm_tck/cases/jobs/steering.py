"""Cases for consolidation, for steering and for a run's record: JOB-13 to JOB-15."""

from collections.abc import Callable
from threading import Event
from typing import Any

from swarm_runtime import ToolResult
from swarm_tck.cases.functions import FunctionCases, require, same
from swarm_tck.cases.jobs.fixture import JobFixture, every, once, result_of
from swarm_tck.server.callback import Arrival, calling, failing, saying
from swarm_tck.server.provider import USUAL_USAGE, Answer

case: FunctionCases[JobFixture] = FunctionCases("job")


async def _consolidate(fixture: JobFixture, held: list[str]) -> None:
    """The children in `held` answer only once the others have been handed on."""
    require("target-only", fixture.subject.features)
    target, is_released = await fixture.create({"text": once("merger")["text"], "targetOnly": True}), Event()
    names = ["first", "second"]

    def waiting(name: str) -> Callable[[Arrival], Answer]:
        return lambda arrival: saying(result_of(name), until=is_released.is_set)

    fixture.answers |= {name: waiting(name) for name in held}
    await fixture.create(once("parent", spawnAgents=[once(name, handoffTargets=[target]) for name in names]))
    for name in names:
        await fixture.heard(name, 1)
    await fixture.quiet(0.1)
    is_released.set()
    for child in await fixture.runner.agents():
        await fixture.finished(child, 1)
    await fixture.quiet()
    given = [[name for name in names if result_of(name) in arrival.text] for arrival in fixture.asked("merger")]
    same("whether the target ran with no input", False, [] in given)
    same("the most results that one of its runs had", names, max(given, key=len))


@case("JOB-13")
async def consolidates_first_last(fixture: JobFixture) -> None:
    """two children hand off to a target-only agent, and the first finishes last"""
    await _consolidate(fixture, ["first"])


@case("JOB-13")
async def consolidates_at_once(fixture: JobFixture) -> None:
    """two children hand off to a target-only agent at the same moment"""
    await _consolidate(fixture, ["first", "second"])


@case("JOB-14")
async def pause_and_resume(fixture: JobFixture) -> None:
    """a paused agent has no ticks, also after a restart, but runs once when it is told to"""
    require("steering", fixture.subject.features)
    runner: Any = fixture.runner
    await fixture.finished(agent := await fixture.create(every("ticker")), 2)
    await runner.pause(agent)
    await fixture.quiet()
    await runner.crash()
    await fixture.quiet()
    before = len(await runner.runs(agent))
    await runner.run_now(agent)
    await fixture.finished(agent, before + 1)
    await fixture.quiet()
    same("its runs while it is paused, with one asked for", 1, len(await runner.runs(agent)) - before)
    await runner.resume(agent)
    await fixture.finished(agent, before + 3)


@case("JOB-15")
async def run_details(fixture: JobFixture) -> None:
    """the first model fails, and the second calls a tool and then answers"""
    require("run-details", fixture.subject.features)

    def answer(arrival: Arrival) -> Answer:
        if arrival.request.model == "model-first":
            return failing(400)
        return saying("Fine.") if arrival.request.each(ToolResult) else calling(("lookup", {"query": "order 17"}))

    fixture.answers["worker"] = answer
    [run] = await fixture.finished(await fixture.create(once("worker")), 1)
    seen = run.model, run.stop, tuple(run.tokens), list(run.tool_calls)
    tokens = 2 * USUAL_USAGE.input_tokens, 2 * USUAL_USAGE.output_tokens
    same("the record's model, stop, tokens and calls", ("model-second", "answer", tokens, ["lookup"]), seen)
