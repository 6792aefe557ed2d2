"""Takes a runner through the runs of one script, and makes the trace of what happened."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from swarm_runtime import dump_history
from swarm_tck._util.errors import KitError
from swarm_tck.harness.gateway import CURRENT_RUN
from swarm_tck.harness.tools import ScriptedSwarm
from swarm_tck.model.runner import RUNNER_METHODS, Job, Outcome, Setup
from swarm_tck.model.scenario import STREAMED_WAYS
from swarm_tck.model.trace import GatewayCall, GatewayFacts, RunTrace, Trace
from swarm_tck.server.provider import POLL_SECONDS
from swarm_tck.server.script import Progress, Script

_LATE_WORK_SECONDS = 0.1


@dataclass(slots=True, eq=False)
class RunLog:
    progress: Progress
    job: Job
    calls: list[GatewayCall] = field(default_factory=list)
    outcome: Outcome | None = None
    history_changed: bool = False
    slow_tools: tuple[Any, ...] = ()


class Execution:
    def __init__(self, script: Script, *, is_single_call: bool = False) -> None:
        self.script, self.swarm, self.is_single_call = script, ScriptedSwarm(script), is_single_call
        self.refusal: Exception | None = None
        self.hung_after: float | None = None
        self.logs: list[str] | None = None
        self.new_threads: set[str] = set()
        self.gateway = GatewayFacts()
        self._thread = 0
        self.runs = [RunLog(progress, self._job(progress)) for progress in script.runs]

    def run(self, assemble: Callable[[Setup], object], loop: asyncio.AbstractEventLoop | None = None) -> None:
        """Call this on the subject's thread."""
        try:
            runner = assemble(self.swarm.setup())
        except Exception as error:
            self.refusal = error
            return
        way, self._thread = self.script.way, threading.get_ident()
        method = getattr(runner, RUNNER_METHODS[way])
        batches = [self.runs] if self.script.scenario.concurrent else [[log] for log in self.runs]
        earlier = None
        for batch in batches:
            first = batch[0]
            if earlier and loop and "afterwards" in self.script.scenario.watch:
                wait_for_late_work(loop)  # A late request of the run before would be taken for one of this run.
            self.script.current = first.progress
            saved = _resume(first.job, earlier) if first.progress.run.resume and earlier else None
            if loop and way.startswith("async"):
                loop.run_until_complete(_run_together(method, batch, streamed=way in STREAMED_WAYS))
            elif len(batch) > 1:
                with ThreadPoolExecutor(len(batch)) as pool:
                    list(pool.map(partial(_run, method), batch))
            else:
                _run(method, first)
            if loop and self._is_waiting():
                loop.run_until_complete(_until(lambda: not self._is_waiting()))
            first.history_changed = saved is not None and first.job.history != json.loads(saved)
            earlier = first.outcome

    def errors(self) -> list[object]:
        return [self.refusal, *(log.outcome.error for log in self.runs if log.outcome)]

    def trace(self) -> Trace:
        script = self.script
        logs = None if self.logs is None else tuple(self.logs)
        runs = tuple(self._run_trace(log) for log in self.runs if log.outcome or log.progress is script.current)
        what = script.scenario, script.way, script.token, self.swarm.setup(), runs
        threads = self._thread, frozenset(self.new_threads)
        return Trace(*what, self.refusal, self.hung_after, logs, *threads, self.is_single_call, self.gateway)

    def _run_trace(self, log: RunLog) -> RunTrace:
        progress = log.progress
        return RunTrace(
            progress.run,
            tuple(asked.exchange() for asked in progress.asked),
            tuple(log.calls),
            tuple(self.swarm.tool_runs[progress]),
            tuple(self.swarm.hook_runs[progress]),
            tuple(progress.deltas),
            tuple(log.job.events),
            tuple(progress.late),
            log.slow_tools,
            log.outcome or Outcome(),
            log.job.cancelled,
            log.history_changed,
        )

    def _is_waiting(self) -> bool:
        return any(progress.is_waiting for progress in self.script.runs)

    def _job(self, progress: Progress) -> Job:
        def take_text(agent: str, text: str) -> None:
            if text:
                progress.deltas.append((agent, text))
                if progress.is_due_to_cancel:
                    job.cancelled = progress.is_over = True

        run = progress.run
        history = json.loads(dump_history(run.history)) if run.history else None
        job = Job(progress.prompt, deepcopy(run.context), run.limits, take_text, history)
        job.attachments, job.options = run.attachments, run.options
        return job


def wait_for_late_work(loop: asyncio.AbstractEventLoop) -> None:
    """Only waiting can show that nothing more comes."""
    loop.run_until_complete(asyncio.sleep(_LATE_WORK_SECONDS))


def _resume(job: Job, earlier: Outcome) -> str:
    try:
        saved = json.dumps(earlier.history)
    except (TypeError, ValueError) as error:
        raise KitError(f"Outcome.history must be JSON data: {error}") from None
    job.history, job.agent = json.loads(saved), earlier.agent
    return saved


def _run(method: Callable[..., Any], log: RunLog) -> None:
    with _running(log):
        log.outcome = method(log.job)


async def _run_together(method: Callable[..., Any], logs: list[RunLog], *, streamed: bool) -> None:
    await asyncio.gather(*(_arun(method, log, streamed=streamed) for log in logs))


async def _arun(method: Callable[..., Any], log: RunLog, *, streamed: bool) -> None:
    with _running(log):
        task = asyncio.ensure_future(method(log.job))
        if log.progress.run.cancel and not streamed:
            await _until(lambda: log.progress.is_waiting or bool(log.progress.slow_tools) or task.done())
            log.job.cancelled = log.progress.is_over = task.cancel()
        log.outcome = await task


@contextmanager
def _running(log: RunLog) -> Iterator[None]:
    """A runner may raise its run's failure, which then becomes the outcome."""
    CURRENT_RUN.set((log.progress, log.calls))
    try:
        yield
    except KitError:
        raise
    except asyncio.CancelledError as error:
        log.outcome = Outcome(error=error, code="cancelled")
    except Exception as error:
        log.outcome = Outcome(error=error)
    log.progress.is_over, log.slow_tools = True, tuple(log.progress.slow_tools)
    if not isinstance(log.outcome, Outcome):
        raise KitError(f"a runner's method must give an Outcome, not a {type(log.outcome).__name__}")


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():  # noqa: ASYNC110 (the server's thread sets it)
        await asyncio.sleep(POLL_SECONDS)
