"""Writes texts and media as Converse blocks."""

from collections.abc import Iterable
from typing import Any

from swarm_adapters.media import require_bytes, require_type
from swarm_adapters.options import refuse
from swarm_runtime import Media
from swarm_runtime.messages import InputPart

_OFFICE = "application/vnd.openxmlformats-officedocument"
_FORMATS = {
    **{f"image/{name}": name for name in ("png", "jpeg", "gif", "webp")},
    **{f"audio/{name}": name for name in ("wav", "aac", "flac", "ogg", "opus")},
    **{f"video/{name}": name for name in ("mp4", "webm", "mpeg")},
    "audio/mpeg": "mp3",
    "video/quicktime": "mov",
    "application/pdf": "pdf",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
    "text/plain": "txt",
    "text/csv": "csv",
    "text/html": "html",
    "text/markdown": "md",
}


class Blocks:
    """There is one for each request, since no two documents in it may have one name."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._documents = 0

    def of(self, parts: Iterable[InputPart]) -> list[dict[str, Any]]:
        said = [part for part in parts if part.kind == "media" or part.text.strip()]
        return [{"text": part.text} if part.kind == "text" else self._media(part) for part in said]

    def _media(self, media: Media) -> dict[str, Any]:
        require_type(media, _FORMATS, "Bedrock")
        is_claude = "claude" in self._model
        refuse(is_claude and media.category in ("audio", "video"), self._model, media.category)
        source: dict[str, Any] = {"bytes": media.data}
        if media.url and media.url.startswith("s3://") and not (is_claude and media.category == "image"):
            source = {"s3Location": {"uri": media.url}}
        else:
            require_bytes(media, self._model)
        block = {"format": _FORMATS[media.media_type], "source": source}
        if media.category == "document":
            self._documents += 1
            block["name"] = f"Document {self._documents}"
        return {media.category: block}
