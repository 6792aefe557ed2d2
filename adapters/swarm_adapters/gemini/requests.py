"""Writes a generateContent request."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from swarm_adapters.gemini.settings import calling_config, generation_config, is_before_gemini_3, merged_config
from swarm_adapters.media import with_media_after_results
from swarm_adapters.tool_schemas import portable_schema
from swarm_runtime import AssistantMessage, Message, ModelRequest, Part, ToolSpec
from swarm_runtime.messages import InputPart

DIALECT = "gemini"
# Google's stand-in for calls that Gemini did not sign, such as another provider's.
_NO_SIGNATURE = b64encode(b"skip_thought_signature_validator").decode()

_FIT_IN_RESULTS = ("image/png", "image/jpeg", "image/webp", "application/pdf", "text/plain")


def request_body(request: ModelRequest, settings: Mapping[str, Any], model: str = "") -> dict[str, Any]:
    in_results = () if is_before_gemini_3(model) else _FIT_IN_RESULTS
    messages = with_media_after_results(request.messages, lambda media: media.data and media.media_type in in_results)
    body = {**settings, "contents": _contents(messages)}
    if request.options and (config := generation_config(request.options, model)):
        body["generationConfig"] = merged_config(settings.get("generationConfig", {}), config)
    if request.options.tool_choice:
        body["toolConfig"] = {
            **settings.get("toolConfig", {}),
            "functionCallingConfig": calling_config(request.options),
        }
    if request.instructions:
        others = settings.get("systemInstruction", {}).get("parts", ())
        body["systemInstruction"] = {"parts": [{"text": request.instructions}, *others]}
    if request.tools:
        body["tools"] = [{"functionDeclarations": [_tool(spec) for spec in request.tools]}, *body.get("tools", ())]
    elif "tools" not in body:
        body.pop("toolConfig", None)
    return body


def _contents(messages: Iterable[Message]) -> list[dict[str, Any]]:
    contents: list[dict[str, Any]] = []
    issued_ids: set[str] = set()  # Vertex has refused ids, so only calls that came with one go back with one
    answering = False
    for message in messages:
        if message.role == "user":
            contents.append({"role": "user", "parts": [*map(_input_part, message.parts)] or [{"text": message.text}]})
        elif message.role == "assistant":
            issued_ids = {call.id for call in message.calls if _own_data(call).get("has_id")}
            contents.append({"role": "model", "parts": list(_model_parts(message))})
        else:
            if not answering:
                contents.append({"role": "user", "parts": []})
            result: dict[str, Any] = {"name": message.name}
            result["response"] = {"error" if message.is_error else "output": message.content}
            if message.parts:
                result["parts"] = [_input_part(media) for media in message.media]
            if message.call_id in issued_ids:
                result["id"] = message.call_id
            contents[-1]["parts"].append({"functionResponse": result})
        answering = message.role == "tool"
    return contents


def _input_part(part: InputPart) -> dict[str, Any]:
    if part.kind == "text":
        return {"text": part.text}
    if part.url:
        return {"fileData": {"mimeType": part.media_type, "fileUri": part.url}}
    return {"inlineData": {"mimeType": part.media_type, "data": part.base64}}


def _model_parts(message: AssistantMessage) -> Iterator[dict[str, Any]]:
    stand_in = {"thoughtSignature": _NO_SIGNATURE}
    for part in message.parts:
        data = _own_data(part)
        extra = data.get("part", {})
        if part.kind == "call":
            call = {"name": part.name, "args": json.loads(part.arguments)}
            yield {"functionCall": call | {"id": part.id} if data.get("has_id") else call} | stand_in | extra
            stand_in = {}
        elif part.kind == "text":
            if part.text or extra:
                yield {"text": part.text} | extra
        elif extra:
            yield extra | {"text": part.text} if part.text else extra


def _own_data(part: Part) -> Mapping[str, Any]:
    data: Mapping[str, Any] = (part.provider_data or {}).get(DIALECT, {})
    return data


def _tool(spec: ToolSpec) -> dict[str, Any]:
    schema = portable_schema(spec.parameters)
    return {"name": spec.name, "description": spec.description, "parametersJsonSchema": schema}
