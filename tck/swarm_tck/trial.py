"""One scenario, played in one way: the swarm that a subject is given, and the script that it meets."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from hashlib import sha512
from threading import get_ident
from typing import Any, Literal

from swarm_runtime import Stop, ToolError, Usage, dump_history
from swarm_tck.dialect import Dialect, json_object, json_text
from swarm_tck.record import HookRun, Record, RecordedReply, ToolRun
from swarm_tck.runner import AgentSetup, ContextView, Job, JsonText, KitTool, Setup
from swarm_tck.scenario import STREAMED_WAYS, Agent, Call, Effects, Reply, Scenario, Way
from swarm_tck.schemas import same_json
from swarm_tck.subjects import ModelCall, reserved_delegate, reserved_handoff
from swarm_tck.wire import Item, WireReply

AGENT_MARKER = re.compile(r"\[agent (\d+) of case ([0-9a-f]{8})\]")
CASE_MARKER = re.compile(rb"\[case ([0-9a-f]{8})\]")
USUAL_USAGE = Usage(20, 10)
_FIRST_WORD = re.compile(r"\s*\S+")
_CALLS_PER_REPLY = 100  # spaces the ids of one reply from the next's


class ScriptedError(Exception):
    """What the kit's tools and hooks raise when the scenario tells them to."""


def unmarked(text: str) -> str:
    return re.sub(f" ({AGENT_MARKER.pattern}|{CASE_MARKER.pattern.decode()})", "", text)


class Trial:
    def __init__(
        self,
        scenario: Scenario,
        way: Way,
        dialect: Dialect,
        token: str,
        handoff: Callable[[str], ModelCall] = reserved_handoff,
        delegate: Callable[[str, str], ModelCall] = reserved_delegate,
    ) -> None:
        self.scenario, self.way, self.dialect, self.token = scenario, way, dialect, token
        self.streamed = way in STREAMED_WAYS
        self.handoff, self.delegate = handoff, delegate
        self.agents = {agent.id: agent for agent in scenario.agents}
        self.host = next((reply.host for reply in scenario.replies() if isinstance(reply, RecordedReply)), "")
        self.records = [Record(run) for run in scenario.runs]
        self.current = self.records[0]
        self.refusal: Exception | None = None
        """What the subject raised when it built the swarm."""
        self.fault: Exception | None = None
        """What went wrong on the kit's side of the endpoint."""
        self.left_out = ""
        self.logs: list[str] = []
        self.thread = 0
        self.new_threads: set[str] = set()
        contexts = [run.context for run in scenario.runs if run.context]
        self._keys = [key for values in contexts for key in (*values.public, *values.internal, *values.secrets)]
        self._keys += [key for effects in (*scenario.calls(), *scenario.hooks()) for key in effects.writes]
        for record in self.records:
            run = record.run
            prompt = run.prompt and self._marked(run.prompt, "case")
            record.job = Job(prompt, deepcopy(run.context), run.limits, partial(self._take_text, record))
            if run.history:
                record.job.history = json.loads(dump_history(run.history))

    def setup(self) -> Setup:
        agents = [self._agent_setup(number, agent) for number, agent in enumerate(self.scenario.agents)]
        return Setup(agents, agents[0].id if self.scenario.entry is None else self.scenario.entry)

    def next_reply(self, record: Record, speaker: str) -> Reply | None:
        """Advance the script. An agent that always replies stops well past the limit, which no run should reach."""
        run = record.run
        reply = None
        if record.served < len(run.replies):
            reply = run.replies[record.served]
        elif speaker in self.agents and record.served < patience_in_turns(run.limits.turns):
            reply = self.agents[speaker].always
        record.served += 1
        record.pending = list(reply.calls) if reply else []
        return reply

    def wire_reply(self, reply: Reply, record: Record) -> WireReply:
        """The reply just taken from the script, as this dialect's provider would say it to this subject."""
        if isinstance(reply, RecordedReply):
            return reply.wire
        number = self.records.index(record) * 1000 + record.served
        thoughts = [
            Item("reasoning", thought.text, signature=_signature(number, at))
            for at, thought in enumerate(reply.reasoning)
        ]
        texts = [Item("assistant", block) for block in reply.blocks]
        calls = [self._wire_call(call, number * _CALLS_PER_REPLY + at) for at, call in enumerate(reply.calls)]
        parts = {
            "usual": thoughts + texts + calls,
            "text-first": texts + thoughts + calls,
            "text-last": thoughts + calls + texts,
        }[reply.layout]
        stop = reply.stop or (Stop.TOOL_CALLS if calls else Stop.ANSWER)
        return WireReply(self.dialect.arrange(parts), stop, reply.usage or USUAL_USAGE)

    def _wire_call(self, call: Call, number: int) -> Item:
        if call.tool is not None:
            name, text = call.tool, call.arguments_text
        else:
            routed = self.handoff(call.handoff) if call.handoff is not None else None
            name, arguments = routed or self.delegate(call.delegate or "", call.task)
            text = json_text(arguments)
        return Item("call", text, id=self.dialect.call_id(number) if call.id is None else call.id, name=name)

    def _marked(self, text: str, marker: str) -> str:
        """Put a marker after the first word, so that the text's own edges are still put to the test."""
        word = _FIRST_WORD.match(text)
        return f"{word[0]} [{marker} {self.token}]{text[word.end() :]}" if word and self.token else text

    def _agent_setup(self, number: int, agent: Agent) -> AgentSetup:
        instructions = f"You speak as agent number {number}." if agent.instructions is None else agent.instructions
        return AgentSetup(
            agent.id,
            self._marked(instructions, f"agent {number} of case"),
            f"Looks after matter number {number}." if agent.description is None else agent.description,
            [
                KitTool(tool.name, tool.description, deepcopy(tool.parameters), partial(self._run_tool, tool.name))
                for tool in agent.tools
            ],
            list(agent.handoffs),
            list(agent.delegates),
            partial(self._run_hook, "enter", agent.id, agent.on_enter) if agent.on_enter else None,
            partial(self._run_hook, "exit", agent.id, agent.on_exit) if agent.on_exit else None,
        )

    def _run_tool(self, name: str, arguments: dict[str, Any], context: ContextView) -> str | ToolError:
        record, call = self._scripted_call(name, arguments)
        if record.is_over:
            record.late.append(f"tool {name} started")
        else:
            seen = ToolRun(name, deepcopy(arguments), self._snapshot(context), get_ident())
            record.tool_runs.setdefault(record.served, []).append(seen)
        if call is None:
            return "The script has no such call."
        _apply(call, context)
        if call.returns_json is not None:
            return JsonText(json.dumps(call.returns_json, ensure_ascii=False, separators=(",", ":")))
        return ToolError(call.returns) if call.is_error else call.returns

    def _scripted_call(self, name: str, arguments: object) -> tuple[Record, Call | None]:
        for record in self.records if self.scenario.concurrent else [self.current]:
            for call in record.pending:
                if call.tool == name and same_json(json_object(call.arguments_text), arguments):
                    record.pending.remove(call)
                    return record, call
        return self.current, None

    def _run_hook(self, kind: Literal["enter", "exit"], agent: str, effects: Effects, context: ContextView) -> None:
        self.current.hook_runs.append(HookRun(kind, agent, self._snapshot(context), get_ident()))
        _apply(effects, context)

    def _snapshot(self, context: ContextView) -> dict[str, Any]:
        return {key: deepcopy(context[key]) for key in self._keys if key in context}

    def _take_text(self, record: Record, agent: str, text: str) -> None:
        record.deltas += [(agent, text)] * bool(text)
        if text and record.run.cancel and record.served == len(record.run.replies):
            record.job.cancelled = True


def patience_in_turns(limit: int) -> int:
    """After this many requests a loop counts as endless. Runtimes that count for each agent need the room."""
    return limit * 4 + 10


def _signature(number: int, position: int) -> bytes:
    # The first bytes give `+` and `/` in base64, and the length gives padding.
    return b"\xfb\xef\xff" + sha512(f"{number}.{position}".encode()).digest()[:46]


def _apply(effects: Effects, context: ContextView) -> None:
    for key, value in effects.writes.items():
        context[key] = deepcopy(value)
    for key, value in effects.appends.items():
        if isinstance(items := context.get(key), list):
            items.append(value)
    if effects.raises is not None:
        raise ScriptedError(effects.raises)
