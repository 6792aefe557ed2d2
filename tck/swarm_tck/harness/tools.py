"""The agents, tools and hooks that a subject is given. They do what the script says, and note what they saw."""

import asyncio
import json
from copy import deepcopy
from functools import partial
from threading import get_ident
from typing import Any, Literal

from swarm_runtime import ToolError
from swarm_tck._util.json_values import json_object, same_json
from swarm_tck.model.runner import AgentSetup, ContextView, JsonText, KitTool, Setup, TextWithMedia
from swarm_tck.model.scenario import Agent, Call, Effects, Tool
from swarm_tck.model.trace import HookRun, ToolRun
from swarm_tck.server.script import Progress, Script

_CLEANUP_SECONDS = 0.02  # A real tool has something to close, so a runtime that doesn't await it ends first.


class ScriptedError(Exception):
    """What the kit's tools and hooks raise when the scenario tells them to."""


class ScriptedSwarm:
    def __init__(self, script: Script) -> None:
        self._script, scenario = script, script.scenario
        self.tool_runs: dict[Progress, list[ToolRun]] = {progress: [] for progress in script.runs}
        self.hook_runs: dict[Progress, list[HookRun]] = {progress: [] for progress in script.runs}
        contexts = [run.context for run in scenario.runs if run.context]
        self._keys = [key for values in contexts for key in (*values.public, *values.internal, *values.secrets)]
        self._keys += [key for effects in (*scenario.calls(), *scenario.hooks()) for key in effects.writes]

    def setup(self) -> Setup:
        scenario = self._script.scenario
        agents = [self._agent(number, agent) for number, agent in enumerate(scenario.agents)]
        return Setup(agents, agents[0].id if scenario.entry is None else scenario.entry)

    def _agent(self, number: int, agent: Agent) -> AgentSetup:
        instructions = f"You speak as agent number {number}." if agent.instructions is None else agent.instructions
        instructions = self._script.marked(instructions, f"agent {number} of case")
        description = f"Looks after matter number {number}." if agent.description is None else agent.description
        tools = [self._tool(tool) for tool in agent.tools]
        on_enter = partial(self._run_hook, "enter", agent.id, agent.on_enter) if agent.on_enter else None
        on_exit = partial(self._run_hook, "exit", agent.id, agent.on_exit) if agent.on_exit else None
        handoffs, delegates = list(agent.handoffs), list(agent.delegates)
        return AgentSetup(
            agent.id, instructions, description, tools, handoffs, delegates, on_enter, on_exit, agent.options
        )

    def _tool(self, tool: Tool) -> KitTool:
        def call(arguments: dict[str, Any], context: ContextView) -> str | ToolError:
            return self._run_tool(tool.name, arguments, context, *self._scripted_call(tool.name, arguments))

        async def awaited(arguments: dict[str, Any], context: ContextView) -> str | ToolError:
            progress, scripted = self._scripted_call(tool.name, arguments)
            result = self._run_tool(tool.name, arguments, context, progress, scripted)
            if scripted and scripted.seconds:
                await _take_time(progress, scripted.seconds)
            return result

        return KitTool(tool.name, tool.description, json.loads(json.dumps(tool.parameters)), call, awaited)

    def _run_tool(
        self, name: str, arguments: dict[str, Any], context: ContextView, progress: Progress, call: Call | None
    ) -> str | ToolError:
        if progress.is_over:
            progress.late.append(f"tool {name} started")
        else:
            seen = ToolRun(name, deepcopy(arguments), self._snapshot(context), get_ident(), progress.served - 1)
            self.tool_runs[progress].append(seen)
        if call is None:
            return "The script has no such call."
        _apply(call, context)
        if call.attachments:
            result = TextWithMedia(call.returns)
            result.attachments = call.attachments
            return result
        if call.returns_json is not None:
            return JsonText(json.dumps(call.returns_json, ensure_ascii=False, separators=(",", ":")))
        return ToolError(call.returns) if call.is_error else call.returns

    def _scripted_call(self, name: str, arguments: object) -> tuple[Progress, Call | None]:
        script = self._script
        for progress in script.runs if script.scenario.concurrent else [script.current]:
            for call in progress.pending:
                if call.tool == name and same_json(json_object(call.arguments_text), arguments):
                    progress.pending.remove(call)
                    return progress, call
        return script.current, None

    def _run_hook(self, kind: Literal["enter", "exit"], agent: str, effects: Effects, context: ContextView) -> None:
        self.hook_runs[self._script.current].append(HookRun(kind, agent, self._snapshot(context), get_ident()))
        _apply(effects, context)

    def _snapshot(self, context: ContextView) -> dict[str, Any]:
        return {key: deepcopy(context[key]) for key in self._keys if key in context}


async def _take_time(progress: Progress, seconds: float) -> None:
    at = len(progress.slow_tools)
    progress.slow_tools.append("running")
    try:
        await asyncio.sleep(seconds)
        progress.slow_tools[at] = "finished"
    except asyncio.CancelledError:
        try:
            await asyncio.sleep(_CLEANUP_SECONDS)
        finally:
            progress.slow_tools[at] = "cancelled"
        raise


def _apply(effects: Effects, context: ContextView) -> None:
    for key, value in effects.writes.items():
        context[key] = deepcopy(value)
    for key, value in effects.appends.items():
        if isinstance(items := context.get(key), list):
            items.append(value)
    if effects.raises is not None:
        raise ScriptedError(effects.raises)
