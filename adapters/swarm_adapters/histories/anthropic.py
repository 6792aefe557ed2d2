"""A history as the `messages` of Anthropic's Messages API."""

from base64 import b64decode
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from swarm_adapters.anthropic_messages.replies import read_block
from swarm_adapters.anthropic_messages.requests import write_turns
from swarm_adapters.histories.reading import as_data, media_at, read_all, result_of, unknown
from swarm_runtime import AssistantMessage, InvalidInputError, Media, Message, Text, UserMessage
from swarm_runtime.messages import InputPart


def from_anthropic(messages: Iterable[Any], *, skip_system: bool = False) -> tuple[Message, ...]:
    return read_all(messages, _read, skip_system=skip_system)


def to_anthropic(history: Iterable[Message]) -> list[dict[str, Any]]:
    return write_turns(history)


def _read(own: Any) -> Iterator[Message | None]:
    message = as_data(own)
    if message.get("tool_calls"):
        raise InvalidInputError("it has `tool_calls`, so it is in OpenAI's form")
    blocks = _blocks(message["content"])
    match message["role"]:
        case "system":
            yield None
        case "assistant":
            parts = [(block["type"], read_block(block)) for block in blocks]
            if lost := [kind for kind, part in parts if part is None and kind != "text"]:
                raise unknown("a block of the type", lost[0])
            yield AssistantMessage(tuple(part for _, part in parts if part))
        case "user":
            for are_results, group in groupby(blocks, lambda block: block["type"] == "tool_result"):
                if are_results:
                    yield from map(_result, group)
                else:
                    yield UserMessage.of(map(_part, group))
        case role:
            raise unknown("a message with the role", role)


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else [as_data(block) for block in content]


def _result(block: dict[str, Any]) -> Message:
    content = map(_part, _blocks(block.get("content") or ""))
    return result_of(block["tool_use_id"], content, is_error=bool(block.get("is_error")))


def _part(block: dict[str, Any]) -> InputPart:
    match block:
        case {"type": "text", "text": text}:
            return Text(text)
        case {"source": {"type": "base64", "media_type": media_type, "data": data}}:
            return Media(media_type, b64decode(data))
        case {"source": {"type": "text", "data": text}}:
            return Media("text/plain", text.encode())
        case {"source": {"type": "url", "url": url}}:
            return media_at(url, "image/jpeg" if block["type"] == "image" else "application/pdf")
    raise unknown("this block of the type", block["type"])
