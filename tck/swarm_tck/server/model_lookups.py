"""Answers a client that asks the provider about its model, as some do before their first call."""

from urllib.parse import unquote

from pydantic_core import to_json

from swarm_tck.model.http import HttpRequest, HttpResponse

_CONTEXT_TOKENS, _OUTPUT_TOKENS = 200_000, 64_000
_DATE = "2026-01-01T00:00:00Z"


def answer(dialect: str, model: str, request: HttpRequest) -> HttpResponse | None:
    """Any other request gives None."""
    for ending, body in bodies(dialect, model).items():
        if unquote(request.path).rstrip("/").endswith(ending):
            return HttpResponse(200, to_json(body))
    return None


def bodies(dialect: str, model: str) -> dict[str, object]:
    """Give each answer by the end of its path. The provider has one model, which can do all that the kit asks."""
    entry: dict[str, object]
    match dialect:
        case "ollama-chat":
            facts = {"general.architecture": "llama", "llama.context_length": _CONTEXT_TOKENS}
            return {
                "/api/tags": {"models": [{"name": model, "model": model, "modified_at": _DATE}]},
                "/api/show": {"model_info": facts, "capabilities": ["completion", "tools", "vision", "thinking"]},
            }
        case "gemini":
            entry = {"name": f"models/{model}", "inputTokenLimit": _CONTEXT_TOKENS, "outputTokenLimit": _OUTPUT_TOKENS}
            listing: object = {"models": [entry | {"supportedGenerationMethods": ["generateContent"]}]}
        case "anthropic-messages":
            entry = {"type": "model", "id": model, "display_name": model, "created_at": _DATE, "lifecycle": "active"}
            listing = {"data": [entry], "has_more": False, "first_id": model, "last_id": model}
        case "openai-chat" | "openai-responses":
            entry = {"object": "model", "id": model, "created": 0, "owned_by": "system"}
            listing = {"object": "list", "data": [entry]}
        case _:
            return {}
    return {f"/models/{model}": entry, "/models": listing}
