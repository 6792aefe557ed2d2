"""What a provider makes of a call's options and media: it takes them, refuses them, or nobody knows."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from swarm_runtime import Media, ModelOptions, ModelRequest
from swarm_runtime.features import needed_features

IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PDF = "application/pdf"
SAMPLING = frozenset({"max_tokens", "temperature", "top_p", "stop"})
CHOICES = frozenset({"tool_choice", "parallel_tool_calls"})
PICTURES = frozenset({"image", "media_in_results"})


@dataclass(frozen=True, slots=True)
class Refusal:
    """Something that the provider refuses or ignores, however it is written. A gateway must raise in its place."""

    text: str
    evidence: str
    holds: Callable[[ModelRequest], object]
    is_about_media: bool = False
    models: str = ""


@dataclass(frozen=True, kw_only=True)
class Support:
    """A request that it neither takes nor refuses may be sent whole, or be an error. No part may be dropped."""

    takes: Collection[str] = ()
    """The features that work with the profile's own model, at ordinary values."""
    media_types: Collection[str] = ()
    url_types: Collection[str] = ()
    """The media types that it is known to take, and those of them that it fetches from a URL."""
    evidence: str = ""
    refusals: Sequence[Refusal] = ()
    option_paths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Where it reads an option, if that is not as in its dialect."""
    needs_cache_marks: bool = False
    runs_tools: str = ""
    """The evidence that it runs tools of its own."""
    needs_blocks_back: str = ""
    """The evidence that it needs the blocks of those tools back."""

    def for_another(self, model: str) -> "Support":
        """Another model than the profile's own may take less, and most have no use for cache marks."""
        return replace(self, takes=(), needs_cache_marks=self.needs_cache_marks and "claude" in model)

    def refusal_of(self, request: ModelRequest, model: str) -> Refusal | None:
        if not needed_features(request):
            return None
        return next((each for each in self.refusals if re.search(each.models, model) and each.holds(request)), None)

    def surely_takes(self, request: ModelRequest) -> bool:
        if not needed_features(request) <= set(self.takes) or not _is_ordinary(request.options):
            return False
        return all(each.media_type in (self.url_types if each.url else self.media_types) for each in media_of(request))


def media_of(request: ModelRequest) -> list[Media]:
    return [media for message in request.messages if message.role != "assistant" for media in message.media]


def option(text: str, evidence: str, holds: Callable[[ModelOptions], object], models: str = "") -> Refusal:
    return Refusal(text, evidence, lambda request: holds(request.options), models=models)


def media(text: str, evidence: str, holds: Callable[[Media], object], models: str = "") -> Refusal:
    return Refusal(text, evidence, lambda request: any(map(holds, media_of(request))), True, models)


def temperature_above(most: float, evidence: str, models: str = "") -> Refusal:
    return option(f"a temperature above {most:g}", evidence, lambda given: (given.temperature or 0) > most, models)


def stops_beyond(most: int, evidence: str) -> Refusal:
    return option(f"more than {most} stop strings", evidence, lambda given: len(given.stop or ()) > most)


def no_seed(evidence: str) -> Refusal:
    return option("a seed", evidence, lambda given: given.seed is not None)


def always_parallel(evidence: str, models: str = "") -> Refusal:
    def holds(request: ModelRequest) -> bool:
        return request.options.parallel_tool_calls is False and bool(request.tools)

    return Refusal("a ban on parallel calls", evidence, holds, models=models)


def no_budget(evidence: str, models: str = "") -> Refusal:
    return option("a budget for reasoning", evidence, lambda given: isinstance(given.reasoning, int), models)


def other_images(evidence: str) -> Refusal:
    text = "an image that is no PNG, JPEG, GIF or WebP"
    return media(text, evidence, lambda each: each.category == "image" and each.media_type not in IMAGES)


def _is_ordinary(options: ModelOptions) -> bool:
    """Providers and models differ on the ends of each range, and on what goes together."""
    stops, samples = options.stop or (), options.temperature is not None or options.top_p is not None
    is_in_range = (options.temperature or 0) <= 1 and options.top_p != 0 and (options.max_tokens or 16) >= 16
    if not is_in_range or len(stops) > 4 or not all(map(str.strip, stops)):
        return False
    if options.reasoning is not None:
        return options.reasoning in ("low", "medium", "high") and not (
            samples or options.forces_a_call or options.max_tokens
        )
    return options.temperature is None or options.top_p is None
