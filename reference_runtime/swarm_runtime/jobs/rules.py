"""Runs jobs, for any queue."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from swarm_runtime.context import Context
from swarm_runtime.errors import Code, InvalidInputError
from swarm_runtime.functions import FunctionTool
from swarm_runtime.gateway import Stop
from swarm_runtime.jobs.chains import MOST_RUNS, RunSharer
from swarm_runtime.jobs.inputs import inputs_for, with_siblings
from swarm_runtime.jobs.intake import Intake, first_jobs, new_id
from swarm_runtime.jobs.modes import Fallback, Mode
from swarm_runtime.jobs.queue import Change, Job, JobAgent, Origin, Queue, RunRecord, Worker
from swarm_runtime.jobs.tally import Tally
from swarm_runtime.limits import Limits
from swarm_runtime.result import RunError
from swarm_runtime.swarm import Swarm
from swarm_runtime.tools import ToolBridge
from swarm_runtime.topology import Agent

_log = logging.getLogger("swarm_runtime.jobs")


class Jobs(Intake):
    def __init__(
        self,
        queue: Queue,
        modes: Mapping[str, Mode],
        *,
        tools: Sequence[ToolBridge | Callable[..., Any]] = (),
        context: Context | None = None,
        turns: int = 10,
        most_runs: int = MOST_RUNS,
    ) -> None:
        super().__init__(queue, modes)
        if type(most_runs) is not int or most_runs < 1:
            raise InvalidInputError(f"most_runs must be a whole number from 1 up, not {most_runs!r}")
        self._modes, self._context, self._most_runs = modes, context, most_runs
        self._tools = [tool if isinstance(tool, ToolBridge) else FunctionTool(tool) for tool in tools]
        # A bridge that can refuse calls itself is asked to, so `noTools` doesn't rest on the model's side alone.
        self._no_tools = [disabled() for tool in self._tools if (disabled := getattr(tool, "disabled", None))]
        self._limits = {name: Limits(turns, model_timeout=mode.longest_call) for name, mode in modes.items()}
        for name, mode in modes.items():
            self._swarm("check", name, Fallback(mode), self._tools)  # a clash of tool names fails now, not in each run

    async def work(self, concurrency: int = 16) -> Worker:
        return await self.queue.work(self.handle, concurrency)

    async def handle(self, job: Job) -> None:
        """Safe to call again for the same job: the run may be repeated, but nothing that it causes is."""
        agent = await self.queue.agent(job.agent_id)
        if agent is None:
            await self.queue.remove(job.agent_id)  # ticks may have been started just as it was removed
            _log.info("job %s dropped: agent %s has been removed", job.id, job.agent_id)
        elif job.origin and await self._is_removed(job.origin):
            _log.info("job %s dropped: agent %s, which began its chain, has been removed", job.id, job.origin.id)
        elif job.kind == "schedule":
            await self.queue.repeat(agent.id, agent.definition.interval_ms or 0)
        elif job.kind == "tick" and agent.paused:
            _log.debug("tick %s skipped: agent %s is paused", job.id, agent.id)
        else:
            if agent.definition.spawn_agents:
                children = with_siblings([self._new_agent(each, None, agent) for each in agent.definition.spawn_agents])
                await self.queue.commit(Change(children, first_jobs(children), spawner=agent.id))
            await self._run(agent, job)

    async def _is_removed(self, origin: Origin) -> bool:
        agent = await self.queue.agent(origin.id)
        return agent is None or agent.created_at != origin.created_at

    async def _run(self, agent: JobAgent, job: Job) -> None:
        started_at, tally, inputs = self.queue.now(), Tally(), await inputs_for(self.queue, agent, job)
        result = code = error = None
        try:
            result = await self._answer(agent, inputs, tally)
        except RunError as failure:
            code, error = failure.code, failure.detail
        except InvalidInputError as failure:
            code, error = failure.code, str(failure)
        record = RunRecord(
            job_id=job.id,
            agent_id=agent.id,
            source_id=job.source_id,
            depth=job.depth,
            started_at=started_at,
            finished_at=self.queue.now(),
            result=result,
            code=code,
            error=error,
            input_from=list(inputs),
            **tally.fields(),
        )
        handoffs: list[Job] = []
        if code is None:
            record, handoffs = await self._hand_on(agent, job, record)
        is_first = await self.queue.commit(Change(jobs=handoffs, run=record))
        ending = (code or "completed") if is_first else "not recorded, as it was repeated or its agent removed"
        _log.info(
            "agent %s, %s job %s: %s in %.2f s", agent.id, job.kind, job.id, ending, record.finished_at - started_at
        )

    async def _hand_on(self, agent: JobAgent, job: Job, record: RunRecord) -> tuple[RunRecord, list[Job]]:
        """Give the record with what became of each target, and the targets' jobs."""
        targets = agent.definition.handoff_targets
        if not targets:
            return record, []
        # A job that carries no limits begins a chain.
        max_depth = agent.definition.max_handoff_depth if job.max_depth is None else job.max_depth
        most_runs = job.most_runs or self._most_runs
        origin = job.origin or Origin(id=agent.id, created_at=agent.created_at)
        if job.depth >= max_depth:
            return record.model_copy(update={"stopped_at_depth": targets}), []

        shares = await RunSharer(self.queue).share(most_runs - 1, targets, depth_left=max_depth - job.depth - 1)
        handoffs = [
            Job(
                id=new_id(),
                agent_id=target,
                kind="handoff",
                source_id=agent.id,
                input=record.result,
                depth=job.depth + 1,
                max_depth=max_depth,
                origin=origin,
                most_runs=share,
            )
            for target, share in shares.items()
        ]
        left_out = [target for target in targets if target not in shares]
        return record.model_copy(update={"handed_off": list(shares), "stopped_at_limit": left_out}), handoffs

    async def _answer(self, agent: JobAgent, inputs: Mapping[str, str], tally: Tally) -> str:
        definition = agent.definition
        if definition.smart_mode not in self._modes:
            raise InvalidInputError(f"this worker has no mode {definition.smart_mode!r}")
        model = Fallback(self._modes[definition.smart_mode])
        tools = self._no_tools if definition.no_tools else self._tools
        swarm = self._swarm(agent.id, definition.smart_mode, model, tools)
        given = "".join(f"\n\nInput, from agent {source}:\n{text}" for source, text in inputs.items())
        try:
            result = await swarm.arun(definition.text + given, context=self._context, events=tally)
        except RunError as failure:
            # A parser refuses half an answer, but it is the token limit that the user needs to hear of.
            last = model.last_reply
            if failure.code == Code.CORRECTIONS_EXHAUSTED and last and last.stop == Stop.TOKEN_LIMIT and not last.calls:
                raise _incomplete(agent, last.stop) from failure
            raise
        finally:
            tally.model = model.model_name
        if not result.stop.whole:
            raise _incomplete(agent, result.stop)
        return result.answer

    def _swarm(self, agent_id: str, mode_name: str, model: Fallback, tools: Sequence[ToolBridge]) -> Swarm:
        agent = Agent(agent_id, model=model, tools=tools, check_answer=self._modes[mode_name].parser)
        return Swarm([agent], entry=agent_id, limits=self._limits[mode_name])


def _incomplete(agent: JobAgent, stop: Stop) -> RunError:
    return RunError(Code.INCOMPLETE_ANSWER, f"the answer is not whole: its stop reason is {stop}", agent.id)
