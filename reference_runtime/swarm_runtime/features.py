"""What a gateway can carry besides text and tools. It declares that in `features`, and is sent nothing else."""

from collections.abc import Collection, Iterable

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.gateway import ModelRequest
from swarm_runtime.messages import Message
from swarm_runtime.options import OPTION_NAMES

MEDIA_FEATURES = ("image", "document", "audio", "video", "media_url", "media_in_results")
FEATURES = frozenset({*OPTION_NAMES, *MEDIA_FEATURES, "provider_tools"})
"""Each option by its name, each category of media, media by URL and in results, and tools that the provider runs."""


def declared_features(gateway: object) -> frozenset[str]:
    declared = getattr(gateway, "features", None) or ()
    if isinstance(declared, str) or not isinstance(declared, Collection):
        raise InvalidInputError(f"the `features` of {type(gateway).__name__} must be a set of names")
    if unknown := sorted(map(str, set(declared) - FEATURES)):
        known = ", ".join(sorted(FEATURES))
        raise InvalidInputError(f"{type(gateway).__name__} declares {unknown[0]!r}, which is none of: {known}")
    return frozenset(declared)


def media_features(messages: Iterable[Message]) -> set[str]:
    needed = set()
    for message in messages:
        if message.role == "assistant" or not message.parts:
            continue
        needed |= {media.category for media in message.media}
        if any(media.url for media in message.media):
            needed.add("media_url")
        if message.role == "tool":
            needed.add("media_in_results")
    return needed


def needed_features(request: ModelRequest) -> set[str]:
    needed = media_features(request.messages)
    return needed | request.options.given().keys() if request.options else needed


def require_features(gateway: object, needed: Collection[str]) -> None:
    if needed and (missing := sorted(set(needed) - declared_features(gateway))):
        names = ", ".join(map(repr, missing))
        raise InvalidInputError(f"{type(gateway).__name__} can't be sent this: its `features` don't include {names}")
