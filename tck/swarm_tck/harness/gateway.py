"""Watches a gateway at its own boundary, and calls one with no swarm around it."""

import json
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import aclosing, closing, contextmanager
from contextvars import ContextVar
from typing import Any

from swarm_runtime import ModelReply, ModelRequest, Part, UserMessage, load_history
from swarm_runtime.features import declared_features
from swarm_tck.harness.reference import KitBridge
from swarm_tck.model.runner import Job, Outcome, Setup
from swarm_tck.model.scenario import Way
from swarm_tck.model.trace import GatewayCall
from swarm_tck.server.script import Progress

CURRENT_RUN: ContextVar[tuple[Progress, list[GatewayCall]]] = ContextVar("current run")
"""The run that a call belongs to, and the list that takes its calls. Runs may go at the same time."""
_LIBRARY_CALLS: ContextVar[list[object]] = ContextVar("library calls")
GATEWAY_METHODS: dict[Way, str] = {
    "sync": "complete",
    "async": "acomplete",
    "stream": "stream",
    "async-stream": "astream",
}


class WatchedGateway:
    """Passes each call on unchanged, and notes what went in and what came out."""

    def __init__(self, gateway: Any) -> None:
        self._gateway, self.features = gateway, declared_features(gateway)
        vars(self).update({name: None for name in GATEWAY_METHODS.values() if not getattr(gateway, name, None)})

    def complete(self, request: ModelRequest) -> Any:
        with _noting(request) as output:
            output.append(self._gateway.complete(request))
        return output[0]

    async def acomplete(self, request: ModelRequest) -> Any:
        with _noting(request) as output:
            output.append(await self._gateway.acomplete(request))
        return output[0]

    def stream(self, request: ModelRequest) -> Generator[Any, None, None]:
        with _noting(request) as output:
            pieces = self._gateway.stream(request)
            try:
                for piece in pieces:
                    output.append(piece)
                    yield piece
            finally:
                if hasattr(pieces, "close"):
                    pieces.close()

    async def astream(self, request: ModelRequest) -> AsyncGenerator[Any, None]:
        with _noting(request) as output:
            pieces = self._gateway.astream(request)
            try:
                async for piece in pieces:
                    output.append(piece)
                    yield piece
            finally:
                if hasattr(pieces, "aclose"):
                    await pieces.aclose()


@contextmanager
def _noting(request: ModelRequest) -> Iterator[list[Any]]:
    progress, calls = CURRENT_RUN.get()
    first, output = len(progress.asked), list[Any]()
    error: Exception | None = None
    _LIBRARY_CALLS.set(library := list[object]())
    try:
        yield output
        if not any(isinstance(each, ModelReply) for each in output):
            error = TypeError(f"the gateway gave no ModelReply, but {output[-1:]!r:.100}")
    except Exception as raised:
        error = raised
        raise
    finally:
        pieces = tuple(each for each in output if isinstance(each, str))
        reply = next((each for each in output if isinstance(each, ModelReply)), None)
        if reply and (fault := _type_fault(reply)):
            reply, error = None, TypeError(fault)
        exchanges = range(first, len(progress.asked))
        calls.append(GatewayCall(request, exchanges, pieces, reply, None if reply else error, *library[:1]))


def note_library_call(call: object) -> None:
    """A bridge tells the kit how it calls its library."""
    _LIBRARY_CALLS.get([]).append(call)


def _type_fault(reply: ModelReply) -> str:
    """Nothing checks a dataclass as it is made, so a gateway can put anything in one."""
    if not isinstance(reply.parts, tuple | list) or not all(isinstance(part, Part) for part in reply.parts):
        return f"ModelReply.parts must hold Text, Reasoning and ToolCall, not {reply.parts!r:.100}"
    for part in reply.parts:
        for name in ("id", "name", "arguments") if part.kind == "call" else ("text",):
            if not isinstance(value := getattr(part, name), str):
                return f"{type(part).__name__}.{name} must be a str, not {value!r:.100}"
    return ""


class SingleCall:
    """A runner that makes the first request of a one-agent scenario, and nothing more."""

    def __init__(self, gateway: WatchedGateway, setup: Setup) -> None:
        self._gateway, self._agent = gateway, setup.agent(setup.entry)

    def run(self, job: Job) -> Outcome:
        return Outcome(result=self._gateway.complete(self._request(job)))

    async def arun(self, job: Job) -> Outcome:
        return Outcome(result=await self._gateway.acomplete(self._request(job)))

    def stream(self, job: Job) -> Outcome:
        with closing(self._gateway.stream(self._request(job))) as pieces:
            for piece in pieces:
                if self._is_last(job, piece):
                    break
        return Outcome()

    async def astream(self, job: Job) -> Outcome:
        async with aclosing(self._gateway.astream(self._request(job))) as pieces:
            async for piece in pieces:
                if self._is_last(job, piece):
                    break
        return Outcome()

    def _is_last(self, job: Job, piece: object) -> bool:
        if isinstance(piece, str):
            job.on_text(self._agent.id, piece)
        return job.cancelled

    def _request(self, job: Job) -> ModelRequest:
        history = load_history(json.dumps(job.history)) if job.history else ()
        messages = (*history, UserMessage.of(job.message)) if job.message else tuple(history)
        tools = tuple(KitBridge(self._agent.tools).specs())
        options = self._agent.options.updated(job.options)
        return ModelRequest(self._agent.instructions, messages, tools, job.limits.model_timeout, options)
