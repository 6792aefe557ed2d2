"""The values that a run carries, and who may see them."""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.redaction import Redactor

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class Secrets(dict[str, str]):
    """A dict that prints its keys alone, and comes out empty when it is pickled or deep-copied."""

    def __repr__(self) -> str:
        return f"Secrets({list(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Secrets, ()


class Resources(dict[str, Any]):
    """A live object may show a password in its repr, so these are kept out of sight as secrets are."""

    def __repr__(self) -> str:
        return f"Resources({list(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Resources, ()


class Context:
    """Four dicts that tools and hooks read and write.

    `public` values reach prompts, delegates and events; `internal` ones prompts and delegates;
    `secrets` only the tools and hooks of the agent in control. `resources` are live objects, such as a database
    connection: the tools and hooks of every agent get them by reference, and they are never copied, stored or shown.

    `pickle` and the `copy` module leave the secrets and the resources out. The `copy` method keeps them.
    """

    __slots__ = ("_redactor", "internal", "public", "resources", "secrets")

    def __init__(
        self,
        public: Mapping[str, Any] | None = None,
        *,
        internal: Mapping[str, Any] | None = None,
        secrets: Mapping[str, str] | None = None,
        resources: Mapping[str, Any] | None = None,
    ) -> None:
        self.public = dict(public or ())
        self.internal = dict(internal or ())
        self.secrets = Secrets(secrets or ())
        self.resources = Resources(resources or ())
        self._redactor: Redactor | None = None
        for key, value in self.secrets.items():
            if not isinstance(value, str):
                raise InvalidInputError(f"the secret {key!r} must be a str, not {type(value).__name__}")
        for key in (*self.internal, *self.secrets):
            if key in self.public or (key in self.internal and key in self.secrets):
                raise InvalidInputError(f"the context key {key!r} has two visibilities: keep one")

    def copy(self, *, secrets: bool = True, redactor: Redactor | None = None) -> "Context":
        """Copy deeply, so that no write to the copy reaches the original. The resources themselves are shared.

        A run passes its `redactor`, which also knows the secrets that are replaced or deleted on the way.
        """
        copied = Context(resources=self.resources)
        copied._redactor = redactor
        try:
            copied.public = deepcopy(self.public) if self.public else {}
            copied.internal = deepcopy(self.internal) if self.internal else {}
        except Exception as error:
            raise InvalidInputError(
                f"context values must be data that can be copied: {error}. Put a live object in `resources`"
            ) from None
        if secrets:
            copied.secrets.update(self.secrets)
        return copied

    def fill(self, template: str) -> str:
        """Replace each known `{key}`, in one pass."""
        if "{" not in template:
            return template
        values = self.public | self.internal
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Context):
            return NotImplemented
        return (self.public, self.internal, self.secrets) == (other.public, other.internal, other.secrets)

    def __repr__(self) -> str:
        public, internal = self._full_redactor().value([self.public, self.internal])
        return f"Context({public!r}, internal={internal!r}, secrets={Secrets(self.secrets)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # A visible value may quote a secret, as a connection string does.
        redactor = self._full_redactor()
        attributes = {"public": redactor.entries(self.public), "internal": redactor.entries(self.internal)}
        return Context, (), (None, attributes)  # the form in which pickle sets slots

    def _full_redactor(self) -> Redactor:
        redactor = Redactor() if self._redactor is None else self._redactor.copy()
        redactor.learn(self.secrets)
        return redactor


def keys_named_in(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)
