import os
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pydantic_ai as ai
from openai import AsyncOpenAI
from pydantic_ai import Agent, ModelMessagesTypeAdapter, RunContext
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

from swarm_adapters.conformance.signatures import typed_function
from swarm_runtime import ToolError
from swarm_tck import Endpoint, Job, KitTool, Outcome, RuntimeSubject, Setup

os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")

_CODES: dict[type, str] = {ai.UsageLimitExceeded: "turn_limit", ai.ModelTimeoutError: "model_timeout"}


def build(endpoint: Endpoint) -> OpenAIResponsesModel:
    client = AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    return OpenAIResponsesModel(endpoint.model, provider=OpenAIProvider(openai_client=client))


@dataclass(repr=False)
class Deps:
    """What the agents of one job share. Each agent has a run of its own, so the last one holds the conversation."""

    agents: dict[str, Agent["Deps", str]]
    job: Job
    streamed: bool
    context: dict[str, Any]
    speaker: str = ""
    messages: list[ai.ModelMessage] = field(default_factory=list)

    async def run(self, agent: str, prompt: str | None, **options: Any) -> ai.AgentRunResult[str]:
        limits = self.job.limits
        options |= {"usage_limits": ai.UsageLimits(request_limit=limits.turns), "deps": self}
        return await self.agents[agent].run(prompt, model_settings={"timeout": limits.model_timeout}, **options)

    async def converse(self, agent: str, prompt: str | None, **options: Any) -> ai.AgentRunResult[str]:
        self.speaker, handler = agent, _relay if self.streamed else None
        with ai.capture_run_messages() as self.messages:
            return await self.run(agent, prompt, event_stream_handler=handler, **options)


async def _relay(ctx: RunContext[Deps], events: AsyncIterable[ai.AgentStreamEvent]) -> None:
    job = ctx.deps.job
    async for event in events:
        job.note(event)
        match event:
            case ai.PartStartEvent(part=ai.TextPart(text)) | ai.PartDeltaEvent(delta=ai.TextPartDelta(text)) if text:
                job.on_text(ctx.deps.speaker, text)
        if job.cancelled:
            ctx.cancel()


def _tool(tool: KitTool) -> ai.Tool[Deps]:
    def call(arguments: dict[str, Any], ctx: RunContext[Deps]) -> str:
        if isinstance(result := tool.call(arguments, ctx.deps.context), ToolError):
            raise ai.ToolFailed(result.message)
        return result

    made = ai.Tool(typed_function(call, tool.parameters, RunContext), name=tool.name, description=tool.description)
    made.function_schema.json_schema = tool.parameters
    return made


def _name(verb: str, target: str) -> str:
    """The framework leaves it to its user to give these tools legal names."""
    return f"{verb}_{target if target.isascii() else target.encode().hex()}"


def _handoff(target: str, description: str) -> ai.ToolOutput[str]:
    async def hand_off(ctx: RunContext[Deps]) -> str:
        # The documented recipe: the target gets the history without the call that hands off.
        return (await ctx.deps.converse(target, None, message_history=ctx.messages[:-1], usage=ctx.usage)).output

    return ai.ToolOutput(hand_off, name=_name("transfer_to", target), description=description)


def _delegate(target: str, description: str) -> ai.Tool[Deps]:
    async def delegate(ctx: RunContext[Deps], task: str) -> str:
        return (await ctx.deps.run(target, task, usage=ctx.usage)).output

    return ai.Tool(delegate, name=_name("ask", target), description=description)


class PydanticRunner:
    def __init__(self, model: OpenAIResponsesModel, setup: Setup) -> None:
        self._entry = setup.agent(setup.entry).id
        self._agents = {
            each.id: Agent[Deps, str](
                model,
                name=each.id,
                instructions=each.instructions,
                deps_type=Deps,
                output_type=[str, *(_handoff(to, setup.agent(to).description) for to in each.handoffs)],
                tools=[*map(_tool, each.tools), *(_delegate(to, setup.agent(to).description) for to in each.delegates)],
            )
            for each in setup.agents
        }
        if len(self._agents) < len(setup.agents):
            raise ValueError("two agents have one id")  # The framework has no swarm, so this mapping is ours.
        self.astream = partial(self.arun, streamed=True)

    async def arun(self, job: Job, *, streamed: bool = False) -> Outcome:
        values, history = job.context, ModelMessagesTypeAdapter.validate_python(job.history or [])
        deps = Deps(self._agents, job, streamed, values.public | values.internal | values.secrets if values else {})
        try:
            result = await deps.converse(job.agent or self._entry, job.prompt, message_history=history)
            outcome = Outcome(result.output, result=result)
        except Exception as error:
            outcome = Outcome(
                error=error, code=next((c for kind, c in _CODES.items() if isinstance(error, kind)), None)
            )
        outcome.agent, outcome.history = deps.speaker, ModelMessagesTypeAdapter.dump_python(deps.messages, mode="json")
        return outcome


subject = RuntimeSubject(
    name="pydantic-ai-agents",
    dialect="openai-responses",
    build=build,
    assemble=PydanticRunner,
    handoff=lambda target: (_name("transfer_to", target), {}),
    delegate=lambda target, task: (_name("ask", target), {"task": task}),
    evidence=("events", "history", "timeout"),
    retries=0,
)
