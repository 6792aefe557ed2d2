"""The kit's end of the protocol, as an async gateway."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Literal

from swarm_runtime import GatewayError, ModelReply, ModelRequest
from swarm_tck.harness.command import protocol
from swarm_tck.harness.command.process import Process
from swarm_tck.harness.gateway import note_library_call
from swarm_tck.subjects.base import Endpoint

_log = logging.getLogger("standard error")  # where the judge looks for keys and secrets


class CommandGateway:
    def __init__(self, process: Process, endpoint: Endpoint, startup_timeout: float) -> None:
        self.process = process
        self._ids = count(1)
        answers: SimpleQueue[protocol.Said | None] = SimpleQueue()
        process.listeners[0] = answers.put
        process.send(protocol.Start(endpoint=endpoint))
        ready = None
        with suppress(Empty):
            ready = None if process.fault else answers.get(timeout=startup_timeout)
        if not isinstance(ready, protocol.Ready):
            silence = f"did not answer `start` with `ready` within {startup_timeout:g} s. Flush after each line"
            process.fault = process.fault or (f"answered `start` with {ready!r}" if ready else silence)
            try:
                process.check()
            finally:
                process.close()
        else:
            self.features, self.lacks, self.versions = ready.features, ready.lacks, ready.versions
            for method in {"complete", "stream"} - set(ready.methods):
                setattr(self, f"a{method}", None)

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        async with aclosing(self._ask("complete", request)) as pieces:
            return [piece async for piece in pieces if isinstance(piece, ModelReply)][-1]

    def astream(self, request: ModelRequest) -> AsyncGenerator[str | ModelReply, None]:
        return self._ask("stream", request)

    async def _ask(
        self, method: Literal["complete", "stream"], request: ModelRequest
    ) -> AsyncGenerator[str | ModelReply, None]:
        call, loop, process = next(self._ids), asyncio.get_running_loop(), self.process
        answers: asyncio.Queue[protocol.Said | None] = asyncio.Queue()

        def pass_on(said: protocol.Said | None) -> None:
            with suppress(RuntimeError):  # the loop has been given up
                loop.call_soon_threadsafe(answers.put_nowait, said)

        process.listeners[call] = pass_on
        tools = [
            protocol.ToolDefinition(name=t.name, description=t.description, parameters=dict(t.parameters))
            for t in request.tools
        ]
        fields = {"instructions": request.instructions, "messages": request.messages, "timeout": request.timeout}
        process.send(
            protocol.Ask.model_construct(None, type=method, id=call, tools=tools, options=request.options, **fields)
        )
        said = None
        try:
            while not process.fault and isinstance(said := await answers.get(), protocol.TextPiece):
                yield said.text
        finally:
            del process.listeners[call]
            if not isinstance(said, protocol.Reply | protocol.Error):
                process.send(protocol.Cancel(id=call))
            if printed := process.new_stderr():
                _log.info(printed)
        if isinstance(said, protocol.Reply | protocol.Error) and said.library:
            note_library_call(said.library)
        if isinstance(said, protocol.Error):
            raise GatewayError(said.message, **said.model_dump(include={"transient", "kind", "status", "retry_after"}))
        if not isinstance(said, protocol.Reply):
            raise GatewayError("the command failed")
        yield ModelReply(said.parts, said.stop, said.usage)
