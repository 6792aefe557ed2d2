"""OpenAI's models on Azure. It runs OpenAI's own API behind other paths, another header and a content filter."""

from dataclasses import replace
from urllib.parse import parse_qs

from swarm_runtime import ErrorKind
from swarm_tck.dialects.openai_responses.encode import failure_events
from swarm_tck.model.http import HttpRequest
from swarm_tck.profiles import openai
from swarm_tck.profiles.base import Profile, RealError

_STREAM = (
    "traceloop/openllmetry:packages/opentelemetry-instrumentation-openai/tests/traces/cassettes/test_azure/"
    "test_chat_async_streaming.yaml#0"
)
_RESPONSE = (
    "pydantic/pydantic-ai:tests/models/cassettes/test_openai_responses/"
    "test_azure_responses_reasoning_context_default_wire_contract[gpt-5.4].yaml#0"
)
_FAILED_BEFORE_ERROR = "https://github.com/earendil-works/pi/issues/7983"

_TOO_FAST = "Requests to this deployment have exceeded token rate limit. Please retry after 1 second."
_WRONG_KEY = "Access denied due to invalid subscription key."
_FILTERED = "The prompt was filtered under Azure OpenAI's content management policy."
_FINDINGS = {
    "code": "ResponsibleAIPolicyViolation",
    "content_filter_result": {"violence": {"filtered": True, "severity": "medium"}},
}
_FILTER = {"type": None, "param": "prompt", "code": "content_filter", "status": 400, "innererror": _FINDINGS}
_ERRORS = [
    RealError(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        _TOO_FAST,
        {"error": {"code": "429", "message": _TOO_FAST}},
        f"https://github.com/jasonacox/TinyLLM/issues/17 has the body, and {_FAILED_BEFORE_ERROR} the header",
        headers={"retry-after": "1"},
        retry_after=1,
    ),
    RealError(
        "wrong-key",
        ErrorKind.AUTHENTICATION,
        401,
        _WRONG_KEY,
        {"error": {"code": "401", "message": _WRONG_KEY}},
        "https://github.com/openai/codex/issues/1354",
    ),
    RealError(
        "filtered-prompt",
        ErrorKind.CONTENT_FILTER,
        400,
        _FILTERED,
        {"error": {"message": _FILTERED, **_FILTER}},
        "https://github.com/compl-ai/compl-ai/issues/20, https://github.com/openai/openai-dotnet/issues/55",
    ),
]
_STREAMED_RATE_LIMIT = RealError(
    "rate-limit-in-stream",
    ErrorKind.RATE_LIMIT,
    200,
    _TOO_FAST,
    failure_events(
        {"type": "too_many_requests", "code": "rate_limit_exceeded", "message": _TOO_FAST, "param": None},
        frozenset({"failed-before-error"}),
    ).decode(),
    _FAILED_BEFORE_ERROR,
)


def _header_fault(request: HttpRequest) -> str:
    """The openai SDK's `AzureOpenAI` can't be made without a version. The recordings under `/openai/v1` have none."""
    if not request.path.startswith("/openai/v1/") and "api-version" not in parse_qs(request.target.partition("?")[2]):
        return "its query must have an `api-version`, unless its path starts with `/openai/v1`"
    return openai.header_fault(request)


def _on_azure(profile: Profile) -> Profile:
    """The base URL is what `AzureOpenAI` takes as `azure_endpoint`. A deployment is named after its model."""
    return replace(
        profile,
        name="azure",
        hosts=r"\.azure\.com$",
        base_path="",
        key_headers=("api-key", "authorization"),
        header_fault=_header_fault,
        schema_defaults=(),
        rare_stops=(),
        echoes_key="",
        shows_reasoning=True,  # It also serves other makers' models.
    )


PROFILES = [
    replace(
        _on_azure(openai.CHAT),
        path=r"/openai/(v1|deployments/[^/]+)/chat/completions",
        always={"azure-fields": _STREAM, "filter-first-chunk": _STREAM},
        sometimes={
            "filter-chunks": "https://github.com/openai/openai-python/issues/1677",
            "filtered-text": openai.CHAT.sometimes["filtered-text"],
        },
        errors=_ERRORS,
    ),
    replace(
        _on_azure(openai.RESPONSES),
        path=r"/openai(/v1)?/responses",
        always={"filter-results": _RESPONSE},
        sometimes={
            "answer-phase": _RESPONSE,
            "no-cache-writes": _RESPONSE,
            "filtered-text": openai.RESPONSES.sometimes["filtered-text"],
            "failed-alone": "https://github.com/earendil-works/pi/pull/1458",
            "failed-before-error": _FAILED_BEFORE_ERROR,
        },
        errors=[*_ERRORS, _STREAMED_RATE_LIMIT],
    ),
]
