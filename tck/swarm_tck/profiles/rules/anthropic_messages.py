"""What Anthropic refuses in a Messages request."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from swarm_runtime import ToolCall
from swarm_tck.dialects.anthropic_messages import DIALECT
from swarm_tck.dialects.anthropic_messages.decode import blocks
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.rules import claude
from swarm_tck.profiles.rules.claude import SDK_TYPES
from swarm_tck.profiles.rules.common import Rules, at, each, foreign_fields, unpaired

SHARED = Rules()
"""What every provider of the dialect refuses."""
AT_ANTHROPIC = Rules()
"""What Anthropic refuses besides, also where a cloud serves its API."""
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")
_ID = re.compile(r"[a-zA-Z0-9_-]+")
_NO_PREFILL = re.compile(r"claude-[a-z]+-(4-[6-9]|[5-9])(?!\d)")
_FOREIGN_FIELDS = ("stop", "stream_options", "response_format", "parallel_tool_calls", "max_completion_tokens", "n")
_FOREIGN_IN_BLOCK = {"tool_result": {"name", "tool_call_id"}, "tool_use": {"arguments", "partial_json", "index"}}


def _turns(request: WireRequest) -> Iterator[tuple[str, dict[str, Any]]]:
    """Give each turn's role, and its blocks by path. Anthropic joins the messages of one role that come in a row."""
    for role, messages in groupby(enumerate(request.body["messages"]), lambda each: each[1]["role"]):
        content = {
            f"messages[{index}].content[{place}]": block
            for index, message in messages
            for place, block in enumerate(blocks(message["content"]))
        }
        yield role, content


@AT_ANTHROPIC.check(
    "results come before the other content of their turn",
    "https://github.com/apify/tester-mcp-client/issues/12",
    "WIRE-01",
)
def _late_results(request: WireRequest) -> Iterator[str]:
    for _, content in _turns(request):
        late = False
        for where, block in content.items():
            if block["type"] != "tool_result":
                late = True
            elif late:
                yield where


@AT_ANTHROPIC.check(
    "no message is empty, except a final assistant one", "https://github.com/microsoft/autogen/issues/6083"
)
def _empty_messages(request: WireRequest) -> Iterator[str]:
    messages = request.body["messages"]
    for index, message in enumerate(messages):
        is_prefill = message["role"] == "assistant" and index == len(messages) - 1
        if not message["content"] and not is_prefill and message["role"] != "system":
            yield f"messages[{index}]"


@AT_ANTHROPIC.check("a text block has more than whitespace", "https://github.com/agno-agi/agno/issues/2712")
def _blank_texts(request: WireRequest) -> Iterator[str]:
    """Citations split an answer into blocks, some only whitespace, so such a turn is judged whole."""
    for _, content in _turns(request):
        texts = {where: block["text"] or "" for where, block in content.items() if block["type"] == "text"}
        is_split = request.offers_provider_tools and "".join(texts.values()).strip()
        yield from (where for where, text in texts.items() if not (text if is_split else text.strip()))


@AT_ANTHROPIC.check(
    "a text block of `system` has more than whitespace",
    "https://github.com/BerriAI/litellm/pull/17442, https://github.com/experientiallabs/experiential/pull/804",
)
def _blank_instructions(request: WireRequest) -> Iterator[str]:
    """An empty string in place of the list is accepted."""
    system = request.body.get("system")
    if isinstance(system, list):
        yield from (f"system[{place}]" for place, block in enumerate(system) if not block["text"].strip())


@AT_ANTHROPIC.check(
    "an error result has content", "Anthropic's HTTP 400: content cannot be empty if `is_error` is true"
)
def _empty_errors(request: WireRequest) -> Iterator[str]:
    for _, content in _turns(request):
        for where, block in content.items():
            if block["type"] == "tool_result" and block.get("is_error") and block.get("content") in ("", []):
                yield where


@AT_ANTHROPIC.check("no block has a field of another API, or of a stream", SDK_TYPES)
def _cluttered_blocks(request: WireRequest) -> Iterator[str]:
    for _, content in _turns(request):
        yield from (
            place for place, block in content.items() if block.keys() & _FOREIGN_IN_BLOCK.get(block["type"], ())
        )


def _opens_with_instructions(request: WireRequest) -> bool:
    """Newer models take a system message later in the conversation."""
    return any(message["role"] == "system" and message["content"] for message in request.body["messages"][:1])


def _refused_prefill(request: WireRequest) -> bool:
    """A server tool's paused turn is no prefill: it is resumed by sending it back."""
    is_prefill = any(message["role"] == "assistant" for message in request.body["messages"][-1:])
    return is_prefill and not request.offers_provider_tools and _NO_PREFILL.search(request.model) is not None


SHARED.add(
    "each `tool_use` has one `tool_result` in the next turn, and each `tool_result` its `tool_use`",
    "https://github.com/OpenHands/OpenHands/issues/7512, https://github.com/screenpipe/screenpipe/pull/3252",
    lambda request: unpaired(request.contents),
    "WIRE-01",
)
AT_ANTHROPIC.add(
    "a call id is made of letters, digits, `_` and `-`",
    "https://github.com/RooCodeInc/Roo-Code/pull/10649",
    each(ToolCall, lambda call: not _ID.fullmatch(call.id)),
)
SHARED.add(
    "a call's `input` is an object",
    "https://github.com/vercel/ai/pull/16643",
    each(ToolCall, lambda call: not call.arguments.startswith("{")),
)
AT_ANTHROPIC.add(
    "a tool's `input_schema` has the type `object`",
    SDK_TYPES,
    at("tools", lambda request: any(tool.parameters.get("type") != "object" for tool in request.tools)),
)
AT_ANTHROPIC.add(
    "at most four blocks have `cache_control`",
    "https://platform.claude.com/docs/en/build-with-claude/prompt-caching",
    at("messages", lambda request: request.cache_marks > 4),
)
AT_ANTHROPIC.add("no field of another API is there", SDK_TYPES, foreign_fields(*_FOREIGN_FIELDS))
AT_ANTHROPIC.add(
    "from Claude 4.6 on, the last message is not the assistant's",
    "https://www.developersdigest.tech/errors/api/anthropic-api/400-invalid-request-error",
    at("messages", _refused_prefill),
)
SHARED.add("`messages` is not empty", SDK_TYPES, at("messages", lambda request: not request.body["messages"]))
AT_ANTHROPIC.add("a model is named", SDK_TYPES, at("model", lambda request: not request.model))
AT_ANTHROPIC.add(
    "`max_tokens` is given, as a whole number",
    SDK_TYPES,
    at("max_tokens", lambda request: type(request.body.get("max_tokens")) is not int),
)
AT_ANTHROPIC.add(
    "a tool's name has 1 to 128 letters, digits, `_` and `-`",
    "https://github.com/home-assistant/core/issues/147760",
    at("tools", lambda request: not all(_NAME.fullmatch(tool.name) for tool in request.tools)),
)
AT_ANTHROPIC.add(
    "the tool choice `none` has no other field",
    f"`ToolChoiceNoneParam` in {SDK_TYPES}, https://github.com/QuantumNous/new-api/pull/2765",
    at("tool_choice", lambda request: request.tool_choice == "none" and len(request.body["tool_choice"]) > 1),
    "OPTION-03",
)
AT_ANTHROPIC.add(
    "no tool has the type `function`",
    SDK_TYPES,
    at("tools", lambda request: any(tool.get("type") == "function" for tool in request.body.get("tools") or ())),
)
AT_ANTHROPIC.add(
    "the first instructions go in `system`, and not in a message",
    "https://github.com/ianarawjo/ChainForge/issues/271",
    at("messages[0]", _opens_with_instructions),
)
AT_ANTHROPIC.add(
    "this model has no effort `xhigh`",
    "pydantic-ai's recording test_anthropic_explicit_effort_xhigh_unsupported_model_errors",
    at("output_config.effort", lambda request: (request.body.get("output_config") or {}).get("effort") == "xhigh"),
    models="claude-opus-4-6",
)
claude.add_rules(AT_ANTHROPIC, DIALECT, lambda request: request.body, "tools")
