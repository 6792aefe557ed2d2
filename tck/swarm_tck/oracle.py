"""What should happen in a trial: the reference machine, run on the same script with no wire between."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from swarm_runtime import (
    GatewayError,
    Message,
    ModelReply,
    ModelRequest,
    Part,
    Reasoning,
    Text,
    ToolCall,
    events,
)
from swarm_runtime.review import Flaw
from swarm_tck.play import play
from swarm_tck.record import Record, ToolRun
from swarm_tck.reference import ReferenceRunner
from swarm_tck.runner import Outcome
from swarm_tck.scenario import Reply
from swarm_tck.trial import Trial
from swarm_tck.wire import Item

SIGNATURE = "swarm-tck"
"""The key of `provider_data` under which the oracle keeps a signature, in hex."""


@dataclass(slots=True)
class Turn:
    """One model call, and what the reference did with its reply."""

    request: ModelRequest
    agent: str
    depth: int
    reply: Reply | None
    effect: Literal["answer", "tools", "handoff", "delegate", "invalid", "failure"] = "failure"
    flaws: tuple[Flaw, ...] = ()
    tool_runs: list[ToolRun] = field(default_factory=list)


@dataclass(slots=True)
class Expectation:
    record: Record
    outcome: Outcome = field(default_factory=Outcome)
    turns: list[Turn] = field(default_factory=list)
    corrections: dict[Message, Turn] = field(default_factory=dict)
    """Each correction, and the turn that it corrects."""
    delegate_answers: dict[Message, str] = field(default_factory=dict)
    """Whole answers, by the result that carries them. A call id may come again in a delegate's conversation."""


def expect(trial: Trial) -> list[Expectation]:
    """Call this after the trial, since a subject may choose whether to retry."""
    scenario = trial.scenario.model_copy(update={"concurrent": False}) if trial.scenario.concurrent else trial.scenario
    cancels = any(run.cancel for run in scenario.runs)
    twin = Trial(scenario, "stream" if trial.streamed or cancels else "sync", trial.dialect, trial.token)
    gateway = _ScriptedGateway(twin, trial)
    play(twin, partial(ReferenceRunner, gateway), None)
    return [] if twin.refusal else [_read_events(gateway.expectations[record]) for record in twin.records]


class _ScriptedGateway:
    def __init__(self, twin: Trial, trial: Trial) -> None:
        self._twin = twin
        self._observed = dict(zip(twin.records, trial.records, strict=True))
        self.expectations = {record: Expectation(record) for record in twin.records}

    def complete(self, request: ModelRequest) -> ModelReply:
        return next(piece for piece in self.stream(request) if isinstance(piece, ModelReply))

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        record = self._twin.current
        speaker = next(n.event for n in reversed(record.job.events) if isinstance(n.event, events.Event))
        agent = speaker.agent
        reply = self._twin.next_reply(record, agent)
        self.expectations[record].turns.append(Turn(request, agent, 0, reply))
        if reply is None:
            raise GatewayError("the script has no more replies")
        wire = self._twin.wire_reply(reply, record)
        yield wire.text
        attempts = self._observed[record].exchanges[record.served - 1 : record.served]
        if reply.failure and not (reply.failure.once and attempts and attempts[0].retries):
            failure = GatewayError("scripted", transient=reply.failure.is_transient)
            raise TimeoutError if reply.failure.kind.startswith("stall") else failure
        yield ModelReply(tuple([_part(item) for item in wire.parts]), wire.stop, wire.usage)


def _part(item: Item) -> Part:
    if item.kind == "call":
        return ToolCall(item.id, item.name, item.text)
    return Text(item.text) if item.kind == "assistant" else Reasoning(item.text, {SIGNATURE: item.signature.hex()})


def _read_events(expectation: Expectation) -> Expectation:
    record, turns = expectation.record, expectation.turns
    assert record.outcome
    expectation.outcome = record.outcome
    depth, index = 0, -1
    for noted in record.job.events:
        match noted.event:
            case events.ModelReplied(message=message, stop=stop):
                index += 1
                # Unless a later event says otherwise: the last invalid reply of a run gets no correction.
                turns[index].effect = "invalid" if message.calls or stop == "malformed" else "answer"
            case events.ToolStarted():
                turns[index].effect = "tools"
            case events.HandedOff():
                turns[index].effect = "handoff"
            case events.DelegateStarted():
                turns[index].effect = "delegate"
                depth += 1
            case events.DelegateFinished(result=result, answer=answer):
                expectation.delegate_answers[result] = answer
                depth -= 1
            case events.Corrected(flaws=flaws, corrections=corrections):
                turns[index].flaws = flaws
                expectation.corrections |= dict.fromkeys(corrections, turns[index])
        if index + 1 < len(turns):
            turns[index + 1].depth = depth
    for number, turn in enumerate(turns, 1):
        turn.tool_runs = record.tool_runs.get(number, [])
    return expectation


def disagreements(expectation: Expectation) -> Iterator[str]:
    """Hold the oracle itself to the facts that the scenario states by hand."""
    facts, outcome, turns = expectation.record.run.expect, expectation.outcome, expectation.turns
    found = {
        "answer": outcome.answer,
        "code": outcome.code,
        "speakers": [turn.agent for turn in turns],
        "tools": [run.name for turn in turns for run in turn.tool_runs],
    }
    for name, value in found.items():
        if (stated := getattr(facts, name)) is not None and stated != value:
            yield f"expect.{name} is {stated!r:.200}, but the reference machine gives {value!r:.200}"
    if facts.sent or facts.never_sent:
        sent = [turn.request.instructions for turn in turns]
        sent += [m.content if m.role == "tool" else m.text for turn in turns for m in turn.request.messages]
        for text in (*facts.sent, *facts.never_sent):
            if any(text in each for each in sent) != (text in facts.sent):
                yield f"the reference machine {'never sends' if text in facts.sent else 'sends'} {text!r:.200}"
    if any(turn.reply is None for turn in turns):
        yield f"the run needs more than its {len(expectation.record.run.replies)} replies"
