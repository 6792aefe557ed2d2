"""Finds a subject by its registered name, or by `module:attribute`."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from swarm_tck._util.errors import KitError, unknown
from swarm_tck.subjects.base import Subject

GROUP = "swarm_tck.subjects"


def registered() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


def extra_of(entry: EntryPoint) -> str:
    """`EntryPoint.extras` would split a name at its hyphen."""
    return entry.value.partition("[")[2].rstrip("] ")


@contextmanager
def importable(root: Path) -> Iterator[None]:
    """Let subjects be imported from this folder, as they could be under `python -m pytest`."""
    if str(root) in sys.path:
        yield
        return
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(str(root))


def load_subject(name: str, root: Path) -> Subject:
    found = _load_attribute(name, root) if ":" in name else _load_registered(name)
    if not isinstance(found, Subject):
        raise KitError(f"{name} is a {type(found).__name__}, not a subject: wrap it in swarm_tck.GatewaySubject")
    return found


def _load_registered(name: str) -> object:
    if not (entry := registered().get(name)):
        raise KitError(f"{unknown('subject', name, registered())} Name your own as module:attribute.")
    try:
        return entry.load()
    except ImportError as error:
        if not (extras := extra_of(entry)) or not entry.dist:
            raise _import_failure(name, error) from None
        raise KitError(
            f"subject {name!r} needs the `{extras}` extra of {entry.dist.name} ({error}). "
            f'Install the package again with it: from a checkout, pip install ".[{extras}]"'
        ) from None


def _load_attribute(name: str, root: Path) -> object:
    module_name, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in module_name.split(".")) or module_name.endswith(".py"):
        raise KitError(f"{name!r} is not module:attribute. For `subject` in acme/checks.py, write acme.checks:subject")
    try:
        module = import_module(module_name)
    except KitError:
        raise
    except ModuleNotFoundError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            raise KitError(f"no module {module_name!r} can be imported from {root}") from None
        raise _import_failure(name, error) from None
    except Exception as error:
        raise _import_failure(name, error) from None
    if not hasattr(module, attribute):
        raise unknown(f"attribute of {module_name},", attribute, (key for key in vars(module) if key[0] != "_"))
    return getattr(module, attribute)


def _import_failure(name: str, error: Exception) -> KitError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return KitError(f"importing {name} raised {type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})")
