"""What gateways share, whatever their SDK."""

import asyncio
import re
import socket
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from hashlib import blake2s
from typing import Any, Protocol, TypeVar

from swarm_runtime import GatewayError, ModelReply, Part, Redactor, Stop, Usage
from swarm_runtime.waiting import on_cancel

_Chunk = TypeVar("_Chunk")
_LEGAL_ID = re.compile(r"[A-Za-z0-9_-]+")
_TRANSIENT_STATUSES = (408, 409, 429)


class Accumulator(Protocol):
    """Builds one reply from the events of its stream."""

    def take(self, event: Any) -> str:
        """Read one event, and give the answer text in it."""

    def reply(self) -> ModelReply:
        """Give the whole reply, or raise if the stream stopped short of its end."""


def legal_id(call_id: str, longest: int) -> str:
    """Keep an id that every provider's pattern allows. Hash another, so that a call and its result still agree."""
    if len(call_id) <= longest and _LEGAL_ID.fullmatch(call_id):
        return call_id
    return f"call_{blake2s(call_id.encode(), digest_size=12).hexdigest()}"


def checked_text(value: object) -> str:
    if not isinstance(value, str):
        raise GatewayError(f"the reply holds a value of type {type(value).__name__} where text belongs")
    return value


def checked_reply(parts: tuple[Part, ...], stop: Stop, usage: Usage | None) -> ModelReply:
    """Keep JSON of the wrong type out of a run. Counts that can't be read are not worth losing the reply for."""
    for part in parts:
        for value in (part.id, part.name, part.arguments) if part.kind == "call" else (part.text,):
            checked_text(value)
    try:
        return ModelReply(parts, stop, usage and _in_whole_numbers(usage))
    except (TypeError, ValueError, OverflowError):
        return ModelReply(parts, stop)


def _in_whole_numbers(usage: Usage) -> Usage:
    parts = usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens
    return Usage(int(usage.input_tokens), int(usage.output_tokens), *(each and int(each) for each in parts))


def openai_usage(counts: Mapping[str, Any], read: str, written: str) -> Usage:
    """Both of OpenAI's APIs count alike, under two pairs of names."""
    cache, output = (counts.get(f"{name}_details") or {} for name in (read, written))
    details = cache.get("cached_tokens"), cache.get("cache_write_tokens"), output.get("reasoning_tokens")
    return Usage(counts.get(read) or 0, counts.get(written) or 0, *details)


def read_stop(reason: object, known: Mapping[str, Stop], parts: Iterable[Part]) -> Stop:
    """Translate a provider's stop reason. `known` gives ANSWER for each ordinary ending, with calls or without.

    Some servers give no reason for an ordinary ending.
    """
    stop = known.get(str(reason), Stop.UNKNOWN) if reason else Stop.ANSWER
    if stop is Stop.ANSWER and any(part.kind == "call" for part in parts):
        return Stop.TOOL_CALLS
    return stop


def is_transient(status: int) -> bool:
    return status in _TRANSIENT_STATUSES or status >= 500


def failure(error: BaseException, *keys: object, detail: str = "", **facts: Any) -> GatewayError:
    """The error to raise for an SDK's. Providers echo a key that they refuse, and SDKs repeat the echo.

    `detail` is the provider's message, which an SDK may leave out. `facts` are the other arguments of GatewayError.
    """
    redactor = Redactor()
    for key in keys:
        redactor.learn({"api key": key})
    told, own = f"{type(error).__name__}: {error}", {}
    if isinstance(error, GatewayError):
        told, own = str(error), {name: getattr(error, name) for name in ("transient", "kind", "status", "retry_after")}
    if detail not in told and repr(detail)[1:-1] not in told:
        told += f": {detail}"
    scrubbed = GatewayError(redactor.text(told), **own | facts)
    # To set the cause, even to None, also keeps the original error out of a traceback.
    scrubbed.__cause__ = None if isinstance(error, GatewayError) else redactor.error(error)
    return scrubbed


def cancellable(response: Any) -> AbstractContextManager[None]:
    """Let a cancel from another thread close the connection of an httpx response, even in the middle of a read."""
    stream = response.extensions.get("network_stream")
    if stream is None or response.http_version == "HTTP/2":  # There, other calls share the connection.
        return nullcontext()
    return on_cancel(partial(socket.socket.shutdown, stream.get_extra_info("socket"), socket.SHUT_RDWR))


async def read_ahead(stream: AsyncIterator[_Chunk]) -> AsyncGenerator[_Chunk, None]:
    """Closing a library's generator may leave its connection open. Cancelling a task in mid-read does close it."""
    chunks: asyncio.Queue[_Chunk | None] = asyncio.Queue()

    async def read() -> None:
        async for chunk in stream:
            chunks.put_nowait(chunk)

    reading = asyncio.create_task(read())
    reading.add_done_callback(lambda _: chunks.put_nowait(None))
    try:
        while (chunk := await chunks.get()) is not None:
            yield chunk
        await reading
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)
