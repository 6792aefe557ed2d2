"""Saves a conversation as JSON, and reads it back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.features import media_features
from swarm_runtime.messages import Message
from swarm_runtime.tools import describe


@dataclass
class _Saved:
    format: Literal[1, 2]
    messages: tuple[Annotated[Message, Field(discriminator="role")], ...]


@cache
def _codec() -> TypeAdapter[_Saved]:
    return TypeAdapter(_Saved)


def dump_history(history: Iterable[Message]) -> str:
    """Only a history with media has format 2, which a reader of format 1 refuses and so can't lose them."""
    messages = tuple(history)
    saved = _Saved(2 if media_features(messages) else 1, messages)
    return _codec().dump_json(saved, exclude={"messages": unused_parts(messages)}).decode()


def unused_parts(messages: Iterable[Message]) -> dict[int, Any]:
    """Tell pydantic which messages to write without `parts`."""
    return {at: {"parts"} for at, each in enumerate(messages) if each.role != "assistant" and not each.parts}


def load_history(saved: str) -> tuple[Message, ...]:
    try:
        return _codec().validate_json(saved.removeprefix("\ufeff")).messages
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise InvalidInputError(f"not a saved history: {describe(first['loc'] or ['file'], first['msg'])}") from None
