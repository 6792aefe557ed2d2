"""Saves a conversation as JSON, and reads it back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.messages import Message
from swarm_runtime.tools import describe


@dataclass
class _Saved:
    format: Literal[1]
    messages: tuple[Annotated[Message, Field(discriminator="role")], ...]


@cache
def _codec() -> TypeAdapter[_Saved]:
    return TypeAdapter(_Saved)


def dump_history(history: Iterable[Message]) -> str:
    return _codec().dump_json(_Saved(1, tuple(history))).decode()


def load_history(saved: str) -> tuple[Message, ...]:
    try:
        return _codec().validate_json(saved.removeprefix("\ufeff")).messages
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise InvalidInputError(f"not a saved history: {describe(first['loc'] or ['file'], first['msg'])}") from None
