"""Creates and steers job agents, for any queue."""

import re
from collections.abc import Collection, Iterable
from os import urandom

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.jobs.definition import Definition, DefinitionError
from swarm_runtime.jobs.queue import Change, Job, JobAgent, Queue

_LEGAL_ID = re.compile(r"[A-Za-z][\w-]{0,63}", re.ASCII)
_LEGAL_KEY = re.compile(r"[ -~]{1,255}")


class IdempotencyError(InvalidInputError):
    """An idempotency key is malformed, or was first used for another agent."""


class UnknownAgentError(InvalidInputError):
    """No agent has the id that an action names."""


class WrongKindError(InvalidInputError):
    """An action doesn't apply to this kind of agent."""


class Intake:
    """Accepts definitions and runs none, so it needs the modes' names and no model."""

    def __init__(self, queue: Queue, mode_names: Collection[str]) -> None:
        self.queue, self.mode_names = queue, mode_names

    async def create(
        self, data: object, *, agent_id: str | None = None, idempotency_key: str | None = None
    ) -> JobAgent:
        """Store an agent and queue its first job, or do neither. With a chosen id, it can be its own target.

        A call that repeats an `idempotency_key` creates nothing, and gives the first call's agent.
        """
        definition = Definition.parse(data)
        if earlier := await self._created_with(idempotency_key, definition, agent_id):
            return earlier
        if agent_id is not None and not _LEGAL_ID.fullmatch(agent_id):
            raise InvalidInputError(f"the id {agent_id!r} doesn't match {_LEGAL_ID.pattern}")
        await self._check_names(definition, agent_id)
        agent = self._new_agent(definition, agent_id, None)
        was_free = agent_id is None or await self.queue.agent(agent_id) is None
        if was_free and await self.queue.commit(Change([agent], first_jobs([agent]), idempotency_key=idempotency_key)):
            return agent

        # Either another call came first, or this one was stored and the queue's reply was lost.
        if earlier := await self._created_with(idempotency_key, definition, agent_id):
            return earlier
        stored = await self.queue.agent(agent.id)
        if was_free and (stored is None or stored.model_dump() == agent.model_dump()):
            return agent
        raise InvalidInputError(f"the id {agent_id!r} is taken")

    async def pause(self, agent_id: str) -> JobAgent:
        """Skip the agent's ticks until it is resumed. A run in progress finishes, and handoffs still reach it."""
        return await self._set_paused(agent_id, paused=True)

    async def resume(self, agent_id: str) -> JobAgent:
        return await self._set_paused(agent_id, paused=False)

    async def run_now(self, agent_id: str) -> Job:
        """Queue one run beside the agent's schedule, even if it is paused."""
        if (await self._existing(agent_id)).definition.target_only:
            raise WrongKindError("this agent runs only when it is handed to")
        job = Job(id=new_id(), agent_id=agent_id, kind="once")
        await self.queue.commit(Change(jobs=[job]))
        return job

    async def _set_paused(self, agent_id: str, *, paused: bool) -> JobAgent:
        agent = await self._existing(agent_id)
        if not agent.definition.repeats:
            raise WrongKindError("only an agent with an interval can be paused or resumed")
        changed = agent.model_copy(update={"paused": paused})
        if not await self.queue.replace(agent, changed):
            raise UnknownAgentError("no agent has this id")
        return changed

    async def _existing(self, agent_id: str) -> JobAgent:
        if not (agent := await self.queue.agent(agent_id)):
            raise UnknownAgentError("no agent has this id")
        return agent

    async def _created_with(self, key: str | None, definition: Definition, agent_id: str | None) -> JobAgent | None:
        if key is None:
            return None
        if not _LEGAL_KEY.fullmatch(key):
            raise IdempotencyError("an idempotency key is 1 to 255 printable ASCII characters")
        earlier = await self.queue.created_with(key)
        if earlier is None:
            return None
        if earlier.definition.model_dump() != definition.model_dump() or agent_id not in (None, earlier.id):
            raise IdempotencyError("this idempotency key was first used for another agent")
        return earlier

    async def _check_names(self, definition: Definition, agent_id: str | None) -> None:
        """Each mode and each target must exist."""
        existing = {agent_id}
        for at, each in definition.tree():
            if each.smart_mode not in self.mode_names:
                raise DefinitionError((*at, "smartMode"), f"no such mode; there are {', '.join(self.mode_names)}")
            for index, target in enumerate(each.handoff_targets):
                if target not in existing and not (_LEGAL_ID.fullmatch(target) and await self.queue.agent(target)):
                    raise DefinitionError((*at, "handoffTargets", index), "no agent has this id")
                existing.add(target)

    def _new_agent(self, definition: Definition, agent_id: str | None, parent: JobAgent | None) -> JobAgent:
        if parent and definition.no_tools is None:
            definition = definition.model_copy(update={"no_tools": parent.definition.no_tools})
        parent_id = parent.id if parent else None
        return JobAgent(
            id=agent_id or new_id(), definition=definition, parent_id=parent_id, created_at=self.queue.now()
        )


def first_jobs(agents: Iterable[JobAgent]) -> list[Job]:
    return [
        Job(id=new_id(), agent_id=agent.id, kind="schedule" if agent.definition.repeats else "once")
        for agent in agents
        if not agent.definition.target_only
    ]


def new_id() -> str:
    return f"a{urandom(10).hex()}"  # BullMQ refuses an id that is a number
