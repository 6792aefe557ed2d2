"""Compares a call's options with the settings in its request, and a call that can't be made with its error."""

from collections.abc import Iterator, Sequence
from math import isclose
from typing import Any

from swarm_runtime import InvalidInputError
from swarm_runtime.features import needed_features
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Place
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.trace import GatewayCall
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.base import Profile
from swarm_tck.profiles.rules.support import media_of
from swarm_tck.server.script import output_tool

_SENT_ANYWAY = "no error, but a request in which it is kept, changed or left out"
_PLAIN = ("max_tokens", "temperature", "top_p", "stop", "seed")
_CHOICES = ("tool_choice", "parallel_tool_calls")
# To send one of these is the same as to say nothing.
_DEFAULTS = {"temperature": 1, "top_p": 1, "stop": (), "tool_choice": "auto", "parallel_tool_calls": True}


def values_at(request: WireRequest, paths: Sequence[str]) -> Iterator[tuple[str, object]]:
    for path in paths:
        value: object = request.body
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            yield path, value


def check_refusal(pair: RunPair, place: Place, call: GatewayCall) -> Check | None:
    """None if the provider doesn't refuse this call, or if a bridge could not even put it to its library."""
    refusal = pair.profile.support.refusal_of(call.request, pair.profile.model)
    is_the_bridges = "feature-list" in pair.trace.gateway.lacks and isinstance(call.error, InvalidInputError)
    if not refusal or is_the_bridges:
        return None
    sent = [pair.run.exchanges[at].request for at in call.exchanges[:1]]
    if refusal.is_about_media and sent and sent[0] and tolerances.converts_media(pair, call.request, sent[0]):
        return place.passed(Kind.REFUSED_MEDIA)
    kind = Kind.REFUSED_MEDIA if refusal.is_about_media else Kind.REFUSED_OPTION
    if not sent and call.error:
        return place.passed(kind)
    taker = f"{pair.profile.model} on {pair.profile.name}" if refusal.models else pair.profile.name
    expected = f"an error before any request, since {taker} can't take {refusal.text}"
    return place.failed(kind, "", expected, _SENT_ANYWAY if sent else "a reply", detail=refusal.text)


def check_unsent(pair: RunPair, place: Place, call: GatewayCall) -> Check | None:
    """Judge a call with options or media that raised before any request. None if it had neither."""
    features, options = needed_features(call.request), call.request.options
    if not features:
        return None
    kind = Kind.OPTION
    if media_of(call.request):
        kind, place = Kind.MEDIA, place.during({When.IN_RESULT: "media_in_results" in features})
    elif options.output_schema is not None:
        kind = Kind.OUTPUT_SCHEMA
    elif features & set(_CHOICES):
        kind = Kind.TOOL_CHOICE
    elif features == {"cache"}:
        kind = Kind.CACHE_MARK
    expected = f"a request, since {pair.profile.name} takes {', '.join(sorted(features))}"
    return place.failed(kind, "", expected, f"none, but {type(call.error).__name__}: {call.error}", detail="it raises")


def check(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    options, facts = pair.run.calls[at].request.options, pair.trace.gateway
    if not facts.features:
        return
    own = _settings(pair.profile, facts.first_request) if facts.first_request else {}
    sent = _settings(pair.profile, request)
    if output_tool(pair.trace.scenario, request) and not options.forces_a_call:
        sent["tool_choice"] = []  # It serves the output tool, and is judged with that.
    if not pair.run.calls[at].request.tools and request.tool_choice == "none":
        sent["tool_choice"] = []  # It keeps the model from calling a placeholder.
    earlier = [*facts.earlier_options, *(call.request.options for call in _earlier_calls(pair, at))]
    for name, values in sent.items():
        if (wanted := getattr(options, name)) is not None:
            yield from _asked(pair, place, at, name, wanted, values, own.get(name, []))
        elif asked := [value for each in earlier if (value := getattr(each, name)) not in (None, _DEFAULTS.get(name))]:
            stale = [value for value in values if value not in own.get(name, []) and _is_among(name, value, asked)]
            where, seen = f"the option {name}", f"{stale[:1]}"[1:-1] + ", from an earlier call"
            yield (
                place.failed(Kind.LEFTOVER_OPTION, where, "none", seen, detail=name)
                if stale
                else place.passed(Kind.LEFTOVER_OPTION)
            )
    if options.cache is not None and pair.profile.support.needs_cache_marks:
        is_right = bool(request.cache_marks) == options.cache or (not options.cache and _has_own_marks(pair))
        yield place.check(
            Kind.CACHE_MARK, is_right, "the cache marks", "some" if options.cache else "none", str(request.cache_marks)
        )


def _has_own_marks(pair: RunPair) -> bool:
    return bool(pair.trace.gateway.first_request and pair.trace.gateway.first_request.cache_marks)


def _earlier_calls(pair: RunPair, at: int) -> list[GatewayCall]:
    return [*(call for run in pair.trace.runs[: pair.number] for call in run.calls), *pair.run.calls[:at]]


def _settings(profile: Profile, request: WireRequest) -> dict[str, list[Any]]:
    """Give the values that a request has for each option, in the runtime's words. Some can be in several fields."""
    found: dict[str, list[Any]] = {
        name: [value for _, value in values_at(request, profile.paths_of(name))] for name in _PLAIN
    }
    found["stop"] = [tuple(each) if isinstance(each, list) else (each,) for each in found["stop"]]
    choice: str = request.tool_choice
    if choice == "forced":
        choice = " or ".join(request.named_tools) or "required"
    found["tool_choice"] = [choice] if request.tools else []
    found["parallel_tool_calls"] = [] if request.parallel_calls is None else [request.parallel_calls]
    found["reasoning"] = sorted(request.reasoning - {"on"} or request.reasoning, key=str)
    return found


def _asked(
    pair: RunPair, place: Place, at: int, name: str, wanted: Any, values: list[Any], own: list[Any]
) -> Iterator[Check]:
    request = pair.run.exchanges[at].request
    assert request
    if name in _CHOICES and not pair.run.calls[at].request.tools:
        return
    if values:
        holds = all(_is_among(name, value, [wanted]) for value in values)
    else:
        holds = name in _DEFAULTS and wanted == _DEFAULTS[name] and name not in ("temperature", "top_p")
    holds = holds or tolerances.keeps_option(pair, at, request, name, values)
    kind = Kind.TOOL_CHOICE if name in _CHOICES else Kind.OPTION
    is_overridden = bool(own) and not _is_among(name, own[0], [wanted, _DEFAULTS.get(name)])
    if holds:
        yield place.passed(kind)
        if is_overridden:
            yield place.during({When.OWN_SETTING: True}).passed(kind)
        return
    paths = pair.profile.paths_of(name)[:1]
    where = f"the option {name}" + "".join(f", at {path}" for path in paths)
    here = place.during({When.OWN_SETTING: is_overridden and own[0] in values})
    yield here.failed(kind, where, repr(wanted), ", ".join(map(repr, values)) or "none", detail=name)


def _is_among(name: str, value: Any, wanted: Sequence[Any]) -> bool:
    """Some APIs hold a fraction in 32 bits, and the order of stop strings means nothing."""
    if name == "stop":
        return any(each is not None and sorted(map(str, value)) == sorted(each) for each in wanted)
    if name in ("temperature", "top_p"):
        return type(value) in (int, float) and any(
            each is not None and isclose(value, each, rel_tol=1e-6) for each in wanted
        )
    return any(value == each and type(value) is type(each) for each in wanted)
