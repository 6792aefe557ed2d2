"""Writes Ollama's chat request."""

import json
from collections.abc import Mapping
from typing import Any

import ollama

from swarm_adapters.media import require_type, with_media_after_results
from swarm_adapters.options import refuse, renamed_options
from swarm_adapters.support import legal_id
from swarm_adapters.tool_schemas import Schema, described, inlined, merged, portable_schema, rewritten
from swarm_runtime import AssistantMessage, InvalidInputError, Message, ModelRequest, ToolCall, ToolSpec

DIALECT = "ollama-chat"
_LONGEST_ID = 40  # a cloud model's vendor may be stricter than Ollama
_MODEL_OPTIONS = {*ollama.Options.model_fields, "min_p"}
_CALL_OPTIONS = {"max_tokens": "num_predict"} | {name: name for name in ("temperature", "top_p", "stop", "seed")}
_IMAGES = ("image/png", "image/jpeg", "image/webp")
_REQUEST_FIELDS = {"format", "keep_alive", "logprobs", "options", "shift", "think", "tools", "top_logprobs", "truncate"}
# Ollama's server passes these keywords of a schema on to the model, and may drop any other.
_KEPT_KEYWORDS = ("anyOf", "type", "items", "description", "enum", "properties", "required", "$defs")
_NEEDLESS_KEYWORDS = ("title", "$schema", "definitions")


def settings(options: Mapping[str, Any], extra_body: Mapping[str, Any]) -> dict[str, Any]:
    """Put each option where the server reads it: anywhere else it is ignored without a word.

    `options` include the fields of `extra_body`, which alone may have names that are not known here.
    """
    # By default the server forgets the oldest messages when the context is full, and says nothing.
    fields: dict[str, Any] = {"truncate": False, "shift": False}
    nested = dict(options.get("options") or ())
    for name, value in options.items():
        if name in _MODEL_OPTIONS or name == "max_tokens":
            nested[name] = value
        elif name in _REQUEST_FIELDS or name in extra_body:
            fields[name] = value
        else:
            raise InvalidInputError(
                f"Ollama has no option {name!r}. If your server does, pass it inside `options` or `extra_body`"
            )
    nested = {name: value for name, value in nested.items() if value is not None}
    if "max_tokens" in nested:
        limit = nested.pop("max_tokens")
        if nested.setdefault("num_predict", limit) != limit:
            raise InvalidInputError("max_tokens is another name for num_predict: give one of them")
    return fields | {"options": nested}


def request_body(request: ModelRequest, *, stream: bool) -> dict[str, Any]:
    system = [{"role": "system", "content": request.instructions}] if request.instructions else []
    messages = with_media_after_results(request.messages, fits=lambda media: False)
    body: dict[str, Any] = {"messages": system + [each for m in messages for each in _messages(m)], "stream": stream}
    options = request.options
    refuse(options.forces_a_call, "Ollama", "a forced tool choice")
    refuse(isinstance(options.reasoning, int), "Ollama", "a budget for reasoning: give an effort")
    if request.tools and options.tool_choice != "none":
        body["tools"] = [_tool(spec) for spec in request.tools]
    if sampling := renamed_options(options, _CALL_OPTIONS):
        body["options"] = sampling
    if options.output_schema is not None:
        body["format"] = dict(options.output_schema)
    if options.reasoning is not None:
        body["think"] = False if options.reasoning == "none" else options.reasoning
    return body


def _messages(message: Message) -> list[dict[str, Any]]:
    """The server puts a message's images before its text, so each image that follows text begins a new message."""
    if message.role != "user" or not message.parts:
        return [_message(message)]
    written: list[dict[str, Any]] = []
    for part in message.parts:
        if not written or (part.kind == "media" and written[-1]["content"]):
            written.append({"role": "user", "content": ""})
        if part.kind == "text":
            written[-1]["content"] += part.text
        else:
            require_type(part, _IMAGES, "Ollama")
            written[-1].setdefault("images", []).append(part.base64)
    return written


def _message(message: Message) -> dict[str, Any]:
    if message.role == "user":
        return {"role": "user", "content": message.text}
    if message.role == "tool":
        call_id = legal_id(message.call_id, _LONGEST_ID)
        return {"role": "tool", "content": message.content, "tool_name": message.name, "tool_call_id": call_id}
    return _assistant_turn(message)


def _assistant_turn(message: AssistantMessage) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": "assistant", "content": message.text}
    for part in message.parts:
        if part.kind == "reasoning" and part.provider_data:
            turn |= part.provider_data.get(DIALECT, {})
    if calls := message.calls:
        turn["tool_calls"] = [_call(index, call) for index, call in enumerate(calls)]
    return turn


def _call(index: int, call: ToolCall) -> dict[str, Any]:
    function = {"index": index, "name": call.name, "arguments": json.loads(call.arguments or "{}")}
    return {"id": legal_id(call.id, _LONGEST_ID), "function": function}


def _tool(spec: ToolSpec) -> dict[str, Any]:
    schema = rewritten(inlined(portable_schema(spec.parameters)), _in_kept_keywords)
    schema = rewritten(schema, _spelled_out)
    function = {"name": spec.name, "description": spec.description, "parameters": schema}
    # The server drops the description of a schema's root too.
    if note := schema.get("description"):
        function["description"] = f"{spec.description}\n\n{note}".lstrip()
    return {"type": "function", "function": function}


def _in_kept_keywords(schema: Schema) -> Schema:
    schema = merged(schema)
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "oneOf" in schema and "anyOf" not in schema:
        schema["anyOf"] = schema.pop("oneOf")
    if "properties" in schema:  # the server can't read `true` as a schema
        schema["properties"] = {name: {} if inner is True else inner for name, inner in schema["properties"].items()}
    return schema


def _spelled_out(schema: Schema) -> Schema:
    dropped = {name: value for name, value in schema.items() if name not in _KEPT_KEYWORDS + _NEEDLESS_KEYWORDS}
    if isinstance(dropped.get("additionalProperties"), bool):
        del dropped["additionalProperties"]
    return described(schema, dropped)
