"""A history as the `messages` of Chat Completions."""

from base64 import b64decode
from collections.abc import Iterable, Iterator
from typing import Any

from swarm_adapters.histories.reading import as_data, media_at, read_all, result_of, unknown
from swarm_adapters.media import with_media_after_results
from swarm_adapters.openai_chat.replies import ChatAccumulator
from swarm_adapters.openai_chat.requests import write_message
from swarm_runtime import AssistantMessage, Media, Message, Text, UserMessage
from swarm_runtime.messages import InputPart


def from_openai(messages: Iterable[Any], *, skip_system: bool = False) -> tuple[Message, ...]:
    return read_all(messages, _read, skip_system=skip_system)


def to_openai(history: Iterable[Message]) -> list[dict[str, Any]]:
    """A tool's message can't hold media, so those follow in a user's message."""
    messages = with_media_after_results(history, fits=lambda media: False)
    written = [write_message(each, replays_all_reasoning=True) for each in messages]
    # Only a turn with calls may have no content.
    return [
        each | {"content": ""} if each["content"] is None and "tool_calls" not in each else each for each in written
    ]


def _read(own: Any) -> Iterator[Message | None]:
    message = as_data(own)
    match message["role"]:
        case "system" | "developer":
            yield None
        case "user":
            yield UserMessage.of(_content(message["content"]))
        case "tool":
            yield result_of(message["tool_call_id"], _content(message["content"]))
        case "assistant":
            reader, calls = ChatAccumulator(), [as_data(call) for call in message.get("tool_calls") or ()]
            if others := [call["type"] for call in calls if "function" not in call]:
                raise unknown("a call of the type", others[0])
            blocks = message.get("content") if isinstance(message.get("content"), list) else []
            if others := [block["type"] for block in blocks if block["type"] != "text"]:
                raise unknown("an assistant's part of the type", others[0])
            reader.take_chunk({"choices": [{"message": message | {"tool_calls": calls}}]}, "message")
            yield AssistantMessage(reader.reply().parts)
        case role:
            raise unknown("a message with the role", role)


def _content(content: str | list[dict[str, Any]]) -> list[InputPart]:
    return [Text(content)] if isinstance(content, str) else [_part(part) for part in content]


def _part(part: dict[str, Any]) -> InputPart:
    match part:
        case {"type": "text", "text": text}:
            return Text(text)
        case {"type": "image_url", "image_url": {"url": url}}:
            return media_at(url, "image/jpeg")
        case {"type": "input_audio", "input_audio": {"data": data, "format": audio_format}}:
            return Media(f"audio/{audio_format}", b64decode(data))
        case {"type": "file", "file": {"file_data": url}}:
            return media_at(url, "application/pdf")
    raise unknown("this part of the type", part["type"])
