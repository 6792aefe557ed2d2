"""Reads Responses requests and replies."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from swarm_runtime import Part, Reasoning, Stop, Text, ToolCall
from swarm_runtime.messages import InputPart
from swarm_tck._util.json_values import json_text
from swarm_tck.dialects.base import read_openai_usage, string
from swarm_tck.dialects.inputs import answer_schema, linked_media, reasoning_of, result_of
from swarm_tck.dialects.openai_responses import ids
from swarm_tck.dialects.sse import sse_data
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import (
    OTHER_CONTENT,
    Content,
    SystemMessage,
    WireReply,
    WireRequest,
    WireTool,
    provider_block,
    signed,
    user_contents,
)

_TEXT_FIELDS = {"input_text": "text", "output_text": "text", "text": "text", "refusal": "refusal"}
_STOPS = {"max_output_tokens": Stop.TOKEN_LIMIT, "content_filter": Stop.REFUSAL}
_RUN_BY_THE_PROVIDER = (
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
)
_ENDS = ("response.completed", "response.incomplete")


def input_items(body: Any) -> list[Any]:
    """The input as a list in which each item has its type, however it was abbreviated."""
    given = body.get("input")
    if isinstance(given, str):
        given = [{"role": "user", "content": given}]
    if not isinstance(given, list | None):
        raise TypeError("input must be a string or a list")
    return [
        item | {"type": item.get("type") or ("item_reference" if set(item) - {"type"} == {"id"} else "message")}
        for item in given or ()
    ]


def server_state(body: Any) -> str:
    """Name what makes a request depend on something that the server stores."""
    named = [f"`{field}`" for field in ("previous_response_id", "conversation", "prompt") if body.get(field)]
    named += ["`item_reference`" for item in input_items(body) if item["type"] == "item_reference"]
    return named[0] if named else ""


def request(http: HttpRequest | None, body: Any) -> WireRequest:
    wire = WireRequest(body, string(body.get("model"), "model"), bool(body.get("stream")))
    wire.instructions = string(body.get("instructions"), "instructions")
    tools = list(body.get("tools") or ())
    for index, given in enumerate(input_items(body)):
        if given["type"] == "additional_tools":
            tools += given["tools"]
            continue
        wire.add(f"input[{index}]", _contents(wire, given, f"input[{index}]"))
    for tool in tools:
        if tool["type"] == "function":
            description = string(tool.get("description"), "a tool's description")
            parameters = dict(tool.get("parameters") or {})
            wire.tools.append(WireTool(string(tool["name"], "a tool's name"), description, parameters))
        else:
            wire.offers_provider_tools = True
    choice = body.get("tool_choice") or "auto"
    if (mode := choice.get("mode") if isinstance(choice, dict) else choice) != "auto":
        wire.tool_choice = "none" if mode == "none" else "forced"
    if isinstance(choice, dict):
        allowed = [string(each.get("name"), "tool_choice") for each in choice.get("tools") or [choice]]
        wire.named_tools = allowed if wire.tool_choice == "forced" else []
    wire.parallel_calls = body.get("parallel_tool_calls")
    wire.output_schema = answer_schema(((body.get("text") or {}).get("format") or {}).get("schema"))
    wire.reasoning = reasoning_of((body.get("reasoning") or {}).get("effort"))
    if body.get("background"):
        wire.unmodelled = "background mode"
    if state := server_state(body):
        wire.unmodelled = f"server-side state ({state})"
    return wire


def _contents(wire: WireRequest | WireReply, item: Any, where: str) -> Sequence[Content]:
    match item["type"]:
        case "message":
            return _message(wire, item, where)
        case "function_call":
            arguments = string(item["arguments"], f"{where}.arguments")
            return [ToolCall(string(item["call_id"], where), string(item["name"], where), arguments)]
        case "function_call_output":
            parts = _parts(wire, item["output"], f"{where}.output")
            return [result_of(string(item.get("call_id"), where), string(item.get("name"), where), parts)]
        case kind if kind in _RUN_BY_THE_PROVIDER:
            return [provider_block(item)]
        case "reasoning":
            text = "".join(string(part["text"], where) for part in item.get("summary") or item.get("content") or ())
            signature = ids.signature(string(item.get("id"), where), string(item.get("encrypted_content"), where))
            return [signed(text, signature)]
    wire.unmodelled = f"{OTHER_CONTENT} {item['type']}"
    return []


def _message(wire: WireRequest | WireReply, item: Any, where: str) -> Sequence[Content]:
    if (role := item["role"]) == "user":
        return user_contents(_parts(wire, item["content"], f"{where}.content"))
    texts = _texts(wire, item["content"], f"{where}.content")
    if role in ("system", "developer"):
        return [SystemMessage("".join(texts))]
    if role != "assistant":
        raise ValueError(f"{where} has the unknown role {role!r}")
    # A client may label earlier text as commentary too. Only a provider's own label takes it out of the answer.
    item_id = string(item.get("id"), where)
    is_providers = isinstance(wire, WireReply) or (item_id and not ids.is_own(item_id))
    is_aside = is_providers and item.get("phase") == "commentary"
    return [Reasoning(text) if is_aside else Text(text) for text in texts if text]


def _parts(wire: WireRequest | WireReply, content: Any, where: str) -> list[InputPart]:
    if not isinstance(content, list):
        return [*map(Text, _texts(wire, content, where))]
    parts: list[InputPart] = []
    for part in content:
        if part["type"] == "input_image":
            parts.append(linked_media("image/*", part.get("image_url") or part.get("file_id")))
        elif part["type"] == "input_file":
            parts.append(
                linked_media("application/*", part.get("file_data") or part.get("file_url") or part.get("file_id"))
            )
        else:
            parts += map(Text, _texts(wire, [part], where))
    return parts


def _texts(wire: WireRequest | WireReply, content: Any, where: str) -> list[str]:
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        raise TypeError(f"{where} must be a string or a list")
    for part in content:
        if part["type"] not in _TEXT_FIELDS:
            wire.unmodelled = f"{OTHER_CONTENT} {part['type']}"
    return [string(part[_TEXT_FIELDS[part["type"]]], where) for part in content if part["type"] in _TEXT_FIELDS]


def final_response(body: bytes) -> Any:
    """The response object of a plain reply, or the one that a stream ends with."""
    if body.lstrip().startswith(b"{"):
        return from_json(body)
    done = []
    failed = None
    for event in (from_json(data) for data in sse_data(body) if data not in (b"", b"[DONE]")):
        if event.get("type") == "error" or event.get("error"):
            return {"error": event.get("error") or event}
        if event.get("type") == "response.output_item.done":
            done.append(event["item"])
        elif event.get("type") == "response.failed":
            failed = event["response"]  # An `error` event may follow, and say why.
        elif event.get("type") in _ENDS:
            return event["response"] | {"output": event["response"].get("output") or done}
    return failed or {"error": "the stream stops before its end"}


def reply(body: bytes) -> WireReply:
    response = final_response(body)
    if error := response.get("error"):
        return WireReply(error=error if isinstance(error, str) else json_text(error))
    status = response.get("status") or "completed"
    if status not in ("completed", "incomplete"):
        is_pending = status in ("queued", "in_progress")
        return WireReply(error=f"the response is {status}", unmodelled="background mode" if is_pending else "")
    wire = WireReply()
    for at, item in enumerate(response["output"]):
        wire.parts += [part for part in _contents(wire, item, f"output[{at}]") if isinstance(part, Part)]
    if usage := response.get("usage"):
        wire.usage = read_openai_usage(usage, "input_tokens", "output_tokens")
    if status == "incomplete":
        wire.stop = _STOPS.get((response.get("incomplete_details") or {}).get("reason", ""), Stop.UNKNOWN)
    elif any(_refuses(item) for item in response["output"]):
        wire.stop = Stop.REFUSAL
    elif wire.reply().calls:
        wire.stop = Stop.TOOL_CALLS
    return wire


def _refuses(item: Any) -> bool:
    content = item.get("content")
    return isinstance(content, list) and any(part.get("type") == "refusal" for part in content)
