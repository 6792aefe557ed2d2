"""A fan-out run's state, and what can go wrong in a step."""

from dataclasses import dataclass, field
from functools import cache
from os import urandom
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from swarm_runtime.context import Context
from swarm_runtime.errors import InvalidInputError
from swarm_runtime.redaction import Redactor
from swarm_runtime.tools import describe


@dataclass(frozen=True, slots=True)
class AgentError:
    """Stands where an agent's output would. `code` is a run's failure code, `raised`, `timeout` or `cancelled`."""

    agent: str
    code: str
    message: str


class StepError(Exception):
    """A step failed as a whole. `outputs` has what its agents gave before that."""

    def __init__(self, message: str, outputs: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.outputs = outputs or {}


@dataclass(slots=True)
class RunState:
    query: str
    context: Context = field(default_factory=Context)
    token_estimate: int | None = None
    outputs: dict[str, Any] = field(default_factory=dict, repr=False)
    """Each agent's latest output, or its AgentError."""
    cursors: dict[str, int] = field(default_factory=dict)
    run_id: str = field(default_factory=lambda: urandom(16).hex())

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled state holds no secret, just as a dumped one holds none.
        redactor = Redactor(self.context.secrets)
        query, outputs = redactor.text(self.query), redactor.entries(self.outputs)
        return RunState, (query, self.context, self.token_estimate, outputs, self.cursors, self.run_id)

    def dump(self) -> str:
        """The state as JSON, with no secret."""
        entries = [
            {"agent": agent, "error" if isinstance(output, AgentError) else "output": output}
            for agent, output in self.outputs.items()
        ]
        told = {
            "query": self.query,
            "public": self.context.public,
            "internal": self.context.internal,
            "entries": entries,
        }
        try:
            hidden = Redactor(self.context.secrets).value(to_jsonable_python(told))
        except PydanticSerializationError as error:
            raise InvalidInputError(f"the state can't be saved as JSON: {error}") from None
        saved = _codec().validate_python(
            {"format": 1, "run_id": self.run_id, "token_estimate": self.token_estimate, "cursors": self.cursors}
            | hidden
        )
        return _codec().dump_json(saved).decode()

    @classmethod
    def load(
        cls, text: str, *, secrets: dict[str, str] | None = None, resources: dict[str, Any] | None = None
    ) -> "RunState":
        try:
            saved = _codec().validate_json(text.removeprefix("\ufeff"))
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            raise InvalidInputError(f"not a saved state: {describe(first['loc'] or ['file'], first['msg'])}") from None
        context = Context(saved.public, internal=saved.internal, secrets=secrets, resources=resources)
        outputs = {entry.agent: entry.error or entry.output for entry in saved.entries}
        return cls(saved.query, context, saved.token_estimate, outputs, saved.cursors, saved.run_id)


@dataclass
class _Entry:
    agent: str
    output: Any = None
    error: AgentError | None = None


@dataclass
class _Saved:
    format: Literal[1]
    run_id: str
    query: str
    token_estimate: int | None
    public: dict[str, Any]
    internal: dict[str, Any]
    cursors: dict[str, int]
    entries: list[_Entry]


@cache
def _codec() -> TypeAdapter[_Saved]:
    return TypeAdapter(_Saved)
