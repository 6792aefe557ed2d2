"""Images, documents, audio and video, as parts of a message."""

import mimetypes
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from swarm_runtime.errors import InvalidInputError

_MEDIA_TYPE = re.compile(r"[a-z0-9][a-z0-9.+-]*/[a-z0-9][a-z0-9.+_-]*")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://\S+")
# Operating systems and browsers give these names, and providers know only the usual ones.
_USUAL_TYPES = {
    "image/jpg": "image/jpeg",
    "audio/mp3": "audio/mpeg",
    "audio/x-wav": "audio/wav",
    "audio/wave": "audio/wav",
}


def _from_base64(value: object) -> object:
    return b64decode("".join(value.split()), validate=True) if isinstance(value, str) else value


_Bytes = Annotated[
    bytes,
    BeforeValidator(_from_base64),
    PlainSerializer(lambda data: b64encode(data).decode(), when_used="json"),
    WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
]


@dataclass(frozen=True, slots=True, repr=False)
class Media:
    """A file for the model: its bytes, or a URL from which the provider fetches it. In JSON the bytes are base64."""

    media_type: str
    data: _Bytes | None = None
    url: str | None = None
    kind: Literal["media"] = "media"

    def __post_init__(self) -> None:
        media_type = usual_type(str(self.media_type))
        if not _MEDIA_TYPE.fullmatch(media_type):
            raise InvalidInputError(f"a media type looks like 'image/png', not {self.media_type!r:.60}")
        object.__setattr__(self, "media_type", media_type)
        if (self.data is None) == (self.url is None):
            raise InvalidInputError("give media either `data` or `url`")
        if isinstance(self.data, bytearray | memoryview):
            object.__setattr__(self, "data", bytes(self.data))
        if self.url is None and not (isinstance(self.data, bytes) and self.data):
            raise InvalidInputError("`data` must be the file's bytes, and not empty. For an address, write `url=`")
        if self.data is None and not (isinstance(self.url, str) and _URL.fullmatch(self.url)):
            raise InvalidInputError("`url` must be an address such as https://..., with no spaces")

    @classmethod
    def from_file(cls, path: str | PathLike[str], media_type: str | None = None) -> Self:
        """Read a file. By default its extension gives the type."""
        path = Path(path)
        if not (media_type := media_type or mimetypes.guess_type(path.name)[0]):
            raise InvalidInputError(f"the name {path.name!r} doesn't tell its type: give `media_type`")
        return cls(media_type, path.read_bytes())

    @property
    def category(self) -> str:
        """One of `image`, `audio`, `video` and `document`."""
        major = self.media_type.partition("/")[0]
        return major if major in ("image", "audio", "video") else "document"

    @property
    def base64(self) -> str:
        return b64encode(self.data or b"").decode()

    def __repr__(self) -> str:
        source = f"url={self.url!r}" if self.data is None else f"{len(self.data)} bytes"
        return f"Media({self.media_type!r}, {source})"


def usual_type(media_type: str) -> str:
    bare = media_type.partition(";")[0].strip().lower()
    return _USUAL_TYPES.get(bare, bare)
