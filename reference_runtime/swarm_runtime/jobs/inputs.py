"""Gathers the results that a handoff's run is given."""

from swarm_runtime.jobs.queue import Job, JobAgent, Queue


async def inputs_for(queue: Queue, agent: JobAgent, job: Job) -> dict[str, str]:
    """Give each result by its agent's id. A target-only agent also gets the latest from each sibling of the source.

    A run is recorded in the same step that queues its handoffs. So the job of whichever sibling is recorded last
    finds the results of all the others, however the workers are timed.
    """
    if job.input is None or job.source_id is None:
        return {}
    source = await queue.agent(job.source_id) if agent.definition.target_only else None
    inputs = {}
    for sibling in (source and source.sibling_ids) or [job.source_id]:
        if sibling == job.source_id:
            inputs[sibling] = job.input
        elif handed := [run.result for run in await queue.runs(sibling) if agent.id in run.handed_off]:
            inputs[sibling] = handed[-1] or ""
    return inputs


def with_siblings(children: list[JobAgent]) -> list[JobAgent]:
    def sharing_a_target(child: JobAgent) -> list[str]:
        targets = set(child.definition.handoff_targets)
        return [other.id for other in children if not targets.isdisjoint(other.definition.handoff_targets)]

    return [child.model_copy(update={"sibling_ids": sharing_a_target(child)}) for child in children]
