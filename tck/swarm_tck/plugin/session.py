"""One pytest run of the kit: collects the cases, gathers their results, and reports."""

import gc
import json
import os
import shlex
import warnings
from collections.abc import Generator
from contextlib import ExitStack, nullcontext
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version

import pytest

from swarm_tck._util.errors import KitError, unknown
from swarm_tck._util.text import printable
from swarm_tck.cases.generation import Depth
from swarm_tck.model.report import CaseResult, Report, SubjectReport, fails_gate
from swarm_tck.plugin.items import CaseItem, SubjectCollector
from swarm_tck.reporting.explaining import explain
from swarm_tck.reporting.known_failures import KnownFailures
from swarm_tck.reporting.render import formats, github, text
from swarm_tck.reporting.scores import subject_report
from swarm_tck.reporting.versions import loaded_versions
from swarm_tck.subjects.registry import importable, load_subject
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Case, Settings, Suite
from swarm_tck.suites.conversations import late_result

_NO_SUBJECT = (
    "no subject to judge. Pass --swarm-adapter NAME, or set swarm_adapters in the pytest configuration. "
    "NAME is module:attribute, or a bundled subject such as openai-chat."
)
# The options by which a user runs some of the cases on purpose.
_FILTERS = ("swarm_case", "keyword", "markexpr", "deselect", "lf", "stepwise")


class KitSession:
    """Results travel on pytest's own reports, so under xdist they reach the controller, which writes the files."""

    def __init__(self, config: pytest.Config, *, is_asked_for: bool) -> None:
        self._config = config
        self._is_asked_for = is_asked_for
        self._gate = config.option.swarm_gate or "all"
        self._is_worker = hasattr(config, "workerinput")
        here = config.invocation_params.dir
        self._paths = [here / path for path in config.option.swarm_report]
        if not self._is_worker and not config.option.collectonly:
            for path in self._paths:
                formats.clear(path)
        timeout = Settings().timeout if config.option.swarm_timeout is None else config.option.swarm_timeout
        if not timeout > 0:
            raise KitError("--swarm-timeout must be a number of seconds above 0")
        settings = Settings(
            timeout=timeout,
            cassettes=[here / path for path in config.option.swarm_cassettes],
            scenarios=[here / path for path in config.option.swarm_scenarios],
            depth=Depth.parse(config.option.swarm_search, config.option.swarm_seed),
            saved_in=config.rootpath / ".swarm",
            progress=self._show_progress,
        )
        names = list(dict.fromkeys(config.option.swarm_adapter or config.getini("swarm_adapters")))
        if not names:
            raise KitError(_NO_SUBJECT)
        self._known = _known_failures(config, settings.depth)
        self._suites: dict[str, Suite] = {}
        self._reruns: dict[str, str] = {}
        sources = [f"--swarm-cassettes={path}" for path in config.option.swarm_cassettes]
        sources += [f"--swarm-scenarios={path}" for path in config.option.swarm_scenarios]
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        cleanup.enter_context(importable(config.rootpath))
        for name in names:
            subject = load_subject(name, config.rootpath)
            if subject.name in self._suites:
                raise KitError(f"two subjects have the name {subject.name!r}: rename one")
            self._suites[subject.name] = suite_for(subject, settings)
            self._reruns[subject.name] = shlex.join(
                ["pytest", "-p", "swarm_tck", "--swarm-only", "--swarm-adapter", name, *sources]
            )
        self._results: dict[str, dict[str, CaseResult]] = {name: {} for name in self._suites}
        self._late: dict[str, list[str]] = {name: [] for name in self._suites}
        self._unsupported: dict[str, dict[str, str]] = {name: {} for name in self._suites}
        self._notes: list[str] = []
        self._report: Report | None = None
        self._has_skips = self._has_run = False
        ids = {case.id for suite in self._suites.values() for case in suite.cases}
        if misspelt := set(config.option.swarm_case) - ids:
            raise KitError(f"{unknown('case', min(misspelt), ids)} To select by part of an id, use -k.")

    def _show_progress(self, line: str) -> None:
        terminal, capture = map(self._config.pluginmanager.get_plugin, ("terminalreporter", "capturemanager"))
        if terminal and not self._is_worker:
            with capture.global_and_fixture_disabled() if capture else nullcontext():
                terminal.write(f"\n{line} ", flush=True)

    def pytest_report_header(self) -> str:
        subjects = ", ".join(f"{name} ({suite.subject.dialect})" for name, suite in self._suites.items())
        return f"swarm-tck {version('swarm-tck')}: {subjects}; gate: {self._gate}"

    def pytest_ignore_collect(self) -> bool | None:
        return True if self._config.option.swarm_only or self._config.option.swarm_case else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        """Add the cases before any other plugin selects among the items."""
        chosen = self._config.option.swarm_case
        if self._config.option.swarm_only or chosen:
            items.clear()
        for name, suite in self._suites.items():
            collector = SubjectCollector.from_parent(
                session,
                name=name,
                nodeid=f"swarm-tck::{name}",
                suite=suite,
                run=partial(self._run, name),
                gate=self._gate,
            )
            cases = list(session.genitems(collector))
            items += [item for item in cases if not chosen or item.name in chosen]
            self._config.hook.pytest_deselected(items=[item for item in cases if chosen and item.name not in chosen])
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CaseItem):
            report.sections = [(title, printable(captured)) for title, captured in report.sections]
        if isinstance(item, CaseItem) and call.when == "call":
            # A case that crashed the kit has no result, and must not leave its requirements looking sound.
            reason = f"the kit crashed: {call.excinfo.exconly()}" if call.excinfo else ""
            crashed = CaseResult(id=item.name, verdict="error", covers=list(item.case.covers), reason=reason)
            suite, saved = item.subject.suite, (item.result or crashed).model_dump_json()
            report.__dict__["swarm_tck"] = [item.subject.name, saved, suite.take_late_cases(), suite.unsupported]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and report.when == "setup" and report.nodeid.startswith("swarm-tck::"):
            self._has_skips = True
        if carried := getattr(report, "swarm_tck", None):
            name, saved, late, unsupported = carried
            result = CaseResult.model_validate_json(saved)
            earlier = self._results[name].get(result.id)
            if not (earlier and fails_gate(earlier, "all")):
                self._results[name][result.id] = result
            self._late[name] += late
            self._unsupported[name] |= unsupported

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        """pytest doesn't come here when it only lists things, as with --fixtures."""
        self._has_run = not (self._config.option.collectonly or self._config.option.setuponly)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with warnings.catch_warnings(action="ignore", category=ResourceWarning):
            try:
                if self._has_run and not self._is_worker:
                    self._finish(session)
            finally:
                for suite in self._suites.values():
                    suite.close()
            gc.collect()  # a subject has no teardown, so its clients go here, and not under `-W error`

    def _finish(self, session: pytest.Session) -> None:
        subjects = [self._subject_report(name) for name in self._suites]
        for subject in subjects:
            if subject.findings and session.exitstatus != pytest.ExitCode.INTERRUPTED:
                explain(self._suites[subject.name], subject, self._reruns[subject.name])
            for violation in (each for case in subject.cases for each in case.violations):
                violation.scenario = ""  # Its secrets are not hidden.
            if self._paths:
                subject.versions = self._suites[subject.name].reported_versions() or loaded_versions()
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            for subject in subjects:
                self._check_nothing_was_dropped(subject)
        if self._known:
            for subject in subjects:
                self._known.apply(subject)
            if self._config.option.swarm_write_known_failures:
                self._known.update(subjects)
            self._notes += self._known.other_versions()
        self._report = Report(
            kit_version=version("swarm-tck"), date=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", subjects=subjects
        )
        for path in self._paths:
            formats.write(self._report, path)
        if session.exitstatus == 0 and any(subject.fails(self._gate) for subject in subjects):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _check_nothing_was_dropped(self, subject: SubjectReport) -> None:
        """A user may choose some of the cases. A conftest or a plugin that drops them must not leave the gate green."""
        results = self._results[subject.name]
        dropped = [case.id for case in subject.cases if case.id not in results]
        is_filtered = any(getattr(self._config.option, name, None) for name in _FILTERS)
        if dropped and (self._has_skips or not is_filtered):
            subject.problems.append(
                f"{len(dropped)} cases, such as {dropped[0]}, were skipped or removed by a conftest or a plugin. "
                "Have it leave alone the items that have the marker `swarm`."
            )
        elif self._is_asked_for and not any(self._results.values()) and not getattr(self._config.option, "lf", False):
            subject.problems.append("the kit was asked for, but -k, -m or --deselect left none of its cases")

    def _run(self, name: str, case: Case) -> CaseResult:
        return self._annotated(name, self._suites[name].run(case))

    def _annotated(self, name: str, result: CaseResult) -> CaseResult:
        if result.violations:
            result.rerun = f"{self._reruns[name]} --swarm-case {shlex.quote(result.id)}"
        if self._known:
            self._known.mark(self._suites[name], result)
        return result

    def _subject_report(self, name: str) -> SubjectReport:
        suite, results = self._suites[name], self._results[name]
        if self._late[name]:
            late = self._annotated(name, late_result(self._late[name]))
            late.rerun = self._reruns[name]
            results[late.id] = late
        for case in suite.cases:
            if case.is_users and case.id in results and (claims := results[case.id].false_claims):
                self._notes.append(f"{name}: {case.id} claims to cover {' '.join(claims)}, but doesn't test that")
        return subject_report(suite, results, self._unsupported[name])

    @pytest.hookimpl(specname="pytest_terminal_summary", wrapper=True, tryfirst=True)
    def pytest_terminal_summary_once(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, None, None]:
        """Keep pytest from printing each failed case, since the findings say it once. They are still counted."""
        failed = terminalreporter.stats.get("failed", [])
        if self._report and failed:
            terminalreporter.stats["failed"] = [each for each in failed if not self._is_in_a_finding(each)]
        try:
            return (yield)
        finally:
            if failed:
                terminalreporter.stats["failed"] = failed

    def _is_in_a_finding(self, report: object) -> bool:
        carried = getattr(report, "swarm_tck", None)
        return carried is not None and json.loads(carried[1])["verdict"] == "fail"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self._report:
            return
        terminalreporter.section("swarm-tck")
        verbose = self._config.option.verbose > 0 or bool(self._config.option.swarm_case)
        summaries = [
            line for each in self._report.subjects for line in text.findings(each, self._gate, verbose=verbose)
        ]
        summaries += [line for subject in self._report.subjects for line in text.summary(subject, self._gate)]
        lines = [printable(line) for line in self._notes + summaries]
        if os.environ.get("GITHUB_ACTIONS") == "true":
            lines += [line for subject in self._report.subjects for line in github.annotations(subject, self._gate)]
        for line in lines + [f"report: {path}" for path in self._paths]:
            terminalreporter.line(line)


def _known_failures(config: pytest.Config, depth: Depth) -> KnownFailures | None:
    given, configured = config.option.swarm_known_failures, config.getini("swarm_known_failures")
    updating = config.option.swarm_write_known_failures
    if given or configured:
        path = config.invocation_params.dir / given if given else config.rootpath / configured
        return KnownFailures(path, updating=updating, usual_search=depth == Depth())
    if updating:
        raise KitError("--swarm-write-known-failures needs --swarm-known-failures=FILE, to know where to write")
    return None
