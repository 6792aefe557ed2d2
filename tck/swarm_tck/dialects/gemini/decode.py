"""Reads generateContent requests and replies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qs, unquote

from pydantic_core import from_json

from swarm_runtime import Media, Part, Reasoning, Text, ToolCall, ToolResult, Usage, UserMessage
from swarm_runtime.messages import InputPart
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_stop, string
from swarm_tck.dialects.gemini import stops
from swarm_tck.dialects.gemini.protojson import binary, fields, json_schema, repeated
from swarm_tck.dialects.inputs import answer_schema, inline_media, reasoning_of, result_of
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import (
    OTHER_CONTENT,
    Content,
    Located,
    WireMedia,
    WireReply,
    WireRequest,
    WireTool,
    provider_block,
    signed,
    text_of,
)

_PLAIN_FIELDS = {"text", "thought", "thoughtSignature", "functionCall", "functionResponse", "partMetadata"}
_MEDIA_FIELDS = {"inlineData", "fileData", "videoMetadata", "mediaResolution"}
_PROVIDER_FIELDS = {"executableCode", "codeExecutionResult", "toolCall", "toolResponse"}
_MODES = {"ANY": "forced", 2: "forced", "NONE": "none", 3: "none"}
MODEL_ROLES = ("model", "assistant")


@dataclass(slots=True)
class GeminiRequest(WireRequest):
    wants_numbers: bool = False
    """It asks for enums as numbers, as Google's generated REST clients do."""


def request(http: HttpRequest, body: Any) -> WireRequest:
    model, _, method = unquote(http.path).rstrip("/").rpartition("/")[2].rpartition(":")
    wire = GeminiRequest(body, model, method == "streamGenerateContent")
    query = parse_qs(http.target.partition("?")[2])
    form, *options = query.get("alt", query.get("$alt", [""]))[0].split(";")
    wire.wants_numbers = "enum-encoding=int" in options
    if wire.stream and form != "sse":
        wire.stream_type = "application/json"
    top = fields(body)
    system = repeated(fields(top.get("systemInstruction")).get("parts"))
    wire.instructions = "".join(string(part.get("text"), "systemInstruction") for part in system)
    for where, role, parts in contents(body):
        places = [(f"{where}.parts[{at}]", part) for at, part in enumerate(parts)]
        turn = [Located(at, value) for at, part in places for value in _contents(wire, part, role, at)]
        # A turn's results answer the turn before, wherever they sit among its text.
        wire.contents += sorted(turn, key=lambda each: not isinstance(each.value, ToolResult))
    wire.tools = [_tool(declaration) for _, declaration in declarations(body)]
    _read_settings(wire, top)
    return wire


def contents(body: Any) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """Yield the path, role and parts of each turn."""
    for index, content in enumerate(repeated(body.get("contents"))):
        where = f"contents[{index}]"
        yield where, string(content.get("role"), f"{where}.role").lower(), repeated(content.get("parts"))


def declarations(body: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for index, tool in enumerate(repeated(body.get("tools"))):
        for at, declaration in enumerate(repeated(tool.get("functionDeclarations"))):
            yield f"tools[{index}].functionDeclarations[{at}]", declaration


def _tool(declaration: dict[str, Any]) -> WireTool:
    name, description = (string(declaration.get(key), f"a tool's {key}") for key in ("name", "description"))
    schema = declaration.get("parametersJsonSchema") or json_schema(declaration.get("parameters"))
    return WireTool(name, description, dict(schema), types_maps="parametersJsonSchema" in declaration)


def _read_settings(wire: WireRequest, top: dict[str, Any]) -> None:
    calling = fields(fields(top.get("toolConfig")).get("functionCallingConfig"))
    mode = calling.get("mode", "")
    if choice := _MODES.get(mode.upper() if isinstance(mode, str) else mode):
        wire.tool_choice = "none" if choice == "none" else "forced"
    wire.named_tools = calling.get("allowedFunctionNames", []) if wire.tool_choice == "forced" else []
    wire.offers_provider_tools = any(tool.keys() - {"functionDeclarations"} for tool in repeated(top.get("tools")))
    config = fields(top.get("generationConfig"))
    thinking = fields(config.get("thinkingConfig"))
    wire.reasoning = reasoning_of(thinking.get("thinkingLevel"), thinking.get("thinkingBudget"))
    if "responseSchema" in config:
        wire.output_schema = WireTool("", "", json_schema(config["responseSchema"]), types_maps=False)
    else:
        wire.output_schema = answer_schema(config.get("responseJsonSchema"))
    if top.get("cachedContent"):
        wire.unmodelled = "content cached on the server"
    if int(config.get("candidateCount", 1)) > 1:
        wire.unmodelled = "several candidates"


def _contents(wire: WireRequest | WireReply, part: dict[str, Any], role: str, where: str) -> Iterator[Content]:
    if others := part.keys() - _PLAIN_FIELDS - _PROVIDER_FIELDS - (set() if role in MODEL_ROLES else _MEDIA_FIELDS):
        wire.unmodelled = f"{OTHER_CONTENT} {min(others)}"
    text, signature = string(part.get("text"), f"{where}.text"), binary(part.get("thoughtSignature"), where)
    if signature:
        yield signed("", signature)
    if names := part.keys() & _PROVIDER_FIELDS:
        yield provider_block({name: part[name] for name in names})
    elif role not in MODEL_ROLES and (media := _media(part)):
        yield UserMessage("", parts=(media,))
    elif "functionCall" in part:
        call = fields(part["functionCall"])
        if not isinstance(arguments := call.get("args", {}), dict):
            raise TypeError(f"{where}.functionCall.args must be an object")
        if call.get("willContinue") or call.get("partialArgs"):
            wire.unmodelled = "arguments streamed by path"
        yield ToolCall(string(call.get("id"), where), string(call.get("name"), where), json_text(arguments))
    elif "functionResponse" in part:
        result = fields(part["functionResponse"])
        call_id, name = string(result.get("id"), where), string(result.get("name"), where)
        response = result.get("response", {})
        # Google's docs put a failure under `error`. Other keys are the client's choice, and say nothing.
        is_error = isinstance(response, dict) and response.keys() == {"error"}
        attached = [media for each in repeated(result.get("parts")) if (media := _media(each))]
        parts: list[InputPart] = [Text(json_text(response)), *attached]
        yield result_of(call_id, name, parts, is_error=is_error, has_flag=is_error, is_json=True)
    elif text and part.get("thought"):
        yield Reasoning(text)
    elif text:
        yield Text(text) if role in MODEL_ROLES else UserMessage(text)


def _media(part: dict[str, Any]) -> Media | None:
    if inline := fields(part.get("inlineData")):
        data = string(inline.get("data"), "inlineData.data")
        return inline_media(inline.get("mimeType"), data.replace("-", "+").replace("_", "/"))
    if linked := fields(part.get("fileData")):
        return WireMedia(
            string(linked.get("mimeType"), "mimeType") or "*/*", url=string(linked.get("fileUri"), "fileUri")
        )
    return None


def reply(body: bytes) -> WireReply:
    """A plain reply is read as a stream of one chunk."""
    opening = body.lstrip()[:1]
    chunks = repeated(from_json(body) if opening in (b"{", b"[") else _events(body))
    wire, reason = WireReply(), None
    for chunk in chunks:
        if "error" in chunk:
            return WireReply(error=json_text(chunk["error"]))
        wire.usage = _usage(fields(chunk.get("usageMetadata")), wire.usage)
        if fields(chunk.get("promptFeedback")).get("blockReason"):
            reason = "SAFETY"
        for position, candidate in enumerate(repeated(chunk.get("candidates"))):
            if position or candidate.get("index"):
                wire.unmodelled = "several candidates"
                continue
            _add_parts(wire, repeated(fields(candidate.get("content")).get("parts")))
            reason = _reason(candidate, chunk) or reason or ("STOP" if opening == b"{" else None)
    if reason is None:
        wire.error = "the reply stops before its end"
    elif reason == "MISSING_THOUGHT_SIGNATURE":
        wire.error = reason
    else:
        wire.stop = read_stop(reason, ("STOP",), stops.MEANINGS, wire)
    return wire


def _events(body: bytes) -> list[Any]:
    """An error may end the stream as bare JSON, outside any event."""
    events, opening, rest = body.partition(b"\n{")
    return [from_json(data) for data in sse_data(events)] + ([from_json(opening + rest)] if opening else [])


def _reason(candidate: dict[str, Any], chunk: dict[str, Any]) -> Any:
    reason = candidate.get("finishReason")
    if reason and isinstance(reason, int):
        # Only Vertex dates its replies.
        return dict(enumerate(stops.numbered(is_vertex="createTime" in chunk))).get(reason, "OTHER")
    return reason


def _add_parts(wire: WireReply, parts: list[dict[str, Any]]) -> None:
    """Pieces of text, or of unsigned reasoning, that come in a row are one part."""
    for value in (value for part in parts for value in _contents(wire, part, "model", "")):
        last = wire.parts[-1] if wire.parts else None
        is_piece = isinstance(value, Text | Reasoning) and not value.provider_data
        if is_piece and isinstance(last, Text | Reasoning) and type(last) is type(value) and not last.provider_data:
            wire.parts[-1] = replace(last, text=last.text + text_of(value))
        elif isinstance(value, Part):
            wire.parts.append(value)


def _usage(counts: dict[str, Any], so_far: Usage | None) -> Usage | None:
    names = ("prompt", "toolUsePrompt", "candidates", "thoughts")
    prompt, tool_prompt, said, thought = (int(counts.get(f"{name}TokenCount", 0)) for name in names)
    is_counted = prompt or tool_prompt or said or thought or (so_far is None and "promptTokenCount" in counts)
    parts = counts.get("cachedContentTokenCount"), None, counts.get("thoughtsTokenCount")
    return Usage(prompt + tool_prompt, said + thought, *parts) if is_counted else so_far
