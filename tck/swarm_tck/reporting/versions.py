"""Names the libraries that a run has loaded."""

import platform
import sys
from contextlib import suppress
from importlib import metadata

_OF_THE_KIT = {"configupdater", "execnet", "hypothesis", "iniconfig", "jinja2", "lazy_loader", "markupsafe", "pluggy"}
_OF_THE_KIT |= {"py", "pygments", "pytest", "sortedcontainers", "swarm_tck", "tomlkit"}


def loaded_versions() -> dict[str, str]:
    """Most distributions have their package's name. To read every installed one's file list would take a second."""
    names = set()
    for name in list(sys.modules):
        parent = name.rpartition(".")[0]
        is_in_namespace = parent in sys.modules and getattr(sys.modules[parent], "__file__", None) is None
        if (not parent or is_in_namespace) and name.partition(".")[0] not in sys.stdlib_module_names:
            names.add(name)
    versions = {"Python": platform.python_version()}
    for name in sorted(names - _OF_THE_KIT):
        with suppress(metadata.PackageNotFoundError):
            found = metadata.metadata(name)
            versions[found["Name"]] = found["Version"]
    return versions
