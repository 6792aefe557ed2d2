"""A history as Pydantic AI's messages."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_ai import messages as ai

from swarm_adapters.bridges.pydantic_ai.replies import read_part
from swarm_adapters.bridges.pydantic_ai.requests import write_messages, write_turn
from swarm_adapters.histories.reading import read_all, result_of, unknown
from swarm_runtime import AssistantMessage, Media, Message, ModelRequest, Text, UserMessage
from swarm_runtime.messages import InputPart


def from_pydantic_ai(messages: Iterable[ai.ModelMessage], *, skip_system: bool = False) -> tuple[Message, ...]:
    return read_all(messages, _read, skip_system=skip_system)


def to_pydantic_ai(history: Iterable[Message]) -> list[ai.ModelMessage]:
    return write_messages(ModelRequest("", tuple(history)), write_turn)


def _read(message: ai.ModelMessage) -> Iterator[Message | None]:
    if isinstance(message, ai.ModelResponse):
        known = [part for part in message.parts if isinstance(part, ai.TextPart | ai.ThinkingPart | ai.ToolCallPart)]
        if lost := [part.part_kind for part in message.parts if part not in known]:
            raise unknown("a part of the kind", lost[0])
        yield AssistantMessage(tuple(map(read_part, known)))
    else:
        yield from map(_input, message.parts)


def _input(part: ai.ModelRequestPart) -> Message | None:
    if isinstance(part, ai.SystemPromptPart):
        return None
    if isinstance(part, ai.UserPromptPart):
        return UserMessage.of(part.content if isinstance(part.content, str) else map(_content, part.content))
    if isinstance(part, ai.RetryPromptPart):
        told = part.model_response()
        return result_of(part.tool_call_id, [Text(told)], is_error=True) if part.tool_name else UserMessage(told)
    if isinstance(part, ai.ToolReturnPart):
        text = part.content if isinstance(part.content, str) else part.model_response_str()
        content = [Text(text), *map(_content, part.files)]
        return result_of(part.tool_call_id, content, is_error=part.outcome != "success")
    raise unknown("a part of the kind", part.part_kind)


def _content(item: Any) -> InputPart:
    if isinstance(item, str):
        return Text(item)
    if isinstance(item, ai.BinaryContent):
        return Media(item.media_type, item.data)
    if isinstance(item, ai.FileUrl):
        return Media(item.media_type, url=item.url)
    raise unknown("content of the type", type(item).__name__)
