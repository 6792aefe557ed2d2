"""The reference runtime as a runner: for gateway subjects, for the judge's expectations, and as a subject itself."""

import json
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

import swarm_runtime as runtime
from swarm_runtime import events
from swarm_tck.model.runner import ContextView, EventKind, Job, JsonText, KitTool, Outcome, Setup, TextWithMedia

_KINDS: dict[type, EventKind] = {
    events.RunStarted: "started",
    events.ToolStarted: "tool",
    events.HandedOff: "handoff",
    events.DelegateStarted: "delegate",
    events.RunCompleted: "completed",
    events.RunFailed: "failed",
    events.RunCancelled: "cancelled",
}


def view_of(context: runtime.Context) -> ContextView:
    """Let the kit's tools read all of a context, and write its public values."""
    return ChainMap(context.public, context.internal, context.secrets)


class KitBridge:
    def __init__(self, tools: Sequence[KitTool]) -> None:
        self._tools = tools

    def specs(self) -> list[runtime.ToolSpec]:
        return [runtime.ToolSpec(tool.name, tool.description, tool.parameters) for tool in self._tools]

    def call(self, name: str, arguments: dict[str, Any], context: runtime.Context) -> object:
        return _value_of(self._named(name).call(arguments, view_of(context)))

    async def acall(self, name: str, arguments: dict[str, Any], context: runtime.Context) -> object:
        return _value_of(await self._named(name).acall(arguments, view_of(context)))

    def _named(self, name: str) -> KitTool:
        return next(tool for tool in self._tools if tool.name == name)


def _value_of(output: object) -> object:
    if isinstance(output, TextWithMedia):
        return [str(output), *output.attachments]
    return json.loads(output) if isinstance(output, JsonText) else output


class ReferenceRunner:
    def __init__(
        self,
        gateway: runtime.Gateway,
        setup: Setup,
        bridge: Callable[[Sequence[KitTool]], runtime.ToolBridge] = KitBridge,
    ) -> None:
        agents = [
            runtime.Agent(
                agent.id,
                model=gateway,
                instructions=agent.instructions,
                description=agent.description,
                tools=[bridge(agent.tools)] if agent.tools else [],
                on_enter=_hook(agent.on_enter),
                on_exit=_hook(agent.on_exit),
                options=agent.options,
            )
            for agent in setup.agents
        ]
        handoffs = {agent.id: agent.handoffs for agent in setup.agents}
        delegates = {agent.id: agent.delegates for agent in setup.agents}
        self.swarm = runtime.Swarm(agents, entry=setup.entry, handoffs=handoffs, delegates=delegates)

    def run(self, job: Job) -> Outcome:
        with _Run(job) as run:
            run.finish(self.swarm.run(job.message, **run.options))
        return run.outcome

    async def arun(self, job: Job) -> Outcome:
        with _Run(job) as run:
            run.finish(await self.swarm.arun(job.message, **run.options))
        return run.outcome

    def stream(self, job: Job) -> Outcome:
        with _Run(job) as run, self.swarm.stream(job.message, **run.options) as stream:
            for event in stream:
                if run.wants_cancel(event):
                    stream.cancel()
            run.finish(stream.result())
        return run.outcome

    async def astream(self, job: Job) -> Outcome:
        with _Run(job) as run:
            async with self.swarm.astream(job.message, **run.options) as stream:
                async for event in stream:
                    if run.wants_cancel(event):
                        await stream.cancel()
                run.finish(await stream.result())
        return run.outcome


def _hook(hook: Callable[[ContextView], None] | None) -> Callable[[runtime.Context], None] | None:
    return hook and (lambda context: hook(view_of(context)))


class _Run:
    """Turns a job into a run's options, and its result or error into an outcome."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.outcome = Outcome()
        self.options: dict[str, Any] = {"agent": job.agent, "events": self._note}
        if job.limits != runtime.Limits():  # otherwise the runtime's own defaults are put to the test
            self.options["limits"] = job.limits
        if job.options:
            self.options["options"] = job.options
        if values := job.context:
            self.options["context"] = runtime.Context(values.public, internal=values.internal, secrets=values.secrets)
        if job.history:
            self.options["history"] = runtime.load_history(json.dumps(job.history))

    def __enter__(self) -> "_Run":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, runtime.RunError):
            return False
        self.outcome.error, self.outcome.code, self.outcome.failed_agent = error, error.code, error.agent
        self.outcome.transient = error.transient
        self._end(error)
        return True

    def finish(self, result: runtime.RunResult) -> None:
        self.outcome.answer = result.answer
        self.outcome.delegates = [delegate.answer for delegate in result.delegates]
        self.outcome.result = result
        self._end(result)

    def wants_cancel(self, event: runtime.Event) -> bool:
        if isinstance(event, events.TextDelta | events.PrivateTextDelta):
            self._job.on_text(event.agent, event.text)
        return self._job.cancelled

    def _end(self, ending: runtime.RunResult | runtime.RunError) -> None:
        self.outcome.agent = ending.current_agent
        self.outcome.history = json.loads(runtime.dump_history(ending.history))

    def _note(self, event: runtime.Event) -> None:
        self._job.note(event, _KINDS.get(type(event)), event.run_id)
        if isinstance(event, events.ModelReplied):
            self.outcome.replies.append((event.stop, event.usage))
