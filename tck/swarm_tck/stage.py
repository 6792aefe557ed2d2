"""A built subject with its endpoint and its thread, ready to play trials."""

import threading
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from hashlib import blake2s
from pathlib import Path
from typing import Any

from swarm_tck.dialects import dialect_named, dialect_of
from swarm_tck.endpoint import shared_server
from swarm_tck.errors import KitError
from swarm_tck.judge.hearing import ending
from swarm_tck.judge.leaks import watches_key
from swarm_tck.play import overheard, play
from swarm_tck.provider import API_KEY, Provider
from swarm_tck.record import Record
from swarm_tck.scenario import Agent, Reply, Run, Scenario, Way
from swarm_tck.subjects import Endpoint, RuntimeSubject
from swarm_tck.suite import Settings
from swarm_tck.trial import Trial
from swarm_tck.worker import HangError, Worker

_GREETING = Scenario(id="greeting", agents=[Agent(id="greeter")], runs=[Run(replies=[Reply(text="Hello.")])])
_STARTUP_FACTOR = 6  # building and the first call pay for lazy imports


class Stage:
    def __init__(self, subject: RuntimeSubject, settings: Settings, model: str = "") -> None:
        self.subject = subject
        self.dialect = dialect_named(subject.dialect)
        self.provider = Provider(self.dialect, settings.patience)
        self.ways: list[Way] = []
        self._settings = settings
        self._listener = shared_server().listen(self.provider)
        self.port = self._listener.port
        base_url = f"http://127.0.0.1:{self.port}{self.dialect.base_path}"
        self.endpoint = Endpoint(base_url, API_KEY, model or self.dialect.model, self.dialect.name)
        self._worker: Worker | None = None
        self._built: Any = None
        self._plays: Counter[str] = Counter()
        self._first_threads: set[str] = set()

    def start(self) -> None:
        """Build the subject, and see that a greeting reaches the endpoint."""
        worker = self._build()
        self.subject.check_built(self._built)
        try:
            runner = worker.call(lambda: self.subject.assemble(self._built, self.trial(_GREETING, "sync").setup()))
        except Exception as error:
            raise KitError(f"no swarm can be made of what `build` gave. {traced(error)}") from None
        self.ways = self.subject.ways(self._built, runner)
        trial = self.trial(_GREETING, self.ways[0])
        try:
            self.play(trial, watch_threads=True)
        except HangError:
            if not trial.current.exchanges:
                raise KitError(f"the subject hung, and never called the endpoint. {self._where_to_send()}") from None
        finally:
            self.provider.close(trial)
        if trial.fault:
            raise trial.fault
        self._first_threads = trial.new_threads
        if not trial.current.exchanges:
            raise KitError(self._why_unheard(trial.current))
        if self._worker:
            self._worker.timeout = self._settings.timeout

    def trial(self, scenario: Scenario, way: Way) -> Trial:
        # The same in every process, so that cassettes and failures repeat, but never the same twice in one.
        self._plays[key := f"{scenario.id} {way}"] += 1
        token = blake2s(f"{key} {self._plays[key]}".encode(), digest_size=4).hexdigest()
        return Trial(scenario, way, self.dialect, token, self.subject.handoff, self.subject.delegate)

    def play(self, trial: Trial, *, watch_threads: bool = False, linger: float = 0.0) -> None:
        """The trial stays open, to be charged with what comes late, until the caller closes it on the provider."""
        self.provider.open(trial)
        if self._worker is None:
            self._build().timeout = self._settings.timeout
        assert self._worker
        self.provider.on_request = self._thread_watch(trial) if watch_threads else lambda record: None
        listening = trial.scenario.secrets() or watches_key(trial.scenario)
        assemble = partial(self.subject.assemble, self._built)
        try:
            with overheard(trial.logs) if listening else nullcontext():
                self._worker.call(partial(play, trial, assemble, self._worker.loop, linger))
            self.subject.check_built(self._built)
        except (HangError, KitError):
            self._discard()  # what was built may be stuck or dead, so the next trial builds anew
            raise
        except (SystemExit, GeneratorExit) as error:
            raise KitError(f"the subject raised {error!r}: it must not end the process") from None
        self.provider.on_request(trial.current)

    def close(self) -> None:
        self._discard()
        self._listener.close()

    def _discard(self) -> None:
        worker, built, self._worker, self._built = self._worker, self._built, None, None
        if built is not None:
            self.subject.release(built)
        if worker:
            worker.close()

    def _build(self) -> Worker:
        self._worker, self._built = build_on_worker(partial(self.subject.build, self.endpoint), self._settings)
        return self._worker

    def _thread_watch(self, trial: Trial) -> Callable[[Record], None]:
        before = set(threading.enumerate())
        trial.new_threads |= self._first_threads  # a pool starts its threads on first use, and keeps them
        return lambda record: trial.new_threads.update(t.name for t in threading.enumerate() if t not in before)

    def _why_unheard(self, record: Record) -> str:
        for stray in self.provider.strays:
            if other := dialect_of(stray):
                return (
                    f"the subject called {stray.path}, which is the {other.name} dialect, but it declares "
                    f'{self.dialect.name}. Declare dialect="{other.name}", or make it call the other API.'
                )
        if self.provider.strays:
            stray = self.provider.strays[-1]
            wanted = f"no path of {self.dialect.name}: one must end in {self.dialect.path}"
            return f"the subject called {stray.path}, {wanted}. {self._where_to_send()}"
        ended = ending(record.outcome) if record.outcome else "no outcome"
        return f"the subject never called the endpoint. {self._where_to_send()}\nThe run ended with {ended}"

    def _where_to_send(self) -> str:
        return f"Send requests to `endpoint.base_url` ({self.endpoint.base_url}), as the official SDK would."


def build_on_worker(build: Callable[[], Any], settings: Settings) -> tuple[Worker, Any]:
    worker = Worker(settings.timeout * _STARTUP_FACTOR)
    try:
        return worker, worker.call(build)
    except HangError:
        raise KitError(f"`build` did not return within {worker.timeout:g} s") from None
    except (Exception, SystemExit) as error:
        worker.close()
        if isinstance(error, KitError):
            raise
        raise KitError(f"`build` raised. It is called once, with an Endpoint.\n{traced(error)}") from None


def traced(error: BaseException) -> str:
    """The error with the subject's own frames, and none of the kit's."""
    kit = Path(__file__).parent
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if kit not in Path(frame.filename).parents]
    own = [frame for frame in frames if "concurrent" not in Path(frame.filename).parts]
    return "".join([*traceback.format_list(own[-4:]), *traceback.format_exception_only(error)]).rstrip()
