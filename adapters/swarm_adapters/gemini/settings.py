"""Writes a call's options as fields of a generateContent request."""

import re
from typing import Any

from swarm_adapters.options import refuse, renamed_options
from swarm_adapters.tool_schemas import portable_schema
from swarm_runtime import ModelOptions

_NAMES = {
    "max_tokens": "maxOutputTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop": "stopSequences",
    "seed": "seed",
}
_BEFORE_3 = re.compile(r"gemini-[12]\b|gemma")
_LEVELS = ("minimal", "low", "medium", "high")
_BUDGETS = {"none": 0, "minimal": 512, "low": 2048, "medium": 8192, "high": 24576}
_MOST_STOPS = 5


def is_before_gemini_3(model: str) -> bool:
    return _BEFORE_3.search(model) is not None


def generation_config(options: ModelOptions, model: str) -> dict[str, Any]:
    refuse((options.temperature or 0) > 2, model, "a temperature above 2")
    refuse(len(options.stop or ()) > _MOST_STOPS, model, f"more than {_MOST_STOPS} stop strings")
    config = renamed_options(options, _NAMES)
    if options.output_schema is not None:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": portable_schema(options.output_schema)}
    if options.reasoning is not None:
        config["thinkingConfig"] = _thinking(options.reasoning, model)
    return config


def merged_config(own: dict[str, Any], call: dict[str, Any]) -> dict[str, Any]:
    """Gemini refuses two forms of one setting, so the call's form replaces the other too."""
    config = own | call
    if "responseJsonSchema" in call:
        config.pop("responseSchema", None)
    if "thinkingConfig" in call and "includeThoughts" in own.get("thinkingConfig", {}):
        config["thinkingConfig"] = call["thinkingConfig"] | {
            "includeThoughts": own["thinkingConfig"]["includeThoughts"]
        }
    return config


def calling_config(options: ModelOptions) -> dict[str, Any]:
    if options.named_tool:
        return {"mode": "ANY", "allowedFunctionNames": [options.named_tool]}
    return {"mode": {"auto": "AUTO", "none": "NONE", "required": "ANY"}[options.tool_choice or "auto"]}


def _thinking(reasoning: str | int, model: str) -> dict[str, Any]:
    if isinstance(reasoning, int):
        return {"thinkingBudget": reasoning}
    refuse(reasoning not in _BUDGETS, model, f"the effort {reasoning!r}")
    if reasoning in _LEVELS and not is_before_gemini_3(model):
        return {"thinkingLevel": reasoning.upper()}
    return {"thinkingBudget": _BUDGETS[reasoning]}
