"""Fits an output schema to a provider's strict mode, where that can be done without changing what it allows."""

import json
from collections.abc import Mapping
from typing import Any

from swarm_adapters.tool_schemas import Schema, described, inlined, portable_schema, rewritten

_STRUCTURE = {"type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "$defs"}
_STRUCTURE |= {"$ref", "title", "description"}
_STRICT_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_OPENAI_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"}


def openai_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Strict mode has no optional properties, so a schema with one is sent without it."""
    portable = portable_schema(schema)
    closed = _closed(portable, _OPENAI_BOUNDS)
    is_strict = closed is not None and not any(map(_has_optional_property, _schemas_in(closed)))
    return {"name": "output", "schema": closed if is_strict else portable, "strict": is_strict}


def claude_schema(schema: Mapping[str, Any]) -> Schema | None:
    """Claude has only a strict mode, and no recursion in it. None if the schema doesn't fit."""
    flat = inlined(portable_schema(schema))
    return None if '"$ref"' in json.dumps(flat) else _closed(flat, set())


def _closed(schema: Schema, bounds: set[str]) -> Schema | None:
    """Close each object, and move other keywords to descriptions. None if a part is a map or can be anything."""
    if any(map(_is_free_form, _schemas_in(schema))):
        return None

    def close(each: Schema) -> Schema:
        if "$ref" in each:  # Strict mode allows nothing beside a reference.
            rest = {name: value for name, value in each.items() if name != "$ref"}
            each = rest | {"anyOf": [{"$ref": each["$ref"]}]} if rest else each
        if "oneOf" in each:
            each["anyOf"] = each.pop("oneOf")
        if "properties" in each:
            each["additionalProperties"] = False
        others = {name: value for name, value in each.items() if name not in _STRUCTURE | bounds}
        if others.get("format") in _STRICT_FORMATS:
            del others["format"]
        return described({name: value for name, value in each.items() if name not in others}, others)

    return rewritten(schema, close)


def _schemas_in(schema: Schema) -> list[Schema]:
    found = []

    def note(each: Schema) -> Schema:
        found.append(each)
        return each

    rewritten(schema, note)
    return found


def _is_free_form(schema: Schema) -> bool:
    kind = schema.get("type")
    if kind == "object" or (isinstance(kind, list) and "object" in kind):
        is_open = schema.get("additionalProperties", "properties" not in schema)
        return is_open is not False or "patternProperties" in schema or True in schema.get("properties", {}).values()
    says_what = schema.keys() & {"type", "enum", "const", "anyOf", "oneOf", "$ref"}
    return not says_what or "allOf" in schema or "prefixItems" in schema


def _has_optional_property(schema: Schema) -> bool:
    return bool(schema.get("properties", {}).keys() - set(schema.get("required", ())))
