"""What reading a history is like in any form."""

import mimetypes
from base64 import b64decode
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from swarm_runtime import GatewayError, InvalidInputError, Media, Message, ToolResult, UserMessage
from swarm_runtime.messages import InputPart


def read_all(
    messages: Iterable[Any], read: Callable[[Any], Iterable[Message | None]], *, skip_system: bool
) -> tuple[Message, ...]:
    """`read` gives None for a system message. It gives results with no name, which is that of their call."""
    history: list[Message] = []
    names: dict[str, str] = {}
    for at, own in enumerate(messages):
        try:
            found = list(read(own))
        except (InvalidInputError, GatewayError) as error:
            raise InvalidInputError(f"message {at}: {error}") from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InvalidInputError(f"message {at} is not in this form: {type(error).__name__}: {error}") from None
        if None in found and not skip_system:
            raise InvalidInputError(
                f"message {at} has instructions, which belong to an Agent. Give them to it, and pass skip_system=True"
            )
        for message in filter(None, found):
            if message.role == "assistant":
                names |= {call.id: call.name for call in message.calls}
            history.append(replace(message, name=names.get(message.call_id, "")) if message.role == "tool" else message)
    return tuple(history)


def result_of(call_id: str, content: Iterable[InputPart], *, is_error: bool = False) -> ToolResult:
    said = UserMessage.of(content)
    return ToolResult(call_id, "", said.text, is_error, parts=said.parts)


def media_at(url: str, usual_type: str) -> Media:
    """A plain URL has no type of its own, so its extension gives one, or else `usual_type` does."""
    if url.startswith("data:"):
        header, _, data = url.removeprefix("data:").partition(",")
        return Media(header, b64decode(data))
    return Media(mimetypes.guess_type(urlsplit(url).path)[0] or usual_type, url=url)


def unknown(what: str, kind: object) -> InvalidInputError:
    return InvalidInputError(f"a history can't hold {what} {kind!r}")


def as_data(value: Any) -> Any:
    """A host's list often has an SDK's own objects among its dicts."""
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value
