"""Reads each interaction of a cassette in its dialect."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from swarm_tck.cassettes import files
from swarm_tck.dialect import Breach, Dialect, WireError
from swarm_tck.dialects import dialect_of
from swarm_tck.wire import WireReply, WireRequest


@dataclass(slots=True)
class Decoded:
    index: int
    interaction: files.Interaction
    dialect: Dialect | None
    request: WireRequest | None = None
    reply: WireReply | None = None
    breaches: list[Breach] = field(default_factory=list)
    problem: str = ""
    """Why the request or the reply could not be read."""

    @property
    def beyond(self) -> str:
        """Why the kit can't replay it. Empty if it can."""
        if not self.dialect:
            return f"other traffic: {self.interaction.request.method} {self.interaction.request.host}"
        unmodelled = self.request and self.reply and (self.request.beyond or self.reply.beyond)
        return f"the kit doesn't model {unmodelled}" if unmodelled else self.problem


def decode(path: Path) -> Iterator[Decoded]:
    for index, interaction in enumerate(files.read(path)):
        decoded = Decoded(index, interaction, dialect_of(interaction.request))
        if dialect := decoded.dialect:
            try:
                decoded.request = dialect.read_request(interaction.request)
                decoded.breaches = dialect.breaches(decoded.request, interaction.request.host)
            except WireError as error:
                decoded.problem = str(error) if interaction.request.body else "the request's body was not recorded"
            try:
                decoded.reply = dialect.read_reply(interaction.response)
            except WireError as error:
                encoding = interaction.response.headers.get("content-encoding", "gzip")
                decoded.problem = str(error) if encoding == "gzip" else f"the reply is compressed with {encoding}"
        yield decoded
