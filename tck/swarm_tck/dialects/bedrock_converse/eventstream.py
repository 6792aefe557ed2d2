"""AWS's binary event-stream framing: lengths, a checksum, headers, the payload, another checksum."""

from collections.abc import Iterator
from struct import Struct
from zlib import crc32

_LENGTHS = Struct(">II")  # of the whole message, and of its headers
_CHECKSUM_SIZE = 4
_PRELUDE_SIZE = _LENGTHS.size + _CHECKSUM_SIZE
_STRING = 7
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # by header type; the others state their size


def pack(kind: str, name: str, payload: bytes) -> bytes:
    """Frame one message, whose kind is `event` or `exception`."""
    fields = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    headers = b"".join(
        bytes([len(key), *key.encode(), _STRING]) + len(value).to_bytes(2) + value.encode()
        for key, value in fields.items()
    )
    size = _PRELUDE_SIZE + len(headers) + len(payload) + _CHECKSUM_SIZE
    return _sealed(_sealed(_LENGTHS.pack(size, len(headers))) + headers + payload)


def unpack(body: bytes) -> Iterator[tuple[dict[str, str], bytes]]:
    """Yield each message's text headers and payload. A last one that is cut short is left out."""
    start = 0
    while len(body) - start >= _PRELUDE_SIZE:
        size, headers_size = _LENGTHS.unpack(_opened(body[start : start + _PRELUDE_SIZE]))
        if size < _PRELUDE_SIZE + headers_size + _CHECKSUM_SIZE:
            raise ValueError("an event is shorter than its headers")
        if start + size > len(body):
            return
        content = _opened(body[start : start + size])[_PRELUDE_SIZE:]
        yield dict(_text_headers(content[:headers_size])), content[headers_size:]
        start += size


def _sealed(data: bytes) -> bytes:
    return data + crc32(data).to_bytes(_CHECKSUM_SIZE)


def _opened(sealed: bytes) -> bytes:
    if _sealed(data := sealed[:-_CHECKSUM_SIZE]) != sealed:
        raise ValueError("an event's checksum is wrong")
    return data


def _text_headers(data: bytes) -> Iterator[tuple[str, str]]:
    while data:
        end = 1 + data[0]
        name, kind, data = data[1:end], data[end], data[end + 1 :]
        size = _FIXED_SIZES.get(kind, 2 + int.from_bytes(data[:2]))
        if kind == _STRING:
            yield name.decode(), data[2:size].decode()
        data = data[size:]
