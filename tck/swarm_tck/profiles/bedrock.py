"""Amazon Bedrock."""

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.dialects.bedrock_converse.encode import exception
from swarm_tck.model.http import HttpRequest
from swarm_tck.model.wire import DOCUMENT_TYPES
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import bedrock_converse, claude, support
from swarm_tck.profiles.rules.support import IMAGES, PICTURES, SAMPLING, Support
from swarm_tck.profiles.sigv4 import is_signed

_SERVICE_MODEL = "botocore's service model"
_QUIRKS = {
    "empty-text-block": "pydantic-ai's recording test_bedrock_model_stream_empty_text_delta",
    "whole-input": "opentelemetry-python-contrib's recording test_converse_stream_with_content_tool_call",
    "typed-calls": "langchain-aws's recording test_agent_loop[v0]",
    "dotted-ids": "pydantic-ai's recording test_bedrock_moonshotai_tool_call",
    "stop-sequence": _SERVICE_MODEL,
    "signature-only": "https://platform.claude.com/docs/en/build-with-claude/thinking/reference/blocks",
    "no-cache-counts": "opentelemetry-python-contrib's recording test_converse_no_content_different_events",
    "repeated-cache-counts": "pydantic-ai's recording test_bedrock_anthropic_tool_with_thinking",
    "model-stream-error": _SERVICE_MODEL,
    "unavailable-in-stream": _SERVICE_MODEL,
}


def _is_signed(request: HttpRequest, key: str) -> bool:
    return key not in request.headers.get("authorization", "") and is_signed(request, key)


def _error(name: str, kind: ErrorKind, status: int, code: str, message: str, evidence: str) -> RealError:
    """The code is in a header only, with a namespace after it."""
    headers = {"x-amzn-errortype": f"{code}:http://internal.amazon.com/coral/com.amazon.bedrock/"}
    return RealError(name, kind, status, message, {"message": message}, evidence, headers)


def _in_stream(name: str, kind: ErrorKind, code: str, message: str) -> RealError:
    """The event is binary, and Latin-1 keeps each of its bytes."""
    return RealError(name, kind, 200, message, exception(code, message).decode("latin-1"), _SERVICE_MODEL)


# No report shows Bedrock asking for a wait, so its rate limit has none.
_ERRORS = [
    _error(
        "bad-key",
        ErrorKind.AUTHENTICATION,
        403,
        "UnrecognizedClientException",
        "The security token in this request is invalid.",
        "https://github.com/vercel/ai/issues/4163, https://github.com/anthropics/claude-code/issues/2260",
    ),
    _error(
        "unknown-model",
        ErrorKind.BAD_REQUEST,
        400,
        "ValidationException",
        "The provided model identifier is invalid.",
        "pydantic-ai's recording test_bedrock_error",
    ),
    _error(
        "context-length",
        ErrorKind.CONTEXT_LENGTH,
        400,
        "ValidationException",
        "Input is too long for requested model.",
        "https://github.com/continuedev/continue/issues/6005",
    ),
    _error(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        "ThrottlingException",
        "Too many tokens, please wait.",
        "https://github.com/aws-samples/amazon-bedrock-client-for-mac/issues/99",
    ),
    _error(
        "daily-quota",
        ErrorKind.QUOTA,
        429,
        "ThrottlingException",
        "Too many tokens per day, please wait.",
        "https://github.com/minorun365/agent-book/issues/29",
    ),
    _error(
        "unavailable",
        ErrorKind.SERVER,
        503,
        "ServiceUnavailableException",
        "The model can't take requests just now.",
        _SERVICE_MODEL,
    ),
    _in_stream("rate-limit-in-stream", ErrorKind.RATE_LIMIT, "throttlingException", "Too many tokens, please wait."),
    _in_stream("invalid-in-stream", ErrorKind.BAD_REQUEST, "validationException", "The model refused this request."),
]

_SUPPORT = Support(
    takes={*SAMPLING, *PICTURES, "tool_choice", "output_schema", "reasoning", "cache", "document"},
    media_types=[*IMAGES, *DOCUMENT_TYPES.values()],
    evidence=f"{_SERVICE_MODEL}, pydantic-ai's recordings test_multimodal_tool_return_matrix",
    refusals=[
        support.temperature_above(1, _SERVICE_MODEL),
        support.no_seed(_SERVICE_MODEL),
        support.media("a URL outside S3", _SERVICE_MODEL, lambda each: each.url and not each.url.startswith("s3://")),
        *claude.REFUSALS,
    ],
    needs_cache_marks=True,
    runs_tools="pydantic-ai's recording test_bedrock_model_with_code_execution_tool",
)

PROFILES = [
    Profile(
        name="bedrock",
        hosts=r"\.amazonaws\.com$",
        path="/model/.+",
        support=_SUPPORT,
        dialect=dialect_named("bedrock-converse"),
        model="us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        rules=bedrock_converse.SHARED.found,
        other_authorisation=_is_signed,
        reasoning_replay="signature and text",
        binds_reasoning=True,
        history_needs_tools=True,
        refuses_empty_keys=True,
        needs_filler_turn=True,
        filler_models=bedrock_converse.RESULTS_COME_ALONE,
        sometimes=_QUIRKS,
        errors=_ERRORS,
    )
]
