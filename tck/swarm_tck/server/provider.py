"""The one mock provider. It reads a request, asks a source what to answer, and sends that in the provider's dialect."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import ceil
from time import monotonic
from typing import Literal, TypeAlias

from swarm_runtime import ModelReply, Usage
from swarm_tck.dialects.base import Frame, LimitError, Spelling, WireError
from swarm_tck.model.http import HttpRequest, HttpResponse, SentResponse
from swarm_tck.model.scenario import Delivery, Failure
from swarm_tck.model.wire import BrokenRule, WireRequest
from swarm_tck.profiles.base import Profile
from swarm_tck.server import model_lookups
from swarm_tck.server.delivery import before_end, compressed, escape_separators, shape, through_first_text
from swarm_tck.server.http import Transmission, Wait

API_KEY = "sk-swarmtck-7Qm2xVb9Lr4TnW8cZp1Hd6Ky3Fs5"
USUAL_USAGE = Usage(20, 10)
POLL_SECONDS = 0.001
_SHORTER_AFTERWARDS = 8
_MOST_QUICK_RETRIES = 10  # A client that retries until a deadline would send thousands of quick ones.
_WEB_PAGE = HttpResponse(
    200, b"<html><body>Please sign in to the network.</body></html>", {"content-type": "text/html"}
)

_ENDINGS: dict[str, Literal["usual", "dropped", "stalled"]] = {
    "drop": "dropped",
    "stall": "stalled",
    "stall-late": "stalled",
}

Condition: TypeAlias = Callable[[], bool]


@dataclass(slots=True, eq=False)
class Received:
    """A request while it is answered. `request` is None if it could not be read, for the reason in `fault`."""

    http: HttpRequest
    request: WireRequest | None = None
    fault: str = ""
    broken_rules: Sequence[BrokenRule] = ()
    arrived: float = field(default_factory=monotonic)
    response: HttpResponse | None = None
    sent: SentResponse | None = None
    waits: int = 0
    """How many of its answer's waits are still to end."""
    wait_expired: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    """What a source wants sent. A wait ends when its condition holds, the client hangs up, or the grace period ends."""

    reply: ModelReply = field(default_factory=lambda: ModelReply(()))
    failure: Failure | None = None
    response: HttpResponse | None = None
    """Bytes to send in place of the encoder's, such as a recording."""
    delivery: Delivery = field(default_factory=Delivery)
    tries: int = 1
    """How many times the client has sent this request."""
    until: Condition | None = None
    """A wait before the first byte."""
    pauses: Sequence[Condition] = ()
    """In a stream, a wait after each of the first pieces of text."""
    waits_for: Literal["", "a cancel", "a timeout", "the reader"] = ""
    takes_turns: bool = False
    """Other connections get to send between its events."""
    escapes_separators: bool = False
    retry_after: float | None = None


Source: TypeAlias = Callable[[Received], Answer]


def refusal(profile: Profile, received: Received, *, is_foreign: bool = True) -> Answer | None:
    """Hold a request to the provider's rules, and give HTTP 400 if it breaks one."""
    if received.request:
        try:
            received.broken_rules = profile.broken_rules(received.request, is_foreign=is_foreign)
            if fault := profile.header_fault(received.http):
                received.broken_rules = [
                    *received.broken_rules,
                    BrokenRule("WIRE-02", fault, "the headers or the query"),
                ]
        except LimitError:
            raise
        except WireError as error:
            received.request, received.fault = None, str(error)
    problems = [received.fault, *(f"{rule.where}: {rule.text}" for rule in received.broken_rules)]
    return bad_request(profile, f"Invalid request. {' '.join(problems).strip()}") if any(problems) else None


def bad_request(profile: Profile, message: str) -> Answer:
    return Answer(response=profile.error(400, message))


class MockProvider:
    """It runs on the server's thread."""

    def __init__(self, profile: Profile, grace: float, source: Source) -> None:
        self.profile, self.source = profile, source
        self._dialect, self._grace = profile.dialect, grace
        self._expired_waits: set[tuple[str, bool]] = set()
        self.stored: list[tuple[WireRequest, HttpResponse]] = []
        """What a provider with server-side state would remember."""
        self.strays: list[HttpRequest] = []
        """Requests to a path that the provider doesn't have."""
        self.fault: Exception | None = None
        """A corrupt cassette, a limit or a bug of the kit. None of those is the subject's fault."""

    def __call__(self, http: HttpRequest) -> Transmission:
        if not self.profile.serves(http):
            response = model_lookups.answer(self._dialect.name, self.profile.model, http) or self._not_found(http)
            return Transmission(response.status, response.headers, [response.body])
        try:
            received = self._read(http)
            return self._send(received, self.source(received))
        except Exception as error:
            self.fault = error
            return self._send(Received(http), bad_request(self.profile, f"swarm-tck could not answer: {error}"))

    def _not_found(self, http: HttpRequest) -> HttpResponse:
        self.strays.append(http)
        return self.profile.error(404, f"swarm-tck plays {self.profile.label} here, which has no {http.path}")

    def _read(self, http: HttpRequest) -> Received:
        try:
            request = self._dialect.read_request(http)
            if request.unmodelled and self._dialect.recall:
                request = self._dialect.recall(request, self.stored)
        except LimitError:
            raise
        except WireError as error:
            return Received(http, fault=str(error))
        request.earlier = tuple(self.stored)
        return Received(http, request)

    def _send(self, received: Received, answer: Answer) -> Transmission:
        answer = replace(answer, delivery=self.profile.spelled(answer.delivery))
        response, frames = self._content(received.request, answer)
        received.response = response
        if received.request and response.status == 200:
            self.stored.append((received.request, response))
        failure, headers = answer.failure, dict(response.headers)
        if failure and failure.kind in ("cut", "cut-late", "drop", "error") and not answer.response:
            streamed = bool(received.request and received.request.stream)
            frames = self._broken_off(frames, failure, answer.delivery.spelling, streamed=streamed)
        if answer.retry_after is not None:
            headers["retry-after-ms"] = str(ceil(answer.retry_after * 1000))
            headers["retry-after"] = str(ceil(answer.retry_after))
        elif failure and failure.retry_after is None and answer.tries <= _MOST_QUICK_RETRIES:
            headers["retry-after-ms"] = "1"  # A client that obeys this doesn't spend the case's time on a backoff.
        gzip = answer.delivery.gzip and "gzip" in received.http.headers.get("accept-encoding", "")
        if gzip:
            headers["content-encoding"] = "gzip"
        pieces = list(shape(self._with_waits(received, answer, frames), answer.delivery))
        received.sent = _as_sent(response.status, headers, pieces, failure.kind if failure else "")
        pieces = list(compressed(pieces)) if gzip else pieces
        before = self._wait(received, answer, answer.until) if answer.until else None
        return Transmission(response.status, headers, pieces, before, drop=bool(failure and failure.kind == "drop"))

    def _content(self, request: WireRequest | None, answer: Answer) -> tuple[HttpResponse, list[Frame]]:
        response = answer.response or self._failure_response(answer.failure)
        if response is None:
            assert request
            if request.stream:
                frames = self._dialect.encode.stream(answer.reply, request, answer.delivery)
                if answer.escapes_separators and self._dialect.streams_text:
                    frames = [escape_separators(frame) for frame in frames]
                headers = {"content-type": request.stream_type or self._dialect.stream_type}
                return HttpResponse(200, b"".join([frame.data for frame in frames]), headers), frames
            response = HttpResponse(200, self._dialect.encode.reply(answer.reply, request, answer.delivery.spelling))
        return response, [Frame(response.body, "end")]

    def _failure_response(self, failure: Failure | None) -> HttpResponse | None:
        """Give the response of a failure that takes the place of the whole reply."""
        if failure is None:
            return None
        if failure.kind == "status" and failure.body is not None:
            headers = {"content-type": "application/json"} | failure.headers
            return HttpResponse(failure.status, failure.body.encode(), headers)
        if failure.kind == "status":
            return self.profile.error(failure.status, _complaint(failure))
        hollow = HttpResponse(200, (failure.body or "{}").encode())
        return {"garbage": _WEB_PAGE, "hollow": hollow}.get(failure.kind)

    def _broken_off(self, frames: list[Frame], failure: Failure, spelling: Spelling, *, streamed: bool) -> list[Frame]:
        if not streamed:
            if failure.kind == "error":
                return [Frame((failure.body or "").encode() or self.profile.error(500, _complaint(failure)).body)]
            return [_first_half(frames[0])]
        count = before_end(frames) if failure.kind == "cut-late" else through_first_text(frames)
        if failure.kind == "error":
            event = failure.body and failure.body.encode("utf-8" if self._dialect.streams_text else "latin-1")
            return [*frames[:count], Frame(event or self._dialect.encode.stream_error(_complaint(failure), spelling))]
        return [*frames[:count], _first_half(frames[count]) if failure.kind == "drop" else Frame(b"")]

    def _with_waits(self, received: Received, answer: Answer, frames: list[Frame]) -> Iterator[bytes | Wait]:
        places = [at + 1 for at, frame in enumerate(frames) if frame.kind == "text"] or [before_end(frames)]
        pauses = dict(zip(places, answer.pauses, strict=False))
        for at, frame in enumerate(frames):
            if at in pauses:
                yield self._wait(received, answer, pauses[at])
            yield frame.data
            if answer.takes_turns:
                yield lambda gone: asyncio.sleep(POLL_SECONDS)

    def _wait(self, received: Received, answer: Answer, condition: Condition) -> Wait:
        """Once a subject has let a kind of wait run out, it has failed, and later waits of that kind are short."""
        received.waits += 1
        kind = answer.waits_for, bool(received.request and received.request.stream)
        grace = self._grace / _SHORTER_AFTERWARDS if kind in self._expired_waits else self._grace

        async def wait(gone: Callable[[], bool]) -> None:
            deadline = monotonic() + grace
            while not (condition() or gone() or received.wait_expired):
                await asyncio.sleep(POLL_SECONDS)
                received.wait_expired = monotonic() > deadline and not (condition() or gone())
            if received.wait_expired and answer.waits_for:
                self._expired_waits.add(kind)
            received.waits -= 1

        return wait


def _as_sent(status: int, headers: dict[str, str], pieces: list[bytes | Wait], failure: str) -> SentResponse:
    if failure.startswith("stall"):
        early = takewhile(lambda piece: isinstance(piece, bytes), pieces)
        pieces = list(early) if failure == "stall-late" and len(pieces) > 1 else []
    data = tuple(piece for piece in pieces if isinstance(piece, bytes))
    return SentResponse(status, headers, data, _ENDINGS.get(failure, "usual"))


def _first_half(frame: Frame) -> Frame:
    return Frame(frame.data[: len(frame.data) // 2])


def _complaint(failure: Failure) -> str:
    return f"Incorrect API key provided: {API_KEY}." if failure.echoes_key else failure.message
