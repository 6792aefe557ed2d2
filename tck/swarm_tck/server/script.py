"""A scenario as a source of replies. Markers in instructions and prompts tell a request's case and agent."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import sha512
from itertools import takewhile
from typing import Literal, TypeAlias

from swarm_runtime import ModelReply, Part, Stop, Text, ToolCall, UserMessage
from swarm_tck._util.json_values import json_text
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import STREAMED_WAYS, Call, Failure, Reply, Run, Scenario, Way
from swarm_tck.model.trace import Exchange, RecordedReply
from swarm_tck.model.wire import WireRequest, WireTool, provider_block, signed
from swarm_tck.profiles import profile_for
from swarm_tck.profiles.base import Profile
from swarm_tck.server.provider import USUAL_USAGE, Answer, Received, bad_request, refusal
from swarm_tck.subjects.base import reserved_delegate, reserved_handoff
from swarm_tck.subjects.conversation import ConversationSubject

AGENT_MARKER = re.compile(r"\[agent (\d+) of case ([0-9a-f]{8})\]")
CASE_MARKER = re.compile(rb"\[case ([0-9a-f]{8})\]")
_FIRST_WORD = re.compile(r"\s*\S+")
_CALLS_PER_REPLY = 100  # This spaces the call ids of one reply from the next one's.

Cassette: TypeAlias = Callable[[int, ModelReply, Failure | None], HttpResponse]
"""Gives the stored form of the plain reply at a position in the script."""


def unmarked(text: str) -> str:
    return re.sub(f" ({AGENT_MARKER.pattern}|{CASE_MARKER.pattern.decode()})", "", text)


def output_tool(scenario: Scenario, request: WireRequest) -> WireTool | None:
    """Find the tool that a gateway has added to carry an output schema."""
    options = [each.options for each in scenario.agents] + [each.options for each in scenario.runs]
    if all(each.output_schema is None for each in options):
        return None
    known = {"handoff", "delegate", *(tool.name for agent in scenario.agents for tool in agent.tools)}
    # A placeholder for a history that has calls takes no arguments.
    added = [tool for tool in request.tools if tool.name not in known and tool.parameters.get("properties") != {}]
    return added[0] if added and not request.output_schema else None


def most_requests(run: Run, subject: ConversationSubject | None) -> int:
    """After this many requests a loop counts as endless. Runtimes that count for each agent need the room."""
    own_limit = subject.turn_limit if subject and subject.turn_limit else 0
    return max(run.limits.turns * 4, own_limit) + 10


@dataclass(slots=True, eq=False)
class Asked:
    """The tries at one request, and the reply that the script had for it."""

    tries: list[Received]
    speakers: tuple[str, ...]
    reply: Reply | None
    served: ModelReply | None = None

    def exchange(self) -> Exchange:
        first, *retries = self.tries
        request = first.http, first.request, first.fault, tuple(first.broken_rules), self.speakers
        expired = any(each.wait_expired for each in self.tries)
        again = tuple(each.http for each in retries)
        delay = retries[0].arrived - first.arrived if retries else None
        sent = tuple(each.sent for each in self.tries)
        return Exchange(*request, self.reply, self.served, self.tries[-1].response, again, delay, expired, sent)


@dataclass(slots=True, eq=False)
class Progress:
    """How far one run has come. The server's thread and the subject's both write to it."""

    run: Run
    prompt: str | None
    asked: list[Asked] = field(default_factory=list)
    served: int = 0
    pending: list[Call] = field(default_factory=list)
    """The scripted calls of the last reply whose tools have not run."""
    deltas: list[tuple[str, str]] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    slow_tools: list[Literal["running", "finished", "cancelled"]] = field(default_factory=list)
    is_over: bool = False

    @property
    def is_waiting(self) -> bool:
        return any(each.waits for asked in self.asked for each in asked.tries)

    @property
    def is_backing_off(self) -> bool:
        """The latest request has failed, and the provider has not said how long to wait before another."""
        reply = self.asked[-1].reply if self.asked and not self.is_over else None
        failure = reply.failure if reply else None
        return failure is not None and failure.retry_after is None and not failure.kind.startswith("stall")

    @property
    def is_due_to_cancel(self) -> bool:
        is_last = self.served == len(self.run.replies)
        return self.run.cancel and is_last and not any(call.seconds for each in self.run.replies for call in each.calls)


@dataclass(eq=False)
class Script:
    """One scenario in one way of calling. With no subject it is worded for the reference runtime."""

    scenario: Scenario
    way: Way
    profile: Profile
    token: str = ""
    subject: ConversationSubject | None = None
    cassette: Cassette | None = None
    is_control: bool = False
    """It is a second try under plain conditions, so it also escapes the characters that some take for line ends."""
    inexpressible: str = ""
    """Why the dialect could not give a reply in the form that the subject asked for."""

    def __post_init__(self) -> None:
        self.runs = [Progress(run, run.prompt and self.marked(run.prompt, "case")) for run in self.scenario.runs]
        self.current = self.runs[0]
        # Another provider's recording holds names and ids that this provider's own rules may refuse.
        hosts = [each.host for each in self.scenario.replies() if isinstance(each, RecordedReply)]
        is_own = not hosts or (self.profile.hosts and re.search(self.profile.hosts, hosts[0]))
        self._rules_of = self.profile if is_own else profile_for(self.profile.dialect.name, "compatible")

    def marked(self, text: str, marker: str) -> str:
        """Put a marker after the first word, so that the text's own edges are still put to the test."""
        word = _FIRST_WORD.match(text)
        return f"{word[0]} [{marker} {self.token}]{text[word.end() :]}" if word and self.token else text

    def next_reply(self, progress: Progress, speaker: str) -> Reply | None:
        """Advance the script. An agent that always replies stops well past the limit, which no run should reach."""
        run, reply = progress.run, None
        if progress.served < len(run.replies):
            reply = run.replies[progress.served]
        elif progress.served < most_requests(run, self.subject):
            reply = next((agent.always for agent in self.scenario.agents if agent.id == speaker), None)
        progress.served += 1
        progress.pending = list(reply.calls) if reply else []
        return reply

    def worded(self, reply: Reply, progress: Progress) -> ModelReply:
        """Give the reply just taken from the script as this provider would say it to this subject."""
        if isinstance(reply, RecordedReply):
            return reply.decoded
        number = self.runs.index(progress) * 1000 + progress.served
        thoughts = [signed(each.text, _signature(number, at)) for at, each in enumerate(reply.reasoning)]
        texts = [Text(block) for block in reply.blocks]
        calls = [self._call(call, number * _CALLS_PER_REPLY + at) for at, call in enumerate(reply.calls)]
        layouts: dict[str, list[Part]] = {
            "usual": [*thoughts, *texts, *calls],
            "text-first": [*texts, *thoughts, *calls],
            "text-last": [*thoughts, *calls, *texts],
        }
        stop = reply.stop or (Stop.TOOL_CALLS if calls else Stop.ANSWER)
        parts = self.profile.dialect.arrange(layouts[reply.layout])
        if reply.provider_tool:
            after_thoughts = len(list(takewhile(lambda part: part.kind == "reasoning" and part.text, parts)))
            parts[after_thoughts:after_thoughts] = map(provider_block, self.profile.dialect.provider_blocks(number))
        return ModelReply(tuple(parts), stop, reply.usage or USUAL_USAGE)

    def cannot(self, reply: Reply, *, streamed: bool) -> str:
        if reply.provider_tool and not self.profile.support.runs_tools:
            return "a tool that the provider runs"
        if reply.failure and reply.failure.echoes_key and not self.profile.echoes_key:
            return "an error that repeats the API key"
        return self.profile.cannot(self.worded(reply, self.current), streamed, self.scenario.delivery)

    def inexpressible_part(self, *, streamed: bool) -> str:
        return next(filter(None, (self.cannot(reply, streamed=streamed) for reply in self.scenario.replies())), "")

    def answer(self, received: Received) -> Answer:
        progress = self._run_of(received)
        if progress.is_over:
            progress.late.append("a request was sent")
            return bad_request(self.profile, "swarm-tck: the run that sent this request is over")
        refused = refusal(self._rules_of, received, is_foreign=progress.run.prompt is None)
        if received.request and not any(map(received.request.is_in_conversation, received.broken_rules)):
            refused = None  # The judge reports the rule. To refuse each request for it would hide every other fault.
        if progress.asked and _is_retry(progress.asked[-1], received):
            progress.asked[-1].tries.append(received)
        else:
            agents = self.scenario.agents
            markers = AGENT_MARKER.findall(received.request.instructions if received.request else "")
            speakers = tuple(agents[int(number)].id for number, _ in markers if int(number) < len(agents))
            progress.asked.append(Asked([received], speakers, self.next_reply(progress, "".join(speakers[:1]))))
        asked = progress.asked[-1]
        if refused or not asked.reply or not received.request:
            return refused or bad_request(self.profile, "swarm-tck: the script has no more replies")
        served = self.worded(asked.reply, progress)
        sent = self._through_output_tool(served, asked.reply, received.request, progress)
        reason = self.cannot(asked.reply, streamed=received.request.stream)
        if sent is not served:
            reason = reason or self.profile.cannot(sent, received.request.stream, self.scenario.delivery)
        if reason:
            self.inexpressible = f"{self.profile.label} can't express {reason}"
            return bad_request(self.profile, f"swarm-tck: {self.inexpressible}")
        failure = asked.reply.failure
        if failure and failure.once and len(asked.tries) > 1:
            failure = None
        asked.served = served
        delivery, tries = self.scenario.delivery, len(asked.tries)
        answer = Answer(sent, failure, delivery=delivery, tries=tries, escapes_separators=self.is_control)
        return self._with_waits(self._with_recording(answer, progress, received.request), progress, received.request)

    def _through_output_tool(
        self, served: ModelReply, reply: Reply, request: WireRequest, progress: Progress
    ) -> ModelReply:
        """A model that is offered a tool for its structured answer gives that answer as a call."""
        is_answer = served.text and not served.calls and served.stop is not Stop.REFUSAL
        if not is_answer or isinstance(reply, RecordedReply) or not (tool := output_tool(self.scenario, request)):
            return served
        call = self._call(Call(tool=tool.name, arguments=served.text), progress.served * _CALLS_PER_REPLY)
        thoughts = [part for part in served.parts if part.kind == "reasoning"]
        parts = tuple(self.profile.dialect.arrange([*thoughts, call]))
        return replace(served, parts=parts, stop=Stop.TOOL_CALLS if served.stop.whole else served.stop)

    def _with_recording(self, answer: Answer, progress: Progress, request: WireRequest) -> Answer:
        reply = progress.asked[-1].reply
        if isinstance(reply, RecordedReply) and reply.streamed == request.stream and not self.is_control:
            return replace(answer, response=self.profile.dialect.replay(reply.response, request))
        if self.cassette and not request.stream:
            earlier = sum(len(each.run.replies) for each in self.runs[: self.runs.index(progress)])
            return replace(answer, response=self.cassette(earlier + progress.served - 1, answer.reply, answer.failure))
        return answer

    def _with_waits(self, answer: Answer, progress: Progress, request: WireRequest) -> Answer:
        """Hold the reply back for a stall, for a cancel, for its reader to catch up, or for the other runs."""
        failure = answer.failure.kind if answer.failure else ""
        reply, is_read_as_stream = progress.asked[-1].reply, request.stream and self.way in STREAMED_WAYS
        ending: Literal["a timeout", "a cancel"] = "a timeout" if failure.startswith("stall") else "a cancel"
        if (failure == "stall-late" and request.stream) or (progress.is_due_to_cancel and is_read_as_stream):
            return replace(answer, pauses=[_never], waits_for=ending)
        if failure.startswith("stall") or (progress.is_due_to_cancel and self.way not in STREAMED_WAYS):
            return replace(answer, until=_never, waits_for=ending)
        if reply and reply.awaits_reader and is_read_as_stream and answer.reply.text:
            before = len(progress.deltas)
            pauses = [lambda: len(progress.deltas) > before, lambda: len(progress.deltas) > before + 1]
            return replace(answer, pauses=pauses, waits_for="the reader")
        if self.scenario.concurrent:

            def all_have_asked() -> bool:
                has_expired = any(each.wait_expired for run in self.runs for asked in run.asked for each in asked.tries)
                return has_expired or all(other.served >= progress.served or other.is_over for other in self.runs)

            return replace(answer, until=all_have_asked, takes_turns=True)
        return answer

    def _run_of(self, received: Received) -> Progress:
        """Runs that go at the same time are told apart by their prompts and their delegates' tasks."""
        if not self.scenario.concurrent:
            return self.current
        said = [received.http.body.decode(errors="replace")]
        if received.request:
            said = [message.text for _, message in received.request.each(UserMessage)]
        for message in reversed(said):
            for progress in self.runs:
                tasks = [call.task for reply in progress.run.replies for call in reply.calls]
                if any(text and text in message for text in (progress.prompt, *tasks)):
                    return progress
        return self.current

    def _call(self, call: Call, number: int) -> ToolCall:
        call_id = (self.profile.call_id or self.profile.dialect.call_id).format(number) if call.id is None else call.id
        if call.tool is not None:
            return ToolCall(call_id, call.tool, call.arguments_text)
        handoff = self.subject.handoff if self.subject else reserved_handoff
        delegate = self.subject.delegate if self.subject else reserved_delegate
        if call.handoff is not None:
            assert handoff
            name, arguments = handoff(call.handoff)
        else:
            assert delegate
            name, arguments = delegate(call.delegate or "", call.task)
        return ToolCall(call_id, name, json_text(arguments))


class ScriptSource:
    """Passes each request to the script that it belongs to, and notes those that come after their case was judged."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._open: list[Script] = []
        self._closed: dict[str, str] = {}
        self.late_cases: list[str] = []

    def open(self, script: Script) -> None:
        self._open.append(script)

    def abandon(self, script: Script) -> None:
        """A run that hung has not ended, so the requests that it still sends are not late ones."""
        self._open.remove(script)

    def close_all(self) -> None:
        self._closed |= {script.token: script.scenario.id for script in self._open}
        self._open = []

    def __call__(self, received: Received) -> Answer:
        tokens = [token.decode() for token in CASE_MARKER.findall(received.http.body)]
        instructions = received.request.instructions if received.request else ""
        tokens += [token for _, token in AGENT_MARKER.findall(instructions)]
        # The newest script comes first, because a stale marker beside one of its own is a fault of its run.
        for script in reversed(self._open):
            if not tokens or script.token in tokens:
                return script.answer(received)
        self.late_cases += [self._closed[token] for token in tokens[:1] if token in self._closed]
        return bad_request(self._profile, "swarm-tck: the case that sent this request is over")


def _never() -> bool:
    return False


def _signature(number: int, position: int) -> bytes:
    # The first bytes give `+` and `/` in base64, and the length gives padding.
    return b"\xfb\xef\xff" + sha512(f"{number}.{position}".encode()).digest()[:46]


def _is_retry(asked: Asked, later: Received) -> bool:
    """Whether a request is another try at one that failed."""
    failure, earlier = asked.reply.failure if asked.reply else None, asked.tries[0]
    if asked.served and (not failure or (failure.once and len(asked.tries) > 1)):
        return False
    if earlier.request and later.request:
        is_same_agent = earlier.request.instructions == later.request.instructions
        return is_same_agent and earlier.request.contents == later.request.contents
    return earlier.http.body == later.http.body
