"""Compares JSON Schemas by what they mean."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeAlias

import jsonschema_rs

_CONSTRAINTS = (
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern",
    "format", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
)  # fmt: skip
_SHAPES = {"properties": dict, "description": str} | dict.fromkeys(
    ("required", "enum", "anyOf", "oneOf", "allOf"), list
)
_ROOT = "urn:schema"
_MALFORMED = "malformed keywords"
_DEEPEST_REFERENCE = 8  # a recursive schema is compared down to here
_TOO_DEEP = "too deep to compare"

_Resolver: TypeAlias = Callable[[str, int], dict[str, Any]]
_Pairs: TypeAlias = set[tuple[int, int]]


def loose_objects(schema: Any) -> bool:
    """Whether any object in the schema is open, or has an optional property, as OpenAI's strict mode forbids."""
    if not isinstance(schema, dict):
        return False
    properties = schema.get("properties") or {}
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False or set(properties) - set(schema.get("required") or ())
    ):
        return True
    inner = [*properties.values(), *(schema.get("$defs") or {}).values(), *schema.get("anyOf", ()), schema.get("items")]
    return any(map(loose_objects, inner))


def subschemas(schema: object) -> Iterator[dict[str, Any]]:
    """Yield a schema, and each one inside it."""
    waiting = [schema]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield each
            waiting += [*(each.get("properties") or {}).values(), *(each.get("$defs") or {}).values()]
            waiting += [*(each.get("anyOf") or ()), each.get("items")]


def with_optional_as_nullable(schema: dict[str, Any]) -> dict[str, Any]:
    """Write optional properties as OpenAI's strict mode wants them: required, and allowed to be null."""
    copy = dict(json.loads(json.dumps(schema)))
    for each in list(subschemas(copy)):
        for name, inner in (properties := each.get("properties") or {}).items():
            if name not in each.get("required", ()):
                properties[name] = {"anyOf": [inner, {"type": "null"}]}
        if properties:
            each["required"] = list(properties)
    return copy


def without_map_types(schema: dict[str, Any]) -> dict[str, Any]:
    def untyped(each: dict[str, Any]) -> dict[str, Any]:
        return each | {"additionalProperties": True} if each.get("type") == "object" else each

    return dict(json.loads(json.dumps(schema), object_hook=untyped))


def schema_difference(expected: dict[str, Any], seen: dict[str, Any]) -> tuple[str, Any, Any] | None:
    """Give the path and the two sides of the first difference in meaning. Titles, order and references are free."""
    if expected == seen:
        return None
    seen = {"type": "object"} | seen  # a function's parameters are an object, said or not
    return next(
        _differences(_plain(expected, _resolver(expected)), _plain(seen, _resolver(seen)), "parameters", set()), None
    )


def _resolver(root: dict[str, Any]) -> _Resolver:
    @cache  # Otherwise a schema that refers to itself n times costs n to the power of the depth.
    def resolve(reference: str, depth: int) -> dict[str, Any]:
        try:
            registry = jsonschema_rs.Registry([(_ROOT, root)], retriever=lambda address: {})
            return _plain(registry.resolver(_ROOT).lookup(reference).contents, resolve, depth)
        except (jsonschema_rs.ReferencingError, ValueError):
            return {}  # A reference that leads nowhere says nothing, and so differs from the schema that it lost.

    return resolve


def _plain(schema: Any, resolve: _Resolver, depth: int = 0) -> dict[str, Any]:
    """Rewrite a schema with its references resolved, and one spelling for types, constants and null."""
    if not isinstance(schema, dict):
        return {}
    if depth > _DEEPEST_REFERENCE:
        return {"type": set(), _TOO_DEEP: True}
    plain = _well_formed(schema)
    if isinstance(reference := plain.pop("$ref", None), str):
        return resolve(reference, depth + 1) | {k: v for k, v in _plain(plain, resolve, depth).items() if v}
    kinds = plain.get("type") or []
    plain["type"] = {str(kind) for kind in (kinds if isinstance(kinds, list) else [kinds])}
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if isinstance(plain.get("properties"), dict):
        plain["properties"] = {name: _plain(inner, resolve, depth) for name, inner in plain["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(plain.get(key), dict):
            plain[key] = _plain(plain[key], resolve, depth)
    choices = [_plain(each, resolve, depth) for key in ("anyOf", "oneOf") for each in plain.pop(key, None) or ()]
    for each in plain.pop("allOf", None) or ():
        plain = _absorb(plain, _plain(each, resolve, depth))
    if plain.get("nullable") is True or any(choice["type"] == {"null"} for choice in choices if choice):
        plain["type"].add("null")
    choices = [choice for choice in choices if choice.get("type") != {"null"}]
    if choices and all("enum" in choice for choice in choices):
        kinds = set().union(*(choice["type"] for choice in choices))
        choices = [{"type": kinds, "enum": [value for choice in choices for value in choice["enum"]]}]
    if len(choices) == 1 or all(choice.keys() <= {"type", "title"} for choice in choices):
        for choice in choices:
            plain = _absorb(plain, choice)
    else:
        plain["anyOf"] = choices
    return plain


def _well_formed(schema: dict[str, Any]) -> dict[str, Any]:
    """Set aside each keyword whose value has the wrong type. An empty one, such as null, says nothing."""
    plain = {key: value for key, value in schema.items() if isinstance(value, _SHAPES.get(key, object))}
    malformed = {key: value for key, value in schema.items() if key not in plain and value}
    return plain | {_MALFORMED: malformed} if malformed else plain


def _absorb(outer: dict[str, Any], inner: dict[str, Any]) -> dict[str, Any]:
    return inner | outer | {"type": outer["type"] | inner.get("type", set())}


def _differences(
    expected: dict[str, Any], seen: dict[str, Any], path: str, alike: _Pairs
) -> Iterator[tuple[str, Any, Any]]:
    """Only the first is ever read, so a pair that gets to the end is alike, and is not compared again."""
    if (pair := (id(expected), id(seen))) in alike or _TOO_DEEP in expected or _TOO_DEEP in seen:
        return
    if _MALFORMED in seen and seen[_MALFORMED] != expected.get(_MALFORMED):
        yield path, "a valid schema", seen[_MALFORMED]
    # An enum's values say what its type is.
    for key in ("required", "enum") if "enum" in expected else ("type", "required", "enum"):
        wanted, got = (sorted(map(repr, side.get(key) or ())) for side in (expected, seen))
        if wanted != got:
            yield f"{path}.{key}", ", ".join(wanted) or "none", ", ".join(got) or "none"
    description = str(seen.get("description") or "")
    if expected.get("description", "") not in description:
        yield f"{path}.description", expected["description"], description or "none"
    for key in _CONSTRAINTS:
        # SDKs move a constraint that their provider lacks into the description, where the model still reads it.
        if key == "format" and key not in expected:
            continue  # Gemini's schemas mark an enum this way
        if expected.get(key) != seen.get(key) and (key in seen or not _tells_of(description, key, expected[key])):
            yield f"{path}.{key}", expected.get(key, "none"), seen.get(key, "none")
    yield from _inner_differences(expected, seen, path, alike)
    alike.add(pair)


def _tells_of(description: str, key: str, value: object) -> bool:
    """Libraries word `maxLength` as "maxLength: 8", "max length: 8" or "maximum length: 8"."""
    words = r"\w* ?(number of )?".join(re.findall(r"[A-Za-z][a-z]*", key))
    pattern = rf"{words}( value)?\W{{1,4}}{re.escape(str(value))}(?!\w)"
    return re.search(pattern, description, re.IGNORECASE) is not None


def _inner_differences(
    expected: dict[str, Any], seen: dict[str, Any], path: str, alike: _Pairs
) -> Iterator[tuple[str, Any, Any]]:
    wanted, got = expected.get("properties") or {}, seen.get("properties") or {}
    if wanted.keys() != got.keys():
        yield f"{path}.properties", sorted(wanted), sorted(got)
        return
    for name, inner in wanted.items():
        yield from _differences(inner, got[name], f"{path}.properties.{name}", alike)
    # To close an object with named properties, or to open it, changes nothing that a model should send.
    is_newly_closed = seen.get("additionalProperties") is False and expected.get("additionalProperties") is not False
    if is_newly_closed and "properties" not in expected:
        yield f"{path}.additionalProperties", "any keys", "no keys"
    for key in ("items", "additionalProperties"):
        if isinstance(expected.get(key), dict):
            yield from _differences(
                expected[key], seen[key] if isinstance(seen.get(key), dict) else {}, f"{path}.{key}", alike
            )
    choices, offered = expected.get("anyOf", []), seen.get("anyOf", [])
    if len(choices) != len(offered) or any(all(any(_differences(c, o, "", alike)) for o in offered) for c in choices):
        yield f"{path}.anyOf", f"{len(choices)} alternatives as given", f"{len(offered)} that differ"
