"""Reads Converse requests and replies."""

import re
from base64 import b64decode
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from pydantic_core import from_json

from swarm_runtime import Media, Part, Reasoning, Stop, Text, ToolCall, Usage, UserMessage
from swarm_runtime.messages import InputPart
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_signature, read_stop, string, unredacted
from swarm_tck.dialects.bedrock_converse import eventstream
from swarm_tck.dialects.inputs import answer_schema, claudes_reasoning, inline_media, marks_in, result_of
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import (
    DOCUMENT_TYPES,
    OTHER_CONTENT,
    Content,
    Located,
    WireMedia,
    WireReply,
    WireRequest,
    WireResult,
    WireTool,
    message_text,
    signature_of,
    signed,
    text_of,
)

_STOPS = {
    "max_tokens": Stop.TOKEN_LIMIT,
    "model_context_window_exceeded": Stop.TOKEN_LIMIT,
    "guardrail_intervened": Stop.REFUSAL,
    "content_filtered": Stop.REFUSAL,
    "malformed_model_output": Stop.MALFORMED,
    "malformed_tool_use": Stop.MALFORMED,
}
_ORDINARY_STOPS = ("end_turn", "tool_use", "stop_sequence")
_MEDIA = ("image", "document", "video", "audio")
_TAKES_STATUS = re.compile("claude|nova")
_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens")


def member(union: Any, where: str) -> tuple[str, Any]:
    """The name and value of the one field that is set."""
    if not isinstance(union, dict) or len(fields := [each for each in union.items() if each[1] is not None]) != 1:
        raise TypeError(f"{where} must be an object with exactly one field")
    return fields[0]


def _list(value: Any, where: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise TypeError(f"{where} must be a list, not {type(value).__name__}")
    return value or []


def request(http: HttpRequest, body: Any) -> WireRequest:
    model, _, action = unquote(http.path).rstrip("/").partition("/model/")[2].rpartition("/")
    wire = WireRequest(body, model, action == "converse-stream")
    if ":prompt/" in model:
        wire.unmodelled = "a stored prompt"
    for block in _list(body.get("system"), "system"):
        wire.instructions += "".join(_texts(wire, *member(block, "a system block")))
    for index, message in enumerate(_list(body.get("messages"), "messages")):
        if (role := message["role"]) not in ("user", "assistant", "system"):
            raise ValueError(f"messages[{index}] has the unknown role {role!r}")
        for at, block in enumerate(_list(message["content"], f"messages[{index}].content")):
            where = f"messages[{index}].content[{at}]"
            wire.contents += [Located(where, value) for value in _contents(wire, role, block, where)]
    if (config := body.get("toolConfig")) is not None:
        for tool in _list(config["tools"], "toolConfig.tools"):
            _add_tool(wire, *member(tool, "a tool"))
        choice, named = member(config.get("toolChoice") or {"auto": {}}, "toolChoice")
        if choice not in ("auto", "any", "tool"):
            raise ValueError(f"toolChoice can't be {choice!r}")
        wire.tool_choice = "auto" if choice == "auto" else "forced"
        wire.named_tools = [string(named["name"], "toolChoice")] if choice == "tool" else []
    _read_settings(wire, body)
    return wire


def _read_settings(wire: WireRequest, body: Any) -> None:
    """Claude's own fields say what Converse has no parameter for."""
    fields, output = body.get("additionalModelRequestFields") or {}, body.get("outputConfig") or {}
    choice = fields.get("tool_choice") or {}
    if choice.get("type") == "none":
        wire.tool_choice = "none"
    elif choice.get("type") in ("any", "tool"):
        wire.tool_choice, wire.named_tools = "forced", [choice["name"]] if "name" in choice else []
    if "disable_parallel_tool_use" in choice:
        wire.parallel_calls = not choice["disable_parallel_tool_use"]
    wire.reasoning = claudes_reasoning(fields, output.get("effort"))
    if schema := ((output.get("textFormat") or {}).get("structure") or {}).get("jsonSchema"):
        wire.output_schema = answer_schema(from_json(schema["schema"]))
    else:
        wire.output_schema = answer_schema(((fields.get("output_config") or {}).get("format") or {}).get("schema"))
    contents = [message["content"] for message in body.get("messages") or ()]
    wire.cache_marks = marks_in(
        body.get("system"), (body.get("toolConfig") or {}).get("tools"), *contents, key="cachePoint"
    )


def _add_tool(wire: WireRequest, kind: str, spec: Any) -> None:
    if kind == "toolSpec":
        description = string(spec.get("description"), "a tool's description")
        wire.tools.append(WireTool(string(spec["name"], "a tool's name"), description, {**spec["inputSchema"]["json"]}))
    elif kind != "cachePoint":
        wire.offers_provider_tools = True


def _contents(wire: WireRequest | WireReply, role: Any, block: Any, where: str) -> list[Content]:
    kind, value = member(block, where)
    if kind == "reasoningContent":
        return [_reasoning(value, where)]
    if kind == "toolUse" and value.get("type") != "server_tool_use":
        name = string(value["name"], where)
        return [ToolCall(string(value["toolUseId"], where), name, json_text(value["input"]))]
    if kind == "toolResult" and role != "assistant":
        return [_result(wire, value, where)]
    if kind in _MEDIA and role == "user":
        return [UserMessage("", parts=(_media(kind, value),))]
    return [message_text(role, text) for text in _texts(wire, kind, value)]


def _texts(wire: WireRequest | WireReply, kind: str, value: Any) -> list[str]:
    if kind == "text":
        return [string(value, "a block's text")]
    if kind == "guardContent" and value.get("text"):
        return [string(value["text"]["text"], "guarded text")]
    if kind == "citationsContent":
        return [string(piece.get("text"), "cited text") for piece in value.get("content") or ()]
    # The calls and results that come here are those of a tool that Bedrock ran, and it doesn't need them back.
    if kind not in ("cachePoint", "toolUse", "toolResult"):
        wire.unmodelled = f"{OTHER_CONTENT} {kind}"
    return []


def _media(kind: str, block: Any) -> Media:
    form = string(block.get("format"), f"the format of {kind}")
    media_type = DOCUMENT_TYPES.get(form, "application/*") if kind == "document" else f"{kind}/{form}"
    where, source = member(block["source"], f"the source of {kind}")
    if where == "bytes":
        return inline_media(media_type, source)
    return (
        WireMedia(media_type, url=source["uri"])
        if where == "s3Location"
        else WireMedia(media_type, json_text(source).encode())
    )


def _result(wire: WireRequest | WireReply, result: Any, where: str) -> WireResult:
    blocks = [member(block, where) for block in _list(result["content"], f"{where}.toolResult.content")]
    parts: list[InputPart] = []
    for kind, value in blocks:
        if kind in _MEDIA:
            parts.append(_media(kind, value))
        else:
            parts += map(Text, [json_text(value)] if kind == "json" else _texts(wire, kind, value))
    is_error, is_json = result.get("status") == "error", [kind for kind, _ in blocks] == ["json"]
    # AWS documents `status` for Claude and Nova only, so for another model a client may tell of an error in words.
    has_flag = "status" in result or (isinstance(wire, WireRequest) and _TAKES_STATUS.search(wire.model) is not None)
    return result_of(
        string(result["toolUseId"], where), "", parts, is_error=is_error, has_flag=has_flag, is_json=is_json
    )


def _reasoning(content: Any, where: str) -> Reasoning:
    kind, value = member(content, where)
    if kind == "redactedContent":
        return signed("", unredacted(b64decode(value), as_text=True))
    signature = read_signature(string(content["reasoningText"].get("signature"), where))
    return signed(string(value["text"], where), signature)


def reply(body: bytes) -> WireReply:
    if not body.lstrip().startswith(b"{"):
        return _stream(body)
    wire, answer = WireReply(), from_json(body)
    if "output" not in answer:
        return WireReply(error=string(answer["message"], "an error's message"))
    for block in answer["output"]["message"]["content"]:
        wire.parts += [part for part in _contents(wire, "assistant", block, "the reply") if isinstance(part, Part)]
    return _ended(wire, answer)


def _stream(body: bytes) -> WireReply:
    wire = WireReply()
    blocks: dict[tuple[int, str], Part] = {}
    ending: dict[str, Any] = {}
    for headers, payload in eventstream.unpack(body):
        if headers[":message-type"] != "event":
            cause = headers.get(":exception-type") or headers.get(":error-code")
            return WireReply(error=f"{cause}: {headers.get(':error-message') or payload.decode()}")
        name, event = headers[":event-type"], from_json(payload or b"{}")
        if name in ("messageStop", "metadata"):
            ending |= event
        for kind, piece in (event.get("start") or event.get("delta") or {}).items():
            _add_piece(wire, blocks, event["contentBlockIndex"], kind, piece)
    wire.parts = list(blocks.values())
    wire.error = "" if "stopReason" in ending else "the stream stops before its end"
    return _ended(wire, ending)


def _add_piece(wire: WireReply, blocks: dict[tuple[int, str], Part], index: int, kind: str, piece: Any) -> None:
    place = index, kind
    so_far = blocks.get(place, Text(""))
    if kind == "text":
        blocks[place] = Text(text_of(so_far) + piece)
    elif kind == "reasoningContent":
        hidden = unredacted(b64decode(piece.get("redactedContent", "")), as_text=True)
        signature = read_signature(piece.get("signature", "")) + hidden
        blocks[place] = signed(text_of(so_far) + piece.get("text", ""), signature_of(so_far) + signature)
    elif kind == "toolUse" and "name" in piece and piece.get("type") != "server_tool_use":
        blocks[place] = ToolCall(string(piece["toolUseId"], "a call's id"), string(piece["name"], "a call's name"), "")
    elif so_far.kind == "call":
        blocks[place] = replace(so_far, arguments=so_far.arguments + piece["input"])
    elif kind != "citation":
        _texts(wire, kind, piece)


def _ended(wire: WireReply, ending: Any) -> WireReply:
    wire.stop = read_stop(ending.get("stopReason"), _ORDINARY_STOPS, _STOPS, wire)
    if usage := ending.get("usage"):
        wire.usage = Usage(
            sum(int(usage.get(name) or 0) for name in _INPUT_COUNTS),
            int(usage.get("outputTokens") or 0),
            usage.get("cacheReadInputTokens"),
            usage.get("cacheWriteInputTokens"),
        )
    return wire
