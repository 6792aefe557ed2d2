"""Answers a client that asks the provider about its model, as some do before their first call."""

import re
from urllib.parse import unquote

from pydantic_core import to_json

from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.profiles.base import Profile

_CONTEXT_TOKENS, _OUTPUT_TOKENS = 200_000, 64_000
_DATE = "2026-01-01T00:00:00Z"


def answer(profile: Profile, request: HttpRequest) -> HttpResponse | None:
    """The provider has one model, which can do all that the kit asks. Any other request gives None."""
    if profile.dialect.name == "ollama-chat":
        body = _of_ollama(profile.model, request)
    else:
        body = _of_models_api(profile, request)
    return None if body is None else HttpResponse(200, to_json(body))


def _of_ollama(model: str, request: HttpRequest) -> object:
    if (request.method, request.path) == ("GET", "/api/tags"):
        return {"models": [{"name": model, "model": model, "modified_at": _DATE}]}
    if (request.method, request.path) == ("POST", "/api/show"):
        facts = {"general.architecture": "llama", "llama.context_length": _CONTEXT_TOKENS}
        return {"model_info": facts, "capabilities": ["completion", "tools", "vision", "thinking"]}
    return None


def _of_models_api(profile: Profile, request: HttpRequest) -> object:
    model = profile.model
    path = re.search(rf"/models(/{re.escape(model)})?/?$", unquote(request.path))
    if request.method != "GET" or not path:
        return None
    entry: dict[str, object]
    match profile.dialect.name:
        case "gemini":
            entry = {"name": f"models/{model}", "inputTokenLimit": _CONTEXT_TOKENS, "outputTokenLimit": _OUTPUT_TOKENS}
            listing: object = {"models": [entry | {"supportedGenerationMethods": ["generateContent"]}]}
        case "anthropic-messages":
            entry = {"type": "model", "id": model, "display_name": model, "created_at": _DATE, "lifecycle": "active"}
            listing = {"data": [entry], "has_more": False, "first_id": model, "last_id": model}
        case "openai-chat" | "openai-responses":
            entry = {"object": "model", "id": model, "created": 0, "owned_by": profile.name}
            listing = {"object": "list", "data": [entry]}
        case _:
            return None
    return entry if path[1] else listing
