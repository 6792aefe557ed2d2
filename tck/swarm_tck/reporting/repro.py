"""Writes the folder that goes with a bug report: its text, a cassette, and a server of the same bytes."""

import json
from importlib.resources import files as package_files
from pathlib import Path

from swarm_tck._util.errors import KitError, unknown
from swarm_tck.cases.cassettes import files
from swarm_tck.judge.wording import HIDDEN_API_KEY
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.report import Finding, Report, SubjectReport, Traffic
from swarm_tck.reporting.render.pages import render_repro
from swarm_tck.server import model_lookups

EXAMPLE_KEY = "sk-example-0123456789abcdefghijklmnopqrstuv"


def write(report: Report, name: str, folder: Path) -> list[Path]:
    subject, finding = _named(report, name)
    if folder.exists() and any(folder.iterdir()):
        raise KitError(f"{folder} is not empty. Name a new folder")
    traffic = finding.example.traffic
    texts = {"README.md": render_repro(report, subject, finding, EXAMPLE_KEY)}
    if traffic or finding.example.given:  # A library may look its model up even for a call that it never sends.
        texts["server.py"] = (package_files("swarm_tck.reporting") / "repro_server.py").read_text("utf-8")
        texts["responses.json"] = json.dumps([each.model_dump(exclude={"request"}) for each in traffic], indent=1)
        texts["lookups.json"] = json.dumps(model_lookups.bodies(subject.dialect, subject.model), indent=1)
    if traffic:
        files.write(folder / "cassette.yaml", map(_interaction, traffic), "scripted")
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, text in texts.items():
        (folder / file_name).write_text(_with_example_key(text), encoding="utf-8", newline="\n")
    return sorted(folder.iterdir())


def _named(report: Report, name: str) -> tuple[SubjectReport, Finding]:
    """A name is a finding's id. Where several subjects have that finding, it is SUBJECT/ID."""
    found = {f"{subject.label}/{each.id}": (subject, each) for subject in report.subjects for each in subject.findings}
    matching = [key for key, (_, finding) in found.items() if name in (key, finding.id)]
    if len(matching) > 1:
        raise KitError(f"several subjects have this finding. Name one of: {', '.join(matching)}")
    if not matching:
        raise KitError(unknown("finding", name, [finding.id for _, finding in found.values()]))
    return found[matching[0]]


def _interaction(traffic: Traffic) -> files.Interaction:
    headers = {"content-type": "application/json"}
    request = HttpRequest(traffic.method, traffic.target, traffic.request.encode(), headers)
    body = traffic.model_copy(update={"response": _with_example_key(traffic.response)}).response_bytes
    return files.Interaction(request, HttpResponse(traffic.status, body, traffic.headers))


def _with_example_key(text: str) -> str:
    """Some providers repeat the key in an error, and the reader must be able to see it come through."""
    return text.replace(HIDDEN_API_KEY, EXAMPLE_KEY)
