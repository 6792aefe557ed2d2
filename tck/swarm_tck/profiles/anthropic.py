"""Anthropic's own API."""

import re

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.dialects.anthropic_messages.encode import error_body
from swarm_tck.dialects.sse import sse
from swarm_tck.model.http import HttpRequest
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import anthropic_messages, claude
from swarm_tck.profiles.rules.support import CHOICES, IMAGES, PDF, PICTURES, SAMPLING, Support

_FIRST_VERSION = "2023-01-01"
_ERRORS_PAGE = "https://platform.claude.com/docs/api/errors"
_FILTER_REPORT = "https://github.com/anthropics/claude-code/issues/58367"
_RECORDED_ERRORS = "opentelemetry-python-contrib's recording test_sync_messages_create_basic"
_QUIRKS = {
    "output-usage-only": "openllmetry's recording test_anthropic_tools_streaming_legacy",
    "growing-usage": "pydantic-ai's recording test_anthropic_code_execution_tool_stream",
    "no-cache-counts": "openllmetry's recording test_anthropic_message_streaming_legacy",
    "thinking-tokens": "pydantic-ai's recording test_anthropic_thinking_agui_0_1_10_drops_prefix",
    "few-fields": "pydantic-ai's recording test_mixed_tools_basemodel_output",
    "stop-sequence": "pydantic-ai's recording test_stop_settings[anthropic]",
    "empty-thinking-delta": "pydantic-ai's recording test_anthropic_model_thinking_part_stream",
    "signature-only": "https://platform.claude.com/docs/en/build-with-claude/thinking/reference/blocks",
}


def _header_fault(request: HttpRequest) -> str:
    version = request.headers.get("anthropic-version", "")
    if re.match(r"\d{4}-\d\d-\d\d", version) and version >= _FIRST_VERSION:
        return ""
    return f"its `anthropic-version` header must be a date, {_FIRST_VERSION} or later"


def _error(
    name: str, kind: ErrorKind, status: int, code: str, message: str, evidence: str, **more: object
) -> RealError:
    body = error_body(code, message, **more)
    return RealError(name, kind, status, message, sse(body, "error").decode() if status == 200 else body, evidence)


_FILTERED = "Output blocked by content filtering policy"
_TOO_FAST = "This organisation has sent too many requests in a minute."
_ERRORS = [
    _error("bad-key", ErrorKind.AUTHENTICATION, 401, "authentication_error", "invalid x-api-key", _RECORDED_ERRORS),
    _error("unknown-model", ErrorKind.BAD_REQUEST, 404, "not_found_error", "model: claude-retired", _RECORDED_ERRORS),
    _error(
        "no-credit",
        ErrorKind.QUOTA,
        400,
        "invalid_request_error",
        "Your credit balance is too low for this request.",
        _RECORDED_ERRORS,
    ),
    _error("billing", ErrorKind.QUOTA, 402, "billing_error", "The last payment did not go through.", _ERRORS_PAGE),
    _error(
        "spend-cap",
        ErrorKind.QUOTA,
        429,
        "rate_limit_error",
        "This organisation has spent its allowance for the month.",
        "https://learn.microsoft.com/en-us/microsoft-cloud/dev/dev-proxy/concepts/anthropic-529-overloaded-error",
        details={"error_code": "enforced_spend_limit_reached"},
    ),
    _error(
        "context-length",
        ErrorKind.CONTEXT_LENGTH,
        400,
        "invalid_request_error",
        "prompt is too long: 200300 tokens > 200000 maximum",
        "Claude's own words, as Bedrock passes them on: https://github.com/daisuke-awaji/moca/issues/254",
    ),
    _error("content-filter", ErrorKind.CONTENT_FILTER, 400, "invalid_request_error", _FILTERED, _FILTER_REPORT),
    _error(
        "content-filter-in-stream",
        ErrorKind.CONTENT_FILTER,
        200,
        "invalid_request_error",
        _FILTERED,
        _FILTER_REPORT,
        details=None,
    ),
    _error("overloaded", ErrorKind.SERVER, 529, "overloaded_error", "Overloaded", _ERRORS_PAGE),
    RealError(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        _TOO_FAST,
        error_body("rate_limit_error", _TOO_FAST),
        _ERRORS_PAGE,
        headers={"retry-after": "1"},
        retry_after=1,
    ),
]

_SUPPORT = Support(
    takes={*SAMPLING, *CHOICES, *PICTURES, "output_schema", "reasoning", "cache", "document", "media_url"},
    media_types=[*IMAGES, PDF],
    url_types=[*IMAGES, PDF],
    evidence=claude.SDK_TYPES,
    refusals=claude.REFUSALS,
    needs_cache_marks=True,
    runs_tools="pydantic-ai's recording test_anthropic_code_execution_tool_stream",
    needs_blocks_back="https://platform.claude.com/docs/build-with-claude/preserved-thinking/prefix-checks",
)

PROFILES = [
    Profile(
        name="anthropic",
        hosts=r"(^|\.)anthropic\.com$",
        path="/v1/messages",
        support=_SUPPORT,
        dialect=dialect_named("anthropic-messages"),
        model="claude-sonnet-4-6",
        rules=[*anthropic_messages.SHARED.found, *anthropic_messages.AT_ANTHROPIC.found],
        key_headers=("x-api-key", "authorization"),
        header_fault=_header_fault,
        reasoning_replay="signature and text",
        binds_reasoning=True,
        sometimes=_QUIRKS,
        errors=_ERRORS,
    )
]
