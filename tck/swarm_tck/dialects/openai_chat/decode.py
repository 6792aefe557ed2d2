"""Reads Chat Completions requests and replies."""

import re
from typing import Any
from urllib.parse import unquote

from pydantic_core import from_json

from swarm_runtime import Media, Reasoning, Stop, Text, ToolCall
from swarm_runtime.messages import InputPart
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_openai_usage, read_stop, string
from swarm_tck.dialects.inputs import answer_schema, inline_media, linked_media, marks_in, reasoning_of, result_of
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import OTHER_CONTENT, SystemMessage, WireReply, WireRequest, WireTool, user_contents

_STOPS = {"length": Stop.TOKEN_LIMIT, "model_length": Stop.TOKEN_LIMIT, "content_filter": Stop.REFUSAL}
_ORDINARY_STOPS = ("stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn")


def request(http: HttpRequest, body: Any) -> WireRequest:
    # Azure takes the model from the path, and ignores the body's.
    deployment = re.search(r"/openai/deployments/([^/]+)/", http.path)
    model = unquote(deployment[1]) if deployment else string(body.get("model"), "model")
    wire = WireRequest(body, model, bool(body.get("stream")))
    for index, message in enumerate(body["messages"]):
        _add_message(wire, message, f"messages[{index}]")
    for tool in [*(body.get("tools") or ()), *({"function": each} for each in body.get("functions") or ())]:
        if function := tool.get("function"):
            description = string(function.get("description"), "a tool's description")
            parameters = dict(function.get("parameters") or {})
            wire.tools.append(WireTool(string(function["name"], "a tool's name"), description, parameters))
        else:
            wire.offers_provider_tools = True
    _read_choice(wire, body)
    _read_settings(wire, body)
    return wire


def _read_choice(wire: WireRequest, body: Any) -> None:
    choice = body.get("tool_choice") or "auto"
    if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
        allowed = {tool["function"]["name"] for tool in choice["allowed_tools"]["tools"] if "function" in tool}
        wire.tools = [tool for tool in wire.tools if tool.name in allowed]
        choice = choice["allowed_tools"]["mode"]
    if choice != "auto":
        wire.tool_choice = "none" if choice == "none" else "forced"
    if isinstance(choice, dict):
        wire.named_tools = [string((choice.get("function") or {}).get("name"), "tool_choice")]
    wire.parallel_calls = body.get("parallel_tool_calls")


def _read_settings(wire: WireRequest, body: Any) -> None:
    if not isinstance(body.get("stream_options") or {}, dict):
        raise TypeError("stream_options must be an object")
    form = body.get("response_format") or {}
    if form.get("type") == "json_schema":
        wire.output_schema = answer_schema((form.get("json_schema") or {}).get("schema"))
    nested = body.get("reasoning") or {}
    switch = (body.get("thinking") or {}).get("type")
    wire.reasoning = reasoning_of(
        body.get("reasoning_effort"), switch, *map(nested.get, ("effort", "max_tokens", "enabled"))
    )
    wire.cache_marks = marks_in([body], body.get("tools"), *(message.get("content") for message in body["messages"]))


def _add_message(wire: WireRequest, message: Any, where: str) -> None:
    role, content = message["role"], message.get("content")
    if role in ("system", "developer"):
        wire.add(where, [SystemMessage("".join(_texts(wire, content, where)))])
    elif role == "user":
        wire.add(where, user_contents(_parts(wire, content, where)))
    elif role == "tool":
        wire.add(where, [result_of(string(message.get("tool_call_id"), where), "", _parts(wire, content, where))])
    elif role == "assistant":
        texts = [*_texts(wire, content, where), string(message.get("refusal"), where)]
        wire.add(where, [Text(text) for text in texts if text])
        for index, call in enumerate(message.get("tool_calls") or ()):
            at, function = f"{where}.tool_calls[{index}]", call.get("function") or call["custom"]
            name = string(function.get("name"), at)
            wire.add(at, [ToolCall(string(call.get("id"), at), name, _arguments(function))])
    elif role == "function":
        wire.unmodelled = "legacy function calling"
    else:
        raise ValueError(f"{where} has the unknown role {role!r}")


def _parts(wire: WireRequest, content: Any, where: str) -> list[InputPart]:
    if not isinstance(content, list):
        return [Text(string(content, f"{where}.content"))]
    parts: list[InputPart] = []
    for part in content:
        media = _media(part["type"], part.get(part["type"]))
        parts += [media] if media else map(Text, _texts(wire, [part], where))
    return parts


def _media(kind: str, value: Any) -> Media | None:
    """Mistral has a bare string where OpenAI has an object."""
    if kind in ("image_url", "video_url", "document_url"):
        any_type = kind.replace("_url", "/*").replace("document", "application")
        return linked_media(any_type, value if isinstance(value, str) else value["url"])
    if kind == "file":
        return linked_media("application/*", value.get("file_data") or value.get("file_id"))
    if kind == "input_audio":
        is_bare = isinstance(value, str)
        return inline_media("audio/*", value) if is_bare else inline_media(f"audio/{value['format']}", value["data"])
    return None


def _texts(wire: WireRequest | WireReply, content: Any, where: str) -> list[str]:
    if not isinstance(content, list):
        return [string(content, f"{where}.content")]
    for part in content:
        if part["type"] not in ("text", "refusal", "thinking"):
            wire.unmodelled = f"{OTHER_CONTENT} {part['type']}"
    return [string(part[part["type"]], where) for part in content if part["type"] in ("text", "refusal")]


def _arguments(function: Any) -> str:
    arguments = function.get("arguments") or ""
    return arguments if isinstance(arguments, str) else json_text(arguments)


def reply(body: bytes) -> WireReply:
    """A plain reply is read as a stream of one chunk."""
    streamed = not body.lstrip().startswith(b"{")
    events = list(sse_data(body)) if streamed else [body]
    wire = WireReply()
    texts: list[str] = []
    thoughts: list[str] = []
    calls: list[tuple[object, ToolCall]] = []
    reason = None
    ended = not streamed or b"[DONE]" in events
    for chunk in (from_json(event) for event in events if event != b"[DONE]"):
        if chunk.get("error"):
            return WireReply(error=json_text(chunk["error"]))
        if usage := chunk.get("usage") or (streamed and (chunk.get("x_groq") or {}).get("usage")):
            wire.usage = read_openai_usage(usage, "prompt_tokens", "completion_tokens")
        for choice in chunk.get("choices") or () if streamed else chunk["choices"]:
            if choice.get("index"):
                wire.unmodelled = "several choices"
                continue
            delta = choice.get("delta") or {} if streamed else choice["message"]
            texts += [*_texts(wire, delta.get("content"), "the reply"), string(delta.get("refusal"), "refusal")]
            thoughts.append(_thought(delta))
            _add_calls(calls, delta, streamed=streamed)
            reason = "content_filter" if delta.get("refusal") else reason
            if reason != "content_filter":
                reason = choice.get("finish_reason") or reason
            ended = ended or bool(choice.get("finish_reason"))
            if any((delta.get("audio") or {}).values()) or delta.get("images"):
                wire.unmodelled = "audio or images in the reply"
    said: list[Reasoning | Text] = [Reasoning("".join(thoughts)), Text("".join(texts))]
    wire.parts = [*(part for part in said if part.text), *(call for _, call in calls)]
    wire.stop = read_stop(reason, _ORDINARY_STOPS, _STOPS, wire)
    wire.error = "" if ended else "the stream stops before its end"
    return wire


def _thought(delta: Any) -> str:
    if isinstance(content := delta.get("content"), list):
        pieces = [piece for part in content if part["type"] == "thinking" for piece in part["thinking"]]
        if pieces:
            return "".join(
                piece if isinstance(piece, str) else string(piece.get("text"), "thinking") for piece in pieces
            )
    return string(delta.get("reasoning_content") or delta.get("reasoning"), "reasoning")


def _add_calls(calls: list[tuple[object, ToolCall]], delta: Any, *, streamed: bool) -> None:
    """Each call is kept with its index. In a stream, a fragment continues the latest call with its index and id."""
    legacy = [{"function": old}] if (old := delta.get("function_call")) and any(old.values()) else []
    for fragment in delta.get("tool_calls") or legacy:
        index, call_id = fragment.get("index"), string(fragment.get("id"), "a call's id")
        function = fragment.get("function") or fragment.get("custom") or {}
        name, arguments = string(function.get("name"), "a call's name"), _arguments(function)
        begun = [at for at, (number, call) in enumerate(calls) if number == index and call_id in ("", call.id)]
        if streamed and begun:
            _, call = calls[begun[-1]]
            calls[begun[-1]] = index, ToolCall(call.id, call.name or name, call.arguments + arguments)
        else:
            calls.append((index, ToolCall(call_id, name, arguments)))
