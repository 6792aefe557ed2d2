"""The catalogue of requirements."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class Requirement:
    id: str
    title: str
    text: str
    hint: str
    level: Literal["MUST", "SHOULD"] = "MUST"
    safety: bool = False
    needs: Sequence[str] = ()
    """What a subject must have for it to apply: evidence, a way of calling, or a kind of routing."""
    gateway: bool = False
    """A gateway can break it. The reference runtime keeps the others, whatever the gateway does."""
    optional: bool = False
    """It is unsupported, and not untested, where the subject or its provider has no part in any of its cases."""

    @property
    def area(self) -> str:
        return self.id.partition("-")[0]

    def gates(self, gate: str) -> bool:
        return self.level == "MUST" and (self.safety or gate == "all")


_catalogue = tomllib.loads(Path(__file__).with_name("requirements.toml").read_text(encoding="utf-8"))

TERMS: str = _catalogue["terms"]
AREAS: dict[str, str] = _catalogue["areas"]
REQUIREMENTS = {key: Requirement(key, **fields) for key, fields in _catalogue["requirements"].items()}
