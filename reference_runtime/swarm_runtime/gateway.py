"""What passes between the runtime and a model provider."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, TypeAlias

from swarm_runtime.messages import HasParts, Message
from swarm_runtime.options import NO_OPTIONS, ModelOptions
from swarm_runtime.tools import ToolSpec


class Stop(StrEnum):
    """Why a reply ended. UNKNOWN stands for a provider's reason that the gateway doesn't know."""

    ANSWER = "answer"
    TOOL_CALLS = "tool_calls"
    TOKEN_LIMIT = "token_limit"
    REFUSAL = "refusal"
    MALFORMED = "malformed"
    UNKNOWN = "unknown"

    @property
    def whole(self) -> bool:
        """Whether the model finished what it was writing."""
        return self in (Stop.ANSWER, Stop.TOOL_CALLS)


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens in, cached ones included, and tokens out, reasoning included.

    The other counts are parts of those two. Each is None where the provider didn't say.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            _sum_of_known(self.cache_read_tokens, other.cache_read_tokens),
            _sum_of_known(self.cache_write_tokens, other.cache_write_tokens),
            _sum_of_known(self.reasoning_tokens, other.reasoning_tokens),
        )


def _sum_of_known(first: int | None, second: int | None) -> int | None:
    return first if second is None else second + (first or 0)


@dataclass(frozen=True, slots=True)
class ModelRequest:
    instructions: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    timeout: float = 60.0
    options: ModelOptions = NO_OPTIONS


@dataclass(frozen=True, slots=True)
class ModelReply(HasParts):
    stop: Stop = Stop.ANSWER
    usage: Usage | None = None


class ErrorKind(StrEnum):
    AUTHENTICATION = "authentication"
    QUOTA = "quota"
    RATE_LIMIT = "rate_limit"
    CONTEXT_LENGTH = "context_length"
    CONTENT_FILTER = "content_filter"
    BAD_REQUEST = "bad_request"
    SERVER = "server"
    CONNECTION = "connection"
    TIMEOUT = "timeout"

    @property
    def transient(self) -> bool:
        return self in (ErrorKind.RATE_LIMIT, ErrorKind.SERVER, ErrorKind.CONNECTION, ErrorKind.TIMEOUT)


class GatewayError(Exception):
    """A provider call failed.

    `transient` says that the same call may succeed later, and by default follows from `kind`. `status` is the HTTP
    status, and `retry_after` the wait that the provider asked for, in seconds.
    """

    def __init__(
        self,
        message: str,
        *,
        transient: bool | None = None,
        kind: ErrorKind | str | None = None,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = None if kind is None else ErrorKind(kind)
        self.transient = bool(self.kind and self.kind.transient) if transient is None else transient
        self.status = status
        self.retry_after = retry_after


class SyncGateway(Protocol):
    def complete(self, request: ModelRequest) -> ModelReply: ...


class AsyncGateway(Protocol):
    async def acomplete(self, request: ModelRequest) -> ModelReply: ...


class StreamingGateway(Protocol):
    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        """Yield text as it arrives, then the whole reply."""


class AsyncStreamingGateway(Protocol):
    def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        """Yield text as it arrives, then the whole reply."""


Gateway: TypeAlias = SyncGateway | AsyncGateway | StreamingGateway | AsyncStreamingGateway
"""An object with any of the four methods. One that is set to None counts as absent.

It may also have `features`, the names of the options and media that it can carry.
"""

GATEWAY_METHODS = ("complete", "acomplete", "stream", "astream")
