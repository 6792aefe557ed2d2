"""Writes a user's message that has media, in this vendor's form."""

from typing import Any

from swarm_adapters.media import COMMON_IMAGES, PDF, as_url, file_name, require_bytes, require_type
from swarm_adapters.openai_chat.vendors import Vendor
from swarm_runtime import Media, UserMessage

_API = "Chat Completions"
_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}


def user_content(message: UserMessage, vendor: Vendor) -> str | list[dict[str, Any]]:
    parts = [{"type": "text", "text": p.text} if p.kind == "text" else _media(p, vendor) for p in message.parts]
    return parts or message.text


def _media(media: Media, vendor: Vendor) -> dict[str, Any]:
    require_type(media, [*COMMON_IMAGES, PDF, *_AUDIO_FORMATS], _API)
    if media.category == "image":
        return {"type": "image_url", "image_url": {"url": as_url(media)}}
    if media.category == "audio":
        require_bytes(media, _API)
        audio = {"data": media.base64, "format": _AUDIO_FORMATS[media.media_type]}
        return {"type": "input_audio", "input_audio": audio["data"] if vendor.has_bare_audio else audio}
    if vendor.file_form == "document_url":
        return {"type": "document_url", "document_url": as_url(media)}
    if vendor.file_form == "file":
        require_bytes(media, _API)
    return {"type": "file", "file": {"file_data": as_url(media), "filename": file_name(media)}}
