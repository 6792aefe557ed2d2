"""Cassette files, through vcrpy."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from vcr.request import Request
from vcr.serialize import deserialize, serialize
from vcr.serializers import jsonserializer

from swarm_tck.errors import KitError
from swarm_tck.http import HttpRequest, HttpResponse

ORIGIN_HEADER = "x-swarm-tck-origin"
_KEPT_HEADERS = ("content-type", ORIGIN_HEADER)


class CassetteError(KitError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"cassette {path}: {cause}")


@dataclass(frozen=True, slots=True)
class Interaction:
    request: HttpRequest
    response: HttpResponse


class _CompactJson:
    """A vcrpy serializer with one interaction to a line. The stock one spends a third of a file on indentation."""

    @staticmethod
    def serialize(cassette: dict[str, Any]) -> str:
        lines = ",\n".join(json.dumps(interaction) for interaction in cassette["interactions"])
        return f'{{"version": {cassette["version"]}, "interactions": [\n{lines}\n]}}\n'


def read(path: Path) -> list[Interaction]:
    try:
        if not (text := path.read_text(encoding="utf-8-sig")).strip():
            raise CassetteError(path, "it is empty")
        requests, responses = deserialize(text, jsonserializer)[:2]
        interactions = [_interaction(*pair) for pair in zip(requests, responses, strict=True)]
    except OSError as error:
        raise CassetteError(path, error.strerror or str(error)) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CassetteError(path, f"not a vcrpy cassette: {error!r}") from None
    if not interactions:
        raise CassetteError(path, "it has no interactions")
    return interactions


def _interaction(request: Any, response: Any) -> Interaction:
    url = urlsplit(request.uri)
    headers = {name.lower(): values[0] for name, values in response["headers"].items()}
    return Interaction(
        HttpRequest(request.method, url.path, request.body or b"", {}, url.hostname or ""),
        HttpResponse(response["status"]["code"], response["body"]["string"], headers),
    )


def write(path: Path, interactions: Iterable[Interaction], origin: str) -> None:
    """Save whole or not at all. Headers pass an allow-list."""
    requests, responses = [], []
    for each in interactions:
        url = f"http://localhost{each.request.path}"
        requests.append(Request(each.request.method, url, each.request.body or None, _kept(each.request.headers)))
        headers = {name: [value] for name, value in _kept(each.response.headers | {ORIGIN_HEADER: origin}).items()}
        status = {"code": each.response.status, "message": ""}
        responses.append({"status": status, "headers": headers, "body": {"string": each.response.body}})
    text = serialize({"requests": requests, "responses": responses}, _CompactJson)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(path)


def _kept(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name in _KEPT_HEADERS}
