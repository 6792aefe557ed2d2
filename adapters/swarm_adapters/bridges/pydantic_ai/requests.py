"""Writes a request as Pydantic AI's messages, parameters and settings."""

from collections.abc import Callable
from copy import deepcopy
from itertools import groupby
from typing import Any

from pydantic_ai import ToolDefinition, messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from swarm_adapters.options import refuse, renamed_options
from swarm_runtime import AssistantMessage, Message, ModelRequest, Part, ToolResult, UserMessage
from swarm_runtime.messages import InputPart

DATA_KEY = "pydantic-ai"
_KNOWN_SETTINGS = ModelSettings.__optional_keys__
_ALL_NAMES = {
    **{name: name for name in ("max_tokens", "temperature", "top_p", "seed", "tool_choice", "parallel_tool_calls")},
    "stop": "stop_sequences",
    "reasoning": "thinking",
    "cache": "cache",
}
SETTING_NAMES = {option: name for option, name in _ALL_NAMES.items() if name in _KNOWN_SETTINGS}
"""The setting for each option, of those that the installed release has."""
_URLS: dict[str, Any] = {"image": ai.ImageUrl, "audio": ai.AudioUrl, "video": ai.VideoUrl, "document": ai.DocumentUrl}


def write_settings(request: ModelRequest) -> dict[str, Any]:
    options, settings = request.options, renamed_options(request.options, SETTING_NAMES)
    refuse(isinstance(options.reasoning, int) or options.reasoning == "max", "Pydantic AI", "this setting for thinking")
    if options.reasoning == "none":
        settings["thinking"] = False
    if options.named_tool:
        settings["tool_choice"] = [options.named_tool]
    return settings | {"request_timeout" if "request_timeout" in _KNOWN_SETTINGS else "timeout": request.timeout}


def write_parameters(request: ModelRequest) -> ModelRequestParameters:
    # Strict mode would rewrite the schemas, and the runtime checks arguments itself.
    tools = [
        ToolDefinition(
            name=spec.name,
            description=spec.description,
            parameters_json_schema=deepcopy(dict(spec.parameters)),
            strict=False,
        )
        for spec in request.tools
    ]
    if (schema := request.options.output_schema) is None:
        return ModelRequestParameters(function_tools=tools)
    output = OutputObjectDefinition(json_schema=deepcopy(dict(schema)), name="answer")
    return ModelRequestParameters(function_tools=tools, output_mode="native", output_object=output)


def write_messages(
    request: ModelRequest, turn: Callable[[AssistantMessage], ai.ModelResponse]
) -> list[ai.ModelMessage]:
    """All that lies between two turns of the model is one request, since a batch's results must stay together."""
    written: list[ai.ModelMessage] = []
    for from_model, group in groupby(request.messages, lambda message: message.role == "assistant"):
        messages: list[Message] = list(group)
        if from_model:
            written += [turn(message) for message in messages if message.role == "assistant"]
        else:
            parts = [_input(message) for message in messages if message.role != "assistant"]
            written.append(ai.ModelRequest(parts, instructions=request.instructions or None))
    return written


def _input(message: UserMessage | ToolResult) -> ai.ModelRequestPart:
    content = [_content(part) for part in message.parts]
    if message.role == "user":
        return ai.UserPromptPart(content or message.text)
    result = ai.ToolReturnPart(message.name, content or message.content, message.call_id)
    if message.is_error:
        result.outcome = "failed"
    return result


def _content(part: InputPart) -> Any:
    if part.kind == "text":
        return part.text
    if part.data:
        return ai.BinaryContent(part.data, media_type=part.media_type)
    return _URLS[part.category](part.url, media_type=part.media_type)


def write_turn(message: AssistantMessage) -> ai.ModelResponse:
    parts = [written for part in message.parts if (written := _part(part))]
    providers = (getattr(part, "provider_name", None) for part in parts)
    return ai.ModelResponse(parts, provider_name=next(filter(None, providers), None))


def _part(part: Part) -> ai.TextPart | ai.ThinkingPart | ai.ToolCallPart | None:
    own = (part.provider_data or {}).get(DATA_KEY, {})
    if part.kind == "call":
        return ai.ToolCallPart(part.name, part.arguments, part.id, **own)
    if part.kind == "text":
        return ai.TextPart(part.text, **own)
    return ai.ThinkingPart(part.text, **own) if own else None
