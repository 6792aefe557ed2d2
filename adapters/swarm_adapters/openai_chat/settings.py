"""Puts a call's options on top of the gateway's own, in the fields that this vendor reads."""

from collections.abc import Mapping
from typing import Any

from swarm_adapters.openai_chat.vendors import ANY_VENDOR, Vendor
from swarm_adapters.openai_options import check_sampling
from swarm_adapters.options import refuse, renamed_options
from swarm_adapters.output_schemas import openai_format
from swarm_runtime import ModelOptions

_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_SAME_NAMES = {name: name for name in ("temperature", "top_p", "stop", "tool_choice", "parallel_tool_calls")}


def settings_for(
    own: Mapping[str, Any], options: ModelOptions, vendor: Vendor = ANY_VENDOR, model: str = ""
) -> dict[str, Any]:
    settings = dict(own)
    if not options:
        return settings
    # The gateway's own limit says best which of the two names its server reads.
    token_field = next((name for name in _TOKEN_FIELDS if name in own), vendor.token_field)
    settings |= renamed_options(options, _SAME_NAMES | {"max_tokens": token_field, "seed": vendor.seed_field})
    if options.stop == ():
        del settings["stop"]
    if options.named_tool:
        settings["tool_choice"] = {"type": "function", "function": {"name": options.named_tool}}
    if options.output_schema is not None:
        settings["response_format"] = {"type": "json_schema", "json_schema": openai_format(options.output_schema)}
    if options.reasoning is not None and vendor.nests_reasoning:
        settings.pop("reasoning_effort", None)
        settings["reasoning"] = {"max_tokens" if isinstance(options.reasoning, int) else "effort": options.reasoning}
    elif options.reasoning is not None:
        refuse(isinstance(options.reasoning, int), model, "a budget for reasoning: give an effort")
        settings["reasoning_effort"] = options.reasoning
    if options.cache is False:
        settings.pop("cache_control", None)
    refuse(options.forces_a_call and not vendor.can_force, model, "a forced tool choice at this vendor")
    refuse(
        vendor.most_stops and len(options.stop or ()) > vendor.most_stops,
        model,
        f"more than {vendor.most_stops} stop strings",
    )
    highest = vendor.highest_temperature
    refuse((options.temperature or 0) > highest, model, f"a temperature above {highest:g}")
    if vendor.checks_openai_models:
        check_sampling(model, settings)
    return settings
