"""What Claude itself refuses, in whichever dialect a request reaches it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

import jsonschema_rs
from pydantic_core import from_json

from swarm_runtime import ModelOptions, Part, Reasoning, ToolCall
from swarm_tck._util.json_values import json_object, json_text
from swarm_tck._util.schemas import subschemas
from swarm_tck.dialects.base import Dialect, WireError
from swarm_tck.model.wire import Content, WireRequest, block_of, signature_of
from swarm_tck.profiles.rules import support
from swarm_tck.profiles.rules.common import Check, Rules, at, each, repeated_ids, repeats

Settings: TypeAlias = Callable[[WireRequest], dict[str, Any]]
"""Gives a request's thinking and sampling settings, under the names that Anthropic's own API has for them."""

SDK_TYPES = "the anthropic SDK's request types"
_PROBES = "live probes, noted in pydantic_ai/profiles/anthropic.py of pydantic-ai 2.85.0"
_PROPERTY_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_SMALLEST_BUDGET = 1024
_BINDS_THINKING = r"claude-(fable-5-[12]|mythos-5-2|(opus|sonnet)-5-[56]|haiku-5-5)(?!\d)"
_ADAPTIVE_ONLY = r"claude-((fable|mythos|opus|sonnet)-5|opus-4-[78]|haiku-5-5)(?!\d)"
_ONE_SAMPLING_SETTING = r"claude-(haiku-4-5|(sonnet|opus)-4-[56])(?!\d)"


_NEVER_FORCED = r"claude-((fable|mythos)-5-[12]|(opus|sonnet)-5-[56])(?!\d)"
_FORCED_WHILE_THINKING = "https://github.com/langchain-ai/langchain-aws/issues/622"
_SUBSET = "`transform_schema` of the anthropic SDK, https://github.com/laravel/ai/issues/715"
_REFUSED_IN_OUTPUT = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"}


def _budget(options: ModelOptions) -> int:
    return options.reasoning if isinstance(options.reasoning, int) else 0


REFUSALS = [
    support.no_seed(SDK_TYPES),
    support.temperature_above(1, "https://platform.claude.com/docs/en/api/messages", "claude"),
    support.option(
        "both temperature and top_p",
        _PROBES,
        lambda given: None not in (given.temperature, given.top_p),
        _ONE_SAMPLING_SETTING,
    ),
    support.option("a temperature", _PROBES, lambda given: given.temperature not in (None, 1), _ADAPTIVE_ONLY),
    support.option(
        "a stop string of whitespace",
        "https://github.com/BerriAI/litellm/issues/3286",
        lambda given: not all(map(str.strip, given.stop or ())),
        "claude",
    ),
    support.no_budget(_PROBES, _ADAPTIVE_ONLY),
    support.option(
        "a budget for reasoning below 1,024", SDK_TYPES, lambda given: 0 < _budget(given) < _SMALLEST_BUDGET, "claude"
    ),
    support.option(
        "a forced tool choice beside a budget for reasoning",
        _FORCED_WHILE_THINKING,
        lambda given: _budget(given) and given.forces_a_call,
        "claude",
    ),
    support.option(
        "a temperature beside a budget for reasoning",
        _PROBES,
        lambda given: _budget(given) and given.temperature not in (None, 1),
        "claude",
    ),
    support.option("a forced tool choice", _PROBES, lambda given: given.forces_a_call, _NEVER_FORCED),
    support.other_images(SDK_TYPES),
    support.media("audio or video", SDK_TYPES, lambda each: each.category in ("audio", "video"), "claude"),
]


def _misfit_output_schema(request: WireRequest) -> list[str]:
    for part in subschemas(request.output_schema.parameters) if request.output_schema else ():
        is_open = part.get("type") == "object" and part.get("additionalProperties") is not False
        if is_open or part.keys() & _REFUSED_IN_OUTPUT or part.get("minItems", 0) > 1:
            return ["the output's schema"]
    return []


def add_rules(rules: Rules, dialect: Dialect, settings: Settings, tools_path: str) -> None:
    """`tools_path` is where a request of this dialect has its tools."""
    _add_tool_rules(rules, tools_path)
    _add_setting_rules(rules, settings)
    rules.add(
        "for Claude, an output's schema closes each object, and has no bounds on numbers or lists",
        _SUBSET,
        _misfit_output_schema,
        "OUTPUT-01",
    )
    rules.add(
        "for Claude, no two calls have one id",
        "https://github.com/VRSEN/agency-swarm/pull/369",
        repeated_ids,
        "WIRE-01",
    )
    rules.add(
        "for Claude, a thinking block has its signature",
        SDK_TYPES,
        each(Reasoning, lambda thought: not signature_of(thought) and not block_of(thought)),
    )
    rules.add(
        "a thinking block is bound to the instructions, tools and messages that came before it",
        "https://platform.claude.com/docs/build-with-claude/preserved-thinking/prefix-checks",
        lambda request: [] if _drops_stale_blocks(settings(request)) else _stale_blocks(request, dialect),
        "WIRE-04",
        models=_BINDS_THINKING,
    )


def _add_tool_rules(rules: Rules, path: str) -> None:
    def schemas(is_wrong: Callable[[dict[str, Any]], object]) -> Check:
        return lambda request: (f"{path}[{n}]" for n, tool in enumerate(request.tools) if is_wrong(tool.parameters))

    rules.add(
        "for Claude, no two tools have one name",
        "https://github.com/danny-avila/LibreChat/issues/13162",
        lambda request: repeats((f"{path}[{n}]", tool.name) for n, tool in enumerate(request.tools)),
    )
    rules.add(
        "for Claude, a tool's schema has no `anyOf`, `oneOf` or `allOf` at its root",
        "https://github.com/anthropics/claude-code/issues/5319, https://github.com/code-yeongyu/senpi/issues/1947",
        schemas(lambda schema: schema.keys() & {"anyOf", "oneOf", "allOf"}),
    )
    rules.add(
        "for Claude, a parameter's name has 1 to 64 letters, digits, `_`, `.` and `-`",
        "https://github.com/decocms/studio/pull/6874",
        schemas(lambda schema: not all(_PROPERTY_NAME.fullmatch(name) for name in schema.get("properties") or ())),
    )
    rules.add(
        "for Claude, a tool's schema is valid JSON Schema of draft 2020-12",
        "https://github.com/KelvinTegelaar/CIPP/issues/6136",
        schemas(lambda schema: not _is_valid_schema(json_text(schema))),
    )


@lru_cache(maxsize=256)
def _is_valid_schema(text: str) -> bool:
    schema = from_json(text)
    schema.pop("$schema", None)  # Clients often name an older draft, and Claude takes that.
    return jsonschema_rs.meta.is_valid(schema)


def _add_setting_rules(rules: Rules, settings: Settings) -> None:
    def setting(path: str, is_wrong: Callable[[dict[str, Any]], object]) -> Check:
        return at(path, lambda request: is_wrong(settings(request)))

    rules.add(
        "a thinking budget is at least 1,024 and less than the token limit",
        f"{SDK_TYPES}, https://github.com/pollinations/pollinations/pull/11925",
        at("thinking", lambda request: _has_misfit_budget(request, settings(request))),
    )
    rules.add(
        "with thinking enabled, no tool is forced",
        _FORCED_WHILE_THINKING,
        at("the tool choice", lambda request: request.tool_choice == "forced" and _has_budget(settings(request))),
    )
    rules.add(
        "with thinking enabled, `temperature` is 1",
        "Anthropic's HTTP 400: `temperature` may only be set to 1 when thinking is enabled",
        setting("temperature", lambda given: _has_budget(given) and _sets_temperature(given)),
    )
    rules.add(
        "this model takes `temperature` or `top_p`, but not both",
        _PROBES,
        setting("top_p", lambda given: given.get("temperature") is not None and given.get("top_p") is not None),
        models=_ONE_SAMPLING_SETTING,
    )
    rules.add(
        "this model has no thinking budget",
        _PROBES,
        setting("thinking", _has_budget),
        models=_ADAPTIVE_ONLY,
    )
    rules.add(
        "this model's `temperature` can't be changed",
        _PROBES,
        setting("temperature", _sets_temperature),
        models=_ADAPTIVE_ONLY,
    )


def _has_budget(settings: dict[str, Any]) -> bool:
    return bool((settings.get("thinking") or {}).get("type") == "enabled")


def _sets_temperature(settings: dict[str, Any]) -> bool:
    return settings.get("temperature") not in (None, 1)


def _has_misfit_budget(request: WireRequest, settings: dict[str, Any]) -> bool:
    """Interleaved thinking, which needs tools, may spend more than one reply's tokens."""
    if not _has_budget(settings):
        return False
    budget, limit = settings["thinking"]["budget_tokens"], settings.get("max_tokens")
    return bool(budget < _SMALLEST_BUDGET or (not request.tools and isinstance(limit, int) and budget >= limit))


def _drops_stale_blocks(settings: dict[str, Any]) -> bool:
    binding = (settings.get("thinking") or {}).get("block_binding") or {}
    return binding.get("prefix_mismatch_behavior") == "drop_block"


def _stale_blocks(request: WireRequest, dialect: Dialect) -> Iterator[str]:
    """A block that the provider didn't issue in this case can't be checked, so it passes."""
    contents = [value for _, value in request.contents]
    if not _signatures(contents):
        return
    origins = list(_origins(request, dialect))
    for index, (where, value) in enumerate(request.contents):
        # A script gives the same signature to each try at a request, so any one of them may be the origin.
        fits = [
            _has_same_prefix(request, contents[:index], issuer, parts_before)
            for signature, issuer, parts_before in origins
            if signature == signature_of(value)
        ]
        if fits and not any(fits):
            yield where


def _origins(request: WireRequest, dialect: Dialect) -> Iterator[tuple[bytes, WireRequest, list[Part]]]:
    """Yield each signature that was issued, with the request that it answered and the reply's parts before it."""
    for issuer, response in request.earlier:
        with suppress(WireError):  # Some cases answer with what is no reply.
            parts = dialect.read_reply(response).parts
            for index, part in enumerate(parts):
                if signature := signature_of(part):
                    yield signature, issuer, parts[:index]


def _has_same_prefix(request: WireRequest, before: list[Content], issuer: WireRequest, parts: list[Part]) -> bool:
    if request.instructions != issuer.instructions or _tools_by_name(request) != _tools_by_name(issuer):
        return False
    asked = [value for _, value in issuer.contents]
    then, now = _without_thinking(asked), _without_thinking(before)
    if now[: len(then)] != then or len(now) > len(then) + len(parts):
        return False
    # The oldest blocks may be left out, but none from between others.
    seen, sent = _signatures([*asked, *parts]), _signatures(before)
    return not sent or seen[-len(sent) :] == sent


def _tools_by_name(request: WireRequest) -> dict[str, object]:
    return {tool.name: tool for tool in request.tools}


def _without_thinking(contents: Sequence[Content]) -> list[object]:
    """A call's arguments count by their values, however they are spelled."""
    return [
        (value.id, value.name, json_object(value.arguments)) if isinstance(value, ToolCall) else value
        for value in contents
        if not isinstance(value, Reasoning)
    ]


def _signatures(contents: Sequence[Content]) -> list[bytes]:
    return [signature for value in contents if (signature := signature_of(value))]
