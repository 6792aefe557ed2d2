"""HTTP messages, as the endpoint, the dialects and the cassettes share them."""

from dataclasses import dataclass, field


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

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


@dataclass(slots=True)
class HttpResponse:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})
