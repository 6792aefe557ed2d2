"""Turns recorded conversations into scenarios whose replies are the provider's own bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from swarm_runtime import (
    AssistantMessage,
    InvalidInputError,
    Limits,
    Message,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
    UserMessage,
)
from swarm_runtime.topology import DELEGATE, HANDOFF
from swarm_tck.cassettes.decoding import Decoded, decode
from swarm_tck.cassettes.threads import threads
from swarm_tck.dialect import Dialect, json_object
from swarm_tck.documents import files_in
from swarm_tck.judge.entries import entries_of_items, readings
from swarm_tck.record import RecordedReply
from swarm_tck.scenario import STREAMED_WAYS, WAYS, Agent, Call, Failure, Reply, Run, Scenario, Tool
from swarm_tck.trial import unmarked
from swarm_tck.wire import Item, WireRequest, WireTool

_CLOSING = Reply(text="That is all that was recorded.")


@dataclass(frozen=True, slots=True)
class PassedOver:
    id: str
    reason: str


class _BeyondError(Exception):
    """The conversation can't be replayed fairly."""


def named(paths: Sequence[Path]) -> dict[str, Path]:
    """Give each file a name for its cases that doesn't depend on where the tests are run from."""
    names: dict[str, Path] = {}
    for given in paths:
        for path in files_in([given]):
            inner = path.relative_to(given).as_posix() if given.is_dir() else path.name
            name = "recorded/" + re.sub(r"[^\w./+@-]", "_", inner)
            while names.setdefault(name, path) != path:
                name += "+"
    return names


def scenarios_in(path: Path, prefix: str, dialect: Dialect) -> Iterator[Scenario | PassedOver]:
    """Each is named for the index of its first interaction."""
    usable = []
    for each in decode(path):
        reason = each.beyond if each.dialect in (None, dialect) else f"it is in the {each.dialect.name} dialect"
        if reason:
            yield PassedOver(f"{prefix}#{each.index}", reason)
        else:
            usable.append(each)
    for thread in threads(usable):
        case_id = f"{prefix}#{thread[0].index}"
        try:
            yield _scenario(case_id, thread)
        except _BeyondError as reason:
            yield PassedOver(case_id, str(reason))


@dataclass(slots=True)
class _Cast:
    """The agents, as the requests show them. There are several only if the reserved tools were offered."""

    speaker: str = "recorded"
    instructions: dict[str, str] = field(default_factory=dict)
    tools: dict[str, dict[str, WireTool]] = field(default_factory=dict)

    def observe(self, request: WireRequest) -> None:
        self.instructions.setdefault(self.speaker, unmarked(request.instructions))
        self.tools.setdefault(self.speaker, {}).update({tool.name: tool for tool in request.tools})

    def targets(self, agent: str, kind: str) -> list[str]:
        if not (tool := self.tools.get(agent, {}).get(kind)):
            return []
        match tool.parameters:
            case {"properties": {"target": {"enum": [_, *_] as targets}}} if all(
                isinstance(target, str) and target.strip() for target in targets
            ):
                return list(targets)
        raise _BeyondError(f"it has a tool of its own with the reserved name {kind!r}")

    def agents(self) -> list[Agent]:
        targets = [to for agent in self.tools for kind in (HANDOFF, DELEGATE) for to in self.targets(agent, kind)]
        return [
            Agent(
                id=agent,
                instructions=self.instructions.get(agent) or None,
                tools=[
                    _tool(each) for each in self.tools.get(agent, {}).values() if each.name not in (HANDOFF, DELEGATE)
                ],
                handoffs=self.targets(agent, HANDOFF),
                delegates=self.targets(agent, DELEGATE),
            )
            for agent in dict.fromkeys([*self.tools, *targets])
        ]


def _tool(tool: WireTool) -> Tool:
    parameters = {"type": "object"} | (tool.parameters or {"properties": {}})
    try:
        ToolSpec(tool.name, tool.description, parameters)
    except InvalidInputError as error:
        raise _BeyondError(str(error).splitlines()[0]) from None
    return Tool(name=tool.name, description=tool.description, parameters=parameters)


def _scenario(case_id: str, thread: Sequence[Decoded]) -> Scenario:
    cast = _Cast()
    runs: list[Run] = []
    reply: Reply | None = None
    limits = Limits(turns=2 * len(thread) + 1, corrections=len(thread))
    for each, following in zip(thread, [*thread[1:], None], strict=True):
        assert each.request
        cast.observe(each.request)
        if reply is None or not reply.calls:
            runs.append(_opening(each.request.items, limits, resume=bool(runs)))
        reply = _reply(each, following)
        runs[-1].replies.extend([reply, *_consequences(reply, cast)])
    if reply and (reply.calls or reply.stop is Stop.MALFORMED):
        runs[-1].replies.append(_CLOSING)
    has_calls = any(each.reply and each.reply.calls for each in thread)
    streamed = {each.request.stream for each in thread if each.request}
    return Scenario(
        id=case_id,
        about=f"{len(thread)} recorded from {thread[0].interaction.request.host}",
        covers=["LIFE-08"] if reply and reply.failure else ["ROUTE-01", *["TOOL-01", "TOOL-03"] * has_calls],
        agents=cast.agents(),
        runs=runs,
        ways=[way for way in WAYS if (way in STREAMED_WAYS) in streamed],
    )


def _opening(items: list[Item], limits: Limits, *, resume: bool) -> Run:
    messages = list(_messages(items))
    if not messages or messages[0].role != "user" or messages[-1].role == "assistant":
        raise _BeyondError("it doesn't both begin with the user and end with something to answer")
    last = messages[-1]
    prompt, history = (last.text, messages[:-1]) if last.role == "user" else (None, messages)
    return Run(prompt=prompt, history=[] if resume else history, resume=resume, limits=limits)


def _messages(items: list[Item]) -> Iterator[Message]:
    """What was said before the recording began, less its reasoning, whose signatures are another model's."""
    parts: list[Text | ToolCall] = []
    unanswered: list[ToolCall] = []
    for number, entry in enumerate(entries_of_items(items)):
        if entry.kind == "assistant":
            parts.append(Text(entry.text))
        elif entry.kind == "call" and entry.item:
            parts.append(call := ToolCall(f"earlier{number}", entry.item.name, entry.text))
            unanswered.append(call)
        else:
            yield from [AssistantMessage(tuple(parts))] * bool(parts)
            parts = []
            if entry.kind == "user":
                yield UserMessage(unmarked(entry.text))
            elif entry.kind == "result" and entry.item and unanswered:
                call = unanswered.pop(0)
                yield ToolResult(call.id, call.name, entry.text, bool(entry.item.is_error))
            else:
                raise _BeyondError("it has instructions in mid-conversation, or calls and results that don't pair up")
    yield from [AssistantMessage(tuple(parts))] * bool(parts)


def _reply(each: Decoded, following: Decoded | None) -> RecordedReply:
    assert each.request
    assert each.reply
    wire, response = each.reply, each.interaction.response
    results = (
        [e.item for e in entries_of_items(following.request.items) if e.kind == "result"]
        if following and following.request
        else []
    )
    results = [None] * len(wire.calls) + results
    calls = []
    for call, result in zip(wire.calls, results[len(results) - len(wire.calls) :], strict=True):
        outcome = {"returns": [*readings(result)][-1], "is_error": bool(result.is_error)} if result else {}
        calls.append(Call(tool=call.name, arguments=call.text).model_copy(update=outcome))
    failure = Failure(kind="cut") if response.status == 200 else Failure(status=min(max(response.status, 400), 599))
    return RecordedReply(
        text=wire.text,
        calls=[] if wire.error else calls,
        stop=None if wire.stop in (Stop.ANSWER, Stop.TOOL_CALLS) else wire.stop,
        usage=wire.usage,
        failure=failure if wire.error else None,
        wire=replace(wire, usage=wire.usage or Usage()),
        response=response,
        streamed=each.request.stream,
        host=each.interaction.request.host,
    )


def _consequences(reply: Reply, cast: _Cast) -> list[Reply]:
    """Follow a routing call: a handoff changes the speaker, and a delegate answers what the recording says it did."""
    if len(reply.calls) != 1 or (kind := reply.calls[0].tool) not in (HANDOFF, DELEGATE):
        return []
    target = (json_object(reply.calls[0].arguments_text) or {}).get("target")
    if target not in cast.targets(cast.speaker, kind):
        return []
    if kind == DELEGATE:
        return [Reply(text=reply.calls[0].returns)]
    cast.speaker = target
    return []
