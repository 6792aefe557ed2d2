"""Suites whose cases are functions, for what is no conversation: fan-out and jobs."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from swarm_tck.dialects import dialect_named
from swarm_tck.endpoint import Listener, shared_server
from swarm_tck.errors import KitError
from swarm_tck.provider import API_KEY
from swarm_tck.report import CaseResult
from swarm_tck.stage import build_on_worker, traced
from swarm_tck.subjects import Endpoint, Subject
from swarm_tck.suite import Case, Settings, Suite
from swarm_tck.switchboard import Switchboard
from swarm_tck.telling import violation
from swarm_tck.wording import short
from swarm_tck.worker import HangError, Worker

B = TypeVar("B")


class BrokenError(Exception):
    def __init__(self, where: str, expected: object, seen: object, requirement: str = "") -> None:
        self.where, self.expected, self.seen, self.requirement = where, expected, seen, requirement


class LeftOutError(Exception):
    """The subject lacks what the case needs."""


def same(where: str, expected: object, seen: object, requirement: str = "") -> None:
    """By default a difference breaks the first requirement that the case covers."""
    if expected != seen:
        raise BrokenError(where, expected, seen, requirement)


@dataclass(frozen=True, slots=True)
class Check(Generic[B]):
    id: str
    about: str
    covers: Sequence[str]
    function: Callable[[B], Any]


@dataclass(slots=True)
class Checks(Generic[B]):
    """A decorator that collects cases. A function's name gives its id, and its docstring what it is about."""

    area: str
    found: list[Check[B]] = field(default_factory=list)

    def __call__(self, *covers: str) -> Callable[[Callable[[B], Any]], None]:
        return lambda function: self.found.append(
            Check(f"{self.area}/{function.__name__.replace('_', '-')}", function.__doc__ or "", covers, function)
        )


class CheckSuite(Suite, Generic[B]):
    checks: ClassVar[Sequence[Check[Any]]]
    slowness: ClassVar[int] = 2
    """How many times the timeout a case may take."""

    def __init__(self, subject: Subject, settings: Settings, build: Callable[[Endpoint], Any]) -> None:
        super().__init__(subject, settings)
        self._build = build
        self.board = Switchboard(dialect_named(subject.dialect), settings.patience)
        self.built: Any = None
        self._listener: Listener | None = None
        self._worker: Worker | None = None

    @abstractmethod
    def play(self, function: Callable[[B], Any], loop: asyncio.AbstractEventLoop) -> None:
        """Run one case, on the subject's thread."""

    def list_cases(self) -> list[Case]:
        return [Case(check.id, check.about, check.covers, partial(self._run, check)) for check in self.checks]

    def start(self) -> None:
        self._listener = self._listener or shared_server().listen(self.board)
        self.guard.allow(f"localhost:{self._listener.port}")
        dialect = self.board.dialect
        endpoint = Endpoint(
            f"http://127.0.0.1:{self._listener.port}{dialect.base_path}", API_KEY, dialect.model, dialect.name
        )
        self._worker, self.built = build_on_worker(partial(self._build, endpoint), self.settings)

    def close(self) -> None:
        self._discard()
        if self._listener:
            self._listener.close()

    def _discard(self) -> None:
        if self._worker:
            self.subject.release(self.built)
            self._worker.close()
        self._worker = None

    def _run(self, check: Check[B]) -> CaseResult:
        if not self._worker:
            self.start()
        assert self._worker
        self._worker.timeout = self.settings.timeout * self.slowness
        result = CaseResult(id=check.id, verdict="pass", covers=list(check.covers))
        self.board.refused.clear()
        try:
            self._worker.call(partial(self.play, check.function, self._worker.loop))
            result.exercised = result.covers
            return result
        except LeftOutError as reason:
            result.verdict, result.reason = "unsupported", str(reason)
            result.left_out = dict.fromkeys(check.covers, result.reason)
            return result
        except BrokenError as error:
            broken = error
        except HangError:
            broken = BrokenError("the case", "an end", f"still going after {self._worker.timeout:g} s")
            self._discard()
        except KitError:
            raise
        except Exception as error:
            broken = BrokenError("the subject", "no exception", traced(error).splitlines()[-1])
        if self.board.refused:
            raise KitError(f"the subject sent a request that the provider would refuse: {self.board.refused[0]}")
        sides = (short(str(side).replace(API_KEY, "[secret:api key]")) for side in (broken.expected, broken.seen))
        result.verdict = "fail"
        result.violations = [violation(broken.requirement or check.covers[0], broken.where, *sides)]
        return result
