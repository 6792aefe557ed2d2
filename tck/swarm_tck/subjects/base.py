"""What every kind of subject declares."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

from swarm_tck._util.errors import KitError

ModelCall: TypeAlias = tuple[str, dict[str, Any]]
"""A tool's name, and arguments for it."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where the subject must send its requests. `base_url` is what the dialect's official SDK takes."""

    base_url: str
    api_key: str
    model: str
    dialect: str
    provider: str = ""
    headers: dict[str, str] = field(default_factory=dict, hash=False)
    """More headers for each request. Only a proxy's endpoint has any."""


@dataclass(frozen=True, kw_only=True)
class Subject:
    name: str
    dialect: str
    provider: str | None = None
    """The profile to be held to. By default, the dialect's own vendor, with other vendors' quirks as SHOULDs."""
    model: str | None = None
    """The model to ask for, where the provider's rules depend on it. By default, the profile's."""
    allow: Collection[str] = ()
    """Addresses that it may connect to besides the endpoint: `host:port`, `host`, or a Unix socket's path."""
    use_environment: bool = False
    """During its cases, point the environment variables of the provider's official SDK at the endpoint."""
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        if isinstance(self.allow, str):
            raise KitError(f"allow must be a list of addresses: write [{self.allow!r}]")


def reserved_handoff(target: str) -> ModelCall:
    return "handoff", {"target": target}


def reserved_delegate(target: str, task: str) -> ModelCall:
    return "delegate", {"target": target, "task": task}
