"""Failures as annotations on GitHub Actions."""

from collections.abc import Iterator

from swarm_tck.model.report import SubjectReport
from swarm_tck.reporting.render import text


def annotations(subject: SubjectReport, gate: str) -> Iterator[str]:
    for finding in subject.findings:
        if not finding.known:
            message = "\n".join([text.headline(finding), *text.details(finding)])
            yield _command("error" if finding.gates(gate) else "warning", f"{subject.name}: {finding.title}", message)
    for reason, cases in text.errors(subject).items():
        yield _command("error", f"{subject.name}: error in {cases[0]}", reason)
    yield from (_command("error", subject.name, problem) for problem in subject.problems)
    if missed := text.untested(subject, gate):
        yield _command("error", subject.name, missed)


def _command(level: str, title: str, message: str) -> str:
    return f"::{level} title={_escaped(title).replace(':', '%3A').replace(',', '%2C')}::{_escaped(message)}"


def _escaped(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
