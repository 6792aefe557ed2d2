"""Reads a Pydantic AI response and its stream's events."""

import json

from pydantic_ai import messages as ai
from pydantic_core import to_jsonable_python

from swarm_adapters.bridges.base import BridgeReply
from swarm_adapters.bridges.pydantic_ai.requests import DATA_KEY
from swarm_adapters.bridges.shared import STOPS, stop_of, usage_of
from swarm_runtime import GatewayError, Part, Reasoning, Stop, Text, ToolCall

_KEPT = ("id", "signature", "provider_name", "provider_details")


def text_in(event: ai.ModelResponseStreamEvent) -> str:
    if isinstance(event, ai.PartStartEvent) and isinstance(event.part, ai.TextPart):
        return event.part.content
    if isinstance(event, ai.PartDeltaEvent) and isinstance(event.delta, ai.TextPartDelta):
        return event.delta.content_delta
    return ""


def refusal_in(response: ai.ModelResponse) -> str:
    refusal = (response.provider_details or {}).get("refusal")
    return refusal if isinstance(refusal, str) and not response.text else ""


def read_reply(response: ai.ModelResponse) -> BridgeReply:
    details, counts = response.provider_details or {}, response.usage
    if (state := getattr(response, "state", "complete")) != "complete":
        raise GatewayError(f"the reply is {state}", transient=True)
    own_reason = str(details.get("finish_reason") or "").lower()
    if response.finish_reason == "error" and STOPS.get(own_reason, Stop.ANSWER).whole:
        raise GatewayError(f"the provider ended its reply with {own_reason or 'error'!r}", transient=True)
    parts = [
        read_part(part) for part in response.parts if isinstance(part, ai.TextPart | ai.ThinkingPart | ai.ToolCallPart)
    ]
    if refusal := refusal_in(response):
        parts.append(Text(refusal))
    # Pydantic AI says "stop", or nothing, where it doesn't know the reason. The details hold the provider's own word.
    is_unusual = response.finish_reason in ("length", "content_filter")
    stop = stop_of(response.finish_reason if is_unusual else own_reason, parts)
    has_reason = response.finish_reason not in (None, "stop") or "finish_reason" in details
    # Older releases have this count only in the details, under each provider's own name.
    named = [counts.details.get(name) for name in ("reasoning_tokens", "thoughts_tokens", "thinking_tokens")]
    reasoning = getattr(counts, "output_reasoning_tokens", 0) or next(filter(None, named), None)
    is_unmeasured = getattr(counts, "unmeasured_requests", 0)
    cache = counts.cache_read_tokens, counts.cache_write_tokens
    usage = None if is_unmeasured else usage_of(counts.input_tokens, counts.output_tokens, *cache, reasoning)
    return BridgeReply(tuple(parts), stop, usage, has_reason)


def read_part(part: ai.TextPart | ai.ThinkingPart | ai.ToolCallPart) -> Part:
    own = {name: value for name in _KEPT if (value := getattr(part, name, None))}
    data = {DATA_KEY: to_jsonable_python(own)} if own else None
    if isinstance(part, ai.ToolCallPart):
        # Not `args_as_json_str`, which wraps broken JSON in an object that is valid.
        arguments = part.args if isinstance(part.args, str) else "" if part.args is None else json.dumps(part.args)
        return ToolCall(part.tool_call_id, part.tool_name, arguments, data)
    return Text(part.content, data) if isinstance(part, ai.TextPart) else Reasoning(part.content, data)
