"""An Ollama server, on its own API and on the two of OpenAI's that it translates into that."""

from dataclasses import replace

from pydantic_core import to_json

from swarm_runtime import ErrorKind, ModelReply, ToolCall
from swarm_tck._util.json_values import json_object
from swarm_tck.dialects import dialect_named
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import ollama_chat, openai_chat, support
from swarm_tck.profiles.rules.common import Rules, at, each
from swarm_tck.profiles.rules.support import PICTURES, SAMPLING, Support

_SOURCE = "https://github.com/ollama/ollama/blob/main"
_ERROR_DOCS = "https://docs.ollama.com/api/errors"
_CLOUD_CALL = "pydantic/pydantic-ai:tests/models/cassettes/test_ollama/test_ollama_cloud_tool_output.yaml#1"
_UNNUMBERED_CALLS = "https://github.com/langchain4j/langchain4j/pull/6230"
_CALLS_AT_ZERO = "https://github.com/ollama/ollama/issues/16212"
_CLOUD = r"(^|\.)ollama\.com$"


def _error(name: str, kind: ErrorKind, status: int, message: str, evidence: str) -> RealError:
    """Ollama's own errors have no code, so a client has only the status and the words."""
    body = {"error": message}
    return RealError(name, kind, status, message, to_json(body).decode() + "\n" if status == 200 else body, evidence)


_REQUEST_TYPES = f"`ChatRequest` in {_SOURCE}/api/types.go"
_REFUSALS = [
    support.option("a forced tool choice", _REQUEST_TYPES, lambda given: given.forces_a_call),
    support.always_parallel(_REQUEST_TYPES),
    support.no_budget(_REQUEST_TYPES),
    support.media("a URL", f"`decodeImageURL` in {_SOURCE}/openai/openai.go", lambda each: each.url),
    support.media("a document", _REQUEST_TYPES, lambda each: each.category == "document"),
]
_SUPPORT = Support(
    takes={*SAMPLING, *PICTURES, "seed", "output_schema", "reasoning", "cache"},
    media_types=["image/png", "image/jpeg"],
    evidence=_REQUEST_TYPES,
    refusals=_REFUSALS,
)

_OWN = Profile(
    name="ollama",
    dialect=dialect_named("ollama-chat"),
    model="qwen3:8b",
    hosts=rf"{_CLOUD}|^(localhost|127\.0\.0\.1)$",
    path="/api/chat",
    support=_SUPPORT,
    other_authorisation=lambda request, key: True,  # A local server asks for no key.
    sdk_retries=0,
    rules=[*ollama_chat.SHARED.found, *ollama_chat.BESIDE_TOOLS.found],
    schema_defaults=ollama_chat.DROPPED.found,
    sometimes={
        "call-ids": f"`ToolCall` in {_SOURCE}/api/types.go",
        "no-index": _UNNUMBERED_CALLS,
        "calls-at-zero": _CALLS_AT_ZERO,
        "calls-in-one-line": _UNNUMBERED_CALLS,
        "calls-with-done": "https://github.com/QuantumNous/new-api/issues/7252",
        "answer-with-done": "https://github.com/ollama/ollama/issues/9632",
        "no-prompt-count": "https://github.com/ollama/ollama/issues/3427",
        "thinking-with-text": "https://github.com/BerriAI/litellm/pull/26098",
    },
    errors=[
        _error(
            "spent-quota",
            ErrorKind.QUOTA,
            429,
            "you have reached your session usage limit",
            "https://github.com/continuedev/continue/issues/11444",
        ),
        _error(
            "context-length",
            ErrorKind.CONTEXT_LENGTH,
            400,
            "prompt too long; exceeded max context length by 512 tokens",
            "https://github.com/dyad-sh/dyad/issues/3498",
        ),
        _error(
            "wrong-key", ErrorKind.AUTHENTICATION, 401, "unauthorized", "https://mintlify.com/ollama/ollama/api/errors"
        ),
        _error("cloud-unreachable", ErrorKind.SERVER, 502, "the cloud model could not be reached", _ERROR_DOCS),
    ],
)

_TRANSLATED = Rules()
_TRANSLATED.add(
    "a replayed call's arguments are a JSON object",
    f"`FromCompletionToolCall` and `FromResponsesRequest` in {_SOURCE}/openai",
    each(ToolCall, lambda call: json_object(call.arguments) is None),
)
_STATELESS = Rules()
_STATELESS.add(
    "the input is whole: the server stores nothing for `previous_response_id` or an `item_reference` to refer to",
    f"`ResponsesRequest` and `unmarshalResponsesInputItem` in {_SOURCE}/openai/responses.go",
    at("input", lambda request: request.is_recalled),
)


def _never_translated(reply: ModelReply, streamed: bool, delivery: Delivery) -> str:
    """A reply in OpenAI's formats is made from one in Ollama's own, so it can say no more than that can."""
    if any(not call.id for call in reply.calls):
        return "a call without an id"
    return _OWN.dialect.encode.cannot(reply, streamed, delivery)


def _translated_error(status: int, message: str) -> HttpResponse:
    """As `NewError` in the server's openai/openai.go writes it."""
    kind = {400: "invalid_request_error", 404: "not_found_error"}.get(status, "api_error")
    return HttpResponse(status, to_json({"error": {"message": message, "type": kind, "param": None, "code": None}}))


# A local model is only confused by a call without its result, so the rules about pairing don't bind here.
_CHAT = replace(
    _OWN,
    dialect=dialect_named("openai-chat"),
    hosts=_CLOUD,
    base_path="/v1",
    path="/v1/chat/completions",
    support=replace(_SUPPORT, option_paths={"max_tokens": ["max_tokens"]}),
    sdk_retries=2,
    rules=[
        *(rule for rule in openai_chat.SHARED.found if rule.requirement != "WIRE-01"),
        *_TRANSLATED.found,
        *ollama_chat.BESIDE_TOOLS.found,
    ],
    always={
        "ollama-fields": _CLOUD_CALL,
        "optional-reasoning": _CLOUD_CALL,
        "whole-calls": "https://github.com/ollama/ollama/issues/15457",
    },
    sometimes={"whole-calls-at-zero": _CALLS_AT_ZERO, "stop-with-calls": _CALLS_AT_ZERO},
    rare_stops=(),
    never_sends=_never_translated,
    encode_error=_translated_error,
    errors=(),
)
_RESPONSES = replace(
    _CHAT,
    dialect=dialect_named("openai-responses"),
    path="/v1/responses",
    support=Support(),
    rules=[*_TRANSLATED.found, *_STATELESS.found],
    schema_defaults=(),
    always={},
    sometimes={},
)
PROFILES = [_OWN, _CHAT, _RESPONSES]
