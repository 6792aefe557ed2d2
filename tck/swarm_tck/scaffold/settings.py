"""Adds to a repository's pytest and tox settings, in whichever file holds them, keeping all that is there."""

import re
import shlex
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from swarm_tck.documents import DocumentError

_PLUGIN = "-p swarm_tck"
_BOM = "\ufeff"


class Files:
    """Pending changes. A file keeps its line ends and its byte-order mark."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._pending: dict[str, str] = {}

    def has(self, name: str) -> bool:
        return name in self._pending or (self.root / name).exists()

    def text(self, name: str) -> str:
        return self._pending.get(name) or self._stored(name).removeprefix(_BOM).replace("\r\n", "\n")

    def toml(self, name: str) -> Any:
        try:
            return tomlkit.parse(self.text(name))
        except TOMLKitError as error:
            raise DocumentError(self.root / name, f"not TOML: {error}") from None

    def create(self, name: str, text: str) -> str:
        return f"kept {name}, which exists" if self.has(name) else self.change(name, text)

    def change(self, name: str, text: str) -> str:
        note = f"{'added to' if (self.root / name).exists() else 'wrote'} {name}"
        self._pending[name] = text
        return note

    def save(self) -> None:
        for name, text in self._pending.items():
            stored, path = self._stored(name), self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            newline = "\r\n" if "\r\n" in stored else "\n"
            path.write_text(_BOM * stored.startswith(_BOM) + text, "utf-8", "surrogateescape", newline)

    def _stored(self, name: str) -> str:
        path = self.root / name
        return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""


def add_to_pytest(files: Files, subject: str) -> str:
    """Use the file that pytest would read. A new one beside it would shadow it, or be shadowed."""
    for name in ("pytest.toml", ".pytest.toml"):
        if files.has(name):
            return _add_to_toml(files, name, ["pytest"], subject)
    for name in ("pytest.ini", ".pytest.ini"):
        if files.has(name):
            return _add_to_ini(files, name, "pytest", subject)
    if (table := files.toml("pyproject.toml").get("tool", {}).get("pytest")) is not None:
        return _add_to_toml(
            files, "pyproject.toml", ["tool", "pytest", *["ini_options"] * ("ini_options" in table)], subject
        )
    for name, section in (("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")):
        if _section(files.text(name), section):
            return _add_to_ini(files, name, section, subject)
    if files.has("pyproject.toml"):
        return _add_to_toml(files, "pyproject.toml", ["tool", "pytest", "ini_options"], subject)
    return _add_to_ini(files, "pytest.ini", "pytest", subject)


def add_to_tox(files: Files, requirement: str, command: list[str], *, is_package: bool) -> str:
    ini_name = "setup.cfg" if not files.has("tox.ini") and _section(files.text("setup.cfg"), "tox:tox") else "tox.ini"
    for name, path in (("pyproject.toml", ["tool", "tox"]), ("tox.toml", [])):
        document = files.toml(name)
        if not files.has(ini_name) and ("tox" in document.get("tool", {}) if path else files.has(name)):
            if "legacy_tox_ini" in _table(document, path):
                return f"kept {name}: add a tox environment `swarm` that runs `{shlex.join(command)}`"
            if "swarm" in (environments := _table(document, [*path, "env"])):
                return f"kept {name}, which has a tox environment `swarm`"
            environments["swarm"] = {
                "deps": [requirement],
                "skip_install": not is_package,
                "pass_env": ["GITHUB_ACTIONS"],
                "commands": [command],
            }
            return files.change(name, document.as_string())
    if _section(text := files.text(ini_name), "testenv:swarm"):
        return f"kept {ini_name}, which has a tox environment `swarm`"
    inherited = "    {[testenv]deps}\n" if re.search(r"^deps\b", _body(text, "testenv"), re.MULTILINE) else ""
    added = (
        f"[testenv:swarm]\ndeps =\n{inherited}    {requirement}\n{'skip_install = true' * (not is_package)}".rstrip()
    )
    return files.change(
        ini_name, _appended(text, f"{added}\npass_env = GITHUB_ACTIONS\ncommands = {shlex.join(command)} {{posargs}}\n")
    )


def _add_to_toml(files: Files, name: str, path: list[str], subject: str) -> str:
    table = _table(document := files.toml(name), path)
    if "swarm_adapters" in table:
        return f"kept {name}, which sets swarm_adapters"
    options = table.get("addopts", [])
    if "swarm_tck" not in str(options):
        if isinstance(options, str):
            table["addopts"] = f"{_PLUGIN} {options}"
        else:
            table.setdefault("addopts", []).extend(_PLUGIN.split())
    table["swarm_adapters"] = [subject]
    return files.change(name, document.as_string())


def _add_to_ini(files: Files, name: str, section: str, subject: str) -> str:
    text = files.text(name)
    text = text if _section(text, section) else _appended(text, f"[{section}]\n")
    body = _body(text, section)
    if re.search(r"^swarm_adapters\b", body, re.MULTILINE):
        return f"kept {name}, which sets swarm_adapters"
    changed, count = re.subn(r"^addopts[ \t]*[=:]", rf"\g<0> {_PLUGIN}", body, count=1, flags=re.MULTILINE)
    changed = body if "swarm_tck" in body else changed if count else f"\naddopts = {_PLUGIN}{body}"
    header = _section(text, section)
    assert header
    return files.change(
        name, f"{text[: header.end()]}\nswarm_adapters = {subject}{changed}{text[header.end() + len(body) :]}"
    )


def _table(document: Any, path: list[str]) -> Any:
    for key in path:
        document = document.setdefault(key, tomlkit.table())
    return document


def _section(text: str, name: str) -> re.Match[str] | None:
    return re.search(rf"^\[{re.escape(name)}\].*", text, re.MULTILINE)


def _body(text: str, name: str) -> str:
    return (
        re.split(r"^\[", text[header.end() :], maxsplit=1, flags=re.MULTILINE)[0]
        if (header := _section(text, name))
        else ""
    )


def _appended(text: str, section: str) -> str:
    return f"{text.removesuffix(chr(10))}\n\n{section}" if text.strip() else section
