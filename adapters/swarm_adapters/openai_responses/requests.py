"""Writes a Responses request."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from swarm_adapters.media import COMMON_IMAGES, as_url, file_name, require_type
from swarm_adapters.openai_responses.settings import settings_for
from swarm_adapters.options import usable_options
from swarm_adapters.support import legal_id
from swarm_adapters.tool_schemas import portable_schema
from swarm_runtime import AssistantMessage, Media, ModelRequest, Part, ToolSpec
from swarm_runtime.messages import InputPart

DIALECT = "openai-responses"
_LONGEST_ID = 64
_ENCRYPTED = "reasoning.encrypted_content"


def request_body(
    request: ModelRequest, model: str, options: Mapping[str, Any], *, stream: bool = False
) -> dict[str, Any]:
    options = settings_for(options, request.options, model)
    tools = [*map(_tool, request.tools), *(options.get("tools") or ())]
    body: dict[str, Any] = {"store": False}
    body |= usable_options(options, has_tools=bool(tools))
    body["input"] = list(_input(request, model, stored=body["store"] is not False))
    if request.instructions:
        body["instructions"] = "\n\n".join(filter(None, (request.instructions, options.get("instructions"))))
    if not stream:
        body.pop("stream_options", None)
    if tools:
        body["tools"] = tools
    # OpenAI sends encrypted reasoning unasked. Other servers must be asked, but a model without reasoning may refuse.
    if options.get("reasoning"):
        body["include"] = list(dict.fromkeys([*(options.get("include") or ()), _ENCRYPTED]))
    return body


def _input(request: ModelRequest, model: str, *, stored: bool) -> Iterator[dict[str, Any]]:
    for message in request.messages:
        if message.role == "user":
            yield {"role": "user", "content": _content(message.parts) or message.text}
        elif message.role == "tool":
            call_id = legal_id(message.call_id, _LONGEST_ID)
            yield {
                "type": "function_call_output",
                "call_id": call_id,
                "output": _content(message.parts) or message.content,
            }
        else:
            yield from _turn(message, model, stored=stored)


def _content(parts: Iterable[InputPart]) -> list[dict[str, Any]]:
    return [{"type": "input_text", "text": part.text} if part.kind == "text" else _media(part) for part in parts]


def _media(media: Media) -> dict[str, Any]:
    if media.category == "image":
        require_type(media, COMMON_IMAGES, "the Responses API")
        return {"type": "input_image", "image_url": as_url(media), "detail": "auto"}
    if media.url:
        return {"type": "input_file", "file_url": media.url}
    return {"type": "input_file", "file_data": as_url(media), "filename": file_name(media)}


def _turn(message: AssistantMessage, model: str, *, stored: bool) -> list[dict[str, Any]]:
    """Item ids tie a turn to its reasoning, so the two go back together or not at all, and only to their own model."""
    kept = [(part, (part.provider_data or {}).get(DIALECT) or {}) for part in message.parts]
    while kept and kept[-1][0].kind == "reasoning" and kept[-1][1].keys().isdisjoint(("phase", "item")):
        kept.pop()  # reasoning that nothing follows is refused
    thoughts = [data for _, data in kept if "reasoning" in data]
    is_tied = bool(thoughts) and all(
        data["model"] == model and (stored or _stands_alone(data["reasoning"])) for data in thoughts
    )
    if thoughts and not is_tied:
        kept = [(part, data) for part, data in kept if "item" not in data]  # It is refused without its reasoning.
    return [item for part, data in kept if (item := _item(part, data, is_tied=is_tied))]


def _stands_alone(reasoning: Mapping[str, Any]) -> bool:
    return bool(reasoning.get("encrypted_content") or reasoning.get("content"))


def _item(part: Part, data: Mapping[str, Any], *, is_tied: bool) -> dict[str, Any] | None:
    if "item" in data:
        return dict(data["item"])
    item_id = {"id": data["id"]} if is_tied and "id" in data else {}
    if part.kind == "call":
        call = {"call_id": legal_id(part.id, _LONGEST_ID), "name": part.name, "arguments": part.arguments}
        return {"type": "function_call", **item_id, **call}
    phase = {"phase": data["phase"]} if "phase" in data else {}
    if part.kind == "reasoning" and not phase:
        return data.get("reasoning") if is_tied else None
    if not item_id:
        return {"role": "assistant", "content": part.text, **phase}
    content = [{"type": "output_text", "text": part.text, "annotations": []}]
    return {"type": "message", **item_id, "role": "assistant", "status": "completed", "content": content, **phase}


def _tool(spec: ToolSpec) -> dict[str, Any]:
    # Left unsaid, strict mode may be applied, and it makes optional properties required.
    described = {"name": spec.name, "description": spec.description, "parameters": portable_schema(spec.parameters)}
    return {"type": "function", **described, "strict": False}
