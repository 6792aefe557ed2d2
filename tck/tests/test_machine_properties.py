"""The reference machine's own properties, on generated runs, with no subject, wire or judge."""

import json
import threading
from dataclasses import dataclass, field, replace
from itertools import cycle, islice, pairwise

import pytest
from harness import bundled

from swarm_runtime import Context, GatewayError, ModelReply, RunError, Text, events, machine
from swarm_runtime.tools import LEGAL_NAME
from swarm_runtime.transitions import TRANSITIONS, State
from swarm_tck import ReferenceRunner
from swarm_tck.cases.generation.scripts import scenarios
from swarm_tck.harness.tools import ScriptedSwarm
from swarm_tck.profiles import profile_for
from swarm_tck.server.script import Script

PROFILE = profile_for("openai-chat")


@dataclass
class Played:
    """One run. The model goes round its script for ever, so that only the machine can end it."""

    script: Script
    requests: list = field(default_factory=list)
    events: list = field(default_factory=list)
    moves: list = field(default_factory=list)
    ending: object = None

    def complete(self, request):
        progress = self.script.current
        self.requests.append(request)
        assert len(self.requests) < 100
        progress.served %= len(progress.run.replies) or 1
        reply = self.script.next_reply(progress, "")
        if reply is None or reply.failure:
            raise GatewayError(f"refused {progress.run.context}")
        worded = self.script.worded(reply, progress)
        return ModelReply((Text(worded.text), *worded.calls), worded.stop)


class Watched(dict):
    def __init__(self, state, moves):
        super().__init__(TRANSITIONS[state])
        self.state, self.moves = state, moves

    def __getitem__(self, trigger):
        self.moves.append((self.state, trigger, super().__getitem__(trigger)))
        return self.moves[-1][2]


def play(scenario, cancel_at=None, mishap=""):
    played = Played(Script(scenario, "stream", PROFILE))
    setup, run = ScriptedSwarm(played.script).setup(), scenario.runs[0]
    if mishap == "uncopyable context":
        setup.agents[:] = [replace(a, on_enter=lambda view: view.update(lock=threading.Lock())) for a in setup.agents]
    if mishap == "exit hook":
        setup.agents[:] = [replace(a, on_exit=lambda view: view["missing"]) for a in setup.agents]
    values = run.context
    context = values and Context(values.public, internal=values.internal, secrets=values.secrets)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(machine, "TRANSITIONS", {state: Watched(state, played.moves) for state in TRANSITIONS})
        prompt = " " if mishap == "blank prompt" else run.prompt
        stream = ReferenceRunner(played, setup).swarm.stream(prompt, context=context, limits=run.limits)
        try:
            for event in stream:
                played.events.append(event)
                if len(played.events) == cancel_at:
                    stream.cancel()
            played.ending = stream.result()
        except RunError as error:
            played.ending = error
    return played


@pytest.fixture(scope="module")
def runs():
    """Each generated scenario as it is, with a mishap, and now and then cancelled at each of its events."""
    found = []
    mishaps, cancels = cycle(["uncopyable context", "exit hook", "blank prompt"]), cycle([False, False, False, True])
    for scenario in islice(scenarios(0, PROFILE, bundled("openai-chat"), ["stream"]), 300):
        found.append(whole := play(scenario))
        found.append(play(scenario, mishap=next(mishaps)))
        found.extend(play(scenario, at + 1) for at in range(len(whole.events) * next(cancels)))
    return found


def test_a_run_ends_once_and_within_its_limits(runs):
    for run in runs:
        limits = run.script.current.run.limits
        assert [event for event in run.events if isinstance(event, events.RunEnded)] == run.events[-1:]
        assert len(run.requests) <= limits.turns
        assert sum(isinstance(event, events.Corrected) for event in run.events) <= limits.corrections
        results = [event.result for event in run.events if isinstance(event, events.DelegateFinished)]
        assert all(len(result.content.encode()) <= limits.delegate_bytes for result in results)


def test_control_moves_along_the_whitelist_only_and_each_entry_has_its_exit(runs):
    for run in runs:
        agents, stack, left = {agent.id: agent for agent in run.script.scenario.agents}, [], None
        for event in run.events:
            if isinstance(event, events.AgentEntered):
                allowed = agents[stack[-1]].delegates if stack else agents[left].handoffs if left else list(agents)[:1]
                assert event.agent in allowed
                assert event.depth == len(stack) <= run.script.current.run.limits.delegate_depth
                stack.append(event.agent)
            elif isinstance(event, events.AgentExited):
                left = stack.pop()
                assert left == event.agent
            elif isinstance(event, events.ToolStarted):
                assert event.call.name in [tool.name for tool in agents[stack[-1]].tools]
        assert stack == []


def test_no_secret_comes_out(runs):
    shown = [repr([run.requests, run.events, run.ending, getattr(run.ending, "__cause__", None)]) for run in runs]
    assert [text for text in shown if "hunter-5c1e9a70b2d4" in text] == []
    assert any("[secret:token]" in text for text in shown)


def test_every_history_is_legal(runs):
    for history in [h for run in runs for h in (run.ending.history, *(request.messages for request in run.requests))]:
        waiting, ids = [], []
        for message in history:
            if message.role == "tool":
                assert message.call_id == waiting.pop(0)
                continue
            assert waiting == []
            if message.role == "assistant":
                assert message.text or message.calls
                assert all(
                    LEGAL_NAME.fullmatch(c.name) and type(json.loads(c.arguments)) is dict for c in message.calls
                )
                waiting = [call.id for call in message.calls]
                ids += waiting
        assert (waiting, len(set(ids) - {""})) == ([], len(ids))


def test_the_runs_take_every_transition_of_the_table_and_no_other(runs):
    for run in runs:
        assert run.moves[0][0] is State.STARTING
        assert all(earlier[2] is later[0] for earlier, later in pairwise(run.moves))
        assert run.moves[-1][2] not in TRANSITIONS
    table = {(state, trigger, target) for state, moves in TRANSITIONS.items() for trigger, target in moves.items()}
    assert {move for run in runs for move in run.moves} == table
