"""A history as LangChain's messages."""

from base64 import b64decode
from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)

from swarm_adapters.bridges.langchain.replies import parsed_calls, read_parts
from swarm_adapters.bridges.langchain.requests import ANY_MODEL, write_input, write_turn
from swarm_adapters.histories.reading import media_at, read_all, result_of, unknown
from swarm_runtime import AssistantMessage, Media, Message, Text, UserMessage
from swarm_runtime.messages import InputPart


def from_langchain(messages: Iterable[Any], *, skip_system: bool = False) -> tuple[Message, ...]:
    return read_all(messages, _read, skip_system=skip_system)


def to_langchain(history: Iterable[Message]) -> list[BaseMessage]:
    return [write_turn(each, _data_key(each)) if each.role == "assistant" else write_input(each) for each in history]


def _data_key(turn: AssistantMessage) -> str:
    """A gateway keeps its data under the name of its model's class."""
    return next(
        (key for part in turn.parts for key in part.provider_data or () if key.startswith(ANY_MODEL)), ANY_MODEL
    )


def _read(own: Any) -> Iterator[Message | None]:
    [message] = convert_to_messages([own])
    if isinstance(message, SystemMessage):
        yield None
    elif isinstance(message, AIMessage):
        yield AssistantMessage(tuple(read_parts(message, parsed_calls(message), ANY_MODEL)))
    elif isinstance(message, HumanMessage):
        yield UserMessage.of(map(_part, message.content_blocks))
    elif isinstance(message, ToolMessage):
        yield result_of(message.tool_call_id, map(_part, message.content_blocks), is_error=message.status == "error")
    else:
        raise unknown("a message of the type", message.type)


def _part(block: Any) -> InputPart:
    match block:
        case {"type": "text", "text": text}:
            return Text(text)
        case {"base64": data, "mime_type": media_type}:
            return Media(media_type, b64decode(data))
        case {"url": url, "mime_type": media_type}:
            return Media(media_type, url=url)
        case {"type": "image", "url": url}:
            return media_at(url, "image/jpeg")
    raise unknown("this block of the type", block["type"])
