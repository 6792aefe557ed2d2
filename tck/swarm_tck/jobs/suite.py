"""The suite for a job subject: each case gets a fresh queue."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from swarm_tck.checks import CheckSuite
from swarm_tck.jobs import JobMode, JobSetup, JobSubject, chains, schedules, troubles
from swarm_tck.jobs.desk import Desk
from swarm_tck.runner import KitTool
from swarm_tck.scenarios.shorthand import LOOKUP

_MODES = {
    "fast": JobMode(["model-fast"]),
    "balanced": JobMode(["model-first", "model-second"]),
    "strict": JobMode(["model-strict"], json.loads),
}


class JobSuite(CheckSuite[Desk]):
    areas = ("JOB",)
    checks = (*schedules.check.found, *chains.check.found, *troubles.check.found)
    slowness = 4
    subject: JobSubject

    def play(self, function: Callable[[Desk], Any], loop: asyncio.AbstractEventLoop) -> None:
        loop.run_until_complete(self._play(function))

    async def _play(self, function: Callable[[Desk], Any]) -> None:
        tool_runs: list[dict[str, Any]] = []

        def lookup(arguments: dict[str, Any], context: object) -> str:
            tool_runs.append(arguments)
            return "The record was found."

        tools = [KitTool(LOOKUP.name, LOOKUP.description, dict(LOOKUP.parameters), lookup)]
        async with self.subject.assemble(self.built, JobSetup(_MODES, tools, troubles.RETRIES)) as runner:
            desk = Desk(self.subject, runner, self.board, self.settings.patience, tool_runs)
            self.board.lines, self.board.answer = [], desk.answer
            await function(desk)
