"""The rules of jobs, for any queue."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from os import urandom
from typing import Any

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError, RunError
from swarm_runtime.functions import FunctionTool
from swarm_runtime.jobs.definition import Definition, DefinitionError
from swarm_runtime.jobs.modes import Fallback, Mode
from swarm_runtime.jobs.queue import Change, Job, JobAgent, Queue, RunRecord, Worker
from swarm_runtime.limits import Limits
from swarm_runtime.swarm import Swarm
from swarm_runtime.tools import ToolBridge
from swarm_runtime.topology import Agent

_log = logging.getLogger("swarm_runtime.jobs")
_LEGAL_ID = re.compile(r"[A-Za-z][\w-]{0,63}", re.ASCII)


class Intake:
    """Accepts definitions and runs none, so it needs the modes' names and no model."""

    def __init__(self, queue: Queue, mode_names: Collection[str]) -> None:
        self.queue, self._mode_names = queue, mode_names

    async def create(self, data: object, *, agent_id: str | None = None) -> JobAgent:
        """Store an agent and queue its first job, or do neither. With a chosen id, it can be its own target."""
        definition = Definition.parse(data)
        if agent_id is not None and (not _LEGAL_ID.fullmatch(agent_id) or await self.queue.agent(agent_id)):
            raise InvalidInputError(f"the id {agent_id!r} is taken, or doesn't match {_LEGAL_ID.pattern}")
        existing = {agent_id}
        for at, each in definition.tree():
            if each.smart_mode not in self._mode_names:
                raise DefinitionError((*at, "smartMode"), f"no such mode; there are {', '.join(self._mode_names)}")
            for index, target in enumerate(each.handoff_targets):
                if target not in existing and not (_LEGAL_ID.fullmatch(target) and await self.queue.agent(target)):
                    raise DefinitionError((*at, "handoffTargets", index), "no agent has this id")
                existing.add(target)
        agent = self._new_agent(definition, agent_id, None)
        await self.queue.commit(Change([agent], [_first_job(agent)]))
        return agent

    def _new_agent(self, definition: Definition, agent_id: str | None, parent: JobAgent | None) -> JobAgent:
        if parent and definition.no_tools is None:
            definition = definition.model_copy(update={"no_tools": parent.definition.no_tools})
        parent_id = parent.id if parent else None
        return JobAgent(
            id=agent_id or _new_id(), definition=definition, parent_id=parent_id, created_at=self.queue.now()
        )


class Jobs(Intake):
    def __init__(
        self,
        queue: Queue,
        modes: Mapping[str, Mode],
        *,
        tools: Sequence[ToolBridge | Callable[..., Any]] = (),
        context: Context | None = None,
        turns: int = 10,
    ) -> None:
        super().__init__(queue, modes)
        self._modes, self._context = modes, context
        self._tools = [tool if isinstance(tool, ToolBridge) else FunctionTool(tool) for tool in tools]
        # A bridge that can refuse calls itself is asked to, so `noTools` doesn't rest on the model's side alone.
        self._no_tools = [disabled() for tool in self._tools if (disabled := getattr(tool, "disabled", None))]
        self._limits = {name: Limits(turns, model_timeout=mode.longest_call) for name, mode in modes.items()}
        for name in modes:
            self._swarm("check", name, self._tools)  # a clash of tool names fails now, not in each run

    async def work(self, concurrency: int = 16) -> Worker:
        return await self.queue.work(self.handle, concurrency)

    async def handle(self, job: Job) -> None:
        """Safe to call again for the same job: the run may be repeated, but nothing that it causes is."""
        agent = await self.queue.agent(job.agent_id)
        if agent is None:
            await self.queue.remove(job.agent_id)  # ticks may have been started just as it was removed
            _log.info("job %s dropped: agent %s has been removed", job.id, job.agent_id)
        elif job.kind == "schedule":
            await self.queue.repeat(agent.id, agent.definition.interval_ms or 0)
        else:
            if agent.definition.spawn_agents:
                children = [self._new_agent(each, None, agent) for each in agent.definition.spawn_agents]
                await self.queue.commit(Change(children, [_first_job(child) for child in children], spawner=agent.id))
            await self._run(agent, job)

    async def _run(self, agent: JobAgent, job: Job) -> None:
        definition, started_at = agent.definition, self.queue.now()
        result = code = error = None
        try:
            result = await self._answer(agent, job)
        except RunError as failure:
            code, error = failure.code, failure.detail
        except InvalidInputError as failure:
            code, error = failure.code, str(failure)
        max_depth = definition.max_handoff_depth if job.max_depth is None else job.max_depth
        targets = [] if code else definition.handoff_targets
        handed, stopped = (targets, []) if job.depth < max_depth else ([], targets)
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
            handed_off=handed,
            stopped_at_depth=stopped,
        )
        passed: dict[str, Any] = {
            "source_id": agent.id,
            "input": result,
            "depth": job.depth + 1,
            "max_depth": max_depth,
        }
        handoffs = [Job(id=_new_id(), agent_id=target, kind="handoff", **passed) for target in handed]
        is_first = await self.queue.commit(Change(jobs=handoffs, run=record))
        ending = (code or "completed") if is_first else "not recorded, as it was repeated or its agent removed"
        _log.info(
            "agent %s, %s job %s: %s in %.2f s", agent.id, job.kind, job.id, ending, record.finished_at - started_at
        )

    async def _answer(self, agent: JobAgent, job: Job) -> str:
        definition = agent.definition
        swarm = self._swarm(agent.id, definition.smart_mode, self._no_tools if definition.no_tools else self._tools)
        given = "" if job.input is None else f"\n\nInput, from agent {job.source_id}:\n{job.input}"
        return await swarm.aask(definition.text + given, context=self._context)

    def _swarm(self, agent_id: str, mode_name: str, tools: Sequence[ToolBridge]) -> Swarm:
        if not (mode := self._modes.get(mode_name)):
            raise InvalidInputError(f"this worker has no mode {mode_name!r}")
        agent = Agent(agent_id, model=Fallback(mode), tools=tools, check_answer=mode.parser)
        return Swarm([agent], entry=agent_id, limits=self._limits[mode_name])


def _first_job(agent: JobAgent) -> Job:
    return Job(id=_new_id(), agent_id=agent.id, kind="once" if agent.definition.run_once else "schedule")


def _new_id() -> str:
    return f"a{urandom(10).hex()}"  # BullMQ refuses an id that is a number
