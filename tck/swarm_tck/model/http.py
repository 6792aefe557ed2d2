"""HTTP messages, as the endpoint, the dialects and the cassettes share them."""

from dataclasses import dataclass, field
from typing import Literal

MOST_REQUEST_BYTES = 256 * 2**20
MEDIA_HOST = "media.swarm-tck.invalid"
"""The host of the built-in cases' URLs. No name under `.invalid` can exist."""


@dataclass(slots=True)
class HttpRequest:
    method: str
    target: str
    """The path and the query."""
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    """Names are in lower case."""
    host: str = ""
    """The server that a recorded request went to. Empty for the kit's own endpoint."""
    is_too_large: bool = False
    """Its body passed MOST_REQUEST_BYTES, and was not kept."""

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


@dataclass(slots=True)
class HttpResponse:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})


@dataclass(frozen=True, slots=True)
class SentResponse:
    """A response as it really went out, which may be less than all of it."""

    status: int
    headers: dict[str, str]
    pieces: tuple[bytes, ...]
    """Before any compression."""
    ending: Literal["usual", "dropped", "stalled"]
