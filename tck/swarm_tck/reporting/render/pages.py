"""The HTML page, the Markdown summary and the SVG badge. Whatever a model, tool or subject wrote stays text."""

import html
import json
import re
from difflib import SequenceMatcher
from functools import cache
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from swarm_tck._util.json_values import json_object
from swarm_tck._util.text import short, visible
from swarm_tck.model.report import Finding, Report, Step, SubjectReport, Traffic
from swarm_tck.reporting.render.text import area_scores, areas_of, errors, extent, standing
from swarm_tck.spec import AREAS, REQUIREMENTS

_ALIKE = 0.6
_LONGEST_BODY = 20_000
_ENDINGS = {"usual": "", "dropped": "(The connection breaks here.)", "stalled": "(Nothing more comes.)"}
_MARKS = {
    "pass": "\u2713",
    "fail": "\u2717",
    "known-failure": "known",
    "unsupported": "n/a",
    "error": "error",
    "not-run": "not run",
}


def render(template: str, report: Report) -> str:
    verdicts = [{each.id: each for each in subject.requirements} for subject in report.subjects]
    rows = [each for each in REQUIREMENTS.values() if any(each.id in column for column in verdicts)]
    page = _environment().get_template(template)
    return page.render(report=report, verdicts=verdicts, rows=rows, areas=areas_of(report))


def render_repro(report: Report, subject: SubjectReport, finding: Finding, api_key: str) -> str:
    template = _environment().get_template("repro.md")
    return template.render(report=report, subject=subject, finding=finding, api_key=api_key)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("swarm_tck.reporting.render"),
        autoescape=lambda name: not str(name).endswith(".md"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"AREAS": AREAS, "REQUIREMENTS": REQUIREMENTS, "MARKS": _MARKS, "area_scores": area_scores}
    environment.filters |= {"standing": standing, "md": _markdown_text, "short": short}
    environment.filters |= {"lanes": _lanes, "apart_from": _apart_from}
    environment.filters |= {"extent": extent, "errors": errors, "tone": _tone, "link": _link, "fenced": _fenced}
    environment.filters |= {"request_text": _request_text, "response_text": _response_text}
    environment.filters["area"] = lambda requirement: REQUIREMENTS[requirement].area
    return environment


def _tone(subject: SubjectReport) -> str:
    if subject.conformant:
        return "pass"
    return "fail" if subject.is_failing else "known-failure"


def _link(subject: SubjectReport, finding: Finding) -> str:
    return urlencode({"finding": f"{subject.label}/{finding.id}"})


def _fenced(text: str) -> str:
    """The fence is longer than any run of backticks in the text, so the text can't end it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _request_text(traffic: Traffic) -> str:
    body = json_object(traffic.request)
    shown = traffic.request if body is None else json.dumps(body, indent=1, ensure_ascii=False)
    return _visible(f"{traffic.method} {traffic.target}\n\n{shown}")


def _response_text(traffic: Traffic) -> str:
    head = [f"HTTP {traffic.status}", *(f"{name}: {value}" for name, value in traffic.headers.items())]
    return _visible("\n".join([*head, "", traffic.response or "(The body is empty.)", _ENDINGS[traffic.ending]]))


def _visible(text: str) -> str:
    lines = [visible(line) for line in text[:_LONGEST_BODY].split("\n")]
    return "\n".join(lines) + (f"\n... ({len(text)} characters)" if len(text) > _LONGEST_BODY else "")


def _markdown_text(text: object) -> str:
    """Escape what starts markup, an entity, a link, a mention, maths or a table cell."""
    plain = html.escape(short(str(text)), quote=False)
    return re.sub(r"[\\`*_\[\]|#!~$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", plain)


def _lanes(steps: list[Step]) -> list[str]:
    parties = dict.fromkeys(party for step in steps for party in (step.source, step.target))
    return sorted(parties, key=lambda party: {"user": 0, "model": 2, "tools": 3}.get(party, 1))


def _apart_from(text: str, other: str) -> Markup:
    """Mark where the text differs from the other, unless the two have little in common."""
    matcher = SequenceMatcher(None, text, other, autojunk=False)
    if matcher.ratio() < _ALIKE:
        return escape(text)
    stretches = [(kind, text[start:end]) for kind, start, end, _, _ in matcher.get_opcodes() if end > start]
    return Markup().join(
        part if kind == "equal" else Markup("<mark>{}</mark>").format(part) for kind, part in stretches
    )
