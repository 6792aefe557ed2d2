import asyncio
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import Handoff, TaskResult
from autogen_agentchat.conditions import FunctionalTermination
from autogen_agentchat.messages import ModelClientStreamingChunkEvent, TextMessage
from autogen_agentchat.teams import Swarm
from autogen_core import CancellationToken
from autogen_core.tools import BaseTool
from autogen_ext.models.openai import OpenAIChatCompletionClient
from pydantic import BaseModel, ConfigDict, Field, create_model

from swarm_adapters.conformance.signatures import python_type
from swarm_runtime import ToolError
from swarm_tck import Endpoint, Job, KitTool, Outcome, RuntimeSubject, Setup


def build(endpoint: Endpoint) -> OpenAIChatCompletionClient:
    return OpenAIChatCompletionClient(
        model=endpoint.model, base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0
    )


def _arguments_class(schema: dict[str, Any]) -> type[BaseModel]:
    """AutoGen checks a call against a pydantic class, which it would make from a function's signature."""
    fields: dict[str, Any] = {
        f"field_{at}": (python_type(field), Field(... if name in schema.get("required", ()) else None, alias=name))
        for at, (name, field) in enumerate(schema.get("properties", {}).items())
    }
    return create_model("Arguments", __config__=ConfigDict(extra="allow"), **fields)


class _Tool(BaseTool[BaseModel, Any]):
    """AutoGen has no context, so a tool is made for each run and holds that run's values."""

    def __init__(self, tool: KitTool, context: dict[str, Any]) -> None:
        super().__init__(_arguments_class(tool.parameters), str, tool.name, tool.description)
        self._tool, self._context = tool, context

    @property
    def schema(self) -> Any:
        return {"name": self.name, "description": self.description, "parameters": self._tool.parameters}

    async def run(self, args: BaseModel, cancellation_token: CancellationToken) -> str:
        result = self._tool.call(args.model_dump(by_alias=True, exclude_unset=True), self._context)
        return result.message if isinstance(result, ToolError) else result


class SwarmRunner:
    def __init__(self, client: OpenAIChatCompletionClient, setup: Setup) -> None:
        self._client, self._setup = client, setup
        self._team({}, 1, streams=False)  # A swarm that AutoGen refuses must be refused when it is built.

    def _team(self, context: dict[str, Any], turns: int, *, streams: bool) -> Swarm:
        entry = self._setup.agent(self._setup.entry)
        agents: list[Any] = [
            AssistantAgent(
                each.id,
                self._client,
                tools=[_Tool(tool, context) for tool in each.tools],
                handoffs=[Handoff(target=to, description=self._setup.agent(to).description) for to in each.handoffs],
                system_message=each.instructions,
                model_client_stream=streams,
            )
            for each in sorted(self._setup.agents, key=lambda each: each is not entry)
        ]
        has_answer = FunctionalTermination(lambda new: isinstance(new[-1], TextMessage) and new[-1].source != "user")
        return Swarm(agents, termination_condition=has_answer, max_turns=turns)

    async def arun(self, job: Job) -> Outcome:
        return await self._cancellable(job, streams=False)

    async def astream(self, job: Job) -> Outcome:
        return await self._cancellable(job, streams=True)

    async def _cancellable(self, job: Job, *, streams: bool) -> Outcome:
        """AutoGen's way to cancel a run is its token."""
        running = asyncio.create_task(self._run(job, token := CancellationToken(), streams=streams))
        try:
            return await asyncio.shield(running)
        finally:
            token.cancel()
            await asyncio.gather(running, return_exceptions=True)

    async def _run(self, job: Job, token: CancellationToken, *, streams: bool) -> Outcome:
        values = job.context
        context = values.public | values.internal | values.secrets if values else {}
        team = self._team(context, job.limits.turns, streams=streams)
        async for event in team.run_stream(task=job.prompt, cancellation_token=token):
            if isinstance(event, TaskResult):
                last = event.messages[-1]
                if isinstance(last, TextMessage):
                    return Outcome(last.content, agent=last.source, result=event)
                return Outcome(error=event.stop_reason, code="turn_limit", result=event)
            job.note(event)
            if isinstance(event, ModelClientStreamingChunkEvent):
                job.on_text(event.source, event.content)
            if job.cancelled:
                token.cancel()
        return Outcome(error="the team gave no result")


subject = RuntimeSubject(
    name="autogen-swarm",
    dialect="openai-chat",
    provider="openai",
    build=build,
    assemble=SwarmRunner,
    handoff=lambda target: (Handoff(target=target).name, {}),
    delegate=None,
    evidence=("agent", "events"),
    retries=0,
)
