"""A gateway in any language: a command that speaks JSON lines on its standard input and output."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from swarm_tck.command.gateway import CommandGateway
from swarm_tck.command.process import Process
from swarm_tck.errors import KitError
from swarm_tck.subjects import GatewaySubject


class CommandSubject(GatewaySubject):
    def __init__(
        self,
        *,
        name: str,
        dialect: str,
        command: Sequence[str | PathLike[str]],
        cwd: str | PathLike[str] | None = None,
        retries: int | None = None,
        startup_timeout: float = 20.0,
    ) -> None:
        if isinstance(command, str) or not command:
            raise KitError(f'command must be a list of arguments, such as ["node", "gateway.mjs"], not {command!r}')
        super().__init__(
            name=name,
            dialect=dialect,
            build=lambda endpoint: CommandGateway(Process(command, cwd), endpoint, startup_timeout),
            retries=retries,
        )

    def check_built(self, built: Any) -> None:
        built.process.check()

    def release(self, built: Any) -> None:
        built.process.close()
