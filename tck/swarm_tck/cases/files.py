"""Scenarios as files: users' own, and the shrunk ones that a search saves."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from swarm_runtime import InvalidInputError
from swarm_tck._util import documents
from swarm_tck._util.documents import DocumentError
from swarm_tck._util.text import first_problem
from swarm_tck.model.scenario import Scenario
from swarm_tck.oracle import disagreements, expect
from swarm_tck.profiles.base import Profile


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would keep the last of two equal keys, and silently lose a part of the script."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} comes twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Only double quotes keep every control character and line separator as it is."""
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)


def load(path: Path, profile: Profile) -> Scenario:
    """Read a scenario, and try it on the reference machine, so that its own faults are never the subject's."""
    data = documents.read(path, lambda text: yaml.load(text, _Loader))
    if not isinstance(data, dict):
        raise DocumentError(path, "a scenario is a mapping with `id`, `agents` and `runs`")
    try:
        scenario = Scenario.model_validate(data)
    except ValidationError as error:
        raise DocumentError(path, first_problem(error)) from None
    try:
        expectations = expect(scenario, profile)
    except InvalidInputError as refusal:
        if scenario.refusal == "required":
            return scenario
        raise DocumentError(path, f"agents: {refusal}") from None
    if scenario.refusal == "required":
        raise DocumentError(path, "refusal: the reference runtime builds this swarm")
    for number, expected in enumerate(expectations):
        if fault := next(disagreements(expected), None):
            raise DocumentError(path, f"runs[{number}]: {fault}")
    return scenario


def as_text(scenario: Scenario, hide: Callable[[Any], Any] = lambda data: data) -> str:
    data = hide({"format": scenario.format} | scenario.model_dump(mode="json", exclude_defaults=True))
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=120)


def from_text(text: str) -> Scenario:
    """Read what `as_text` gave."""
    return Scenario.model_validate(yaml.load(text, _Loader))


def save(scenario: Scenario, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(as_text(scenario), encoding="utf-8")
