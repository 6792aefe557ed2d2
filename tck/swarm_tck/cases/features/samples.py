"""Small files that are valid, since some libraries look inside one to find its type or its size."""

import io
import struct
import wave
import zipfile
import zlib

from swarm_runtime import Media
from swarm_tck.model.http import MEDIA_HOST
from swarm_tck.model.wire import DOCUMENT_TYPES

# In base64 these bytes give `+` and `/`, which the URL-safe alphabet would spell otherwise.
_PATTERN = b"\xfb\xef\xff" * 2 + b"\x00" + b"\xfb\xef\xff" * 2 + b"\x00" + b"\xfb\xef\xff" * 2


def png(shade: int, side: int = 8) -> Media:
    """Give a square image. It is stored without compression, so it has about `side` squared bytes."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    row = b"\0" + ((bytes([shade]) + _PATTERN) * (side // len(_PATTERN) + 1))[:side]
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(row * side, 0))
    return Media("image/png", b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))


def jpeg() -> Media:
    """One grey pixel: each Huffman table has one code, and the one block has no coefficient."""

    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    one_code = b"\1" + bytes(15) + b"\0"
    segments = [
        segment(0xE0, b"JFIF\0\1\1\0\0\1\0\1\0\0"),
        segment(0xFE, _PATTERN),
        segment(0xDB, b"\0" + b"\1" * 64),
        segment(0xC0, b"\x08\0\1\0\1\1\1\x11\0"),
        segment(0xC4, b"\x00" + one_code + b"\x10" + one_code),
        segment(0xDA, b"\1\1\0\0\x3f\0"),
    ]
    return Media("image/jpeg", b"\xff\xd8" + b"".join(segments) + b"\x3f\xff\xd9")


def bitmap() -> Media:
    header = struct.pack("<2sIIIIiiHHIIiiII", b"BM", 58, 0, 54, 40, 1, 1, 1, 24, 0, 4, 0, 0, 0, 0)
    return Media("image/bmp", header + _PATTERN[:3] + b"\0")


def pdf(title: str) -> Media:
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]>>",
        f"<</Title({title})>>",
    ]
    data, table = b"%PDF-1.4\n%" + _PATTERN + b"\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{each}\nendobj\n".encode()
    trailer = f"trailer\n<</Size 5/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(data)}\n%%EOF\n"
    return Media("application/pdf", data + (table + trailer).encode())


def csv() -> Media:
    return Media("text/csv", b"order,days\n17,3\n")


def docx() -> Media:
    """Only the part that tells it from other ZIP files."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), "<document/>")
    return Media(DOCUMENT_TYPES["docx"], file.getvalue())


def wav() -> Media:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(_PATTERN * 4)
    return Media("audio/wav", file.getvalue())


def mp3() -> Media:
    """Three frames of silence."""
    return Media("audio/mpeg", (b"\xff\xfb\x90\xc4" + bytes(413)) * 3)


def mp4() -> Media:
    """Only the box that names the format."""
    return Media("video/mp4", struct.pack(">I4s4sI4s4s", 24, b"ftyp", b"mp42", 0, b"mp42", b"isom"))


def linked(media_type: str, name: str) -> Media:
    """The query has what a client might decode, encode again or cut off."""
    return Media(media_type, url=f"https://{MEDIA_HOST}/files/{name}?signature=a%2Bb%3D&size=2")
