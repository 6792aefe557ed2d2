"""Cassette files, through vcrpy's serializers, in the layouts that people have."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http.client import responses as status_phrases
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from swarm_tck._util import documents
from swarm_tck._util.documents import DocumentError
from swarm_tck.dialects import dialect_of
from swarm_tck.dialects.base import WireError
from swarm_tck.model.http import HttpRequest, HttpResponse

ORIGIN_HEADER = "x-swarm-tck-origin"
_KEPT_HEADERS = ("content-type", ORIGIN_HEADER)
_KEPT_QUERY = "alt=sse"
_BODY_FIELDS = ("body", "content", "parsed_body")


@dataclass(frozen=True, slots=True)
class Interaction:
    request: HttpRequest
    response: HttpResponse
    url_password: str = field(default="", repr=False)


def read(path: Path) -> list[Interaction]:
    document = documents.read(path, _parse_yaml)
    interactions: list[Interaction] = []
    room = documents.MOST_BYTES
    try:
        for request, response in _pairs(path, document):
            password = urlsplit(request["uri"]).password or ""
            interactions.append(Interaction(_request(request, room), _response(response, room), password))
            room -= len(interactions[-1].request.body) + len(interactions[-1].response.body)
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        cause = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        raise DocumentError(path, f"interaction {len(interactions)} is cut off or damaged: {cause}") from None
    if not interactions:
        raise DocumentError(path, "it has no interactions")
    # YAML that stops early is often still valid. vcrpy writes `version` last, so a file that has one is whole.
    may_be_cut = "version" not in document and ".json" not in path.suffixes
    if may_be_cut and not _is_whole(response, interactions[-1]):
        raise DocumentError(path, f"it is cut off in the response of interaction {len(interactions) - 1}")
    return interactions


def _parse_yaml(data: bytes) -> Any:
    from vcr.serializers import yamlserializer  # vcrpy imports every HTTP client that is installed, which is slow.

    return yamlserializer.deserialize(data)


def _is_whole(stored_response: Any, interaction: Interaction) -> bool:
    """Judge the last response of a file by the field that the file ends in."""
    status = interaction.response.status
    if status < 100 or not any(name in stored_response for name in _BODY_FIELDS):
        return False
    last_field, value = list(stored_response.items())[-1]
    if value is None:
        return False
    if last_field == "status":
        message: str | None = value.get("message")
        usual = status_phrases.get(status, "")
        if not message:
            return message == ""  # HTTP/2 has no status message, and vcrpy then writes an empty one.
        return message == usual or not usual.startswith(str(message))
    if last_field in _BODY_FIELDS and status == 200 and (dialect := dialect_of(interaction.request)):
        try:
            return not dialect.read_reply(interaction.response).error
        except WireError:
            return False
    return True


def _pairs(path: Path, document: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(document, dict) and "interactions" in document:
        return ((each["request"], each["response"]) for each in document["interactions"] or ())
    if isinstance(document, dict) and isinstance(document.get("requests"), list):  # langchain-tests
        if len(document["requests"]) != len(document.get("responses") or ()):
            raise DocumentError(path, "it is cut off: it has more requests than responses")
        return zip(document["requests"], document["responses"], strict=True)
    raise DocumentError(path, "not a vcrpy cassette: it has no `interactions`")


def _request(stored: Any, room: int) -> HttpRequest:
    if not all(isinstance(stored[name], str) for name in ("uri", "method")):
        raise TypeError("its `uri` and `method` must be text")
    url = urlsplit(stored["uri"])
    target = f"{url.path}?{url.query}" if url.query else url.path
    return HttpRequest(stored["method"].upper(), target, _body(stored, room), _headers(stored), url.hostname or "?")


def _response(stored: Any, room: int) -> HttpResponse:
    status = stored["status_code"] if "status_code" in stored else stored["status"]["code"]
    return HttpResponse(int(status), _body(stored, room), _headers(stored))


def _body(stored: Any, room: int) -> bytes:
    if "parsed_body" in stored:  # pydantic-ai
        return json.dumps(stored["parsed_body"], default=str).encode()
    body = stored.get("content", stored.get("body"))  # `content` is from vcrpy's older httpx support
    body = body["string"] if isinstance(body, dict) and "string" in body else body
    if hasattr(body, "read"):
        body = body.read()
    if isinstance(body, dict):  # as aiohttp's `json=` leaves it
        return json.dumps(body, default=str).encode()
    if not isinstance(body, str | bytes):
        return b""  # none, or an upload
    return documents.inflated(body.encode(errors="replace") if isinstance(body, str) else body, room)


def _headers(stored: Any) -> dict[str, str]:
    headers = (stored.get("headers") or {}).items()
    return {
        str(name).lower(): ", ".join(
            each.decode("latin-1") if isinstance(each, bytes) else str(each)
            for each in (value if isinstance(value, list | tuple) else [value])
        )
        for name, value in headers
    }


class _CompactJson:
    """A vcrpy serializer with one interaction to a line. The stock one spends a third of a file on indentation."""

    @staticmethod
    def serialize(cassette: dict[str, Any]) -> str:
        lines = ",\n".join(json.dumps(interaction) for interaction in cassette["interactions"])
        return f'{{"version": {cassette["version"]}, "interactions": [\n{lines}\n]}}\n'


def write(path: Path, interactions: Iterable[Interaction], origin: str) -> None:
    """Save whole or not at all. Headers and the query pass an allow-list."""
    from vcr.request import Request
    from vcr.serialize import serialize
    from vcr.serializers import yamlserializer

    requests, responses = [], []
    for each in interactions:
        query = f"?{_KEPT_QUERY}" if _KEPT_QUERY in each.request.target else ""
        url = f"http://localhost{each.request.path}{query}"
        requests.append(Request(each.request.method, url, each.request.body, _kept(each.request.headers)))
        headers = {name: [value] for name, value in _kept(each.response.headers | {ORIGIN_HEADER: origin}).items()}
        status = {"code": each.response.status, "message": ""}
        responses.append({"status": status, "headers": headers, "body": {"string": each.response.body}})
    serializer = _CompactJson if path.suffix == ".json" else yamlserializer
    text = serialize({"requests": requests, "responses": responses}, serializer)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    except OSError as error:
        raise DocumentError(path, f"it can't be written: {error.strerror}") from None


def _kept(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name in _KEPT_HEADERS}
