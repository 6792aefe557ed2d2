"""Hosts a subject of any kind: its mock provider, its thread, its network guard, and what its `build` gave."""

import asyncio
import os
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from inspect import isroutine
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

from swarm_tck._util.errors import KitError, unknown
from swarm_tck._util.python_source import public_name
from swarm_tck.harness.command.gateway import CommandGateway
from swarm_tck.harness.command.process import Process
from swarm_tck.harness.environment import variables_for
from swarm_tck.harness.gateway import note_library_call
from swarm_tck.harness.guard import Guard
from swarm_tck.harness.proxy import is_listening, lacks_of_front, proxy_client
from swarm_tck.harness.worker import HangError, Worker
from swarm_tck.model.lacks import LACKS, OF_ANY_BRIDGE, Lack
from swarm_tck.profiles import profile_for
from swarm_tck.server.http import Listener
from swarm_tck.server.provider import API_KEY, MockProvider, Source
from swarm_tck.subjects.base import Endpoint, Subject
from swarm_tck.subjects.bridges import bridge_for
from swarm_tck.subjects.conversation import CommandSubject, GatewaySubject, ProxySubject, RuntimeSubject
from swarm_tck.subjects.fanout import FanoutSubject
from swarm_tck.subjects.jobs import JobSubject

T = TypeVar("T")
_ADDRESS = re.compile(r"^http://127\.0\.0\.1:\d+")
STARTUP_FACTOR = 6  # Building and the first call pay for lazy imports.


class Harness:
    def __init__(self, subject: Subject, timeout: float, source: Source, model: str = "") -> None:
        """`timeout` is the seconds that the subject has for one way of one case."""
        self.subject, self.profile, self.timeout = (
            subject,
            profile_for(subject.dialect, subject.provider, subject.model),
            timeout,
        )
        self.grace = timeout / 5
        """How long the provider waits for something that a correct subject does at once."""
        self.provider = MockProvider(self.profile, self.grace, source)
        self._listener = Listener(self.provider)
        base_url = f"http://127.0.0.1:{self._listener.port}{self.profile.base_path}"
        self.endpoint = Endpoint(base_url, API_KEY, model or self.profile.model, subject.dialect, self.profile.name)
        # A proxy listens on a port of its own choice.
        own = "localhost" if isinstance(subject, ProxySubject) else f"localhost:{self._listener.port}"
        self.guard = Guard([*subject.allow, own])
        self.built: Any = None
        self.lacks: frozenset[Lack] = frozenset()
        self.built_as = ""
        self.versions: dict[str, str] = {}
        """Those that a command has reported."""
        self._started = ExitStack()
        self._front: Endpoint | None = None
        self._worker: Worker | None = None

    def call(self, task: Callable[[asyncio.AbstractEventLoop], T], *, factor: int = 1) -> T:
        """Run a task on the subject's thread, within a multiple of the timeout."""
        worker = self.worker()
        try:
            result = worker.call(partial(task, worker.loop), self.timeout * factor)
            if isinstance(self.built, CommandGateway):
                self.built.process.check()
            if self._front and not is_listening(self._front):
                raise KitError(f"the proxy is not listening at {self._front.base_url}. It may have crashed")
        except (HangError, KitError):
            self._discard()  # What was built may be stuck or dead, so the next case builds anew.
            raise
        except (SystemExit, GeneratorExit) as error:
            raise KitError(f"the subject raised {error!r}: it must not end the process") from None
        finally:
            fault, self.provider.fault = self.provider.fault, None
        if fault:
            raise fault
        return result

    @contextmanager
    def surrounding(self) -> Iterator[None]:
        """Guard the network, and set any environment variables, for the time of one case."""
        variables = patch.dict(os.environ, variables_for(self.endpoint))
        with variables if self.subject.use_environment else nullcontext(), self.guard.watching():
            yield

    def close(self) -> None:
        self._discard()
        self._listener.close()

    def worker(self) -> Worker:
        """Give the subject's thread. Build the subject first if need be."""
        if self._worker:
            return self._worker
        worker, seconds = Worker(), self.timeout * STARTUP_FACTOR
        try:
            self.built = worker.call(self._make, seconds)
        except HangError:
            raise KitError(f"`build` did not return within {seconds:g} s") from None
        except (Exception, SystemExit) as error:
            worker.close()
            if isinstance(error, KitError):
                raise
            raise KitError(f"`build` raised. It is called once, with an Endpoint.\n{traced(error)}") from None
        self._worker = worker
        return worker

    def _make(self) -> object:
        subject = self.subject
        if isinstance(subject, CommandSubject):
            command = CommandGateway(Process(subject.command, subject.cwd), self.endpoint, subject.startup_timeout)
            self.lacks, self.versions = frozenset(command.lacks), command.versions
            return command
        if isinstance(subject, ProxySubject):
            gateway, self._front = proxy_client(subject, self.endpoint, self._started)
            self.lacks = lacks_of_front(subject)
            return gateway
        assert isinstance(subject, GatewaySubject | RuntimeSubject | FanoutSubject | JobSubject)
        built = subject.build(self.endpoint)
        if isinstance(subject, GatewaySubject) and not isinstance(built, type) and (bridge := bridge_for(built)):
            self.built_as = _described(built, self.endpoint)
            built = bridge.load()(built, self.endpoint.model)
            built.observer, built.build_again = note_library_call, partial(subject.build, self.endpoint)
            self.lacks = OF_ANY_BRIDGE | _checked_lacks(getattr(built, "lacks", ()))
        return built

    def _discard(self) -> None:
        worker, built, self._worker, self.built = self._worker, self.built, None, None
        if isinstance(built, CommandGateway):
            built.process.close()
        elif worker and isinstance(self.subject, JobSubject) and self.subject.stop:
            self.subject.stop(built)
        if worker:
            worker.close()
        self._started.close()


def _described(built: Any, endpoint: Endpoint) -> str:
    """Say what a reader needs in order to build the same. Other settings are left out, since they may be secret."""
    thing = built.func if isinstance(built, partial) else built
    name = public_name(thing if isroutine(thing) else type(thing))
    what = f"The function is {name}" if isroutine(thing) else f"`model` is a {name}"
    lines = [f"# {what}, for the model {endpoint.model!r}."]
    for keyword, value in built.keywords.items() if isinstance(built, partial) else ():
        if isinstance(value, str) and (value.endswith(endpoint.model) or value.startswith(endpoint.base_url)):
            lines.append(f"# Each call also has {keyword}={_ADDRESS.sub('ADDRESS', value)!r}.")
    return "\n".join(lines)


def _checked_lacks(names: Collection[Any]) -> frozenset[Lack]:
    if misspelt := sorted(set(names) - LACKS.keys()):
        raise unknown("name in `lacks`,", misspelt[0], LACKS)
    return frozenset(names)


def traced(error: BaseException) -> str:
    """Give the error with the subject's own frames, and none of the kit's."""
    kit = Path(__file__).parents[1]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if kit not in Path(frame.filename).parents]
    own = [frame for frame in frames if not {"concurrent", "contextlib.py"} & set(Path(frame.filename).parts)]
    return "".join([*traceback.format_list(own[-4:]), *traceback.format_exception_only(error)]).rstrip()


def check_glue(error: object, assemble: Callable[..., object]) -> None:
    """Raise KitError for an exception that is a slip in the user's glue, and so says nothing about their runtime."""
    if not isinstance(error, ImportError | NameError | AttributeError | TypeError) or not error.__traceback__:
        return
    glue = getattr(sys.modules.get(getattr(assemble, "__module__", "")), "__file__", None)
    raised_in = traceback.extract_tb(error.__traceback__)[-1].filename
    # A framework may raise the last two itself, so they count only if they come straight from the glue's file.
    if isinstance(error, ImportError | NameError) or raised_in == glue:
        raise KitError(f"the subject's glue raised.\n{traced(error)}")
