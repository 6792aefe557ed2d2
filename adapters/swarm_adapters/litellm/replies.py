"""Reads a LiteLLM response and its stream's chunks."""

from typing import Any

from swarm_runtime import ModelReply, Part, Reasoning, Stop, Text, ToolCall, Usage

_STOPS = {"length": Stop.TOKEN_LIMIT, "content_filter": Stop.REFUSAL, "malformed_function_call": Stop.MALFORMED}
_REASONING = ("reasoning_content", "thinking_blocks", "reasoning_items")


def text_in(chunk: Any) -> str:
    return "".join(choice.delta.content or "" for choice in chunk.choices if not choice.index)


def read_reply(response: Any, data_key: str) -> ModelReply:
    def kept(holder: dict[str, Any], *fields: str) -> dict[str, Any] | None:
        own = {field: holder[field] for field in fields if holder.get(field)}
        return {data_key: own} if own else None

    choice = response.choices[0]
    message = choice.message.model_dump()
    refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal")
    thoughts = kept(message, *_REASONING)
    parts: list[Part] = [Reasoning(message.get("reasoning_content") or "", thoughts)] if thoughts else []
    parts += [Text(text)] if (text := message["content"] or refusal) else []
    calls = message.get("tool_calls") or []
    for call in calls:
        name, arguments = call["function"]["name"] or "", call["function"]["arguments"] or ""
        parts.append(ToolCall(call["id"] or "", name, arguments, kept(call, "provider_specific_fields")))
    usual = Stop.REFUSAL if refusal else Stop.TOOL_CALLS if calls else Stop.ANSWER
    counts = getattr(response, "usage", None)
    usage = Usage(counts.prompt_tokens, counts.completion_tokens) if counts and counts.total_tokens else None
    return ModelReply(tuple(parts), _STOPS.get(choice.finish_reason, usual), usage)
