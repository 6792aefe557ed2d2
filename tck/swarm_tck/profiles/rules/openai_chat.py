"""What OpenAI refuses in a Chat Completions request, and the checks that its compatible vendors share."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import jsonschema_rs
from pydantic_core import from_json, to_json

from swarm_runtime import ToolCall, ToolResult
from swarm_tck._util.schemas import loose_objects
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.rules.common import Check, Rules, at, each, unpaired

SHARED = Rules()
"""What every provider of the dialect refuses."""
AT_OPENAI = Rules()
_NAME = re.compile(r"[a-zA-Z0-9_-]+")
_FOREIGN_FIELDS = ("system", "instructions", "input", "max_output_tokens", "stop_sequences")
_SETTING_TYPES: dict[str, Any] = {"temperature": int | float, "top_p": int | float, "seed": int, "stream": bool}
_SDK_TYPES = "the openai SDK's request types"
_SPECIFICATION = "https://github.com/openai/openai-openapi"
_REFUSED_AT_THE_ROOT = ("anyOf", "oneOf", "allOf")


def messages_where(is_wrong: Callable[[dict[str, Any]], object]) -> Callable[[WireRequest], Iterator[str]]:
    return lambda request: (
        f"messages[{index}]" for index, message in enumerate(request.body["messages"]) if is_wrong(message)
    )


def _needs(field: str, other: str) -> Check:
    return at(field, lambda request: request.body.get(field) is not None and not request.body.get(other))


@SHARED.check(
    "each call is answered by one tool message, directly after its assistant message",
    "https://github.com/microsoft/agent-framework/issues/4411, https://github.com/langchain4j/langchain4j/issues/585",
    "WIRE-01",
)
def _unanswered(request: WireRequest) -> Iterator[str]:
    yield from unpaired(request.contents)
    messages = request.body["messages"]
    for index, (message, following) in enumerate(pairwise(messages)):
        if message.get("tool_calls") and following["role"] == "assistant":
            yield f"messages[{index}]"


def repeats_an_id(message: dict[str, Any]) -> bool:
    ids = [call.get("id") for call in message.get("tool_calls") or ()]
    return len(set(ids)) < len(ids)


def has_misshapen_call(message: dict[str, Any]) -> bool:
    return any(
        call.get("type") != "custom"
        and not (call.get("type") == "function" and isinstance(call["function"].get("arguments"), str))
        for call in message.get("tool_calls") or ()
    )


def tools_where(is_wrong: Callable[[dict[str, Any]], object]) -> Callable[[WireRequest], Iterator[str]]:
    return lambda request: (
        f"tools[{index}]"
        for index, tool in enumerate(request.body.get("tools") or ())
        if "function" in tool and is_wrong(tool)
    )


def _is_no_object_schema(schema: dict[str, Any] | None) -> bool:
    return bool(schema and (schema.get("type", "object") != "object" or not _is_valid_schema(to_json(schema))))


@lru_cache(maxsize=256)
def _is_valid_schema(schema: bytes) -> bool:
    """Each request of a run repeats its tools."""
    return jsonschema_rs.meta.is_valid(from_json(schema))


def has_too_many_tools(request: WireRequest) -> bool:
    return len(request.body.get("tools") or ()) > 128


def message_fields(*names: str) -> Check:
    """Check for fields of a message that belong to another vendor."""
    return lambda request: (
        f"messages[{index}].{name}"
        for index, message in enumerate(request.body["messages"])
        for name in names
        if message.get(name) is not None
    )


def _lacks_items(schema: object) -> bool:
    if not isinstance(schema, dict):
        return False
    if schema.get("type") == "array" and "items" not in schema:
        return True
    inner = [*(schema.get("properties") or {}).values(), *(schema.get("anyOf") or ()), schema.get("items")]
    return any(map(_lacks_items, inner))


@AT_OPENAI.check(
    "`temperature` is from 0 to 2, `stop` has at most four strings, and `tool_choice` is a known mode", _SPECIFICATION
)
def _settings_out_of_range(request: WireRequest) -> Iterator[str]:
    temperature, stop, choice = map(request.body.get, ("temperature", "stop", "tool_choice"))
    if isinstance(temperature, int | float) and not 0 <= temperature <= 2:
        yield "temperature"
    if isinstance(stop, list) and len(stop) > 4:
        yield "stop"
    if isinstance(choice, str) and choice not in ("none", "auto", "required"):
        yield "tool_choice"


@AT_OPENAI.check("settings have the SDK's types, and no other API's field is there", _SDK_TYPES)
def _misfit_settings(request: WireRequest) -> Iterator[str]:
    for name, value in request.body.items():
        if name in _FOREIGN_FIELDS or not (value is None or isinstance(value, _SETTING_TYPES.get(name, object))):
            yield name


AT_OPENAI.add(
    "the calls of one message have different ids",
    "a tool message names its call by id alone",
    messages_where(repeats_an_id),
    "WIRE-01",
)
SHARED.add(
    "`messages` is not empty",
    "https://github.com/CopilotKit/CopilotKit/issues/529",
    lambda request: [] if request.body["messages"] else ["messages"],
)
AT_OPENAI.add(
    "`tool_calls`, when present, is not empty",
    "https://github.com/openai/openai-python/issues/2061",
    messages_where(lambda message: message.get("tool_calls") == []),
)
AT_OPENAI.add(
    "a call id has 1 to 64 characters",
    "https://github.com/jin-bo/agentao/pull/321, https://github.com/decolua/9router/pull/3167",
    each(ToolCall, lambda call: not call.id or len(call.id) > 64),
)
AT_OPENAI.add(
    "a replayed call's name has only letters, digits, `_` and `-`",
    "https://github.com/mcp-use/mcp-use/pull/94",
    each(ToolCall, lambda call: not _NAME.fullmatch(call.name)),
)
AT_OPENAI.add(
    "a replayed call has the type `function`, and its arguments are a string",
    _SDK_TYPES,
    messages_where(has_misshapen_call),
)
AT_OPENAI.add(
    "a tool has the type `function`, and a name of 1 to 128 letters, digits, `_` and `-`",
    f"https://github.com/pontus-espe/agent-sdk-go/issues/8, {_SDK_TYPES}",
    tools_where(
        lambda tool: (
            tool.get("type") != "function"
            or not _NAME.fullmatch(tool["function"]["name"])
            or len(tool["function"]["name"]) > 128
        )
    ),
)
AT_OPENAI.add(
    "a message's `name` has no whitespace and none of `<|\\/>`",
    "https://github.com/crazyyanchao/llmcompiler/issues/1",
    messages_where(lambda message: re.search(r"[\s<|\\/>]", message.get("name") or "")),
)
AT_OPENAI.add(
    "a message without calls has content",
    "https://github.com/pydantic/pydantic-ai/issues/3105",
    messages_where(
        lambda message: (
            message.get("content") in (None, [])
            and not any(message.get(key) for key in ("tool_calls", "function_call", "audio", "refusal"))
        )
    ),
)
AT_OPENAI.add(
    "`parallel_tool_calls` needs `tools`",
    "https://github.com/openai/swarm/issues/30",
    _needs("parallel_tool_calls", "tools"),
)
AT_OPENAI.add(
    "`tool_choice` needs `tools`",
    "https://github.com/writer/writer-framework/pull/1013",
    _needs("tool_choice", "tools"),
)
AT_OPENAI.add(
    "a tool's parameters are a valid JSON Schema of an object",
    "https://github.com/dust-tt/dust/pull/20668",
    tools_where(lambda tool: _is_no_object_schema(tool["function"].get("parameters"))),
)
AT_OPENAI.add("`stream_options` needs `stream`", _SDK_TYPES, _needs("stream_options", "stream"))
AT_OPENAI.add(
    "a strict schema closes each object and requires each property",
    "https://github.com/spring-projects/spring-ai/pull/6865",
    tools_where(lambda tool: tool["function"].get("strict") and loose_objects(tool["function"].get("parameters"))),
)
AT_OPENAI.add(
    "there are at most 128 tools",
    "https://github.com/zed-industries/zed/issues/42393",
    at("tools", has_too_many_tools),
)
AT_OPENAI.add(
    "a tool's parameters have no `anyOf`, `oneOf` or `allOf` at the root",
    "https://github.com/langchain-ai/langchain/issues/39271, https://github.com/makenotion/notion-mcp-server/issues/340",
    tools_where(lambda tool: any(name in (tool["function"].get("parameters") or ()) for name in _REFUSED_AT_THE_ROOT)),
)
AT_OPENAI.add(
    "each array in a tool's parameters has `items`",
    "https://github.com/AnswerDotAI/fastcore/issues/798, https://github.com/camel-ai/camel/pull/393",
    tools_where(lambda tool: _lacks_items(tool["function"].get("parameters"))),
)
AT_OPENAI.add(
    "o1-mini takes no system message",
    "pydantic/pydantic-ai:tests/models/cassettes/test_openai/test_openai_o1_mini_system_role[system].yaml",
    messages_where(lambda message: message["role"] == "system"),
    models="^o1-mini",
)


def _output_format(request: WireRequest) -> dict[str, Any]:
    return request.body["response_format"]["json_schema"] if request.output_schema else {}


def _parts_where(kind: str, is_wrong: Callable[[Any], object]) -> Check:
    return messages_where(
        lambda message: (
            isinstance(message.get("content"), list)
            and any(part["type"] == kind and is_wrong(part[kind]) for part in message["content"])
        )
    )


def has_schema_beside_tools(request: WireRequest) -> bool:
    return bool(request.output_schema and request.tools and request.tool_choice != "none")


AT_OPENAI.add(
    "a strict output schema closes each object and requires each property",
    "https://github.com/simonw/llm-openai-plugin/issues/3",
    at(
        "response_format",
        lambda request: (form := _output_format(request)).get("strict") and loose_objects(form["schema"]),
    ),
    "OUTPUT-01",
)
AT_OPENAI.add(
    "an output schema has a `name`",
    _SDK_TYPES,
    at("response_format", lambda request: request.output_schema and not _output_format(request).get("name")),
    "OUTPUT-01",
)
AT_OPENAI.add(
    "a tool message has text alone: some models refuse media there, and the others don't see them",
    "https://github.com/OpenHands/OpenHands/issues/7700, https://github.com/openai/openai-openapi/issues/523",
    each(ToolResult, lambda result: result.parts),
    "MEDIA-02",
)
AT_OPENAI.add(
    "`image_url` is an object", _SDK_TYPES, _parts_where("image_url", lambda value: isinstance(value, str)), "MEDIA-01"
)
AT_OPENAI.add(
    "audio is an object whose `format` is `wav` or `mp3`",
    _SDK_TYPES,
    _parts_where("input_audio", lambda value: isinstance(value, str) or value["format"] not in ("wav", "mp3")),
    "MEDIA-01",
)
AT_OPENAI.add(
    "a document is a part of the type `file`", _SDK_TYPES, _parts_where("document_url", lambda value: True), "MEDIA-01"
)
AT_OPENAI.add(
    "a document's bytes come with a `filename`",
    "https://github.com/openai/openai-agents-python/pull/1513",
    _parts_where("file", lambda value: value.get("file_data") and not value.get("filename")),
    "MEDIA-01",
)
AT_OPENAI.add(
    "a choice that names a tool has the type `function`",
    _SDK_TYPES,
    at("tool_choice", lambda request: request.named_tools and request.body["tool_choice"].get("type") != "function"),
    "OPTION-03",
)
