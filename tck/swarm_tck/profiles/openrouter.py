"""OpenRouter. What it refuses depends on the provider that it routes to, so it has only the rules that all share."""

from pydantic_core import to_json

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.dialects.openai_chat import encode
from swarm_tck.dialects.sse import sse
from swarm_tck.model.http import HttpResponse
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import anthropic_messages, openai_chat, openai_responses
from swarm_tck.profiles.rules.support import IMAGES, PICTURES, SAMPLING, Support

_CASSETTES = "pydantic/pydantic-ai:tests/models/cassettes"
_RECORDED = "posit-dev/chatlas:tests/_vcr/test_provider_openrouter/test_openrouter_simple_request.yaml"
_BROKEN_STREAM = f"{_CASSETTES}/test_openrouter/test_openrouter_stream_error.yaml"
_RECORDED_RESPONSES = f"{_CASSETTES}/test_openai_responses/test_openai_responses_raw_cot_stream_openrouter.yaml"
_ERROR_PAGE = "https://openrouter.ai/docs/api/reference/errors-and-debugging"
_HOSTS = r"^openrouter\.ai$"
_MODEL = "anthropic/claude-sonnet-4.5"


def _body(status: int, message: str, **metadata: object) -> dict[str, object]:
    """The code is the status as a number, and there is no type."""
    return {"error": {"code": status, "message": message} | ({"metadata": metadata} if metadata else {})}


def _error(status: int, message: str) -> HttpResponse:
    return HttpResponse(status, to_json(_body(status, message)))


def _real_error(name: str, kind: ErrorKind, status: int, message: str, **metadata: object) -> RealError:
    return RealError(name, kind, status, message, _body(status, message, **metadata), _ERROR_PAGE)


_RELAYED = "Provider returned error"
_ERRORS = [
    _real_error("spent-quota", ErrorKind.QUOTA, 402, "Insufficient credits on this account."),
    _real_error("wrong-key", ErrorKind.AUTHENTICATION, 401, "This key is disabled."),
    _real_error(
        "context-length", ErrorKind.CONTEXT_LENGTH, 400, "This endpoint's maximum context length is 8192 tokens."
    ),
    _real_error(
        "filtered-prompt",
        ErrorKind.CONTENT_FILTER,
        403,
        "This model requires moderation on Scripted. Your input was flagged.",
        reasons=["violence"],
        flagged_input="...",
        provider_name="Scripted",
    ),
    RealError(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        _RELAYED,
        _body(429, _RELAYED, provider_name="Scripted", raw="The model is rate-limited upstream for now."),
        f"{_CASSETTES}/test_openrouter/test_openrouter_errors_raised.yaml, https://openrouter.ai/docs/api/errors",
        headers={"retry-after": "1"},
        retry_after=1,
    ),
]
_MODEL_DOWN = "The provider of this model is down."
_IN_STREAM = RealError(
    "provider-down-in-stream",
    ErrorKind.SERVER,
    200,
    _MODEL_DOWN,
    encode.stream_error(_MODEL_DOWN, frozenset(["error-in-chunk", "openrouter-fields"])).decode(),
    f"{_BROKEN_STREAM}, {_ERROR_PAGE}",
)
_ALONE_IN_STREAM = RealError(
    "provider-down-as-an-event",
    ErrorKind.SERVER,
    200,
    _MODEL_DOWN,
    sse(_body(502, _MODEL_DOWN)).decode(),
    "https://github.com/vercel/ai/issues/2698",
)
_WITH_200 = RealError(
    "provider-down-with-200",
    ErrorKind.SERVER,
    200,
    _MODEL_DOWN,
    _body(502, _MODEL_DOWN),
    f"https://github.com/pydantic/pydantic-ai/issues/2323, {_ERROR_PAGE}",
    is_streamed=False,
)
PROFILES = [
    Profile(
        name="openrouter",
        dialect=dialect_named("openai-chat"),
        support=Support(
            takes={*SAMPLING, *PICTURES, "tool_choice", "reasoning", "cache"},
            media_types=IMAGES,
            evidence="pydantic-ai's recording test_openrouter_cache_point_image_e2e",
            needs_cache_marks=True,
            runs_tools="pydantic-ai's recording test_openrouter_web_search_annotations",
        ),
        model=_MODEL,
        hosts=_HOSTS,
        base_path="/api/v1",
        path="/api/v1/chat/completions",
        rules=openai_chat.SHARED.found,
        always={
            **dict.fromkeys(("openrouter-fields", "role-on-each-delta", "usage-with-choice"), _RECORDED),
            "signed-details": f"{_CASSETTES}/test_openrouter/test_openrouter_map_messages_reasoning.yaml",
            "error-in-chunk": _BROKEN_STREAM,
        },
        sometimes={
            "comments": _RECORDED,
            "summary-details": f"{_CASSETTES}/test_openrouter/test_openrouter_preserve_reasoning_block.yaml",
            "finish-twice": _BROKEN_STREAM,
            "reasoning-details": f"{_CASSETTES}/test_openrouter/test_openrouter_stream_with_native_options.yaml",
        },
        encode_error=_error,
        errors=[*_ERRORS, _IN_STREAM, _ALONE_IN_STREAM, _WITH_200],
    ),
    Profile(
        name="openrouter",
        dialect=dialect_named("openai-responses"),
        model="openai/gpt-oss-20b",
        hosts=_HOSTS,
        base_path="/api/v1",
        path="/api/v1/responses",
        rules=openai_responses.SHARED.found,
        always=dict.fromkeys(("done-marker", "no-event-lines", "no-obfuscation", "raw-reasoning"), _RECORDED_RESPONSES),
        sometimes={
            "comments": _RECORDED_RESPONSES,
            "answer-phase": f"{_CASSETTES}/test_openai_prompt_cache/test_openrouter_responses_prompt_cache_e2e.yaml",
        },
        rare_stops=(),
        encode_error=_error,
        errors=_ERRORS,
    ),
    # Its guide to Claude Code gives this base URL, and sends the key as a bearer token.
    Profile(
        name="openrouter",
        dialect=dialect_named("anthropic-messages"),
        model=_MODEL,
        hosts=_HOSTS,
        base_path="/api",
        path="/api/v1/messages",
        key_headers=("authorization", "x-api-key"),
        rules=anthropic_messages.SHARED.found,
        reasoning_replay="signature and text",
        binds_reasoning=True,  # It passes Claude's signed blocks on to Claude.
        rare_stops=(),
    ),
]
