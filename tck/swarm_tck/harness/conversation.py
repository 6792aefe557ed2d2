"""Runs scenarios on a gateway or a runtime, and gives their traces."""

import asyncio
import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from hashlib import blake2s
from inspect import isasyncgenfunction, iscoroutinefunction
from types import FrameType
from typing import Any

from swarm_runtime import InvalidInputError
from swarm_runtime.features import declared_features
from swarm_tck._util.errors import KitError
from swarm_tck.dialects import dialect_of
from swarm_tck.harness import backoff
from swarm_tck.harness.execution import Execution, wait_for_late_work
from swarm_tck.harness.gateway import GATEWAY_METHODS, SingleCall, WatchedGateway
from swarm_tck.harness.host import STARTUP_FACTOR, Harness, check_glue, traced
from swarm_tck.harness.logs import captured
from swarm_tck.harness.reference import KitBridge, ReferenceRunner
from swarm_tck.harness.worker import HangError
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.runner import RUNNER_METHODS, Setup
from swarm_tck.model.scenario import Agent, Reply, Run, Scenario, Way
from swarm_tck.model.trace import GatewayFacts, Trace
from swarm_tck.profiles import profile_for, profiles_on
from swarm_tck.profiles.base import Profile
from swarm_tck.server.provider import API_KEY, Answer, Received
from swarm_tck.server.script import Cassette, Script, ScriptSource
from swarm_tck.subjects.conversation import ConversationSubject, RuntimeSubject

_GREETING = Scenario(id="greeting", agents=[Agent(id="greeter")], runs=[Run(replies=[Reply(text="Hello.")])])
_HANDOVERS = (ThreadPoolExecutor.submit.__code__, asyncio.run_coroutine_threadsafe.__code__)
_OPTIONS_REMEMBERED = 200


class ConversationHarness(Harness):
    subject: ConversationSubject

    def __init__(self, subject: ConversationSubject, timeout: float, model: str = "") -> None:
        self.scripts = ScriptSource(profile_for(subject.dialect, subject.provider, subject.model))
        super().__init__(subject, timeout, self._answer, model)
        self.ways: list[Way] = []
        self.gateway = GatewayFacts()
        self._executions: Counter[str] = Counter()
        self._threads_before: set[threading.Thread] | None = None
        self._new_threads: set[str] = set()
        self._first_threads: set[str] = set()

    def start(self) -> None:
        """Build the subject, find its ways of calling, and see that a greeting reaches the provider."""
        self.ways = self.call(lambda loop: self._find_ways(), factor=STARTUP_FACTOR)
        execution = self._execution(_GREETING, self.ways[0])
        try:
            self.execute(execution, is_first=True)
        finally:
            self.scripts.close_all()
        self._first_threads = execution.new_threads
        if others := self._likely_providers(execution.trace()):
            choices = " or ".join(f'provider="{name}"' for name in others)
            raise KitError(
                f"the subject's first request has a path or a key header that {self.profile.label} doesn't take. "
                f"If it is for another provider, declare {choices}. Otherwise see that it takes "
                f"`endpoint.base_url` ({self.endpoint.base_url}) as the official SDK would."
            )
        if not execution.script.current.asked:
            raise KitError(self._why_unheard(execution.trace()))
        if self.subject.kind == "gateway":
            first_request = execution.script.current.asked[0].tries[0].request
            self.gateway = GatewayFacts(
                declared_features(self.built), first_request, lacks=self.lacks, built_as=self.built_as
            )

    def traces(
        self,
        scenario: Scenario,
        ways: Sequence[Way],
        cassette: Cassette | None = None,
        *,
        is_single_call: bool = False,
        is_control: bool = False,
    ) -> list[Trace]:
        """Leave out a way in which the subject asked for what the dialect can't express."""
        executions = []
        try:
            for way in ways:
                executions.append(execution := self._execution(scenario, way))
                execution.script.cassette, execution.script.is_control = cassette, is_control
                execution.is_single_call, execution.gateway = is_single_call, self.gateway
                self.execute(execution)
                self._note_options(execution)
                if execution.hung_after:
                    break
            if "afterwards" in scenario.watch:
                self.call(wait_for_late_work)
        finally:
            self.scripts.close_all()
        return [each.trace() for each in executions if not each.script.inexpressible]

    def execute(self, execution: Execution, *, is_first: bool = False) -> None:
        scenario = execution.script.scenario
        self.worker()  # A subject that must be built again does that before anything is watched.
        self.scripts.open(execution.script)
        self.provider.stored.clear()
        self._new_threads = set()
        self._threads_before = set(threading.enumerate()) if is_first or "threads" in scenario.watch else None
        # Keys get logged on error paths. To capture the logs of every case would slow them all.
        has_failures = any(reply.failure for reply in scenario.replies())
        if "logs" in scenario.watch or scenario.secrets() or has_failures:
            execution.logs = []
        run: Callable[[Any], None] = partial(
            execution.run, partial(self._assemble, is_single_call=execution.is_single_call)
        )
        if "threads" in scenario.watch:
            run = partial(self._noting_handovers, run)
        try:
            with (
                nullcontext() if execution.logs is None else captured(execution.logs),
                backoff.shortened(lambda: execution.script.current.is_backing_off) if has_failures else nullcontext(),
            ):
                self.call(run, factor=STARTUP_FACTOR if is_first else 1)
        except HangError:
            execution.hung_after = self.timeout
            self.scripts.abandon(execution.script)
            return
        self._note_threads()
        # A pool starts its threads on first use and keeps them, so the greeting's threads count too.
        execution.new_threads = self._new_threads | self._first_threads
        if isinstance(self.subject, RuntimeSubject):
            for error in execution.errors():
                check_glue(error, self.subject.assemble)

    def _note_options(self, execution: Execution) -> None:
        for call in (call for log in execution.runs for call in log.calls):
            if (options := call.request.options) and options not in self.gateway.earlier_options:
                earlier = self.gateway.earlier_options[-_OPTIONS_REMEMBERED:]
                self.gateway = replace(self.gateway, earlier_options=(*earlier, options))

    def _noting_handovers(self, run: Callable[[Any], None], loop: asyncio.AbstractEventLoop) -> None:
        """A pool that another subject or a test has started needs no new thread, so watch for work that goes to one."""

        def note(frame: FrameType, event: str, argument: object) -> None:
            if frame.f_code in _HANDOVERS:
                self._new_threads.add(f"the one that {frame.f_code.co_qualname} gives work to")

        earlier = sys.getprofile()
        sys.setprofile(note)
        try:
            run(loop)
        finally:
            sys.setprofile(earlier)

    def _answer(self, received: Received) -> Answer:
        self._note_threads()
        return self.scripts(received)

    def _note_threads(self) -> None:
        if (before := self._threads_before) is not None:
            self._new_threads |= {thread.name for thread in threading.enumerate() if thread not in before}

    def _execution(self, scenario: Scenario, way: Way) -> Execution:
        # A token is the same in every process, so that cassettes and failures repeat, and is never used twice.
        self._executions[key := f"{scenario.id} {way}"] += 1
        token = blake2s(f"{key} {self._executions[key]}".encode(), digest_size=4).hexdigest()
        return Execution(Script(scenario, way, self.profile, token, self.subject))

    def _assemble(self, setup: Setup, *, is_single_call: bool = False) -> object:
        if isinstance(self.subject, RuntimeSubject):
            return self.subject.assemble(self.built, setup)
        gateway = WatchedGateway(self.built)
        if is_single_call:
            return SingleCall(gateway, setup)
        return ReferenceRunner(gateway, setup, self.subject.tools or KitBridge)

    def _find_ways(self) -> list[Way]:
        holder, methods, maker = self.built, GATEWAY_METHODS, "build"
        if isinstance(self.subject, RuntimeSubject):
            try:
                holder = self._assemble(self._execution(_GREETING, "sync").swarm.setup())
            except Exception as error:
                raise KitError(f"no swarm can be made of what `build` gave. {traced(error)}") from None
            methods, maker = RUNNER_METHODS, "assemble"
        else:
            try:
                declared_features(holder)
            except InvalidInputError as error:
                raise KitError(str(error)) from None
        for name in (methods["sync"], methods["stream"]):
            if iscoroutinefunction(method := getattr(holder, name, None)) or isasyncgenfunction(method):
                raise KitError(f"{type(holder).__name__}.{name} is async: name it `a{name}`")
        if ways := [way for way, name in methods.items() if getattr(holder, name, None)]:
            return ways
        message = f"`{maker}` gave a {type(holder).__name__}, with none of the methods {', '.join(methods.values())}"
        raise KitError(message + (", and no bridge is known for its type" if maker == "build" else ""))

    def _likely_providers(self, trace: Trace) -> list[str]:
        """Name the providers that would have taken the first request, if this one didn't."""
        requests = [each.http for run in trace.runs for each in run.exchanges] or self.provider.strays
        if not requests or _takes(self.profile, requests[0]):
            return []
        first, names = requests[0], []
        for other in profiles_on(self.profile.dialect.name):
            # Under that provider the subject would have been given another base URL.
            moved = replace(first, target=other.base_path + first.target.removeprefix(self.profile.base_path))
            # A provider that asks for no key would take any request, which says nothing of the subject.
            takes_any = other.is_authorised(HttpRequest("POST", moved.target), API_KEY)
            if other.path and _takes(other, moved) and not (takes_any and self.profile.serves(first)):
                names.append(other.name)
        return [name for name in names if name in first.headers.get("user-agent", "").lower()] or names

    def _why_unheard(self, trace: Trace) -> str:
        dialect, strays = self.profile.dialect, self.provider.strays
        remedy = f"Send requests to `endpoint.base_url` ({self.endpoint.base_url}), as the official SDK would."
        for stray in strays:
            if (other := dialect_of(stray)) and other is not dialect:
                return (
                    f"the subject called {stray.path}, which is the {other.name} dialect, but it declares "
                    f'{dialect.name}. Declare dialect="{other.name}", or make it call the other API.'
                )
        if strays:
            wanted = self.profile.path or f"one that ends in {dialect.path}"
            return f"the subject called {strays[-1].path}, and the path of {self.profile.label} is {wanted}. {remedy}"
        if trace.hung_after:
            return f"the subject hung, and never called the endpoint. {remedy}"
        ending = traced(trace.refusal) if trace.refusal else trace.runs[0].outcome.ending()
        return f"the subject never called the endpoint. {remedy}\nThe run ended with {ending}"


def _takes(profile: Profile, request: HttpRequest) -> bool:
    return profile.serves(request) and profile.is_authorised(request, API_KEY)
