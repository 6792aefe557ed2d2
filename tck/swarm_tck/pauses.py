"""Where the provider holds a reply back: for a stall, a cancel, a reader to catch up, or other runs to arrive."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic

from swarm_tck.delivery import through_first_text
from swarm_tck.dialect import Frame
from swarm_tck.endpoint import Wait
from swarm_tck.record import Exchange, Record
from swarm_tck.trial import Trial

_POLL_SECONDS = 0.001


@dataclass(slots=True)
class Pauses:
    record: Record
    exchange: Exchange
    patience: float

    def place(self, trial: Trial, frames: list[Frame], pieces: list[bytes | Wait]) -> Wait | None:
        """Put the script's pause, if it has one, among the pieces, or give it if it comes before them all."""
        record, exchange = self.record, self.exchange
        assert exchange.request
        assert exchange.reply
        stall = exchange.reply.failure.kind if exchange.reply.failure else ""
        cancel = record.run.cancel and record.served == len(record.run.replies)
        delivered = len(record.deltas)
        if stall == "stall" or (cancel and not trial.streamed) or (stall == "stall-late" and len(frames) == 1):
            return self._hold(lambda: False)
        if exchange.request.stream and (cancel or stall == "stall-late"):
            pieces.insert(through_first_text(frames), self._hold(lambda: False))
        elif exchange.request.stream and trial.streamed and exchange.reply.awaits_reader:
            texts = [at for at, frame in enumerate(frames) if frame.kind == "text"][:2]
            for count, at in enumerate(texts, 1):
                pieces.insert(at + count, self._hold(partial(_has_delivered, record, delivered + count)))
        elif trial.scenario.concurrent:
            # Every run gets a request open before any is answered, and streams take turns.
            def abreast() -> bool:
                return all(other.served >= record.served or other.is_over for other in trial.records)

            pieces[:] = [each for piece in pieces for each in (piece, lambda gone: asyncio.sleep(_POLL_SECONDS))]
            return None if any(e.held for r in trial.records for e in r.exchanges) else self._hold(abreast)
        return None

    def _hold(self, released: Callable[[], bool]) -> Wait:
        record, exchange = self.record, self.exchange
        record.holding += 1

        async def hold(gone: Callable[[], bool]) -> None:
            deadline = monotonic() + (0 if exchange.held else self.patience)
            while not released() and not gone() and monotonic() < deadline:  # noqa: ASYNC110 (set by other threads)
                await asyncio.sleep(_POLL_SECONDS)
            if not (released() or gone()):
                exchange.held = "open after cancel" if record.job.cancelled else "in vain"
            record.holding -= 1

        return hold


def _has_delivered(record: Record, count: int) -> bool:
    return len(record.deltas) >= count
