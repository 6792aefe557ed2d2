"""Writes a Chat Completions request."""

from collections.abc import Mapping
from typing import Any

from swarm_adapters.media import with_media_after_results
from swarm_adapters.openai_chat.content import user_content
from swarm_adapters.openai_chat.settings import settings_for
from swarm_adapters.openai_chat.vendors import ANY_VENDOR, Vendor, vendor_named
from swarm_adapters.options import usable_options
from swarm_adapters.tool_schemas import inlined, portable_schema
from swarm_runtime import Message, ModelRequest, Part, ToolCall, ToolSpec

DIALECT = "openai-chat"


def request_body(
    request: ModelRequest, options: Mapping[str, Any], *, stream: bool, vendor: str = "compatible", model: str = ""
) -> dict[str, Any]:
    needs = vendor_named(vendor)
    system = [{"role": "system", "content": request.instructions}] if request.instructions else []
    messages = with_media_after_results(request.messages, fits=lambda media: False)
    body: dict[str, Any] = {"messages": system + [write_message(message, vendor=needs) for message in messages]}
    if request.options.cache and needs.needs_cache_marks:
        _mark_for_caching(body["messages"])
    tools = [*(write_tool(spec, _parameters(spec, needs)) for spec in request.tools), *(options.get("tools") or ())]
    if request.options.tool_choice == "none" and not needs.can_force:
        tools = []  # It may ignore the choice, but it can't call what it isn't offered.
    body |= usable_options(settings_for(options, request.options, needs, model), has_tools=bool(tools))
    if tools:
        body["tools"] = tools
    # OpenAI refuses stream options on a plain call. None leaves them out for a server that knows none.
    stream_options = body.pop("stream_options", {} if needs.takes_stream_options else None)
    if stream and stream_options is not None:
        body["stream_options"] = {"include_usage": True, **stream_options}
    return body


def _mark_for_caching(messages: list[dict[str, Any]]) -> None:
    if (last := messages[-1])["content"]:
        parts = last["content"] if isinstance(last["content"], list) else [{"type": "text", "text": last["content"]}]
        last["content"] = [*parts[:-1], parts[-1] | {"cache_control": {"type": "ephemeral"}}]


def write_message(
    message: Message, data_key: str = DIALECT, *, replays_all_reasoning: bool = False, vendor: Vendor = ANY_VENDOR
) -> dict[str, Any]:
    if message.role == "user":
        return {"role": "user", "content": user_content(message, vendor)}
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": vendor.call_id(message.call_id), "content": message.content}
    turn: dict[str, Any] = {"role": "assistant", "content": message.text or None}
    if calls := message.calls:
        turn["tool_calls"] = [_call(call, vendor) | vendor.accepted(_own_data(call, data_key)) for call in calls]
        if vendor.needs_reasoning:
            turn["reasoning_content"] = ""
    # DeepSeek and OpenRouter want the reasoning of a tool turn back, in the field that it came in.
    for part in message.parts:
        if part.kind == "reasoning" and (calls or replays_all_reasoning or vendor.needs_reasoning):
            turn |= vendor.accepted(_own_data(part, data_key))
    return turn


def write_tool(spec: ToolSpec, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "function",
        "function": {"name": spec.name, "description": spec.description, "parameters": parameters},
    }


def _parameters(spec: ToolSpec, vendor: Vendor) -> dict[str, Any]:
    schema = portable_schema(spec.parameters)
    return inlined(schema) if vendor.drops_references else schema


def _call(call: ToolCall, vendor: Vendor) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": vendor.call_id(call.id), "type": "function", "function": function}


def _own_data(part: Part, data_key: str) -> dict[str, Any]:
    return dict((part.provider_data or {}).get(data_key, ()))
