"""Turns a reply's bytes into pieces on the wire: split, compressed, delayed or cut short."""

import asyncio
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

from swarm_tck.dialects.base import Frame
from swarm_tck.model.scenario import Delivery
from swarm_tck.server.http import Wait

# Before a UTF-8 continuation byte, after a backslash, and on both sides of a line end.
_AWKWARD = re.compile(rb"(?=[\x80-\xbf\r\n])|(?<=[\\\r\n])")
_SEPARATORS = re.compile("\u2028|\u2029|\u0085".encode())
_MOST_PIECES = 500  # for one frame; the rest of a huge one goes whole


def through_first_text(frames: Sequence[Frame]) -> int:
    """Count the frames up to the first with text, or all before the end if none has any."""
    return next((at + 1 for at, frame in enumerate(frames) if frame.kind == "text"), before_end(frames))


def before_end(frames: Sequence[Frame]) -> int:
    return next((at for at, frame in enumerate(frames) if frame.kind == "end"), len(frames))


def escape_separators(frame: Frame) -> Frame:
    """Spell as JSON escapes the characters that some readers take for line ends."""
    return Frame(_SEPARATORS.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), frame.data), frame.kind)


def shape(pieces: Iterable[bytes | Wait], delivery: Delivery) -> Iterator[bytes | Wait]:
    for piece in pieces:
        if not isinstance(piece, bytes):
            yield piece
            continue
        yield from _split(piece, delivery.split)
        if delivery.pause:
            yield lambda gone: asyncio.sleep(delivery.pause)


def compressed(pieces: Iterable[bytes | Wait]) -> Iterator[bytes | Wait]:
    compressor = zlib.compressobj(wbits=31)
    for piece in pieces:
        yield compressor.compress(piece) + compressor.flush(zlib.Z_SYNC_FLUSH) if isinstance(piece, bytes) else piece
    yield compressor.flush()


def _split(data: bytes, size: int) -> list[bytes]:
    if not size:
        return [data]
    parts = [run[at : at + size] for run in _AWKWARD.split(data) for at in range(0, len(run), size)]
    return [*parts[:_MOST_PIECES], b"".join(parts[_MOST_PIECES:])]
