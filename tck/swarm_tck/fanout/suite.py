"""The suite for a fan-out subject: each case is played in each way of stepping that the subject has."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from swarm_tck.checks import BrokenError, CheckSuite
from swarm_tck.errors import KitError
from swarm_tck.fanout import FanoutAgent, FanoutSetup, FanoutSubject, RouterSetup, routing, scheduling
from swarm_tck.fanout.bench import Bench

_WAYS: tuple[Literal["step", "astep"], ...] = ("step", "astep")


class FanoutSuite(CheckSuite[Bench]):
    areas = ("FANOUT",)
    checks = (*scheduling.check.found, *routing.check.found)
    subject: FanoutSubject

    @cached_property
    def _ways(self) -> list[Literal["step", "astep"]]:
        runner = self.subject.assemble(
            self.built, FanoutSetup([FanoutAgent("one", "", "", str)], RouterSetup("static"))
        )
        if ways := [way for way in _WAYS if getattr(runner, way, None)]:
            return ways
        raise KitError(f"`assemble` gave a {type(runner).__name__}, with neither `step` nor `astep`")

    def play(self, function: Callable[[Bench], None], loop: asyncio.AbstractEventLoop) -> None:
        for way in self._ways:
            try:
                function(Bench(self.subject, self.built, self.board, loop, way, self.settings.patience))
            except BrokenError as broken:
                broken.where += f" [{way}]"
                raise
