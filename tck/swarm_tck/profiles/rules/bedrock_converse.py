"""What Bedrock refuses in a Converse request.

Two user messages in a row are left alone, since Bedrock joins them.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from swarm_runtime import ToolCall, ToolResult, UserMessage
from swarm_tck._util.json_values import json_object
from swarm_tck.dialects.bedrock_converse import DIALECT
from swarm_tck.model.wire import Content, Located, WireRequest, WireResult
from swarm_tck.profiles.rules import claude
from swarm_tck.profiles.rules.common import Check, Rules, at, each, repeats, unpaired

SHARED = Rules()
RESULTS_COME_ALONE = r"meta\.llama|mistral\.pixtral|writer\.palmyra"
"""The models that refuse a user's text in the same turn as a result."""
_ON_CLAUDE = replace(SHARED, models=r"anthropic\.claude")
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_ID = re.compile(r"[a-zA-Z0-9_.:-]{1,64}")
_NO_CONTENT: tuple[object, ...] = ([], [{"text": ""}])
_API = "https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_"
_SERVICE_MODEL = "botocore's service model"
_PROBES = "live probes, noted in pydantic_ai/providers/bedrock.py of pydantic-ai 2.85.0"


def _messages(request: WireRequest) -> list[dict[str, Any]]:
    return request.body.get("messages") or []


def _blocks(kind: str, is_wrong: Callable[[Any], object]) -> Check:
    return lambda request: (
        f"messages[{index}].content[{place}]"
        for index, message in enumerate(_messages(request))
        for place, block in enumerate(message["content"] or ())
        if block.get(kind) is not None and is_wrong(block[kind])
    )


def _specs(is_wrong: Callable[[dict[str, Any]], object]) -> Check:
    return lambda request: (
        f"toolConfig.tools[{index}]"
        for index, tool in enumerate((request.body.get("toolConfig") or {}).get("tools") or ())
        if tool.get("toolSpec") and is_wrong(tool["toolSpec"])
    )


def _message_of(where: str) -> int:
    return int(where.removeprefix("messages[").partition("]")[0])


@SHARED.check(
    "each `toolUse` has one `toolResult` in the next message, and each result answers one",
    "https://github.com/agno-agi/agno/issues/6698",
    "WIRE-01",
)
def _unanswered(request: WireRequest) -> Iterator[str]:
    """Results pair with the calls of the message before. Their place in their own message is another rule's matter."""
    turns: dict[int, list[Located[Content]]] = {}
    for item in request.contents:
        if isinstance(item.value, ToolCall):
            turns.setdefault(_message_of(item.where), []).append(item)
        elif isinstance(item.value, ToolResult):
            turns.setdefault(_message_of(item.where) - 1, []).append(item)
    for index, items in turns.items():
        is_assistants = index >= 0 and _messages(request)[index]["role"] == "assistant"
        yield from unpaired(items) if is_assistants else (item.where for item in items)


@_ON_CLAUDE.check(
    "for Claude, results come before the other content of their message",
    "https://github.com/apify/tester-mcp-client/issues/12",
    "WIRE-01",
)
def _late_results(request: WireRequest) -> Iterator[str]:
    for (where, value), (later, following) in pairwise(request.contents):
        is_late = isinstance(value, UserMessage) and isinstance(following, ToolResult)
        if is_late and _message_of(where) == _message_of(later):
            yield later


@SHARED.check(
    "tool blocks need a `toolConfig`, and it has at least one tool",
    f"https://github.com/vercel/ai/issues/7528, {_SERVICE_MODEL}",
)
def _lacks_tools(request: WireRequest) -> list[str]:
    config = request.body.get("toolConfig")
    if config is not None:
        return [] if config["tools"] else ["toolConfig.tools"]
    has_blocks = any(isinstance(value, ToolCall | ToolResult) for _, value in request.contents)
    return ["toolConfig"] if has_blocks and ":prompt/" not in request.model else []


@SHARED.check(
    "there is a message, and none is empty but a final one from the assistant",
    "https://github.com/microsoft/autogen/issues/6083",
)
def _empty_messages(request: WireRequest) -> Iterator[str]:
    if not (messages := _messages(request)) and ":prompt/" not in request.model:
        yield "messages"
    for index, message in enumerate(messages):
        if not message["content"] and (message["role"], index) != ("assistant", len(messages) - 1):
            yield f"messages[{index}]"


@SHARED.check(
    "for this model, results have their turn to themselves",
    f"https://github.com/pydantic/pydantic-ai/issues/6081, {_PROBES}",
    models=RESULTS_COME_ALONE,
)
def _results_in_company(request: WireRequest) -> Iterator[str]:
    for _, neighbours in groupby(enumerate(_messages(request)), lambda each: each[1]["role"]):
        turn = [(index, block) for index, message in neighbours for block in message["content"] or ()]
        if any(block.get("toolResult") for _, block in turn):
            yield from (f"messages[{index}]" for index, block in turn if block.get("text"))


def _has_empty_key(value: object) -> bool:
    if isinstance(value, dict):
        return "" in value or any(_has_empty_key(inner) for inner in value.values())
    return isinstance(value, list) and any(_has_empty_key(inner) for inner in value)


def _claudes_settings(request: WireRequest) -> dict[str, Any]:
    config = request.body.get("inferenceConfig") or {}
    common = {
        "max_tokens": config.get("maxTokens"),
        "temperature": config.get("temperature"),
        "top_p": config.get("topP"),
    }
    return {**common, **(request.body.get("additionalModelRequestFields") or {})}


SHARED.add(
    "a tool's name has 1 to 64 letters, digits, `_` and `-`",
    _SERVICE_MODEL,
    _specs(lambda spec: not _NAME.fullmatch(spec["name"])),
)
SHARED.add(
    "a replayed call's name has 1 to 64 letters, digits, `_` and `-`",
    f"{_API}ToolUseBlock.html, https://github.com/pydantic/pydantic-ai/issues/4585",
    each(ToolCall, lambda call: not _NAME.fullmatch(call.name)),
)
SHARED.add(
    "a `toolUseId` has 1 to 64 letters, digits, `_`, `-`, `.` and `:`",
    f"{_API}ToolUseBlock.html, {_SERVICE_MODEL}",
    each(ToolCall, lambda call: not _ID.fullmatch(call.id)),
)
SHARED.add(
    "a call's `input` is an object",
    "https://github.com/vercel/ai/pull/14470",
    each(ToolCall, lambda call: json_object(call.arguments) is None),
)
SHARED.add(
    "a tool's schema has the type `object`",
    f"{_API}ToolInputSchema.html",
    _specs(lambda spec: spec["inputSchema"]["json"].get("type") != "object"),
)
_ON_CLAUDE.add(
    "for Claude, a `json` result is an object",
    "Bedrock's ValidationException: provide a json object for the field",
    each(WireResult, lambda result: result.is_json and not result.content.startswith("{")),
)
SHARED.add(
    "a tool's description, when sent, is not empty",
    "https://github.com/BerriAI/litellm/issues/19384",
    _specs(lambda spec: spec.get("description") == ""),
)
SHARED.add(
    "a message's text is not blank",
    "https://github.com/NousResearch/hermes-agent/issues/55092",
    _blocks("text", lambda text: not text.strip()),
)
SHARED.add(
    "a system text is not empty",
    _SERVICE_MODEL,
    lambda request: ("system" for block in request.body.get("system") or () if block.get("text") == ""),
)
SHARED.add(
    "a result's `status` is `success` or `error`",
    f"{_API}ToolResultBlock.html",
    _blocks("toolResult", lambda result: result.get("status") not in (None, "success", "error")),
)
SHARED.add(
    "an error result has content",
    "https://github.com/aws-samples/sample-multi-agent-orchestration-chat-on-agentcore/issues/15",
    _blocks("toolResult", lambda result: result.get("status") == "error" and result["content"] in _NO_CONTENT),
)
SHARED.add(
    "no key in a call's `input` is empty",
    "https://github.com/anomalyco/opencode/pull/46296, https://github.com/earendil-works/pi/pull/7882",
    _blocks("toolUse", lambda call: _has_empty_key(call["input"])),
)
SHARED.add(
    "for this model, the first message is the user's",
    _PROBES,
    at("messages[0]", lambda request: any(message["role"] == "assistant" for message in _messages(request)[:1])),
    models=r"amazon\.nova|meta\.llama|mistral\.pixtral|cohere\.|ai21\.|writer\.",
)
SHARED.add(
    "for this model, a result has no `status`",
    _PROBES,
    _blocks("toolResult", lambda result: result.get("status")),
    models=r"writer\.palmyra",
)


@SHARED.check("no two documents have one name", "https://github.com/maximhq/bifrost/issues/7003", "MEDIA-01")
def _repeated_names(request: WireRequest) -> Iterator[str]:
    return repeats((where, document["name"]) for where, document in _documents(request))


@SHARED.check(
    "a document's name has only letters, digits, single spaces, `-` and brackets",
    f"{_API}DocumentBlock.html",
    "MEDIA-01",
)
def _illegal_names(request: WireRequest) -> Iterator[str]:
    return (where for where, document in _documents(request) if re.search(r"[^\w\s()\[\]-]|\s\s", document["name"]))


@SHARED.check(
    "a message with a document has text too",
    "Bedrock's ValidationException: a text block must be included when using documents",
    "MEDIA-01",
)
def _lone_documents(request: WireRequest) -> Iterator[str]:
    for index, message in enumerate(_messages(request)):
        kinds = {kind for block in message["content"] or () for kind in block}
        if "document" in kinds and "text" not in kinds:
            yield f"messages[{index}]"


@SHARED.check(
    "for Claude, no cache point comes straight after a document that is no PDF",
    "https://github.com/strands-agents/harness-sdk/issues/1966",
)
def _marks_after_documents(request: WireRequest) -> Iterator[str]:
    for index, message in enumerate(_messages(request) if "claude" in request.model else ()):
        for before, block in pairwise(message["content"] or ()):
            if "cachePoint" in block and (before.get("document") or {}).get("format") not in (None, "pdf"):
                yield f"messages[{index}]"


def _documents(request: WireRequest) -> Iterator[tuple[str, Any]]:
    for index, message in enumerate(_messages(request)):
        for place, block in enumerate(message["content"] or ()):
            for inner in (block.get("toolResult") or {}).get("content") or [block]:
                if inner.get("document"):
                    yield f"messages[{index}].content[{place}]", inner["document"]


SHARED.add(
    "an image's `format` is `png`, `jpeg`, `gif` or `webp`",
    _SERVICE_MODEL,
    _blocks("image", lambda image: image.get("format") not in ("png", "jpeg", "gif", "webp")),
    "MEDIA-01",
)
claude.add_rules(_ON_CLAUDE, DIALECT, _claudes_settings, "toolConfig.tools")
