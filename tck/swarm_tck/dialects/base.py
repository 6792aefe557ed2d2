"""What a dialect is, and the pieces that dialects share."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

from pydantic_core import from_json

from swarm_runtime import ModelReply, Part, Stop, Usage
from swarm_tck._util.documents import DEEPEST
from swarm_tck._util.errors import KitError
from swarm_tck.model.http import MOST_REQUEST_BYTES, HttpRequest, HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireReply, WireRequest

T = TypeVar("T")
Stored: TypeAlias = Sequence[tuple[WireRequest, HttpResponse]]
Spelling: TypeAlias = frozenset[str]
"""The names of the quirks that a reply is written with."""
Script: TypeAlias = Literal[
    "answer", "batch", "thinking", "signature-only", "no-id", "cut-off", "refusal", "blocked", "unknown-stop", "error",
    "cut-late",
]  # fmt: skip

UNKNOWN_REASON = "unforeseen_reason"
"""A stop reason that no gateway knows. Providers add reasons without notice."""


class WireError(KitError):
    """Bytes that are not a request or reply of the dialect."""


class LimitError(WireError):
    """More than the kit reads. A provider might take it, so it is no fault of the subject."""


@dataclass(frozen=True, slots=True)
class Frame:
    """One event of a stream. `end` marks those that say that the reply is whole, and all that follow."""

    data: bytes
    kind: Literal["text", "other", "end"] = "other"


@dataclass(frozen=True, slots=True)
class Quirk:
    """One other way to write the same reply. The quirks of an axis exclude each other, and axes are independent."""

    axis: str
    about: str
    script: Script = "batch"
    """The reply that shows it. `batch` has text and two calls, and `thinking` has reasoning, text and one call."""
    is_standard: bool = False
    """The format's own specification allows it, so any provider could start to send it."""
    combines: bool = True
    """It can be written together with any quirk of another axis, in a reply with reasoning, text and two calls."""


class Decoder(Protocol):
    def request(self, http: HttpRequest, body: Any) -> WireRequest: ...
    def reply(self, body: bytes) -> WireReply:
        """Read a body that came with HTTP 200, streamed or not."""


class Encoder(Protocol):
    def reply(self, wire: ModelReply, request: WireRequest, spelling: Spelling) -> bytes: ...
    def stream(self, wire: ModelReply, request: WireRequest, delivery: Delivery) -> list[Frame]: ...
    def error(self, status: int, message: str) -> HttpResponse: ...
    def stream_error(self, message: str, spelling: Spelling) -> bytes: ...
    def cannot(self, wire: ModelReply, streamed: bool, delivery: Delivery) -> str:
        """Name what the dialect can't express of a reply, streamed or not, or of its delivery. Empty if it can."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Dialect:
    """A codec between one wire format and the runtime's messages."""

    name: str
    path: str
    """A pattern for the end of the paths that it serves."""
    decode: Decoder
    encode: Encoder
    call_id: str = ""
    """The format of the id that the provider gives to a call, if it gives one."""
    arrange: Callable[[list[Part]], list[Part]] = list
    """Puts a scripted reply's parts in an order that this provider can send."""
    recall: Callable[[WireRequest, Stored], WireRequest] | None = None
    """Completes a request that refers to what the provider has stored."""
    reframe_recording: Callable[[bytes, WireRequest], bytes] | None = None
    """Gives a recorded stream the framing that a request asks for, where a client can choose."""
    vendor_reasoning_fault: Callable[[WireRequest, str, Spelling], str] | None = None
    """Says how a request's last tool turn differs from the reasoning that a vendor with these quirks needs back."""
    stream_type: str = "text/event-stream"
    streams_text: bool = True
    option_paths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each option that is a plain value, the dotted paths at which a request may have it."""
    format_settings: Sequence[str] = ()
    """The paths at which a request can ask for an answer that is not free text."""
    places_media: bool = True
    """A message can say where its media are among its text."""
    provider_blocks: Callable[[int], list[dict[str, Any]]] = lambda number: []
    """Gives the blocks of one run of the provider's own tool."""
    quirks: Mapping[str, Quirk] = field(default_factory=dict)
    """Other legal framing, and the ways of real providers. A profile says which are its own."""
    rare_stops: Mapping[str, Stop] = field(default_factory=dict)
    """The provider's other stop reasons, and what each means. As a quirk, one replaces the usual word for that."""

    def claims(self, request: HttpRequest) -> bool:
        return request.method.upper() == "POST" and re.search(self.path + "/?$", request.path) is not None

    def read_request(self, request: HttpRequest) -> WireRequest:
        if request.is_too_large:
            raise LimitError(f"a request holds more than the kit's limit of {MOST_REQUEST_BYTES // 2**20} MiB")
        with expecting(f"a request in the {self.name} dialect"):
            return self.decode.request(request, from_json(request.body, allow_inf_nan=False))

    def read_reply(self, response: HttpResponse) -> WireReply:
        if response.status != 200:
            return WireReply(error=f"HTTP {response.status}: {response.body[:300].decode(errors='replace')}")
        with expecting(f"a reply in the {self.name} dialect"):
            return self.decode.reply(response.body)

    def replay(self, response: HttpResponse, request: WireRequest) -> HttpResponse:
        """Give a recorded response the headers that cassettes lose or redact."""
        if not request.stream or response.status != 200:
            return HttpResponse(response.status, response.body)
        body = self.reframe_recording(response.body, request) if self.reframe_recording else response.body
        return HttpResponse(200, body, {"content-type": request.stream_type or self.stream_type})


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Decoders and rules index into JSON as if it had the right shape. Where it hasn't, this gives the typed error."""
    try:
        yield
    except KeyError as error:
        raise WireError(f"not {what}: the field {error} is missing or unknown") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        if isinstance(error, RecursionError) or str(error).startswith("recursion limit exceeded"):
            raise LimitError(f"{what} nests deeper than the kit's limit of {DEEPEST} levels") from error
        raise WireError(f"not {what}: {error}") from error


def string(value: object, where: str) -> str:
    """Read a field that must be text. Null reads as empty."""
    if value is not None and not isinstance(value, str):
        raise TypeError(f"{where} must be a string, not {type(value).__name__}")
    return value or ""


def read_stop(reason: Any, ordinary: Sequence[object], others: Mapping[Any, Stop], reply: WireReply) -> Stop:
    """Translate a provider's stop reason. A reply that gives none has ended in the ordinary way."""
    if reason and reason not in ordinary:
        return others.get(reason, Stop.UNKNOWN)
    return Stop.TOOL_CALLS if any(part.kind == "call" for part in reply.parts) else Stop.ANSWER


def read_openai_usage(counts: Any, read: str, written: str) -> Usage:
    cache, output = counts.get(f"{read}_details") or {}, counts.get(f"{written}_details") or {}
    parts = cache.get("cached_tokens"), cache.get("cache_write_tokens"), output.get("reasoning_tokens")
    return Usage(int(counts.get(read) or 0), int(counts.get(written) or 0), *parts)


def rare_stop(rare_stops: Mapping[str, Stop], reply: ModelReply, spelling: Spelling) -> str:
    """Give the provider's other word for this ending, if the spelling names one."""
    return next((word for word, stop in rare_stops.items() if word in spelling and stop is reply.stop), "")


def read_signature(text: str) -> bytes:
    try:
        return b64decode(text, validate=True)
    except ValueError:  # Compatible servers sign in their own ways.
        return text.encode()


_REDACTED = b"\x12\xfftck"


def redacted(signature: bytes, *, as_text: bool = False) -> bytes:
    """Give a redacted block's content. It differs from a signature, so that one can't be sent back as the other.

    In the recordings, Bedrock's content is the base64 text of Claude's own.
    """
    return b64encode(_REDACTED + signature) if as_text else _REDACTED + signature


def unredacted(blob: bytes, *, as_text: bool = False) -> bytes:
    """Give the signature that `redacted` hid. A real provider's blob is opaque."""
    with suppress(ValueError):
        content = b64decode(blob, validate=True) if as_text else blob
        if not content or content.startswith(_REDACTED):
            return content.removeprefix(_REDACTED)
    return b"redacted:" + blob


def in_usual_order(parts: list[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: ["reasoning", "text", "call"].index(part.kind))


def thought_of(reply: ModelReply) -> str:
    return "".join(part.text for part in reply.parts if part.kind == "reasoning")


def fragments(text: str) -> list[str]:
    """Split text as a stream would: into a few uneven pieces, the first of them short."""
    cuts = sorted({0, min(3, len(text)), len(text) // 2, len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]


def merge(sequences: Iterable[Sequence[T]], *, interleave: bool) -> list[T]:
    """Join the events of parallel calls, one call after another or in turns."""
    rows = zip_longest(*sequences) if interleave else sequences
    return [event for row in rows for event in row if event is not None]
