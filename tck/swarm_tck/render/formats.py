"""Writes a report in the format that a file's suffix asks for."""

from collections.abc import Callable
from pathlib import Path

from swarm_tck.errors import KitError
from swarm_tck.report import Report

_RENDERERS: dict[str, Callable[[Report], str]] = {".json": lambda report: report.model_dump_json(indent=1) + "\n"}


def clear(path: Path) -> None:
    """Check the path before a run, and remove an earlier report, which must not pass for this run's."""
    if path.suffix.lower() not in _RENDERERS:
        raise KitError(f"the report {path} must end in one of {', '.join(_RENDERERS)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.unlink()
    except OSError as error:
        raise KitError(f"the report {path} can't be written: {error.strerror}") from None


def write(report: Report, path: Path) -> None:
    path.write_text(_RENDERERS[path.suffix.lower()](report), encoding="utf-8")
