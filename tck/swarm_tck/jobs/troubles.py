"""Cases for failures and crashes: JOB-07 to JOB-09."""

from threading import Event

from swarm_tck.checks import Checks, same
from swarm_tck.jobs.desk import Desk, every, once
from swarm_tck.switchboard import Answer, Line

check: Checks[Desk] = Checks("job")

RETRIES = 2


def _models(desk: Desk, name: str) -> list[str]:
    return [line.request.model for line in desk.asked(name)]


@check("JOB-07")
async def fallback(desk: Desk) -> None:
    """the default mode's first model is retried, then its second answers; another mode has its own"""
    desk.answers["unlucky"] = lambda line: Answer("Fine.", status=503 if line.request.model == "model-first" else 200)
    desk.answers["blip"] = lambda line: Answer("Fine.", status=429 if len(desk.asked("blip")) == 1 else 200)
    for definition in (once("unlucky"), once("blip"), once("hasty", smartMode="fast")):
        same("the run's code", [None], [run.code for run in await desk.finished(await desk.create(definition), 1)])
    same("the models asked in an outage", ["model-first"] * (RETRIES + 1) + ["model-second"], _models(desk, "unlucky"))
    same("the models asked after one HTTP 429", ["model-first"] * 2, _models(desk, "blip"))
    same("the models asked in the mode fast", ["model-fast"], _models(desk, "hasty"))


@check("JOB-07")
async def parser(desk: Desk) -> None:
    """an answer that the parser refuses is corrected, twice at most"""
    desk.answers["learner"] = lambda line: Answer("No JSON here." if len(desk.asked("learner")) < 3 else "[1]")
    [learnt] = await desk.finished(await desk.create(once("learner", smartMode="strict")), 1)
    same("the result", "[1]", learnt.result)
    same(
        "how the request after it ends",
        ["assistant", "user"],
        [i.kind for i in desk.asked("learner")[1].request.items[-2:]],
    )
    [stubborn] = await desk.finished(await desk.create(once("stubborn", smartMode="strict")), 1)
    same("the code and the requests", ("corrections_exhausted", 3), (stubborn.code, len(desk.asked("stubborn"))))


@check("JOB-08", "JOB-07")
async def failure_is_recorded(desk: Desk) -> None:
    """a refused request, an outage of every model, and an endless tool loop"""
    target = await desk.target("target")
    desk.answers = {
        "refused": lambda line: Answer(status=400),
        "outage": lambda line: Answer(status=500),
        "looping": lambda line: Answer(call=("lookup", {"query": "again"})),
    }
    agents = [await desk.create(once(name, handoffTargets=[target])) for name in desk.answers]
    for agent in agents:
        await desk.finished(agent, 1)
    await desk.quiet()
    codes = [[run.code for run in await desk.runner.runs(agent)] for agent in agents]
    same("the recorded codes", [["model_failed"], ["model_failed"], ["turn_limit"]], codes)
    same("the target's requests, its own run included", 1, len(desk.asked("target")))
    same("the requests in the outage", 2 * (RETRIES + 1), len(desk.asked("outage")), "JOB-07")


@check("JOB-09")
async def crash(desk: Desk) -> None:
    """the workers die while a parent's model is answering"""
    target, crashed = await desk.target("target"), Event()

    def hangs_until_the_crash(line: Line) -> Answer:
        return Answer("Fine.", until=crashed.is_set)

    desk.answers["parent"] = hangs_until_the_crash
    ticker = await desk.create(every("ticker"))
    parent = await desk.create(once("parent", spawnAgents=[once("child")], handoffTargets=[target]))
    await desk.heard("parent", 1)
    await desk.runner.crash()
    crashed.set()
    await desk.finished(target, 2)
    await desk.finished(ticker, len(await desk.runner.runs(ticker)) + 3)
    agents = await desk.runner.agents()
    same("the number of agents", 4, len(agents))
    [child] = set(agents) - {target, ticker, parent}
    await desk.finished(child, 1)
    runs = [len(await desk.runner.runs(agent)) for agent in (parent, child, target)]
    same("the recorded runs of the parent, its child and its target", [1, 1, 2], runs)
