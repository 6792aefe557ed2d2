"""The rules of a run, with no I/O.

`Machine.run` is a generator. It yields effects, and a driver sends back what came of each, or throws in
the exception that it raised, or Cancel. Each state has one method here, which does that state's work
and returns a trigger; the table in `transitions` then picks the next state.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from os import urandom
from typing import Any, ClassVar, TypeAlias

from swarm_runtime import events
from swarm_runtime.call_options import CallOptions
from swarm_runtime.context import Context, keys_named_in
from swarm_runtime.effects import CallModel, Cancel, Effect, ReadModel, RunHook, RunTool
from swarm_runtime.errors import Code, InvalidInputError
from swarm_runtime.features import require_features
from swarm_runtime.gateway import GatewayError, ModelReply, ModelRequest, Stop, Usage
from swarm_runtime.incomplete import marked_to_fit
from swarm_runtime.limits import Limits, cut_to_fit
from swarm_runtime.messages import Message, Part, Prompt, Text, ToolCall, UserMessage
from swarm_runtime.options import NO_OPTIONS, ModelOptions
from swarm_runtime.output import OutputError, OutputReader
from swarm_runtime.redaction import Redactor
from swarm_runtime.result import DelegateAnswer, RunError, RunResult
from swarm_runtime.review import CUT_OFF, CUT_OFF_OUTPUT, MALFORMED, NOT_RUN, Flaw, Problem, review
from swarm_runtime.tool_output import content_of
from swarm_runtime.tools import ToolError
from swarm_runtime.topology import DELEGATE, HANDOFF, Agent, Hook, Offer, Topology
from swarm_runtime.transcript import Transcript
from swarm_runtime.transitions import TRANSITIONS, State, Trigger

Step: TypeAlias = Generator[Effect, Any, Trigger]

_ROUTES = {HANDOFF: Trigger.HANDOFF, DELEGATE: Trigger.DELEGATE}
_UNTRUSTED_STOPS = {Stop.TOKEN_LIMIT: CUT_OFF, Stop.MALFORMED: MALFORMED}
_FINAL_STOPS = (Stop.REFUSAL, Stop.UNKNOWN)
_STOPS = {stop.value: stop for stop in Stop}
_READ_MODEL = ReadModel()
_NO_USAGE = Usage()
_NO_OFFER = Offer((), {}, {})


@dataclass(slots=True)
class _Frame:
    """A conversation and its speaker: the run's own, or a delegate's."""

    agent: Agent
    transcript: Transcript
    context: Context
    options: CallOptions
    task: str = ""
    instructions: str = ""
    offer: Offer = _NO_OFFER
    entered: bool = False


@dataclass(slots=True)
class _Failure:
    code: Code
    detail: str
    agent: str
    cause: BaseException | None


class Machine:
    """One run. When `run` is exhausted, `outcome` holds how it ended."""

    outcome: RunResult | RunError
    _failure: _Failure

    def __init__(
        self,
        topology: Topology,
        prompt: Prompt | None,
        context: Context,
        limits: Limits,
        history: Iterable[Message] = (),
        agent: str | None = None,
        options: ModelOptions | None = None,
        run_id: str | None = None,
    ) -> None:
        self.run_id = run_id or urandom(16).hex()
        self.state = State.STARTING
        self.redactor = Redactor(context.secrets)
        self._topology, self._limits = topology, limits
        self._input = prompt, context, history, agent
        call_options = CallOptions(topology, options or NO_OPTIONS)
        self._top = self._frame = _Frame(
            topology.agents[topology.entry], Transcript(self.redactor), context, call_options
        )
        self._parents: list[_Frame] = []
        self._turns = self._corrections = 0
        self._usage = _NO_USAGE
        self._delegates: list[DelegateAnswer] = []
        self._answer, self._stop = "", Stop.ANSWER
        self._output: Any = None
        self._calls: list[ToolCall] = []
        self._reviewed: list[Any] = []  # for each of those calls, its arguments or its Problem

    def run(self) -> Generator[Effect, Any, None]:
        while self.state in TRANSITIONS:
            try:
                trigger = yield from self._WORK[self.state](self)
            except Cancel as cancel:
                trigger = self._fail(Code.CANCELLED, "", cancel)
            self.state = TRANSITIONS[self.state][trigger]
        yield self._conclude()

    def _start(self) -> Step:
        prompt, context, history, agent = self._input
        top = self._top
        self.redactor.learn(context.secrets)  # a stream starts at its first read, and there may be more by then
        try:
            top.agent = self._topology.require(top.agent.id if agent is None else agent, "the agent to resume")
            top.context = context.copy(redactor=self.redactor)
            top.transcript.restore(history)
            _add_prompt(top.transcript, prompt)
            problem = ""
        except InvalidInputError as error:
            problem = str(error)
        yield events.RunStarted(self.run_id, top.agent.id, self._topology.name)
        return self._fail(Code.INVALID_INPUT, problem) if problem else Trigger.READY

    def _enter(self) -> Step:
        frame, depth = self._frame, len(self._parents)
        agent = frame.agent
        frame.entered = True
        failure = yield from self._hook(agent.on_enter)
        public = self.redactor.value(frame.context.public)
        yield events.AgentEntered(self.run_id, agent.id, depth, public, agent.display_name)
        if failure:
            return self._fail(Code.HOOK_FAILED, "its enter hook raised", failure)
        for key in keys_named_in(agent.instructions):
            if any(key in each.context.secrets for each in (*self._parents, frame)):
                return self._fail(Code.SECRET_IN_PROMPT, f"its instructions name the secret {key!r}")
        frame.instructions = frame.transcript.clean(frame.context.fill(agent.instructions))
        may_delegate = depth < self._limits.delegate_depth
        frame.offer = self._topology.offer(agent.id, may_hand_off=depth == 0, may_delegate=may_delegate)
        return Trigger.READY

    def _ask(self) -> Step:
        if self._turns == self._limits.turns:
            return self._fail(Code.TURN_LIMIT, f"no answer after {self._turns} model calls")
        self._turns += 1
        frame = self._frame
        reader = frame.options.reader(frame.agent.id)
        options = frame.options.of(frame.agent.id)
        if self.redactor and options and self.redactor.text(repr(options)) != repr(options):
            return self._fail(Code.SECRET_IN_PROMPT, "its options hold a secret")
        try:
            reply = yield CallModel(frame.agent.model, self._request(options))
            streamed = not isinstance(reply, ModelReply)
            if streamed:
                reply = yield from self._relay_text(reply, is_checked=bool(reader or frame.agent.check_answer))
            parts = _with_clean_json(reply, frame.transcript) if reader else reply.parts
            message = frame.transcript.add_reply(parts, frame.agent.id)
        except TimeoutError as error:
            return self._fail(Code.MODEL_TIMEOUT, f"no reply within {self._limits.model_timeout:g} s", error)
        except InvalidInputError as error:
            return self._fail(Code.INVALID_INPUT, str(error))
        except Exception as error:
            return self._fail(Code.MODEL_FAILED, "the model call raised", error)
        if reply.usage:
            self._usage += reply.usage
        stop = _STOPS.get(reply.stop, Stop.UNKNOWN)  # a gateway may have passed its provider's own word on
        yield events.ModelReplied(self.run_id, frame.agent.id, message, stop, reply.usage)
        self._calls = reply.calls
        if stop in _FINAL_STOPS:
            # Asking again would press a model that has refused, so the reply is neither run, checked nor corrected.
            frame.transcript.close_open_calls()
        elif self._calls or stop is Stop.MALFORMED:
            return self._sort_calls(self._calls, stop)
        self._answer, self._stop = frame.transcript.clean(message.text), stop
        self._output = None
        if (reader or frame.agent.check_answer) and stop not in _FINAL_STOPS:
            return (yield from self._check_answer(reader, streamed=streamed))
        return Trigger.ANSWER

    def _request(self, options: ModelOptions) -> ModelRequest:
        frame = self._frame
        if options:
            frame.offer.check_choice(options)
            require_features(frame.agent.model, options.given())
        require_features(frame.agent.model, frame.transcript.features)
        messages = tuple(frame.transcript.messages)
        return ModelRequest(frame.instructions, messages, frame.offer.specs, self._limits.model_timeout, options)

    def _check_answer(self, reader: OutputReader | None, *, streamed: bool) -> Step:
        frame, answer, check = self._frame, self._answer, self._frame.agent.check_answer
        if reader and self._stop is Stop.TOKEN_LIMIT:
            self._reviewed = [CUT_OFF_OUTPUT]
            return Trigger.INVALID_OUTPUT
        try:
            self._output = reader.read(answer) if reader else None
            if check:
                yield RunHook(lambda context: check(answer), frame.context)  # the driver awaits it if it is async
        except ValueError as error:
            flaw = Flaw.WRONG_OUTPUT if isinstance(error, OutputError) else Flaw.REFUSED_ANSWER
            self._reviewed = [Problem(flaw, f"Your answer was refused: {error}\nAnswer again.")]
            return Trigger.INVALID_OUTPUT
        except Exception as error:
            return self._fail(Code.HOOK_FAILED, "its check of the answer raised", error)
        if streamed and answer and not self._parents:
            yield events.TextDelta(self.run_id, frame.agent.id, answer)
        return Trigger.ANSWER

    def _relay_text(self, piece: object, *, is_checked: bool) -> Generator[Effect, Any, ModelReply]:
        agent = self._frame.agent
        delta = events.PrivateTextDelta if self._parents or is_checked else events.TextDelta
        before = held = ""
        while isinstance(piece, str):
            text = held + piece
            shown, held = self.redactor.settled(text, before)
            if shown:
                before += text.removesuffix(held)
                yield delta(self.run_id, agent.id, shown)
            piece = yield _READ_MODEL
        if not isinstance(piece, ModelReply):
            raise GatewayError(f"the gateway must end with a ModelReply, but gave {type(piece).__name__}")
        if held:
            shown, _ = self.redactor.settled(held, before, last=True)
            yield delta(self.run_id, agent.id, shown)
        return piece

    def _sort_calls(self, calls: list[ToolCall], stop: Stop) -> Trigger:
        if stop in _UNTRUSTED_STOPS:
            problem = _UNTRUSTED_STOPS[stop]
            self._reviewed = [problem for _ in calls] if calls else [problem]
            return Trigger.INVALID_OUTPUT
        try:
            self._reviewed = review(calls, self._frame.offer)
        except Exception as error:
            return self._fail(Code.TOOL_FAILED, "a tool's own check of its arguments raised", error)
        for entry in self._reviewed:
            if isinstance(entry, Problem):
                return Trigger.INVALID_OUTPUT
        self._frame.options.note_call(self._frame.agent.id)
        return _ROUTES.get(calls[0].name, Trigger.TOOL_CALLS)

    def _correct(self) -> Step:
        problems = [entry for entry in self._reviewed if isinstance(entry, Problem)]
        if self._corrections == self._limits.corrections:
            detail = f"invalid output after {self._corrections} corrections. {problems[0].message}"
            return self._fail(Code.CORRECTIONS_EXHAUSTED, detail)
        self._corrections += 1
        transcript = self._frame.transcript
        before = len(transcript.messages)
        for entry in self._reviewed:
            text = entry.message if isinstance(entry, Problem) else NOT_RUN
            if transcript.open_calls:
                transcript.add_result(transcript.clean(text), is_error=True)
            else:
                transcript.add_user(text)
        flaws = tuple(problem.flaw for problem in problems)
        yield events.Corrected(self.run_id, self._frame.agent.id, flaws, tuple(transcript.messages[before:]))
        return Trigger.READY

    def _use_tools(self) -> Step:
        frame = self._frame
        transcript = frame.transcript
        for call, arguments in zip(self._calls, self._reviewed, strict=True):
            name = call.name
            yield events.ToolStarted(self.run_id, frame.agent.id, transcript.open_calls[0])
            try:
                try:
                    output = yield RunTool(frame.offer.tools[name][1], name, arguments, frame.context)
                finally:
                    self._learn_secrets()
                text, parts = content_of(output)
            except Exception as error:
                return self._fail(Code.TOOL_FAILED, f"tool {name!r} raised", error)
            result = transcript.add_result(transcript.clean(text), is_error=isinstance(output, ToolError), parts=parts)
            yield events.ToolFinished(self.run_id, frame.agent.id, result)
        return Trigger.READY

    def _hand_off(self) -> Step:
        frame, target = self._frame, self._reviewed[0]["target"]
        if failure := (yield from self._exit()):
            return self._fail(Code.HOOK_FAILED, "its exit hook raised", failure)
        frame.transcript.add_result(f"Handed off to {target}.")
        source, frame.agent = frame.agent, self._topology.agents[target]
        yield events.HandedOff(self.run_id, source.id, target)
        return Trigger.READY

    def _delegate(self) -> Step:
        parent, arguments = self._frame, self._reviewed[0]
        task = parent.transcript.clean(arguments["task"])
        yield events.DelegateStarted(self.run_id, parent.agent.id, arguments["target"], task)
        try:
            context = parent.context.copy(secrets=False, redactor=self.redactor)
        except InvalidInputError as error:
            return self._fail(Code.INVALID_INPUT, str(error))
        # A visible value may quote a secret, as a connection string does.
        if self.redactor:
            for values in (context.public, context.internal):
                for key, value in values.items():
                    shown = repr(value)
                    if self.redactor.text(shown) != shown:
                        values[key] = self.redactor.value(value)
        self._parents.append(parent)
        target = self._topology.agents[arguments["target"]]
        self._frame = _Frame(target, Transcript(self.redactor), context, parent.options.for_delegate(), task)
        self._frame.transcript.add_user(task)
        return Trigger.READY

    def _give_answer(self) -> Step:
        child = self._frame
        if failure := (yield from self._exit()):
            return self._fail(Code.HOOK_FAILED, "its exit hook raised", failure)
        if not self._parents:
            return Trigger.READY
        self._frame = parent = self._parents.pop()
        answer, stop, limit = self._answer, self._stop, self._limits.delegate_bytes
        self._delegates.append(DelegateAnswer(child.agent.id, child.task, answer, stop))
        if stop.whole:
            result = parent.transcript.add_result(cut_to_fit(answer, limit))
        else:
            result = parent.transcript.add_result(marked_to_fit(answer, stop, limit), is_error=True)
        yield events.DelegateFinished(self.run_id, parent.agent.id, child.agent.id, answer, result, stop)
        return Trigger.RETURN_TO_PARENT

    def _unwind(self) -> Step:
        """Leave every agent, innermost first. The first failure stands, whatever happens on the way."""
        for frame in (self._frame, *reversed(self._parents)):
            if frame.entered:
                self._frame = frame
                with suppress(Cancel):
                    yield from self._exit()
        return Trigger.CANCEL if self._failure.code is Code.CANCELLED else Trigger.FAILURE

    def _exit(self) -> Generator[Effect, Any, BaseException | None]:
        frame = self._frame
        frame.entered = False
        failure = yield from self._hook(frame.agent.on_exit)
        yield events.AgentExited(self.run_id, frame.agent.id)
        return failure

    def _hook(self, hook: Hook | None) -> Generator[Effect, Any, BaseException | None]:
        if hook:
            try:
                yield RunHook(hook, self._frame.context)
            except (Exception, Cancel) as error:
                return error
            finally:
                self._learn_secrets()
        return None

    def _learn_secrets(self) -> None:
        """Take in the secrets that a tool or hook has set, and hide a new one in all that the run has kept so far."""
        if not self.redactor.learn(self._frame.context.secrets):
            return
        hide = self.redactor.text
        for frame in (self._frame, *self._parents):
            frame.transcript.clean_again()
            frame.instructions, frame.task = hide(frame.instructions), hide(frame.task)
        answer, reader = self._answer, self._frame.options.reader(self._frame.agent.id)
        self._answer = hide(self._frame.transcript.clean_json(answer) if reader else answer)
        if reader and self._answer != answer:
            self._output = None
            with suppress(Exception):  # With the secret hidden it may no longer fit, and then there is no output.
                self._output = reader.read(self._answer)
        self._delegates = [replace(each, task=hide(each.task), answer=hide(each.answer)) for each in self._delegates]

    def _fail(self, code: Code, detail: str, cause: BaseException | None = None) -> Trigger:
        if isinstance(cause, Cancel):
            code, detail, cause = Code.CANCELLED, "the caller cancelled the run", None
        elif cause and code is not Code.MODEL_TIMEOUT:
            detail = f"{detail} {type(cause).__name__}: {cause}"
        self._top.transcript.close_open_calls()
        self._failure = _Failure(code, detail, self._frame.agent.id, cause)
        return Trigger.CANCEL if code is Code.CANCELLED else Trigger.FAILURE

    def _conclude(self) -> events.RunEnded:
        top = self._top
        history, delegates = tuple(top.transcript.messages), tuple(self._delegates)
        usage = self._usage
        if self.state is State.COMPLETED:
            self.outcome = RunResult(
                self._answer,
                self.run_id,
                top.agent.id,
                self._stop,
                usage,
                history,
                delegates,
                top.context,
                self._output,
            )
            return events.RunCompleted(self.run_id, top.agent.id, history, self._answer, self._stop)
        failure = self._failure
        self.outcome = error = RunError(
            failure.code,
            top.transcript.clean(failure.detail),
            failure.agent,
            self.run_id,
            top.agent.id,
            history,
            transient=failure.code is Code.MODEL_TIMEOUT,
            context=top.context,
            usage=usage,
            delegates=delegates,
        )
        if failure.code is Code.MODEL_FAILED:
            error.transient = getattr(failure.cause, "transient", False)
            if isinstance(failure.cause, GatewayError):
                error.retry_after = failure.cause.retry_after
        error.__cause__ = self.redactor.error(failure.cause) if failure.cause else None
        if self.state is State.CANCELLED:
            return events.RunCancelled(self.run_id, top.agent.id, history)
        return events.RunFailed(self.run_id, error.agent, history, error.code, error.detail)

    _WORK: ClassVar[dict[State, Callable[["Machine"], Step]]] = {
        State.STARTING: _start,
        State.ENTERING: _enter,
        State.ASKING: _ask,
        State.CORRECTING: _correct,
        State.USING_TOOLS: _use_tools,
        State.HANDING_OFF: _hand_off,
        State.DELEGATING: _delegate,
        State.ANSWERING: _give_answer,
        State.UNWINDING: _unwind,
    }


def _add_prompt(transcript: Transcript, prompt: Prompt | None) -> None:
    if prompt is None:
        if not transcript.messages or transcript.messages[-1].role == "assistant":
            raise InvalidInputError("there is nothing to answer: give a prompt")
        return
    message = UserMessage.of(prompt)
    if not message.parts and not message.text.strip():
        raise InvalidInputError("the prompt must be text that is not blank, or have media")
    transcript.add_user(message.text, message.parts)


def _with_clean_json(reply: ModelReply, transcript: Transcript) -> tuple[Part, ...]:
    if (text := transcript.clean_json(reply.text)) == reply.text:
        return reply.parts
    return (*(part for part in reply.parts if part.kind == "reasoning"), Text(text), *reply.calls)
