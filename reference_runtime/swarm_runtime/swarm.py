"""The ways to run a swarm."""

from collections.abc import Iterable, Sequence
from inspect import iscoroutinefunction
from typing import TypedDict, Unpack

from swarm_runtime.async_driver import AsyncRunStream
from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError
from swarm_runtime.events import EventSink
from swarm_runtime.limits import Limits
from swarm_runtime.machine import Machine
from swarm_runtime.messages import Message, Prompt
from swarm_runtime.options import ModelOptions
from swarm_runtime.result import RunResult
from swarm_runtime.sync_driver import RunStream
from swarm_runtime.topology import Agent, Edges, Topology


class RunOptions(TypedDict, total=False):
    context: Context | None
    limits: Limits | None
    history: Iterable[Message]
    """An earlier conversation to continue."""
    agent: str | None
    """Who speaks first in place of the entry: the `current_agent` that came with the history."""
    events: EventSink | None
    options: ModelOptions | None
    """For this run, on top of each agent's own."""
    run_id: str | None
    """The host's own id for the run. By default, a random one."""


class Swarm:
    """Agents and their edges. It keeps nothing between runs, so threads and tasks can share one."""

    def __init__(
        self,
        agents: Sequence[Agent],
        *,
        entry: str,
        name: str = "",
        handoffs: Edges | None = None,
        delegates: Edges | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.topology = Topology(list(agents), entry, handoffs or {}, delegates or {}, name)
        self.name = name
        self.limits = limits or Limits()

    def ask(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> str:
        """Give the whole answer. One that was cut off or refused raises RunError."""
        return self.run(prompt, **options).whole_answer()

    def run(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> RunResult:
        return RunStream(*self._prepare(prompt, **options), streamed=False).result()

    def stream(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> RunStream:
        return RunStream(*self._prepare(prompt, **options), streamed=True)

    async def aask(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> str:
        return (await self.arun(prompt, **options)).whole_answer()

    async def arun(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> RunResult:
        return await AsyncRunStream(*self._prepare(prompt, **options), streamed=False).result()

    def astream(self, prompt: Prompt | None = None, **options: Unpack[RunOptions]) -> AsyncRunStream:
        return AsyncRunStream(*self._prepare(prompt, **options), streamed=True)

    def _prepare(
        self,
        prompt: Prompt | None,
        *,
        context: Context | None = None,
        limits: Limits | None = None,
        history: Iterable[Message] = (),
        agent: str | None = None,
        events: EventSink | None = None,
        options: ModelOptions | None = None,
        run_id: str | None = None,
    ) -> tuple[Machine, EventSink | None]:
        if context is not None and not isinstance(context, Context):
            raise InvalidInputError(f"context must be a Context, not a {type(context).__name__}")
        limits = self.limits if limits is None else limits
        if not isinstance(limits, Limits):
            raise InvalidInputError(f"limits must be a Limits, not a {type(limits).__name__}")
        if options is not None and not isinstance(options, ModelOptions):
            raise InvalidInputError(f"options must be ModelOptions, not a {type(options).__name__}")
        if run_id is not None and not (isinstance(run_id, str) and run_id.strip()):
            raise InvalidInputError(f"run_id must be text that is not blank, not {run_id!r}")
        if not isinstance(history, Iterable):
            raise InvalidInputError(f"history must be a list of messages, not a {type(history).__name__}")
        if events is not None and not callable(events):
            raise InvalidInputError(f"an event sink must be callable, and a {type(events).__name__} is not")
        if events is not None and (iscoroutinefunction(events) or iscoroutinefunction(type(events).__call__)):
            raise InvalidInputError("an event sink must not be async: read the events of `astream` instead")
        return Machine(self.topology, prompt, context or Context(), limits, history, agent, options, run_id), events
