"""Takes a runner through the runs of a trial, and keeps how each ended."""

import asyncio
import json
import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any

from swarm_tck.errors import KitError
from swarm_tck.record import Record
from swarm_tck.runner import RUNNER_METHODS, Outcome, Setup
from swarm_tck.trial import Trial

_SDK_LOGGERS = {
    "aiobotocore", "anthropic", "boto3", "botocore", "google_genai", "httpcore", "httpcore2", "httpx", "httpx2",
    "ollama", "openai", "urllib3",
}  # fmt: skip
_POLL_SECONDS = 0.001


def play(
    trial: Trial, assemble: Callable[[Setup], object], loop: asyncio.AbstractEventLoop | None, linger: float = 0
) -> None:
    """Call this on the subject's thread. It waits `linger` seconds at the end, for what the subject left running."""
    try:
        runner = assemble(trial.setup())
    except Exception as error:
        trial.refusal = error
        return
    method = getattr(runner, RUNNER_METHODS[trial.way])
    trial.thread = threading.get_ident()
    batches = [trial.records] if trial.scenario.concurrent else [[record] for record in trial.records]
    earlier = None
    for batch in batches:
        trial.current = first = batch[0]
        saved = _resume(first, earlier) if first.run.resume and earlier else None
        if trial.way.startswith("async"):
            assert loop
            loop.run_until_complete(_run_together(method, batch, streamed=trial.streamed))
        elif len(batch) > 1:
            with ThreadPoolExecutor(len(batch)) as pool:
                list(pool.map(lambda record: _run(method, record), batch))
        else:
            _run(method, first)
        if loop and any(record.holding for record in batch):
            loop.run_until_complete(_until(lambda: not any(record.holding for record in trial.records)))
        first.history_changed = saved is not None and first.job.history != json.loads(saved)
        earlier = first.outcome
    if loop and linger:
        loop.run_until_complete(asyncio.sleep(linger))


def _resume(record: Record, earlier: Outcome) -> str:
    try:
        saved = json.dumps(earlier.history)
    except (TypeError, ValueError) as error:
        raise KitError(f"Outcome.history must be JSON data: {error}") from None
    record.job.history, record.job.agent = json.loads(saved), earlier.agent
    return saved


def _run(method: Callable[..., Any], record: Record) -> None:
    try:
        record.outcome = _checked(method(record.job))
    except KitError:
        raise
    except Exception as error:
        record.outcome = Outcome(error=error)


async def _run_together(method: Callable[..., Any], records: list[Record], *, streamed: bool) -> None:
    await asyncio.gather(*(_arun(method, record, streamed=streamed) for record in records))


async def _arun(method: Callable[..., Any], record: Record, *, streamed: bool) -> None:
    task = asyncio.ensure_future(method(record.job))
    if record.run.cancel and not streamed:
        await _until(lambda: record.holding > 0 or task.done())
        record.job.cancelled = task.cancel()
    try:
        record.outcome = _checked(await task)
    except KitError:
        raise
    except asyncio.CancelledError as error:
        record.outcome = Outcome(error=error, code="cancelled")
    except Exception as error:
        record.outcome = Outcome(error=error)


def _checked(outcome: object) -> Outcome:
    if not isinstance(outcome, Outcome):
        raise KitError(f"a runner's method must give an Outcome, not a {type(outcome).__name__}")
    return outcome


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():  # noqa: ASYNC110 (the endpoint's thread sets it)
        await asyncio.sleep(_POLL_SECONDS)


class _Collector(logging.Handler):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.DEBUG or record.name.partition(".")[0] not in _SDK_LOGGERS:
            self._lines.append(f"{record.name}: {self.format(record)} {vars(record)}")


@contextmanager
def overheard(lines: list[str]) -> Iterator[None]:
    """Collect all that is logged, at any level, printed or warned. The SDKs' own debug logs are exempt."""
    root, printed = logging.getLogger(), StringIO()
    level, handlers = root.level, root.handlers
    root.handlers = [_Collector(lines)]
    root.setLevel(logging.DEBUG)
    try:
        with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            yield
    finally:
        root.handlers = handlers
        root.setLevel(level)
    lines += [printed.getvalue(), *(str(warning.message) for warning in warned)]
