"""Google's Gemini API."""

from base64 import urlsafe_b64decode
from typing import Any

from pydantic_core import to_json

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.dialects.gemini import stops
from swarm_tck.dialects.gemini.encode import CRLF, error_body
from swarm_tck.dialects.sse import sse
from swarm_tck.model.http import HttpResponse
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import gemini, openai_chat, support
from swarm_tck.profiles.rules.common import Rules
from swarm_tck.profiles.rules.support import PDF, PICTURES, SAMPLING, Support

_HOSTS = r"^generativelanguage\.googleapis\.com$"
_PLACEHOLDERS = (b"skip_thought_signature_validator", b"context_engineering_is_the_way_to_go")
_ECHOES_KEY = "the HTTP 403 for a suspended key names it: https://github.com/thooton/muse/issues/6"
_QUOTAS = "https://github.com/diegosouzapw/OmniRoute/issues/9504"

_OWN = Rules()
_OWN.add(
    "`parameters` has no `additionalProperties`, `defs` or `ref`, which only Vertex AI takes",
    "https://github.com/nanbingxyz/5ire/issues/42, and `Schema` in generativelanguage/v1beta/content.proto",
    gemini.in_parameters(lambda schema: schema.keys() & gemini.VERTEX_SCHEMA_FIELDS),
)
_OWN.add(
    "an array in `parameters` has `items`",
    "https://github.com/kkrishnan90/gemini-desktop/pull/7",
    gemini.in_parameters(lambda schema: str(schema.get("type")).lower() in ("array", "5") and "items" not in schema),
)
_OWN.add(
    "`required` in `parameters` names only properties that are there",
    "https://github.com/iBUHub/AIStudioToAPI/issues/154",
    gemini.in_parameters(lambda schema: set(schema.get("required", ())) - schema.get("properties", {}).keys()),
)


def real_error(name: str, kind: ErrorKind, status: int, message: str, evidence: str, **details: Any) -> RealError:
    """Give an error in the form that all of Google's APIs share."""
    return RealError(name, kind, status, message, error_body(status, message, **details), evidence)


def _over_quota(name: str, kind: ErrorKind, period: str, retry_after: float | None) -> RealError:
    """The two quotas differ only in their ids. Even the daily one asks for a short wait, which doesn't cure it."""
    message = "You exceeded your current quota of requests."
    violation = {
        "quotaMetric": "generativelanguage.googleapis.com/generate_content_free_tier_requests",
        "quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier",
    }
    body = error_body(429, message, QuotaFailure={"violations": [violation]}, RetryInfo={"retryDelay": "1s"})
    return RealError(name, kind, 429, message, body, _QUOTAS, retry_after=retry_after)


TOO_LONG = "The input token count (1200000) exceeds the maximum number of tokens that the model takes."
_BUSY, _THROTTLED = "The model is in high demand just now.", "Too many requests came at once."
_ERRORS = [
    _over_quota("spent-quota", ErrorKind.QUOTA, "Day", None),
    _over_quota("rate-limit", ErrorKind.RATE_LIMIT, "Minute", 1),
    real_error(
        "context-length",
        ErrorKind.CONTEXT_LENGTH,
        400,
        TOO_LONG,
        "https://github.com/google-gemini/gemini-cli/issues/4231",
    ),
    real_error(
        "wrong-key",
        ErrorKind.AUTHENTICATION,
        400,
        "API key not valid. Check it, and send it again.",
        "https://github.com/continuedev/continue/issues/10077",
        ErrorInfo={"reason": "API_KEY_INVALID", "domain": "googleapis.com"},
    ),
    real_error(
        "suspended-key",
        ErrorKind.AUTHENTICATION,
        403,
        "Permission denied, since this consumer has been suspended.",
        "https://github.com/thooton/muse/issues/6",
        ErrorInfo={"reason": "CONSUMER_SUSPENDED", "domain": "googleapis.com"},
    ),
    RealError(
        "overloaded-in-stream",
        ErrorKind.SERVER,
        200,
        _BUSY,
        to_json(error_body(503, _BUSY), indent=2).decode() + "\n",
        "https://github.com/theopenco/llmgateway/pull/3616",
    ),
    RealError(
        "rate-limit-in-stream",
        ErrorKind.RATE_LIMIT,
        200,
        _THROTTLED,
        sse(error_body(429, _THROTTLED), newline=CRLF).decode(),
        "https://github.com/ankit373/hydra/issues/869",
    ),
]

_SDK_TYPES = "the google-genai SDK's request types"
_SUPPORT = Support(
    takes={
        *SAMPLING,
        *PICTURES,
        "seed",
        "tool_choice",
        "output_schema",
        "reasoning",
        "cache",
        "document",
        "audio",
        "video",
    },
    media_types=["image/png", "image/jpeg", "image/webp", PDF, "audio/mpeg", "audio/wav", "video/mp4"],
    evidence=f"{_SDK_TYPES}, pydantic-ai's recordings test_multimodal_tool_return_matrix",
    refusals=[
        support.temperature_above(2, _SDK_TYPES),
        support.stops_beyond(5, "https://ai.google.dev/api/generate-content#generationconfig"),
        support.always_parallel(_SDK_TYPES),
    ],
    runs_tools=f"`Part` in {_SDK_TYPES}",
    needs_blocks_back="https://ai.google.dev/gemini-api/docs/tool-combination",
)

GEMINI = Profile(
    name="google",
    hosts=_HOSTS,
    path=r"/v1(alpha|beta)?/models/[^/]+",
    support=_SUPPORT,
    dialect=dialect_named("gemini"),
    model="gemini-3-flash-preview",
    rules=[*gemini.SHARED.found, *gemini.AT_GOOGLE.found, *_OWN.found],
    key_headers=("x-goog-api-key", "authorization"),
    sdk_retries=0,
    reasoning_replay="signature",
    # Some clients encode a placeholder. Others write it as it is, and it reads as base64.
    placeholder_signatures=(*_PLACEHOLDERS, *map(urlsafe_b64decode, _PLACEHOLDERS)),
    sometimes={
        "call-ids": "test_tools_sequential.yaml of chatlas",
        "calls-together": "https://github.com/bigduu/Bamboo-agent/issues/353",
        "parts-together": "https://github.com/google-gemini/gemini-cli/pull/13539",
        "part-with-finish": "test_tools.yaml of llm-gemini",
        "bare-finish": "https://github.com/agentjido/req_llm/issues/638",
        "signature-first": "test_google_model_thinking_part_iter.yaml of pydantic-ai",
        "no-index": "test_google_model_iter_stream.yaml of pydantic-ai",
        "prompt-recounted": "test_google_model_iter_stream.yaml of pydantic-ai",
        "cached-tokens": "test_google_validated_accepts_what_auto_accepts[validated].yaml of pydantic-ai",
        "no-thought-count": "test_google_model_iter_stream.yaml of pydantic-ai",
        "details": "test_google_model_safety_settings.yaml of pydantic-ai",
        "service-tier": "test_tools_sequential.yaml of chatlas",
        "blocked-answer": "test_google_model_safety_settings.yaml of pydantic-ai",
        "blocked-otherwise": "the google-genai SDK's BlockedReason",
        "bare-error": "https://github.com/theopenco/llmgateway/pull/3616",
    },
    # The SDK's FinishReason says which values each service lacks.
    rare_stops=[name for name in stops.RARE if name != "MODEL_ARMOR"],
    errors=_ERRORS,
    echoes_key=_ECHOES_KEY,
)


def _listed_error(status: int, message: str) -> HttpResponse:
    return HttpResponse(status, to_json([error_body(status, message)]))


_NO_SIGNATURE = "A function call is missing a thought_signature."
_LISTED = "https://github.com/0xsline/OpenChatCut/issues/6"
# Gemini's OpenAI-compatible endpoint puts each error in a list.
_CHAT = Profile(
    name="google",
    hosts=_HOSTS,
    dialect=dialect_named("openai-chat"),
    model=GEMINI.model,
    base_path="/v1beta/openai",
    path="/v1beta/openai/chat/completions",
    rules=openai_chat.SHARED.found,
    always={"extra-content": _LISTED},
    rare_stops=(),
    encode_error=_listed_error,
    errors=[
        RealError(
            "missing-signature", ErrorKind.BAD_REQUEST, 400, _NO_SIGNATURE, [error_body(400, _NO_SIGNATURE)], _LISTED
        )
    ],
)

PROFILES = [GEMINI, _CHAT]
