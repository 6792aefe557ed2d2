"""`swarm-tck init`: adds a subject, the pytest setting, a tox environment and a workflow. It overwrites nothing."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from swarm_tck._util.errors import KitError
from swarm_tck.cli.scaffold import settings
from swarm_tck.dialects import dialect_named
from swarm_tck.subjects.registry import importable, registered

_MODULE = "swarm_subject"
_COMMAND = ["pytest", "--swarm-only", *(f"--swarm-report=.swarm/report.{end}" for end in ("json", "html", "md", "svg"))]


def scaffold(
    root: Path, dialect: str | None, gateway: str | None, requirement: str | None, model: str | None = None
) -> Iterator[str]:
    """Yield a line for each thing done or left alone."""
    entry = registered()[dialect_named(dialect or "openai-chat").name]
    for option, path in {"--gateway": gateway, "--model": model}.items():
        if path and not re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d]\w*", path):
            raise KitError(f"{option} takes module:Class, such as acme.gateway:AcmeGateway, not {path!r}")
    is_stand_in = not gateway and not model
    requirement = requirement or _as_installed(f"[{entry.extras[0]}]" if is_stand_in else "")
    # Every change is worked out before any is made, so a file that can't be read leaves the repository as it was.
    files = settings.Files(root)
    is_package = files.has("setup.py") or not {"project", "build-system"}.isdisjoint(files.toml("pyproject.toml"))
    templates = Environment(
        loader=PackageLoader(__name__), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    if model:
        from swarm_tck.cli.scaffold.models import subject_for  # It imports the harness, which is slow to load.

        with importable(root):
            subject, found = subject_for(model, dialect, templates.get_template("model.py.jinja"))
        yield found
    else:
        template = templates.get_template("subject.py.jinja")
        subject = template.render(dialect=entry.name, gateway=gateway, bundled=entry.module)
    notes = [
        files.create(f"{_MODULE}.py", subject),
        settings.add_to_pytest(files, f"{_MODULE}:subject"),
        settings.add_to_tox(files, requirement, _COMMAND, is_package=is_package),
        _add_workflow(files, templates.get_template("workflow.yml.jinja")),
        files.create(".swarm/.gitignore", "*\n"),
    ]
    files.save()
    yield from notes
    if "file:" in requirement:
        yield f"note: tox installs `{requirement}`. Change that to a URL that your CI can reach."
    if model and not is_package:
        yield f"note: add the package that has {model} to the `deps` of the tox environment `swarm`."
    if is_stand_in:
        yield f"note: {_MODULE}.py has a bundled gateway (extra `{entry.extras[0]}`) as a stand-in. Put yours there."
    yield "next: run `pytest`"


def _add_workflow(files: settings.Files, template: Template) -> str:
    """GitHub reads workflows only at the top of a repository. In a monorepo, each package gets one of its own."""
    root = files.root.resolve()
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    steps = root.relative_to(top).parts
    name = re.sub(r"[^\w.-]", "-", "-".join(["swarm-tck", *steps]))
    text = template.render(name=name, folder="/".join(steps), prefix="".join(f"{step}/" for step in steps))
    return files.create(f"{'../' * len(steps)}.github/workflows/{name}.yml", text)


def _as_installed(extras: str) -> str:
    """Ask for the kit from where this copy came."""
    kit = distribution("swarm-tck")
    origin = json.loads(kit.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"swarm-tck{extras} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"swarm-tck{extras} @ {origin['url']}" if origin else f"swarm-tck{extras}>={kit.version}"
