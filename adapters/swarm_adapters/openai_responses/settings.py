"""Puts a call's options on top of the gateway's own."""

from collections.abc import Mapping
from typing import Any

from swarm_adapters.openai_options import check_sampling
from swarm_adapters.options import refuse, renamed_options
from swarm_adapters.output_schemas import openai_format
from swarm_runtime import ModelOptions

_NAMES = {name: name for name in ("temperature", "top_p", "tool_choice", "parallel_tool_calls")}
_FEWEST_TOKENS = 16


def settings_for(own: Mapping[str, Any], options: ModelOptions, model: str) -> dict[str, Any]:
    settings = {**own, **renamed_options(options, _NAMES | {"max_tokens": "max_output_tokens"})}
    if options.named_tool:
        settings["tool_choice"] = {"type": "function", "name": options.named_tool}
    if options.output_schema is not None:
        form = {"type": "json_schema", **openai_format(options.output_schema)}
        settings["text"] = {**(own.get("text") or {}), "format": form}
    if options.reasoning is not None:
        refuse(isinstance(options.reasoning, int), model, "a budget for reasoning: give an effort")
        settings["reasoning"] = {**(own.get("reasoning") or {}), "effort": options.reasoning}
    if options:
        refuse((options.max_tokens or _FEWEST_TOKENS) < _FEWEST_TOKENS, model, f"max_tokens below {_FEWEST_TOKENS}")
        check_sampling(model, settings)
    return settings
