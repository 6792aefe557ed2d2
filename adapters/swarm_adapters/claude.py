"""A call's options in Claude's own words, and the combinations that it refuses, on any cloud."""

import re
from collections.abc import Mapping
from typing import Any

from swarm_adapters.options import refuse, renamed_options
from swarm_runtime import ModelOptions

_NAMES = {"max_tokens": "max_tokens", "temperature": "temperature", "top_p": "top_p", "stop": "stop_sequences"}
_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?")
_NEWEST = (99, 0)
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 20480, "max": 23552}
_SMALLEST_BUDGET = 1024
_NEVER_FORCED = re.compile(r"claude-((fable|mythos)-5-[12]|(opus|sonnet)-5-[56])(?!\d)")


def version_of(model: str) -> tuple[int, int] | None:
    """None for a model that is no Claude."""
    if found := _VERSION.search(model):
        return int(found[1]), int(found[2] or 0)
    return _NEWEST if "claude" in model else None


def settings_for(model: str, own: Mapping[str, Any], options: ModelOptions) -> dict[str, Any]:
    """Put a call's sampling and reasoning on top of the gateway's own settings."""
    settings = {**own, **renamed_options(options, _NAMES)}
    if options.stop == ():
        del settings["stop_sequences"]
    if options.reasoning is not None:
        config = {name: value for name, value in settings.pop("output_config", {}).items() if name != "effort"}
        if options.reasoning == "none":
            settings["thinking"] = {"type": "disabled"}
        elif isinstance(options.reasoning, str) and (version_of(model) or _NEWEST) >= (4, 6):
            settings["thinking"], config["effort"] = {"type": "adaptive"}, options.reasoning
        else:
            budget = options.reasoning if isinstance(options.reasoning, int) else _BUDGETS[options.reasoning]
            settings["thinking"] = {"type": "enabled", "budget_tokens": budget}
        if config:
            settings["output_config"] = config
    if options and (version := version_of(model)):
        _check_sampling(model, version, settings)
        _check_reasoning(model, version, settings)
        refuse(
            options.forces_a_call and not can_force(model, settings), model, "a forced tool choice with these settings"
        )
    return settings


def can_force(model: str, settings: Mapping[str, Any]) -> bool:
    return not _NEVER_FORCED.search(model) and (settings.get("thinking") or {}).get("type") != "enabled"


def _check_sampling(model: str, version: tuple[int, int], settings: Mapping[str, Any]) -> None:
    temperature, top_p = settings.get("temperature"), settings.get("top_p")
    sets_temperature = temperature not in (None, 1)
    thinks = (settings.get("thinking") or {}).get("type") in ("enabled", "adaptive")
    refuse(temperature is not None and temperature > 1, model, "a temperature above 1")
    refuse(version >= (4, 7) and (sets_temperature or top_p not in (None, 1)), model, "temperature or top_p")
    refuse(version >= (4, 5) and None not in (temperature, top_p), model, "both temperature and top_p")
    refuse(thinks and sets_temperature, model, "a temperature while it reasons")
    refuse(any(not each.strip() for each in settings.get("stop_sequences") or ()), model, "a stop string of whitespace")


def _check_reasoning(model: str, version: tuple[int, int], settings: Mapping[str, Any]) -> None:
    effort = (settings.get("output_config") or {}).get("effort")
    refuse(effort == "minimal" or (effort == "xhigh" and version < (4, 7)), model, f"the effort {effort!r}")
    if (budget := (settings.get("thinking") or {}).get("budget_tokens")) is not None:
        refuse(version >= (4, 7), model, "a budget for reasoning: give an effort")
        refuse(budget < _SMALLEST_BUDGET, model, f"a budget for reasoning below {_SMALLEST_BUDGET}")
        refuse(
            budget >= settings.get("max_tokens", budget + 1), model, "a budget for reasoning that reaches max_tokens"
        )
