"""What should happen: the reference machine, run on the same script with no wire in between."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from swarm_runtime import FEATURES, GatewayError, ModelReply, ModelRequest, Stop, events
from swarm_runtime.transcript import NOT_COMPLETED
from swarm_tck.harness.execution import Execution
from swarm_tck.harness.reference import ReferenceRunner
from swarm_tck.model.scenario import Scenario
from swarm_tck.model.trace import DelegateResult, Expected, RunTrace, Trace, Turn
from swarm_tck.model.wire import text_of
from swarm_tck.profiles.base import Profile
from swarm_tck.server.script import Script

_EFFECTS: dict[type, Any] = {
    events.ToolStarted: "tools",
    events.HandedOff: "handoff",
    events.DelegateStarted: "delegate",
}


def expect(scenario: Scenario, profile: Profile, trace: Trace | None = None) -> list[Expected]:
    """Give what is expected of each run. Raise InvalidInputError if the reference refuses to build the swarm.

    A trace gives its markers and its way of calling. It also says where the subject chose to retry, which is free.
    """
    is_streamed = (trace and trace.streamed) or any(run.cancel for run in scenario.runs)
    one_by_one = scenario.model_copy(update={"concurrent": False}) if scenario.concurrent else scenario
    script = Script(one_by_one, "stream" if is_streamed else "sync", profile, trace.token if trace else "")
    execution = Execution(script)
    gateway = _ScriptedGateway(execution, trace)
    execution.run(partial(ReferenceRunner, gateway))
    if execution.refusal:
        raise execution.refusal
    return [_read_events(run, gateway.turns[at]) for at, run in enumerate(execution.trace().runs)]


class _ScriptedGateway:
    features = FEATURES

    def __init__(self, execution: Execution, trace: Trace | None) -> None:
        self._execution, self._script = execution, execution.script
        self.turns: list[list[Turn]] = [[] for _ in self._script.runs]
        runs = enumerate(trace.runs if trace else ())
        self._retried = {(number, at) for number, run in runs for at, each in enumerate(run.exchanges) if each.retries}

    def complete(self, request: ModelRequest) -> ModelReply:
        return next(piece for piece in self.stream(request) if isinstance(piece, ModelReply))

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        progress = self._script.current
        number, at = self._script.runs.index(progress), progress.served
        latest = self._execution.runs[number].job.events[-1].event
        assert isinstance(latest, events.Event)
        reply = self._script.next_reply(progress, latest.agent)
        self.turns[number].append(Turn(request, latest.agent, reply))
        if reply is None:
            raise GatewayError("the script has no more replies")
        worded = self._script.worded(reply, progress)
        yield worded.text
        if (failure := reply.failure) and not (failure.once and (number, at) in self._retried):
            if failure.kind.startswith("stall"):
                raise TimeoutError
            raise GatewayError("scripted", transient=failure.is_transient)
        yield worded


def _read_events(run: RunTrace, turns: list[Turn]) -> Expected:
    """Learn from the machine's events what it did with each reply."""
    corrections: set[str] = set()
    results: dict[str, DelegateResult] = {}
    depth, at = 0, -1
    for noted in run.events:
        event = noted.event
        if isinstance(event, events.ModelReplied):
            at += 1
            turns[at] = replace(turns[at], effect=_first_effect(event))
        elif type(event) in _EFFECTS:
            turns[at] = replace(turns[at], effect=_EFFECTS[type(event)])
        elif isinstance(event, events.Corrected):
            turns[at] = replace(turns[at], flaws=event.flaws)
            corrections |= {text_of(each) for each in event.corrections if each.role != "assistant"}
        elif isinstance(event, events.DelegateFinished):
            limit = run.run.limits.delegate_bytes
            results[event.result.content] = DelegateResult(event.answer, limit, event.stop.whole)
        if isinstance(event, events.DelegateStarted | events.DelegateFinished):
            depth += 1 if isinstance(event, events.DelegateStarted) else -1
        if at + 1 < len(turns) and turns[at + 1].depth != depth:
            turns[at + 1] = replace(turns[at + 1], depth=depth)
    if run.outcome.code == "hook_failed" and turns and turns[-1].effect == "invalid" and not turns[-1].flaws:
        turns[-1] = replace(turns[-1], effect="failure")  # The call was valid, and a hook raised before it took effect.
    return Expected(run, tuple(turns), frozenset(corrections), results, NOT_COMPLETED)


def _first_effect(event: events.ModelReplied) -> Literal["stopped", "invalid", "answer"]:
    """Calls count as invalid until a later event shows that they ran. A run's last invalid reply gets no correction."""
    if event.message.calls and event.stop in (Stop.REFUSAL, Stop.UNKNOWN):
        return "stopped"
    return "invalid" if event.message.calls or event.stop is Stop.MALFORMED else "answer"


def disagreements(expected: Expected) -> Iterator[str]:
    """Hold the oracle itself to the facts that the scenario states by hand."""
    facts, outcome, turns = expected.run.run.expect, expected.run.outcome, expected.turns
    found = {
        "answer": outcome.answer,
        "code": outcome.code,
        "speakers": [turn.agent for turn in turns],
        "tools": [each.name for each in expected.run.tool_runs],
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
        yield f"the run needs more than its {len(expected.run.run.replies)} replies"
