"""Names the libraries that a run has loaded."""

import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata

_OF_THE_KIT = {"configupdater", "execnet", "iniconfig", "jinja2", "lazy-loader", "markupsafe", "pluggy", "pygments"}
_OF_THE_KIT |= {"pytest", "swarm-tck", "tomlkit"}


def loaded_versions() -> dict[str, str]:
    loaded = {name for name in list(sys.modules) if name.partition(".")[0] not in sys.stdlib_module_names}
    found = [each for each in metadata.distributions() if not loaded.isdisjoint(_modules_of(each))]
    # An editable install lists none of its modules, but most distributions have their package's name.
    for name in loaded:
        if "." not in name:
            with suppress(metadata.PackageNotFoundError):
                found.append(metadata.distribution(name))
    versions = {about["Name"]: about["Version"] for about in (each.metadata for each in found)}
    names = sorted((name for name in versions if name.lower().replace("_", "-") not in _OF_THE_KIT), key=str.lower)
    return {"Python": platform.python_version()} | {name: versions[name] for name in names}


def _modules_of(distribution: metadata.Distribution) -> Iterator[str]:
    """`Distribution.files` makes a path of each file, which takes a second in a large environment."""
    for line in (distribution.read_text("RECORD") or "").splitlines():
        path, is_python, _ = line.partition(".py,")
        if is_python:
            yield path.removesuffix("/__init__").replace("/", ".")
