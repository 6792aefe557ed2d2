"""The suite for a job subject: each case gets a fresh queue."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from swarm_tck.cases.fixtures import LOOKUP
from swarm_tck.cases.jobs import chains, failures, schedules, steering
from swarm_tck.cases.jobs.fixture import JobFixture
from swarm_tck.model.runner import KitTool
from swarm_tck.subjects.jobs import JobMode, JobSetup, JobSubject
from swarm_tck.suites.functions import FunctionSuite

_MODES = {
    "fast": JobMode(["model-fast"]),
    "balanced": JobMode(["model-first", "model-second"]),
    "strict": JobMode(["model-strict"], json.loads),
}


class JobSuite(FunctionSuite[JobFixture]):
    areas = ("JOB",)
    functions = (*schedules.case.found, *chains.case.found, *failures.case.found, *steering.case.found)
    slowness = 4
    subject: JobSubject

    def call(self, function: Callable[[JobFixture], Any], loop: asyncio.AbstractEventLoop) -> None:
        loop.run_until_complete(self._call(function))

    async def _call(self, function: Callable[[JobFixture], Any]) -> None:
        tool_runs: list[dict[str, Any]] = []

        def lookup(arguments: dict[str, Any], context: object) -> str:
            tool_runs.append(arguments)
            return "The record was found."

        tools = [KitTool(LOOKUP.name, LOOKUP.description, dict(LOOKUP.parameters), lookup)]
        async with self.subject.assemble(self.harness.built, JobSetup(_MODES, tools, failures.RETRIES)) as runner:
            fixture = JobFixture(self.subject, runner, self.model, self.harness.grace, tool_runs)
            self.model.arrivals, self.model.answer = [], fixture.answer
            await function(fixture)
