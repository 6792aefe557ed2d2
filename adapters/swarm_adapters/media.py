"""What gateways share in writing media."""

import mimetypes
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from swarm_runtime import InvalidInputError, Media, Message, Text, UserMessage
from swarm_runtime.messages import InputPart

COMMON_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PDF = "application/pdf"


def require_type(media: Media, types: Collection[str], provider: str) -> None:
    if media.media_type not in types:
        raise InvalidInputError(f"{provider} can't take {media.media_type}. It takes {', '.join(types)}")


def require_bytes(media: Media, provider: str) -> None:
    """A gateway never fetches a URL itself: that would let a tool's result reach into the host's own network."""
    if media.data is None:
        raise InvalidInputError(f"{provider} can't fetch {media.media_type} from this URL: give its bytes")


def as_url(media: Media) -> str:
    return media.url or f"data:{media.media_type};base64,{media.base64}"


def file_name(media: Media) -> str:
    return "document" + (mimetypes.guess_extension(media.media_type) or "")


def with_media_after_results(messages: Iterable[Message], fits: Callable[[Media], object]) -> Iterator[Message]:
    """Move the media that don't fit in a result to a user's message after its batch. Labels tie the two together."""
    moved: list[InputPart] = []
    for message in messages:
        if message.role != "tool" and moved:
            yield UserMessage.of(moved)
            moved = []
        if message.role == "tool" and not all(map(fits, message.media)):
            kept: list[InputPart] = []
            for part in message.parts:
                if part.kind == "media":
                    label = f"attachment {len(moved) // 2 + 1}"
                    moved += [Text(f"[This is {label}, from the tool {message.name}:]"), part]
                    part = Text(f"[see {label}]")
                kept.append(part)
            message = replace(message, parts=tuple(kept))
        yield message
    if moved:
        yield UserMessage.of(moved)
