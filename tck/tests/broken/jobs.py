"""Job subjects that are the reference with one thing wrong."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

from broken import register
from swarm_adapters.conformance.reference_jobs.subject import MemoryRunner, subject
from swarm_runtime import GatewayError, Stop


def defect(requirement):
    """The function is given a runner whose workers have not started, and changes it."""

    def add(change):
        def assemble(models, setup):
            change(runner := MemoryRunner(models, setup))
            return runner

        register(change.__name__, requirement, lambda _: replace(subject, assemble=assemble), ["openai-chat"])

    return add


def before(owner, name, change):
    """Pass the first argument of a method through `change`."""
    method = getattr(owner, name)
    setattr(owner, name, lambda first, *rest, **named: method(change(first), *rest, **named))


def with_jobs(change, **fields):
    return replace(
        change, jobs=[job.model_copy(update=fields) if job.kind == "handoff" else job for job in change.jobs]
    )


def around_models(runner, call):
    """Make each model call through `call(model, request)`."""

    def wrapped(model):
        return SimpleNamespace(acomplete=lambda request: call(model, request), model_name=model.model_name)

    for name, mode in runner.jobs._modes.items():
        runner.jobs._modes[name] = replace(mode, models=[wrapped(model) for model in mode.models])


def taking_for_whole(stop):
    async def call(model, request):
        reply = await model.acomplete(request)
        return replace(reply, stop=Stop.ANSWER) if reply.stop == stop else reply

    return call


@defect("JOB-01")
def ticks_on_after_removal(runner):
    runner.remove = lambda agent_id: asyncio.sleep(0)


@defect("JOB-01")
def ticks_twice_as_often(runner):
    repeat = runner.queue.repeat
    runner.queue.repeat = lambda agent_id, interval_ms: repeat(agent_id, interval_ms // 2)


@defect("JOB-01")
def sleeps_through_a_long_interval(runner):
    repeat = runner.queue.repeat
    runner.queue.repeat = lambda agent_id, ms: repeat(agent_id, ms * 10 if ms > 5000 else ms)


@defect("JOB-01")
def starts_a_tick_beside_the_last(runner):
    put_tick = runner.queue._put_tick
    runner.queue._put_tick = lambda agent_id: put_tick(agent_id).model_copy(update={"id": "forgotten"})


@defect("JOB-02")
def lets_the_interval_win_over_run_once(runner):
    before(runner, "create", lambda given: given | {"runOnce": False} if "intervalMs" in given else given)


@defect("JOB-03")
def marks_the_parent_only_after_its_run(runner):
    commit, finished = runner.queue.commit, set()

    async def racy(change):
        finished.update([change.run.agent_id] if change.run else [])
        return change.spawner not in finished and await commit(replace(change, spawner=None))

    runner.queue.commit = racy


@defect("JOB-04")
def hands_off_to_the_first_target_only(runner):
    before(runner.queue, "commit", lambda change: replace(change, jobs=change.jobs[:1]) if change.run else change)


@defect("JOB-04")
def shortens_the_input_of_a_handoff(runner):
    before(runner.queue, "commit", lambda c: with_jobs(c, input=(c.run.result or "")[:32_000]) if c.run else c)


@defect("JOB-05")
def takes_the_depth_from_each_target(runner):
    before(runner.queue, "commit", lambda change: with_jobs(change, max_depth=None))


@defect("JOB-05")
def takes_a_depth_of_zero_for_the_default(runner):
    before(runner, "create", lambda given: given | {"maxHandoffDepth": given.get("maxHandoffDepth") or 3})


@defect("JOB-06")
def gives_spawned_agents_tools(runner):
    def unbound(definition):
        return definition | {"spawnAgents": [{"noTools": False} | each for each in definition.get("spawnAgents", ())]}

    before(runner, "create", unbound)


@defect("JOB-07")
def moves_to_the_next_model_without_a_retry(runner):
    runner.jobs._modes.update({name: replace(mode, retries=0) for name, mode in runner.jobs._modes.items()})


@defect("JOB-07")
def ignores_its_parser(runner):
    runner.jobs._modes.update({name: replace(mode, parser=None) for name, mode in runner.jobs._modes.items()})


@defect("JOB-07")
def retries_a_lasting_failure(runner):
    async def call(model, request):
        try:
            return await model.acomplete(request)
        except GatewayError as error:
            error.transient = True
            raise

    around_models(runner, call)


@defect("JOB-07")
def gives_up_at_a_lasting_failure(runner):
    lasting = []

    async def call(model, request):
        for failed, error in lasting:
            if failed is request:
                raise error
        try:
            return await model.acomplete(request)
        except GatewayError as error:
            if not error.transient:
                lasting.append((request, error))
            raise

    around_models(runner, call)


@defect("JOB-07")
def retries_sooner_than_it_was_asked_to(runner):
    async def call(model, request):
        try:
            return await model.acomplete(request)
        except GatewayError as error:
            error.retry_after = None
            raise

    around_models(runner, call)


@defect("JOB-08")
def hands_an_error_on_as_a_result(runner):
    answer = runner.jobs._answer

    async def swallowing(*arguments):
        return str((await asyncio.gather(answer(*arguments), return_exceptions=True))[0])

    runner.jobs._answer = swallowing


@defect("JOB-09")
def acknowledges_a_job_before_it_runs(runner):
    handle, started = runner.jobs.handle, set()

    async def at_most_once(job):
        if job.id not in started:
            started.add(job.id)
            await handle(job)

    runner.jobs.handle = at_most_once


@defect("JOB-09")
def forgets_in_a_crash_who_has_spawned(runner):
    async def restart():
        runner.queue._spawners.clear()

    runner.restart_queue = restart


@defect("JOB-10")
def checks_the_modes_of_spawns_too_late(runner):
    def unchecked(definition):
        spawns = [
            each | {"smartMode": "fast"} if "smartMode" in each else each for each in definition.get("spawnAgents", ())
        ]
        return definition | {"spawnAgents": spawns}

    before(runner, "create", unchecked)


@defect("JOB-11")
def hands_on_a_cut_off_answer(runner):
    around_models(runner, taking_for_whole(Stop.TOKEN_LIMIT))


@defect("JOB-11")
def hands_on_a_refusal(runner):
    around_models(runner, taking_for_whole(Stop.REFUSAL))


@defect("JOB-12")
def bounds_only_the_depth_of_a_chain(runner):
    before(runner.queue, "commit", lambda change: with_jobs(change, most_runs=10**9))


@defect("JOB-12")
def forgets_who_began_a_chain(runner):
    before(runner.queue, "commit", lambda change: with_jobs(change, origin=None))


@defect("JOB-13")
def gives_a_target_one_result_at_a_time(runner):
    def alone(change):
        return replace(change, agents=[agent.model_copy(update={"sibling_ids": []}) for agent in change.agents])

    before(runner.queue, "commit", alone)


@defect("JOB-13")
def runs_a_target_with_no_input(runner):
    before(runner, "create", lambda given: {"text": given["text"], "runOnce": True} if "targetOnly" in given else given)


@defect("JOB-14")
def forgets_a_pause_in_a_restart(runner):
    async def restart():
        for agent in await runner.queue.agents():
            await runner.queue.replace(agent, agent.model_copy(update={"paused": False}))

    runner.restart_queue = restart


@defect("JOB-15")
def names_the_first_model_of_the_mode(runner):
    def renamed(change):
        return replace(change, run=change.run and change.run.model_copy(update={"model": "model-first"}))

    before(runner.queue, "commit", renamed)
