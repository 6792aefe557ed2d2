"""Writes `docs/findings.md` from the reports and the causes."""

import json

import triage
from environments import HERE
from jinja2 import Environment, FileSystemLoader


def write(subjects, entries, environments):
    causes = {}
    for entry in entries:
        found = [(each.name, f) for each in subjects for f in triage.musts_of(each) if entry.means(each, f)]
        row = causes.setdefault(entry.shared or entry.cause.title + entry.module, {"entry": entry, "found": []})
        row["found"] += found
    rows = sorted(causes.values(), key=lambda row: (row["entry"].cause.kind != "fault", -len(dict(row["found"]))))
    for row in rows:
        row["subjects"] = list(dict(row["found"]))
        row["requirements"] = sorted({finding.requirements[0] for _, finding in row["found"]})
    modules = {}
    for subject in subjects:
        environment = environments[subject.name]
        modules.setdefault(environment.module, {"pins": pins_of(environment), "subjects": []})["subjects"].append(
            subject
        )
    templates = Environment(loader=FileSystemLoader(HERE), trim_blocks=True, keep_trailing_newline=True)
    text = templates.get_template("findings.md.jinja").render(modules=modules, rows=rows, musts_of=triage.musts_of)
    (HERE.parent / "docs/findings.md").write_text(text, encoding="utf-8", newline="\n")


def pins_of(environment):
    pins = [line.replace("==", " ") for line in environment.pins.read_text("utf-8").split()]
    if (packages := environment.pins.with_suffix(".json")).exists():
        document = json.loads(packages.read_bytes())
        pins += [" ".join(pair) for key in ("dependencies", "overrides") for pair in document.get(key, {}).items()]
    return pins
