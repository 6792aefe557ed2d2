"""What Gemini refuses in a generateContent request."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from swarm_runtime import ToolResult
from swarm_tck.dialects.gemini.decode import MODEL_ROLES, contents, declarations
from swarm_tck.dialects.gemini.protojson import fields, repeated
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.rules.common import Check, Rules, at, each, foreign_fields, repeats

SHARED = Rules()
"""What every provider of the dialect refuses."""
AT_VERTEX = Rules()
AT_GOOGLE = Rules()
"""What both of Google's services refuse, since they read a request as a message of Protocol Buffers."""
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")
_FROM_3 = r"^gemini-([3-9]|\d\d)\b"
_FROM_3_6 = r"^gemini-(3\.([6-9]|\d\d)|[4-9]|\d\d|flash-latest)\b"
_UP_TO_3_5 = r"^gemini-([12]\b|3-|3\.[0-4]\b|3\.5-(?!flash-lite))"
_RESULT_ROLES = ("function", "tool")  # Google's own SDKs have sent results under these.
_NEWER_ROLES = ("assistant", "system", "system_1", "developer", "context", "user_context")
_ROLES = ("user", "model", "", *_RESULT_ROLES, *_NEWER_ROLES)
_SCHEMA_FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "example", "default", "pattern", "anyOf"),
    *("items", "properties", "required", "propertyOrdering", "minimum", "maximum"),
    *("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"),
    # These are not published. Google's errors have paths through `one_of`, so it reads that, and may read its kin.
    *("oneOf", "allOf", "not"),
}
VERTEX_SCHEMA_FIELDS = {"additionalProperties", "defs", "ref"}
_FOREIGN_FIELDS = ("messages", "system", "stream", "tool_choice", "temperature", "max_tokens", "maxOutputTokens")
_FOREIGN_IN_CALL = {"type", "arguments", "thoughtSignature", "content", "isError"}


@dataclass(slots=True)
class _Turn:
    where: str
    by_model: bool
    parts: list[dict[str, Any]]

    def having(self, field: str) -> list[dict[str, Any]]:
        return [part for part in self.parts if field in part]


def _turns(request: WireRequest) -> list[_Turn]:
    """The provider takes the model's contents in a row as one turn."""
    turns: list[_Turn] = []
    for where, role, parts in contents(request.body):
        if role in MODEL_ROLES and turns and turns[-1].by_model:
            turns[-1].parts += parts
        else:
            turns.append(_Turn(where, role in MODEL_ROLES, parts))
    return turns


@SHARED.check(
    "the turn after N calls holds N responses, and no other turn holds any",
    "https://github.com/cloudwego/eino-ext/issues/571",
    "WIRE-01",
)
def _unanswered(request: WireRequest) -> Iterator[str]:
    turns, nothing = _turns(request), _Turn("", False, [])
    for turn, following in zip([nothing, *turns], [*turns, nothing], strict=True):
        calls = turn.having("functionCall")
        if len(calls) != len(following.having("functionResponse")):
            yield turn.where if calls else following.where


@SHARED.check(
    "since the last user message, the first call of each step carries its thought signature",
    "https://ai.google.dev/gemini-api/docs/thought-signatures",
    "WIRE-04",
    models=_FROM_3,
)
def _unsigned(request: WireRequest) -> Iterator[str]:
    for turn in reversed(_turns(request)):
        if not turn.by_model and len(turn.having("functionResponse")) < len(turn.parts):
            return
        if (calls := turn.having("functionCall")) and not calls[0].get("thoughtSignature"):
            yield turn.where


@AT_GOOGLE.check(
    "a `functionCall` or `functionResponse` has only its own fields", "the google-genai SDK's request types"
)
def _cluttered_calls(request: WireRequest) -> Iterator[str]:
    for where, _, parts in contents(request.body):
        inner = (fields(part.get("functionCall") or part.get("functionResponse")) for part in parts)
        if any(given.keys() & _FOREIGN_IN_CALL for given in inner):
            yield where


def _declared(is_wrong: Callable[[dict[str, Any]], object]) -> Callable[[WireRequest], Iterator[str]]:
    return lambda request: (where for where, declared in declarations(request.body) if is_wrong(declared))


def _schemas(message: Any) -> Iterator[dict[str, Any]]:
    """Yield a `Schema` message, and each one inside it."""
    schema = fields(message)
    yield schema
    named = [inner for key in ("properties", "defs") for inner in schema.get(key, {}).values()]
    listed = [inner for key in ("items", "anyOf", "oneOf", "allOf") for inner in repeated(schema.get(key))]
    for inner in (*named, *listed):
        yield from _schemas(inner)


def in_parameters(is_wrong: Callable[[dict[str, Any]], object]) -> Check:
    """Check each schema in the tools' `parameters`. The rules for those don't bind `parametersJsonSchema`."""
    return _declared(lambda declared: any(map(is_wrong, _schemas(declared.get("parameters")))))


def _roles(is_wrong: Callable[[str], bool]) -> Check:
    return lambda request: (where for where, role, _ in contents(request.body) if is_wrong(role))


@SHARED.check(
    "the last turn is not the model's",
    "https://github.com/LibreChat-AI/agents/pull/323, https://github.com/anomalyco/opencode/issues/47034",
    models=rf"{_FROM_3_6}|^gemini-3\.5-flash-lite",
)
def _prefilled(request: WireRequest) -> Iterator[str]:
    for turn in _turns(request)[-1:]:
        if turn.by_model and turn.parts and "functionResponse" not in turn.parts[-1]:
            yield turn.where


@AT_VERTEX.check(
    "from Gemini 3.6 on, a last turn that has responses has no other part",
    "https://github.com/Prism-Shadow/agenthub/pull/189, https://github.com/vellum-ai/vellum-assistant/pull/39495",
    models=_FROM_3_6,
)
def _mixed_responses(request: WireRequest) -> list[str]:
    return [turn.where for turn in _turns(request)[-1:] if 0 < len(turn.having("functionResponse")) < len(turn.parts)]


SHARED.add(
    "a turn with calls follows a user turn or a turn of responses",
    "https://github.com/langchain4j/langchain4j/issues/2890",
    lambda request: (turn.where for turn in _turns(request)[:1] if turn.having("functionCall")),
)
SHARED.add(
    "`contents` is not empty",
    "https://github.com/langchain-ai/langchain-google/pull/1298",
    lambda request: [] if request.body.get("contents") else ["contents"],
)
AT_GOOGLE.add(
    "no field of another API is there, and settings are inside `generationConfig`",
    "the google-genai SDK's request types",
    foreign_fields(*_FOREIGN_FIELDS),
)
SHARED.add(
    "`parts` is not empty",
    "https://github.com/vercel/ai/issues/3775",
    lambda request: (where for where, _, parts in contents(request.body) if not parts),
)
SHARED.add(
    "a turn's role is `user` or `model`",
    "Vertex's HTTP 400 in test_generate_content_invalid_role.yaml of opentelemetry-python-contrib",
    _roles(lambda role: role not in _ROLES),
)
SHARED.add(
    "a turn's role is not `assistant`, `system` or the like, which only later models list as valid",
    "Vertex's HTTP 400 in test_generate_content_invalid_role.yaml of opentelemetry-python-contrib",
    _roles(lambda role: role in _NEWER_ROLES),
    models=_UP_TO_3_5,
)
SHARED.add(
    "results are in a turn of the role `user`, and not `function` or `tool`",
    "https://github.com/genkit-ai/genkit/pull/5780, https://github.com/Sylinko/Everywhere/issues/478",
    _roles(lambda role: role in _RESULT_ROLES),
    models=_FROM_3_6,
)
SHARED.add(
    "`functionResponse.name` is not empty",
    "https://github.com/vectorize-io/hindsight/pull/187",
    each(ToolResult, lambda result: not result.name),
)
SHARED.add(
    "`functionResponse.response` is an object",
    "https://github.com/google/adk-js/pull/347",
    each(ToolResult, lambda result: not result.content.startswith("{")),
)
AT_GOOGLE.add(
    "`parameters` has only the fields of `Schema`, so no `$ref`, `const` or `uniqueItems`; "
    "`parametersJsonSchema` takes any",
    "the google-genai SDK's Schema, https://github.com/zed-industries/zed/issues/44875",
    in_parameters(lambda schema: schema.keys() - _SCHEMA_FIELDS - VERTEX_SCHEMA_FIELDS),
)
AT_GOOGLE.add(
    "an `enum` in `parameters` holds strings, even for numbers",
    "the google-genai SDK's Schema, https://github.com/microsoft/azure-devops-mcp/issues/145",
    in_parameters(lambda schema: any(type(choice) in (int, float, bool) for choice in schema.get("enum", ()))),
)
AT_GOOGLE.add(
    "no two tools have one name",
    "Gemini's HTTP 400 `Duplicate function declaration found`, as public bug reports quote it",
    lambda request: repeats((where, declared.get("name", "")) for where, declared in declarations(request.body)),
)
SHARED.add(
    "a tool has `parameters` or `parametersJsonSchema`, not both",
    "the google-genai SDK's FunctionDeclaration",
    _declared(lambda declared: declared.get("parameters") and declared.get("parametersJsonSchema")),
)
SHARED.add(
    "a tool's name starts with a letter or `_`, and has at most 128 letters, digits, `_`, `.`, `:` and `-`",
    "the google-genai SDK's FunctionDeclaration",
    _declared(lambda declared: not _NAME.fullmatch(declared.get("name", ""))),
)


def _asks_for_json(request: WireRequest) -> bool:
    return fields(fields(request.body).get("generationConfig")).get("responseMimeType") == "application/json"


SHARED.add(
    "a schema for the answer comes with a `responseMimeType`",
    "`response_schema` of the google-genai SDK's GenerateContentConfig",
    at(
        "generationConfig",
        lambda request: (
            request.output_schema and "responseMimeType" not in fields(fields(request.body)["generationConfig"])
        ),
    ),
    "OUTPUT-01",
)
SHARED.add(
    "JSON is not asked for beside a forced call",
    "https://github.com/vercel/ai/pull/16540",
    at("generationConfig", lambda request: request.tool_choice == "forced" and _asks_for_json(request)),
    "OUTPUT-02",
)
SHARED.add(
    "before Gemini 3, JSON is not asked for beside tools",
    "https://github.com/google-gemini/cookbook/issues/393",
    at("generationConfig", lambda request: request.tools and _asks_for_json(request)),
    "OUTPUT-02",
    models=r"^gemini-[12]\b",
)
