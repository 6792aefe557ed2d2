"""Runs the suite on a subject made of mutated code, while the oracle keeps the original."""

import gc
import logging
import os
import signal
import ssl
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from functools import cache
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from mutants import Mutant, applied

import swarm_runtime
from swarm_tck.cases.generation import GENERATED
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Case, Settings, Suite

_JOB_SUBJECT = "swarm_adapters.conformance.reference_jobs.subject"
# These are the mutated modules and all that lies between them and the kit, each after those that it imports.
_RELOADED_MODULES = [
    *(f"swarm_runtime.{name}" for name in ("transitions", "limits", "review", "transcript", "machine")),
    *(f"swarm_runtime.{name}" for name in ("driver", "sync_driver", "async_driver", "swarm")),
    *(
        f"swarm_adapters.openai_chat{name}"
        for name in (".content", ".settings", ".requests", ".replies", "", ".subject")
    ),
    *(f"swarm_adapters.anthropic_messages{name}" for name in (".requests", ".replies", "", ".subject")),
    *("swarm_runtime.jobs.rules", "swarm_runtime.jobs", _JOB_SUBJECT),
]
_JOB_CASES = ("job/parser",)  # Only a job checks an answer.
_SETTINGS = Settings(timeout=5)
_ORIGINAL_MODULES = {name: import_module(name) for name in _RELOADED_MODULES}
_ORACLE_SWARM = swarm_runtime.Swarm
_FILENAME_PREFIX = "subject:"
_CPU_TIMEOUT_SECONDS = 3  # A case is timed by its CPU, so that a busy machine is not taken for a hang.
_SURVIVED, _IMPORT_FAILED = -1, -2
_FAILING = ("fail", "error", "not-run")
_FORK = get_context("fork")


class MutantImportError(Exception):
    """The mutated code can't be imported, which is no credit to the suite."""


class Trials:
    def __init__(self, gateway: str) -> None:
        """`gateway` is the package of the bundled gateway that the suite runs on."""
        self._gateway = gateway
        self.durations: dict[str, float] = {}
        """The seconds that each case takes on the unmutated code."""
        self.coverage: dict[tuple[str, int | str], set[str]] = defaultdict(set)
        """The cases that run each line, and each function, of a file."""
        # Loading certificates, which loopback never uses, would be most of a mutant's time.
        vars(ssl)["create_default_context"] = cache(ssl.create_default_context)
        self._suite, jobs = (suite_for(subject, _SETTINGS) for subject in _load_subjects(gateway, []))
        # The generated case is slow, and what it kills by chance is no credit to the fixed cases.
        self._collect_coverage(self._suite, [case for case in self._suite.cases if case.id != GENERATED])
        self._collect_coverage(jobs, [case for case in jobs.cases if case.id in _JOB_CASES])
        gc.freeze()
        if failed := self.first_failure([], list(self.durations)):
            sys.exit(f"the unmutated code fails {failed} in a child process")

    def first_failure(
        self, mutants: Sequence[Mutant], case_ids: Sequence[str], *, or_unjudged: bool = False
    ) -> str | None:
        """The first case that fails, or hangs, with all of these mutants in place."""
        progress = _FORK.RawValue("i", _IMPORT_FAILED)
        verdicts = (*_FAILING, "unsupported", "crash") if or_unjudged else _FAILING
        child = _FORK.Process(target=self._run_in_child, args=(mutants, case_ids, verdicts, progress))
        child.start()
        child.join()
        if child.exitcode not in (0, -signal.SIGPROF):
            sys.exit(f"a child process ended with {child.exitcode}")
        if progress.value == _IMPORT_FAILED:
            raise MutantImportError
        return None if progress.value == _SURVIVED else str(case_ids[progress.value])

    def _run_in_child(
        self, mutants: Sequence[Mutant], case_ids: Sequence[str], verdicts: Sequence[str], progress: Any
    ) -> None:
        try:
            subject, job_subject = _load_subjects(self._gateway, mutants)
        except Exception:
            os._exit(0)
        warnings.filterwarnings("ignore", "Pydantic serializer")
        logging.getLogger("swarm_runtime.jobs").addHandler(logging.NullHandler())
        # The parent's suite has its cases listed already, and only needs a new harness, with threads in this process.
        suite: Any = self._suite
        suite.subject, suite._harness, suite._is_usable = subject, None, False
        cases = {case.id: (each, case) for each in (suite, suite_for(job_subject, _SETTINGS)) for case in each.cases}
        for progress.value, case_id in enumerate(case_ids):
            signal.setitimer(signal.ITIMER_PROF, _CPU_TIMEOUT_SECONDS)
            # It must fail twice, so no flake counts.
            if _verdict(*cases[case_id]) in verdicts and _verdict(*cases[case_id]) in verdicts:
                os._exit(0)
        progress.value = _SURVIVED
        os._exit(0)

    def _collect_coverage(self, suite: Suite, cases: list[Case]) -> None:
        def trace(frame: FrameType, event: str, argument: object) -> Any:
            if not frame.f_code.co_filename.startswith(_FILENAME_PREFIX):
                return None
            place = frame.f_code.co_name if event == "call" else frame.f_lineno
            self.coverage[frame.f_code.co_filename.removeprefix(_FILENAME_PREFIX), place].add(case.id)
            return trace

        threading.settrace(trace)
        with closing(suite):
            for case in cases:
                result = suite.run(case)
                if result.verdict == "pass":
                    self.durations[case.id] = result.seconds
                elif result.verdict != "unsupported":
                    sys.exit(f"the unmutated code fails {case.id}: {result.reason or result.violations}")
        threading.settrace(None)


def _verdict(suite: Suite, case: Case) -> str:
    try:
        return suite.run(case).verdict
    except Exception as error:  # A crash of the kit doesn't count as a kill.
        print(f"the kit crashed in {case.id}: {error!r}", flush=True)
        return "crash"


def _load_subjects(gateway: str, mutants: Sequence[Mutant]) -> list[Any]:
    copies = {}
    for name, original in _ORIGINAL_MODULES.items():
        path = Path(str(original.__file__))
        file = name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")
        sys.modules[name] = copies[name] = ModuleType(name)
        exec(_compiled(path, file, tuple(mutant for mutant in mutants if mutant.file == file)), vars(copies[name]))
    sys.modules.update(_ORIGINAL_MODULES)

    class SubjectSwarm(copies["swarm_runtime.swarm"].Swarm):  # type: ignore[misc]
        def _prepare(self, prompt: str | None, *, limits: Any = None, **options: Any) -> Any:
            own = limits and copies["swarm_runtime.limits"].Limits(**asdict(limits))
            return super()._prepare(prompt, limits=own, **options)

    def swarm(*arguments: Any, **options: Any) -> Any:
        is_subject = threading.current_thread().name == "swarm-tck-subject"
        return (SubjectSwarm if is_subject else _ORACLE_SWARM)(*arguments, **options)

    vars(swarm_runtime)["Swarm"] = swarm
    return [copies[name].subject for name in (f"{gateway}.subject", _JOB_SUBJECT)]


@cache
def _compiled(path: Path, file: str, mutants: tuple[Mutant, ...]) -> CodeType:
    return compile(applied(_source(path), mutants), _FILENAME_PREFIX + file, "exec")


@cache
def _source(path: Path) -> str:
    return path.read_text()
