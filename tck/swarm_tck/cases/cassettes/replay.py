"""Turns recorded conversations into scenarios whose replies are the provider's own bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import swarm_runtime as runtime
from swarm_runtime import (
    AssistantMessage,
    Limits,
    Media,
    Message,
    ModelOptions,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from swarm_runtime.output import OutputError, OutputReader
from swarm_runtime.topology import DELEGATE, HANDOFF
from swarm_tck._util.documents import files_in
from swarm_tck._util.json_values import json_object
from swarm_tck.cases.cassettes.decoding import Decoded, decode
from swarm_tck.cases.cassettes.grouping import conversations_in
from swarm_tck.cases.features import samples
from swarm_tck.dialects.base import Dialect
from swarm_tck.judge.blocks import blocks_of
from swarm_tck.judge.tolerances import unwrapped
from swarm_tck.model.scenario import STREAMED_WAYS, WAYS, Agent, Call, Failure, Reply, Run, Scenario, Tool
from swarm_tck.model.trace import RecordedReply
from swarm_tck.model.wire import Content, WireRequest, WireTool, media_in
from swarm_tck.server.script import unmarked

_SAMPLES = {each.category: each for each in (samples.png(0), samples.pdf("Upload"), samples.mp3(), samples.mp4())}
_CLOSING = Reply(text="That is all that was recorded.")


@dataclass(frozen=True, slots=True)
class PassedOver:
    id: str
    reason: str


class _UnreplayableError(Exception):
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
        reason = each.unmodelled if each.dialect in (None, dialect) else f"it is in the {each.dialect.name} dialect"
        if reason:
            yield PassedOver(f"{prefix}#{each.index}", reason)
        else:
            usable.append(each)
    for conversation in conversations_in(usable):
        case_id = f"{prefix}#{conversation[0].index}"
        try:
            yield _scenario(case_id, conversation)
        except _UnreplayableError as reason:
            yield PassedOver(case_id, str(reason))


@dataclass(slots=True)
class _Agents:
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
        raise _UnreplayableError(f"it has a tool of its own with the reserved name {kind!r}")

    def agents(self) -> list[Agent]:
        targets = [to for agent in self.tools for kind in (HANDOFF, DELEGATE) for to in self.targets(agent, kind)]
        return [self._agent(name) for name in dict.fromkeys([*self.tools, *targets])]

    def _agent(self, name: str) -> Agent:
        tools = [_tool(each) for each in self.tools.get(name, {}).values() if each.name not in (HANDOFF, DELEGATE)]
        handoffs, delegates = self.targets(name, HANDOFF), self.targets(name, DELEGATE)
        instructions = self.instructions.get(name) or None
        return Agent(id=name, instructions=instructions, tools=tools, handoffs=handoffs, delegates=delegates)


def _tool(tool: WireTool) -> Tool:
    parameters = {"type": "object"} | (tool.parameters or {"properties": {}})
    try:
        runtime.ToolSpec(tool.name, tool.description, parameters)
    except runtime.InvalidInputError as error:
        raise _UnreplayableError(str(error).splitlines()[0]) from None
    return Tool(name=tool.name, description=tool.description, parameters=parameters)


def _scenario(case_id: str, conversation: Sequence[Decoded]) -> Scenario:
    agents = _Agents()
    runs: list[Run] = []
    schemas: list[WireTool | None] = []
    reply: Reply | None = None
    limits = Limits(turns=2 * len(conversation) + 1, corrections=len(conversation))
    for each, following in zip(conversation, [*conversation[1:], None], strict=True):
        assert each.request
        agents.observe(each.request)
        if reply is None or not reply.calls:
            runs.append(_opening(each.request, limits, resume=bool(runs)))
            schemas.append(each.request.output_schema)
        reply = _reply(each, following)
        runs[-1].replies.extend([reply, *_consequences(reply, agents)])
    if reply and (reply.calls or reply.stop is Stop.MALFORMED):
        runs[-1].replies.append(_CLOSING)
    has_calls = any(each.reply and each.reply.reply().calls for each in conversation)
    claims = ["ROUTE-01", "TOOL-01", "TOOL-03"] if has_calls else ["ROUTE-01"]
    runs = list(map(_with_schema, runs, schemas))
    if any(run.options for run in runs):
        claims = []  # What it tests depends on whether the subject takes an output schema.
    streamed = {each.request.stream for each in conversation if each.request}
    return Scenario(
        id=case_id,
        about=f"{len(conversation)} recorded from {conversation[0].interaction.request.host}",
        covers=["LIFE-08"] if reply and reply.failure else claims,
        agents=agents.agents(),
        runs=runs,
        ways=[way for way in WAYS if (way in STREAMED_WAYS) in streamed],
    )


def _opening(request: WireRequest, limits: Limits, *, resume: bool) -> Run:
    messages = list(_messages(request))
    if not messages or messages[-1].role == "assistant":
        raise _UnreplayableError("it doesn't end with something to answer")
    last = messages[-1]
    if last.role != "user":
        return Run(prompt=None, history=[] if resume else messages, resume=resume, limits=limits)
    prompt, attachments = last.text if last.text.strip() else None, list[Media | str](last.media)
    return Run(
        prompt=prompt, attachments=attachments, history=[] if resume else messages[:-1], resume=resume, limits=limits
    )


def _replayable(media: Media) -> Media:
    """An upload or a private address means nothing to a later call, so a sample takes its place."""
    is_public = (media.url or "").startswith(("http://", "https://"))
    if not (is_public or media.data):
        return _SAMPLES[media.category]
    is_untyped = "*" in media.media_type or media.media_type.count("/") != 1
    return Media(_SAMPLES[media.category].media_type if is_untyped else media.media_type, media.data, media.url)


def _files(contents: Iterable[Content]) -> list[Media]:
    return [_replayable(media) for content in contents for media in media_in(content)]


def _with_schema(run: Run, schema: WireTool | None) -> Run:
    """A recorded answer that breaks its schema would be corrected, and the recording has no reply for that."""
    with suppress(runtime.InvalidInputError, OutputError):
        if schema and (reply := run.replies[-1]) and isinstance(reply, RecordedReply) and reply.decoded.stop.whole:
            OutputReader(schema.parameters).read(reply.decoded.text)
            return run.model_copy(update={"options": ModelOptions(output_schema=schema.parameters)})
    return run


def _messages(request: WireRequest) -> Iterator[Message]:
    """Give what was said before the recording began, less its reasoning, whose signatures are another model's."""
    unanswered: list[ToolCall] = []
    blocks = enumerate(blocks_of(request.contents))
    for is_models, group in groupby(blocks, lambda each: each[1].label in ("assistant", "call")):
        if is_models:
            parts = [replace(each.call, id=f"earlier{n}") if each.call else Text(each.text) for n, each in group]
            yield (turn := AssistantMessage(tuple(parts)))
            unanswered += turn.calls
            continue
        for _, block in group:
            if block.label == "user":
                yield UserMessage.of([unmarked(block.text), *_files(block.values)])
            elif block.result and unanswered:
                call = unanswered.pop(0)
                whole = UserMessage.of([block.text, *_files(block.values)]).parts
                yield ToolResult(call.id, call.name, block.text, block.result.is_error, parts=whole)
            else:
                raise _UnreplayableError(
                    "it has instructions in mid-conversation, or calls and results that don't pair"
                )


def _reply(each: Decoded, following: Decoded | None) -> RecordedReply:
    assert each.request
    assert each.reply
    wire, response, error = each.reply.reply(), each.interaction.response, each.reply.error
    later = blocks_of(following.request.contents) if following and following.request else []
    # The results of these calls are the last ones in the request that follows.
    results = reversed([block.result for block in later if block.label == "result"])
    # Where a result can't hold media, a user's message after the batch does.
    moved = _files(later[-1].values) if later and later[-1].label == "user" else []
    calls: list[Call] = []
    for call in reversed(wire.calls):
        result = next(results, None)
        outcome: dict[str, object] = {"returns": unwrapped(result), "is_error": result.is_error} if result else {}
        if attached := [*_files([result] if result else []), *([] if calls else moved)]:
            outcome["attachments"] = attached
        calls.insert(0, Call(tool=call.name, arguments=call.arguments).model_copy(update=outcome))
    failure = Failure(kind="cut") if response.status == 200 else Failure(status=min(max(response.status, 400), 599))
    return RecordedReply(
        text=wire.text,
        calls=[] if error else calls,
        stop=None if wire.stop in (Stop.ANSWER, Stop.TOOL_CALLS) else wire.stop,
        usage=wire.usage,
        failure=failure if error else None,
        decoded=replace(wire, usage=wire.usage or Usage()),
        response=response,
        streamed=each.request.stream,
        host=each.interaction.request.host,
    )


def _consequences(reply: Reply, agents: _Agents) -> list[Reply]:
    """Follow a routing call: a handoff changes the speaker, and a delegate answers what the recording says it did."""
    if len(reply.calls) != 1 or (kind := reply.calls[0].tool) not in (HANDOFF, DELEGATE):
        return []
    target = (json_object(reply.calls[0].arguments_text) or {}).get("target")
    if target not in agents.targets(agents.speaker, kind):
        return []
    if kind == DELEGATE:
        return [Reply(text=reply.calls[0].returns)]
    agents.speaker = target
    return []
