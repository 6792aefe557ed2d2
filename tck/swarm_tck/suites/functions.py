"""The base of the suites whose cases are functions."""

import asyncio
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from swarm_tck._util.errors import KitError
from swarm_tck._util.text import short
from swarm_tck.cases.functions import FunctionCase, MismatchError, UnsupportedError
from swarm_tck.harness.host import Harness, check_glue, traced
from swarm_tck.harness.worker import HangError
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.server.callback import CallbackSource
from swarm_tck.server.provider import API_KEY
from swarm_tck.subjects.fanout import FanoutSubject
from swarm_tck.subjects.jobs import JobSubject
from swarm_tck.suites.base import Case, Suite

F = TypeVar("F")


class FunctionSuite(Suite, Generic[F]):
    functions: ClassVar[Sequence[FunctionCase[Any]]]
    slowness: ClassVar[int] = 2
    """How many times the timeout a case may take."""

    @abstractmethod
    def call(self, function: Callable[[F], Any], loop: asyncio.AbstractEventLoop) -> None:
        """Run one case, on the subject's thread."""

    def list_cases(self) -> list[Case]:
        return [Case(each.id, each.about, [each.requirement], partial(self._run, each)) for each in self.functions]

    def make_harness(self) -> Harness:
        self.model = CallbackSource(self.profile)
        self.harness = Harness(self.subject, self.settings.timeout, self.model)
        return self.harness

    def start(self) -> None:
        self.harness.worker()

    def _run(self, case: FunctionCase[F]) -> CaseResult:
        self.model.refused.clear()
        try:
            self.harness.call(partial(self.call, case.function), factor=self.slowness)
            return CaseResult(id=case.id, verdict="pass", exercised=[case.requirement])
        except UnsupportedError as reason:
            left_out = {case.requirement: str(reason)}
            return CaseResult(id=case.id, verdict="unsupported", reason=str(reason), left_out=left_out)
        except MismatchError as error:
            found = error
        except HangError:
            seconds = self.settings.timeout * self.slowness
            found = MismatchError("the case", "an end", f"still going after {seconds:g} s")
        except KitError:
            raise
        except Exception as error:
            assert isinstance(self.subject, FanoutSubject | JobSubject)
            check_glue(error, self.subject.assemble)
            found = MismatchError("the subject", "no exception", traced(error).splitlines()[-1])
        if self.model.refused:
            raise KitError(f"the subject sent a request that the provider would refuse: {self.model.refused[0]}")
        sides = (short(str(side).replace(API_KEY, "[secret:api key]")) for side in (found.expected, found.seen))
        violation = Violation.of(found.requirement or case.requirement, found.where, *sides)
        violation.differences = [re.sub(r"\d+", "N", short(found.where, 80))]
        violation.symptom = f"{violation.requirement} is broken"
        return CaseResult(id=case.id, verdict="fail", violations=[violation])
