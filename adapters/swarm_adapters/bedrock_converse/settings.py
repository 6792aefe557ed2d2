"""Puts a call's options on top of the gateway's own Converse parameters."""

import json
import re
from collections.abc import Mapping
from typing import Any

from swarm_adapters import claude
from swarm_adapters.options import refuse, renamed_options
from swarm_adapters.output_schemas import claude_schema
from swarm_runtime import ModelOptions

_NAMES = {"max_tokens": "maxTokens", "temperature": "temperature", "top_p": "topP", "stop": "stopSequences"}
_CLAUDE_NAMES = {
    "maxTokens": "max_tokens",
    "temperature": "temperature",
    "topP": "top_p",
    "stopSequences": "stop_sequences",
}
_FORCES = re.compile(r"claude|nova")


def settings_for(own: Mapping[str, Any], options: ModelOptions, model: str) -> dict[str, Any]:
    settings = dict(own)
    if not options:
        return settings
    refuse((options.temperature or 0) > 1, "Bedrock", "a temperature above 1")
    refuse(options.forces_a_call and not _FORCES.search(model), model, "a forced tool choice")
    inference = {**own.get("inferenceConfig", {}), **renamed_options(options, _NAMES)}
    fields = dict(own.get("additionalModelRequestFields") or {})
    if claude.version_of(model):
        fields = _claudes_fields(fields, inference, options, model)
    else:
        refuse(options.reasoning is not None, model, "the option reasoning: use additionalModelRequestFields")
        refuse(options.parallel_tool_calls is False, model, "parallel_tool_calls=False")
    config = dict(own.get("toolConfig", {}))
    if options.tool_choice:
        config.pop("toolChoice", None)
    if options.forces_a_call:
        config["toolChoice"] = {"tool": {"name": options.named_tool}} if options.named_tool else {"any": {}}
    if "toolChoice" in config and "tool_choice" in fields:
        # Converse refuses a choice in both places.
        fields["tool_choice"] = {name: value for name, value in fields["tool_choice"].items() if name != "type"}
    if options.output_schema is not None:
        schema = {"name": "output", "schema": json.dumps(claude_schema(options.output_schema))}
        form = {"type": "json_schema", "structure": {"jsonSchema": schema}}
        settings["outputConfig"] = {**own.get("outputConfig", {}), "textFormat": form}
    settings |= {"inferenceConfig": inference, "additionalModelRequestFields": fields, "toolConfig": config}
    return {name: value for name, value in settings.items() if value}


def can_force(model: str, settings: Mapping[str, Any]) -> bool:
    return bool(_FORCES.search(model)) and claude.can_force(model, settings.get("additionalModelRequestFields") or {})


def _claudes_fields(
    fields: dict[str, Any], inference: dict[str, Any], options: ModelOptions, model: str
) -> dict[str, Any]:
    """Give what Converse has no parameter for. A call's sampling also replaces any that the gateway has in here."""
    sampling = {_CLAUDE_NAMES[name]: value for name, value in inference.items() if name in _CLAUDE_NAMES}
    merged = claude.settings_for(model, sampling | fields, options)
    replaced = {_CLAUDE_NAMES[name] for name in renamed_options(options, _NAMES)}
    fields = {name: value for name, value in merged.items() if name not in sampling or name in fields.keys() - replaced}
    if options.tool_choice == "none":
        fields["tool_choice"] = {"type": "none"}
    elif options.parallel_tool_calls is not None:
        fields["tool_choice"] = {"type": "auto", "disable_parallel_tool_use": not options.parallel_tool_calls}
    return fields
