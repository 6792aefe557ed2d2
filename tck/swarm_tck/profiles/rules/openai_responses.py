"""What OpenAI refuses in a Responses request."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from swarm_runtime import ToolCall, ToolResult
from swarm_tck._util.schemas import loose_objects, subschemas
from swarm_tck.dialects.openai_responses import ids
from swarm_tck.dialects.openai_responses.decode import input_items, server_state
from swarm_tck.model.wire import WireRequest, signature_of
from swarm_tck.profiles.rules.common import Check, Rules, at, each, foreign_fields, repeats, unpaired

SHARED = Rules()
"""What every provider of the dialect refuses."""
AT_OPENAI = Rules()
STRICT_BY_DEFAULT = Rules()
"""What OpenAI takes, and changes the meaning of."""
_NAME = re.compile(r"[a-zA-Z0-9_-]+")
_SHORT_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_SDK_TYPES = "the openai SDK's request types"
_SPECIFICATION = "https://github.com/openai/openai-openapi"
_PREFIXES = {"message": "msg", "function_call": "fc", "reasoning": "rs"}


def _items(is_wrong: Callable[[dict[str, Any]], object]) -> Check:
    return lambda request: (f"input[{index}]" for index, item in enumerate(input_items(request.body)) if is_wrong(item))


def _tools(is_wrong: Callable[[dict[str, Any]], object]) -> Check:
    return lambda request: (
        f"tools[{index}]"
        for index, tool in enumerate(request.body.get("tools") or ())
        if tool["type"] == "function" and is_wrong(tool)
    )


def _is_stored(request: WireRequest) -> bool:
    return request.body.get("store") is not False


@SHARED.check(
    "each `function_call` has one `function_call_output` after it, and each output has its call",
    "https://github.com/microsoft/agent-framework/issues/4053, https://github.com/Cloudgeni-ai/opengeni/pull/61",
    "WIRE-01",
)
def _unpaired(request: WireRequest) -> Iterator[str]:
    """Unlike in Chat Completions, an output need not come directly after its call. Either may be on the server."""
    if not server_state(request.body):
        yield from unpaired(request.contents, directly=False)


@AT_OPENAI.check(
    "calls that await their outputs have different `call_id`s", "an output names its call by id alone", "WIRE-01"
)
def _ambiguous_calls(request: WireRequest) -> Iterator[str]:
    waiting: set[str] = set()
    for where, value in request.contents:
        if isinstance(value, ToolResult):
            waiting.discard(value.call_id)
        elif isinstance(value, ToolCall) and value.id in waiting:
            yield where
        elif isinstance(value, ToolCall):
            waiting.add(value.id)


@AT_OPENAI.check("no two items have one id", "https://github.com/openai/openai-agents-python/issues/1789")
def _repeated_ids(request: WireRequest) -> Iterator[str]:
    return repeats(
        (f"input[{index}]", item["id"]) for index, item in enumerate(input_items(request.body)) if item.get("id")
    )


@AT_OPENAI.check(
    "unless `store` is false, a reasoning item is followed by the item that it produced, with its id",
    "https://github.com/openai/openai-agents-python/issues/2503, https://github.com/pydantic/pydantic-ai/issues/2861",
    "WIRE-04",
)
def _stranded_reasoning(request: WireRequest) -> Iterator[str]:
    # With `store` false, a live probe found no such pairing: https://github.com/jin-bo/agentao/pull/321
    items = input_items(request.body) if _is_stored(request) else []
    for index, item in enumerate(items):
        if item["type"] == "reasoning" and item.get("id"):
            follower = items[index + 1] if index + 1 < len(items) else {"role": "user"}
            is_models = follower.get("role", "assistant") == "assistant" and not follower["type"].endswith("_output")
            # The Vercel AI SDK refers to stored reasoning, and on purpose sends the call after it with no id.
            may_lack_id = request.is_recalled and follower.get("type") == "function_call"
            if not is_models or not (follower.get("id") or may_lack_id):
                yield f"input[{index}]"


@AT_OPENAI.check(
    "an item that is replayed with its id comes with the reasoning item that produced it",
    "https://github.com/pydantic/pydantic-ai/issues/3230",
    "WIRE-04",
)
def _without_reasoning(request: WireRequest) -> Iterator[str]:
    present = {signature_of(value).decode() for _, value in request.contents} | {""}
    if _is_stored(request) and not server_state(request.body):
        yield from _items(lambda item: ids.reasoning_before(item.get("id") or "") not in present)(request)


@AT_OPENAI.check(
    "with `store` false, an item can't be replayed by id alone: reasoning needs its `encrypted_content`",
    "https://github.com/openai/openai-agents-python/pull/1757",
    "WIRE-04",
)
def _unstored(request: WireRequest) -> Iterator[str]:
    # An earlier response may have been stored though this one isn't. Only of the kit's own is that known not to be.
    if not _is_stored(request):
        yield from _items(
            lambda item: (
                item["type"] in ("reasoning", "item_reference")
                and ids.is_own(item.get("id") or "")
                and not item.get("encrypted_content")
            )
        )(request)


def _parts_of(item: dict[str, Any]) -> list[dict[str, Any]]:
    parts = item.get({"message": "content", "function_call_output": "output"}.get(item["type"], ""))
    return parts if isinstance(parts, list) else []


def _has_wrong_part(item: dict[str, Any]) -> bool:
    wrong = ("text", "input_text") if item.get("role") == "assistant" else ("text", "output_text", "refusal")
    return any(part["type"] in wrong for part in _parts_of(item))


AT_OPENAI.add(
    "no field of Chat Completions is there",
    _SDK_TYPES,
    foreign_fields("messages", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort", "stop"),
)
AT_OPENAI.add(
    "an item's id starts with `msg` for a message, `fc` for a call and `rs` for reasoning",
    "https://github.com/openai/openai-agents-python/issues/972",
    _items(lambda item: item.get("id") and not item["id"].startswith(_PREFIXES.get(item["type"], ""))),
)
AT_OPENAI.add(
    "an item's id has at most 64 letters, digits, `_` and `-`",
    "https://github.com/earendil-works/pi/issues/1022, https://github.com/github/app/issues/409",
    _items(lambda item: item.get("id") and not _SHORT_NAME.fullmatch(item["id"])),
)
AT_OPENAI.add(
    "a `call_id` has 1 to 64 characters",
    "https://github.com/decolua/9router/issues/393, https://github.com/BigPizzaV3/CodexPlusPlus/issues/315",
    each(ToolCall, lambda call: not call.id or len(call.id) > 64),
)
AT_OPENAI.add(
    "a replayed call's name has only letters, digits, `_` and `-`",
    "as in Chat Completions: https://github.com/mcp-use/mcp-use/pull/94",
    _items(lambda item: item["type"] == "function_call" and not _NAME.fullmatch(item["name"])),
)
AT_OPENAI.add(
    "there is input, or stored state to go on from",
    _SDK_TYPES,
    lambda request: [] if input_items(request.body) or server_state(request.body) else ["input"],
)
AT_OPENAI.add(
    "a text part is `output_text` in an assistant message, and `input_text` anywhere else",
    _SDK_TYPES,
    _items(_has_wrong_part),
)
AT_OPENAI.add(
    "a reasoning item has a `summary`, if only an empty one",
    _SDK_TYPES,
    _items(lambda item: item["type"] == "reasoning" and item.get("summary") is None),
)
AT_OPENAI.add(
    "a tool's name has at most 128 letters, digits, `_` and `-`",
    f"{_SPECIFICATION}, and as in Chat Completions: https://github.com/pontus-espe/agent-sdk-go/issues/8",
    _tools(lambda tool: not _NAME.fullmatch(tool["name"]) or len(tool["name"]) > 128),
)
AT_OPENAI.add(
    "a strict schema closes each object and requires each property",
    "as in Chat Completions: https://github.com/spring-projects/spring-ai/pull/6865",
    _tools(lambda tool: tool.get("strict") and loose_objects(tool.get("parameters"))),
)
AT_OPENAI.add(
    "`max_output_tokens` is at least 16",
    _SPECIFICATION,
    at("max_output_tokens", lambda request: request.body.get("max_output_tokens") in range(16)),
)
AT_OPENAI.add(
    "`stream_options` has no `include_usage`, which belongs to Chat Completions",
    f"https://github.com/BigPizzaV3/CodexPlusPlus/issues/234, {_SDK_TYPES}",
    at("stream_options", lambda request: "include_usage" in (request.body.get("stream_options") or ())),
)
AT_OPENAI.add(
    "a model that always reasons takes no `temperature` but 1",
    "https://github.com/sourcebot-dev/sourcebot/issues/454, https://github.com/ai-christianson/RA.Aid/issues/70",
    at("temperature", lambda request: request.body.get("temperature") not in (None, 1)),
    models=r"^(o[134](-mini)?|gpt-5(-mini|-nano)?)(-\d{4}-\d\d-\d\d)?$",
)
AT_OPENAI.add(
    "a tool's schema has no `anyOf`, `oneOf` or `allOf` at its root",
    "https://github.com/makenotion/notion-mcp-server/issues/340",
    _tools(lambda tool: any(keyword in (tool.get("parameters") or ()) for keyword in ("anyOf", "oneOf", "allOf"))),
)
AT_OPENAI.add(
    "each array in a tool's schema has `items`",
    "https://github.com/AnswerDotAI/fastcore/issues/798, https://github.com/camel-ai/camel/pull/393",
    _tools(
        lambda tool: any(
            each.get("type") == "array" and "items" not in each for each in subschemas(tool.get("parameters"))
        )
    ),
)


def _is_made_strict(tool: dict[str, Any]) -> bool:
    """OpenAI leaves a schema as it is if that can't be made strict, as one with a free-form map can't."""
    schemas = list(subschemas(tool.get("parameters")))
    if tool.get("strict") is not None or any(each.get("additionalProperties") for each in schemas):
        return False
    return any(set(each.get("properties") or ()) - set(each.get("required") or ()) for each in schemas)


STRICT_BY_DEFAULT.add(
    "a tool with an optional property says `strict: false`: left unsaid, strict mode makes each property required",
    "https://developers.openai.com/api/docs/guides/function-calling#strict-mode, "
    "https://github.com/0xPlaygrounds/rig/issues/2477",
    _tools(_is_made_strict),
    "TOOL-08",
)
AT_OPENAI.add(
    "a reasoning item has no `status` that is null, as a dump of the SDK's object has",
    "https://github.com/BerriAI/litellm/issues/13420",
    _items(lambda item: item["type"] == "reasoning" and item.get("status", "") is None),
)


def _is_loose_but_strict(request: WireRequest) -> bool:
    form = (request.body.get("text") or {}).get("format") or {}
    return bool(form.get("strict")) and loose_objects(form.get("schema"))


AT_OPENAI.add(
    "a strict output schema closes each object and requires each property",
    "https://github.com/simonw/llm-openai-plugin/issues/3",
    at("text.format", _is_loose_but_strict),
    "OUTPUT-01",
)
AT_OPENAI.add(
    "an output schema has a `name`",
    _SDK_TYPES,
    at("text.format", lambda request: request.output_schema and not request.body["text"]["format"].get("name")),
    "OUTPUT-01",
)
AT_OPENAI.add(
    "a document's bytes come with a `filename`",
    "https://github.com/laravel/ai/pull/324",
    _items(lambda item: any(part.get("file_data") and not part.get("filename") for part in _parts_of(item))),
    "MEDIA-01",
)
