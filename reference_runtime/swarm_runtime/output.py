"""A typed answer: the schema that the model is given, and the reading of what it wrote."""

from collections.abc import Mapping
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic_core import from_json

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.tools import compiled_schema, describe, schema_problems

_MOST_PROBLEMS = 5


class OutputError(ValueError):
    """An answer doesn't fit its schema. The model reads the message."""


class OutputReader:
    """With a schema alone, the output is the JSON object."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = schema
        self._validator = compiled_schema(schema, "the output's schema")

    def __reduce__(self) -> tuple[Any, ...]:
        return OutputReader, (self.schema,)

    def read(self, text: str) -> Any:
        try:
            value = from_json(text, allow_inf_nan=False)
        except ValueError:
            raise OutputError("it must be one complete JSON object, with nothing around it") from None
        if problems := schema_problems(self._validator, value, "answer"):
            raise OutputError(problems)
        return value


class TypedReader(OutputReader):
    """Providers want an object, so any other type is asked for under the key `value`."""

    def __init__(self, output_type: Any) -> None:
        self._type = output_type
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(output_type)
            self._is_wrapped = self._adapter.json_schema().get("type") != "object"
            if self._is_wrapped:
                self._adapter = TypeAdapter(create_model("Output", value=(output_type, ...)))
            super().__init__(self._adapter.json_schema())
        except (NameError, PydanticUserError) as error:
            raise InvalidInputError(f"the output type {output_type!r} has no JSON Schema: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return TypedReader, (self._type,)

    def read(self, text: str) -> Any:
        super().read(text)  # Pydantic alone would take "3" for 3, which the schema doesn't allow.
        try:
            output = self._adapter.validate_json(text)
        except ValidationError as error:
            problems = error.errors(include_input=False)[:_MOST_PROBLEMS]
            raise OutputError(
                "; ".join(describe(each["loc"] or ["answer"], each["msg"]) for each in problems)
            ) from None
        return output.value if self._is_wrapped else output
