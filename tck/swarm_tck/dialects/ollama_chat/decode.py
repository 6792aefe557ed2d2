"""Reads Ollama's chat requests and replies. Like the server, it takes null or a missing field for an empty one."""

from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from swarm_runtime import Part, Reasoning, Stop, Text, ToolCall, Usage
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_stop, string
from swarm_tck.dialects.inputs import answer_schema, inline_media, reasoning_of, result_of
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import Located, WireReply, WireRequest, WireTool, message_text, user_contents


def request(http: HttpRequest, body: Any) -> WireRequest:
    _field(body, "options", dict)
    streamed = body.get("stream") is None or _field(body, "stream", bool)
    wire = WireRequest(body, string(body.get("model"), "model"), streamed)
    for index, message in enumerate(_field(body, "messages", list)):
        _add_message(wire, message, f"messages[{index}]")
    for index, tool in enumerate(_field(body, "tools", list)):
        where = f"tools[{index}].function."
        function = _field(tool, "function", dict, f"tools[{index}].")
        name, description = (_field(function, key, str, where) for key in ("name", "description"))
        wire.tools.append(WireTool(name, description, _field(function, "parameters", dict, where)))
    wire.output_schema = answer_schema(body["format"]) if isinstance(body.get("format"), dict) else None
    wire.reasoning = reasoning_of(body.get("think"))
    if not body.get("messages"):
        wire.unmodelled = "a request that only loads or unloads the model"
    return wire


def _field(holder: Any, key: str, kind: type, prefix: str = "") -> Any:
    value = holder.get(key)
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"{prefix}{key} must be a {kind.__name__}, not a {type(value).__name__}")
    return value or kind()


def _add_message(wire: WireRequest, message: Any, where: str) -> None:
    """Ids are left out of the contents: a model's template pairs results with calls by position, whatever ids say."""
    role, text, thought, name, _ = (
        _field(message, key, str, f"{where}.") for key in ("role", "content", "thinking", "tool_name", "tool_call_id")
    )
    calls = _calls(message, where)
    images = [inline_media("image/*", each) for each in _field(message, "images", list, f"{where}.")]
    match role.lower():
        case "system" | "user":
            wire.add(where, [*user_contents(images), message_text(role.lower(), text)])
        case "tool":
            wire.add(where, [result_of("", name, [*images, Text(text)])])
        case "assistant":
            wire.add(where, _said(thought, text))
            wire.contents += [Located(at, replace(call, id="")) for at, call in calls]
        case _:  # the server takes any role, and leaves it to the template
            wire.unmodelled = f"a message with the role {role!r}"


def _said(thought: str, text: str) -> list[Part]:
    parts: list[Reasoning | Text] = [Reasoning(thought), Text(text)]
    return [part for part in parts if part.text]


def _calls(message: Any, where: str) -> list[Located[ToolCall]]:
    calls = []
    for index, call in enumerate(_field(message, "tool_calls", list, f"{where}.")):
        at = f"{where}.tool_calls[{index}]"
        function = _field(call, "function", dict, f"{at}.")
        arguments = json_text(_field(function, "arguments", dict, f"{at}.function."))
        calls.append(Located(at, ToolCall(string(call.get("id"), at), string(function.get("name"), at), arguments)))
    return calls


def reply(body: bytes) -> WireReply:
    """A plain reply is read as a stream of one line."""
    wire = WireReply(error="the stream stops before its end")
    thought = text = ""
    calls: list[Part] = []
    reason = None
    for chunk in _chunks(body):
        if error := chunk.get("error"):
            return WireReply(error=json_text(error))
        message = (chunk.get("message") or {}) if "done" in chunk else chunk["message"]
        thought += string(message.get("thinking"), "thinking")
        text += string(message.get("content"), "content")
        calls += [call for _, call in _calls(message, "message")]
        if message.get("images"):
            wire.unmodelled = "images in the reply"
        if chunk.get("done"):
            reason = chunk.get("done_reason")
            wire.usage, wire.error = _usage(chunk), ""
    wire.parts = _said(thought, text) + calls
    wire.stop = read_stop(reason, ("stop",), {"length": Stop.TOKEN_LIMIT}, wire)
    return wire


def _chunks(body: bytes) -> list[Any]:
    try:
        return [from_json(body)]
    except ValueError:
        lines = [line for line in body.split(b"\n") if line.strip()]
    chunks = [from_json(line) for line in lines[:-1]]
    try:
        return chunks + [from_json(line) for line in lines[-1:]]
    except ValueError:
        if not chunks:
            raise
        return chunks  # the cut fell inside the last line


def _usage(chunk: Any) -> Usage | None:
    counts = chunk.get("prompt_eval_count"), chunk.get("eval_count")  # a count of zero is left out
    return None if counts == (None, None) else Usage(*(int(count or 0) for count in counts))
