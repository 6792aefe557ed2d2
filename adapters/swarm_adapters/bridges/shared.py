"""What several bridges translate alike."""

import json
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from swarm_adapters.support import read_stop
from swarm_runtime import GatewayError, Message, ModelOptions, Part, Stop, Text, ToolResult, Usage, UserMessage
from swarm_runtime.messages import InputPart

_STOP_WORDS = json.loads(Path(__file__).with_name("stops.json").read_bytes())  # The bridge in Node reads it too.
STOPS = {word: Stop(stop) for stop, words in _STOP_WORDS.items() for word in words}
"""The stop reasons of the libraries and of the providers behind them, in lower case."""
_FIELD_NAMES = {
    "max_tokens": ("max_tokens", "max_output_tokens", "max_completion_tokens", "num_predict"),
    "temperature": ("temperature",),
    "top_p": ("top_p",),
    "seed": ("seed", "random_seed"),
}


def stop_of(reason: object, parts: Iterable[Part]) -> Stop:
    """Raise where the library's result says that the provider failed."""
    word = str(reason or "").lower()
    if word == "error":
        raise GatewayError("the provider ended its reply with an error", transient=True)
    return read_stop(word, STOPS, parts)


def usage_of(read: int | None, written: int | None, *details: int | None) -> Usage:
    """For a part of a total, libraries give zero where the provider said nothing."""
    return Usage(read or 0, written or 0, *(each or None for each in details))


def content_of(message: UserMessage | ToolResult) -> tuple[InputPart, ...]:
    return message.parts or (Text(message.text if message.role == "user" else message.content),)


def with_batches(messages: Iterable[Message]) -> Iterator[Message | list[ToolResult]]:
    """Give the results of one turn as one list, since some libraries hold them in one message."""
    for is_result, group in groupby(messages, lambda message: message.role == "tool"):
        if is_result:
            yield [each for each in group if each.role == "tool"]
        else:
            yield from group


def option_fields(model: BaseModel) -> dict[str, str]:
    """Find the field of a model object for each option that it has one for."""
    fields = type(model).model_fields
    return {option: name for option, names in _FIELD_NAMES.items() for name in reversed(names) if name in fields}


def field_values(options: ModelOptions, fields: Mapping[str, str]) -> dict[str, Any]:
    return {fields[name]: value for name, value in options.given().items() if name in fields}


def with_fields(model: BaseModel, values: Mapping[str, Any]) -> Any:
    """Give a copy with these values, which shares the model's clients. Raise if the class refuses one of them."""
    for name, value in values.items():
        # Some validators work only in a constructor, and so refuse even the value that the model has.
        if (refusal := _refusal(model, name, value)) and not _refusal(model, name, getattr(model, name)):
            raise refusal
    return model.model_copy(update=values) if values else model


def _refusal(model: BaseModel, name: str, value: object) -> ValidationError | None:
    """Validators may change other fields, or take a cached property for a setting, so they get a copy of their own."""
    trial = model.model_copy()
    for cached in vars(trial).keys() - type(model).model_fields.keys():
        del vars(trial)[cached]
    vars(trial).update({field: dict(each) for field, each in vars(trial).items() if type(each) is dict})
    try:
        type(model).__pydantic_validator__.validate_assignment(trial, name, value)
    except ValidationError as error:
        return error
    return None


def class_with_schema(schema: Mapping[str, Any]) -> type[BaseModel]:
    """Some libraries take a schema only as a pydantic class."""

    class Arguments(BaseModel):
        model_config = ConfigDict(extra="allow", defer_build=True)

        @classmethod
        def model_json_schema(cls, *arguments: Any, **keywords: Any) -> dict[str, Any]:
            return deepcopy(dict(schema))

    return Arguments
