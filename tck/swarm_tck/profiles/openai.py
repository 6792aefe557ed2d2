"""OpenAI's own API."""

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.dialects.openai_responses.encode import failure_events
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import openai_chat, openai_responses, support
from swarm_tck.profiles.rules.common import Rules, at
from swarm_tck.profiles.rules.support import CHOICES, IMAGES, PDF, PICTURES, SAMPLING, Support

_CHATLAS = "posit-dev/chatlas:tests/_vcr"
_PYDANTIC_AI = "pydantic/pydantic-ai:tests/models/cassettes"
_UNPADDED = f"{_PYDANTIC_AI}/test_openai_responses/test_background_mode_streaming_continuation_vcr.yaml#0"
_RESPONSE_TYPES = "the openai SDK's types, in `openai.types.responses`"
_HOSTS = r"^api\.openai\.com$"
_ECHO = (
    "its HTTP 401 quotes the key that it refuses, though it masks the middle of a long one: "
    "https://github.com/continuedev/continue/issues/9634"
)


def _details(message: str, kind: str, code: str, param: str | None = None) -> dict[str, str | None]:
    return {"message": message, "type": kind, "param": param, "code": code}


_SPENT = "You exceeded your current quota."
_TOO_LONG = "The input exceeds the context window of this model."
_TOO_FAST = "Rate limit reached for tokens per min. Please try again in 1s."
_WRONG_KEY = "Incorrect API key provided: sk-swarm****3Fs5."
_RATE_LIMIT = _details(_TOO_FAST, "tokens", "rate_limit_exceeded")
_ERRORS = [
    RealError(
        "spent-quota",
        ErrorKind.QUOTA,
        429,
        _SPENT,
        {"error": _details(_SPENT, "insufficient_quota", "insufficient_quota")},
        "https://github.com/langchain-ai/langchainjs/issues/1929, https://github.com/OpenHands/OpenHands/issues/998",
    ),
    RealError(
        "context-length",
        ErrorKind.CONTEXT_LENGTH,
        400,
        _TOO_LONG,
        {"error": _details(_TOO_LONG, "invalid_request_error", "context_length_exceeded")},
        "https://github.com/archi-physics/archi/issues/497",
    ),
    RealError(
        "wrong-key",
        ErrorKind.AUTHENTICATION,
        401,
        "Incorrect API key provided",
        {"error": _details(_WRONG_KEY, "invalid_request_error", "invalid_api_key")},
        f"{_CHATLAS}/test_parallel_chat_errors/test_parallel_chat_error_stop_mode.yaml#0",
    ),
    RealError(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        _TOO_FAST,
        {"error": _RATE_LIMIT},
        "https://github.com/vercel/ai/issues/6534 has the body, and the openai SDK reads the header",
        headers={"retry-after": "1"},
        retry_after=1,
    ),
]
_STREAMED_ERRORS = [
    RealError(
        "context-length-in-stream",
        ErrorKind.CONTEXT_LENGTH,
        200,
        _TOO_LONG,
        failure_events(_details(_TOO_LONG, "invalid_request_error", "context_length_exceeded", "input")).decode(),
        "https://github.com/dyad-sh/dyad/issues/1672",
    ),
    RealError(
        "rate-limit-in-stream",
        ErrorKind.RATE_LIMIT,
        200,
        _TOO_FAST,
        failure_events(_RATE_LIMIT).decode(),
        "https://github.com/vercel/ai/issues/6534",
    ),
]


def header_fault(request: HttpRequest) -> str:
    return "" if "json" in request.headers.get("content-type", "") else "its `content-type` header must name JSON"


def _has_system_message(request: WireRequest) -> bool:
    return any(message["role"] == "system" for message in request.body["messages"])


_BY_MODEL = Rules()
_BY_MODEL.add(
    "o1-mini takes no `system` message",
    f"{_PYDANTIC_AI}/test_openai/test_openai_o1_mini_system_role[system].yaml#0",
    at("messages", _has_system_message),
    models="^o1-mini",
)
_BY_MODEL.add(
    "a model that reasons takes `max_completion_tokens`, and not `max_tokens`",
    "`max_tokens` in the openai SDK's request types",
    at("max_tokens", lambda request: request.body.get("max_tokens") is not None),
    "OPTION-01",
    models=r"^(o[134]|gpt-5)",
)

_SDK_TYPES = "the openai SDK's request types"
_MEDIA_RECORDINGS = "pydantic-ai's recordings test_multimodal_tool_return_matrix"
_ALWAYS_REASONS = r"^(o[134](-mini)?|gpt-5(-mini|-nano)?)(-\d{4}-\d\d-\d\d)?$"
_REFUSALS = [
    support.temperature_above(2, _SDK_TYPES),
    support.option(
        "a temperature",
        "https://github.com/sourcebot-dev/sourcebot/issues/454",
        lambda given: given.temperature not in (None, 1),
        _ALWAYS_REASONS,
    ),
    support.no_budget(_SDK_TYPES),
    support.other_images("openllmetry's recording test_vision_base64"),
    support.media("video", _SDK_TYPES, lambda each: each.category == "video"),
]
_CHAT_SUPPORT = Support(
    takes={*SAMPLING, *CHOICES, *PICTURES, "seed", "output_schema", "cache", "document", "media_url"},
    media_types=[*IMAGES, PDF],
    url_types=IMAGES,
    evidence=f"{_SDK_TYPES}, {_MEDIA_RECORDINGS}",
    refusals=[
        *_REFUSALS,
        support.stops_beyond(4, _SDK_TYPES),
        support.media("a document or audio by URL", _SDK_TYPES, lambda each: each.url and each.category != "image"),
    ],
    runs_tools="`annotations` of the openai SDK's ChatCompletionMessage",
)
_RESPONSES_SUPPORT = Support(
    takes={*CHOICES, *PICTURES, "max_tokens", "output_schema", "reasoning", "cache", "document", "media_url"},
    media_types=[*IMAGES, PDF],
    url_types=[*IMAGES, PDF],
    evidence=f"{_SDK_TYPES}, {_MEDIA_RECORDINGS}",
    refusals=[
        *_REFUSALS,
        support.no_seed(_SDK_TYPES),
        support.option("stop strings", _SDK_TYPES, lambda given: given.stop),
        support.option(
            "a limit below 16 tokens",
            "https://github.com/openai/openai-openapi",
            lambda given: given.max_tokens in range(16),
        ),
        support.media(
            "audio", "pydantic-ai's recording test_audio_as_binary_content_input", lambda each: each.category == "audio"
        ),
    ],
    runs_tools="pydantic-ai's recording test_openai_responses_model_web_search_tool_stream",
    needs_blocks_back="reasoning is refused without the item after it: https://github.com/pydantic/pydantic-ai/issues/2861",
)

CHAT = Profile(
    name="openai",
    dialect=dialect_named("openai-chat"),
    model="gpt-4.1-mini",
    hosts=_HOSTS,
    base_path="/v1",
    path="/v1/chat/completions",
    support=_CHAT_SUPPORT,
    header_fault=header_fault,
    shows_reasoning=False,
    rules=[*openai_chat.SHARED.found, *openai_chat.AT_OPENAI.found, *_BY_MODEL.found],
    sometimes={
        "openai-fields": "pydantic/pydantic-ai:tests/cassettes/test_dbos/test_dbos_agent_iter.yaml#0",
        "null-opening": "pydantic/pydantic-ai:tests/cassettes/test_prefect/test_multiple_agents.yaml#1",
        "role-with-first-part": "pydantic/pydantic-ai:tests/cassettes/test_prefect/test_multiple_agents.yaml#2",
        "filtered-text": "the openai SDK's `ChatCompletion`, whose `finish_reason` may be `content_filter`",
    },
    errors=_ERRORS,
    echoes_key=_ECHO,
)
RESPONSES = Profile(
    name="openai",
    dialect=dialect_named("openai-responses"),
    model="gpt-5-mini",
    hosts=_HOSTS,
    base_path="/v1",
    path="/v1/responses",
    support=_RESPONSES_SUPPORT,
    header_fault=header_fault,
    rules=[*openai_responses.SHARED.found, *openai_responses.AT_OPENAI.found],
    schema_defaults=openai_responses.STRICT_BY_DEFAULT.found,
    reasoning_replay="signature",
    sometimes={
        "keepalive": f"{_CHATLAS}/test_chat/test_chat_tool_request_reject.yaml#1",
        "no-obfuscation": _UNPADDED,
        "unnamed-arguments": f"{_CHATLAS}/test_chat/test_chat_callbacks.yaml#0",
        "answer-phase": f"{_CHATLAS}/test_chat/test_deepcopy_chat.yaml#0",
        "summary-parts": f"{_PYDANTIC_AI}/test_cohere/test_cohere_model_thinking_part.yaml#0",
        "no-summary": f"{_PYDANTIC_AI}/test_multimodal_tool_returns/test_vendor_metadata_detail.yaml#0",
        "no-cache-writes": f"{_CHATLAS}/test_chat/test_chat_callbacks.yaml#0",
        "filtered-text": f"`IncompleteDetails` of {_RESPONSE_TYPES}",
        "failed-alone": f"`ResponseFailedEvent` of {_RESPONSE_TYPES}",
        "flat-error": f"`ResponseErrorEvent` of {_RESPONSE_TYPES}",
    },
    errors=[*_ERRORS, *_STREAMED_ERRORS],
    echoes_key=_ECHO,
)
PROFILES = [CHAT, RESPONSES]
