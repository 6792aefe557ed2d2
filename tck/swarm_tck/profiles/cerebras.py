"""Cerebras Inference."""

from pydantic_core import to_json

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.model.http import HttpResponse
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import openai_chat
from swarm_tck.profiles.rules.common import Rules
from swarm_tck.profiles.rules.support import SAMPLING, Support

_DIALECT = dialect_named("openai-chat")
_RECORDED = "pydantic/pydantic-ai:tests/models/cassettes/test_openai/test_openai_model_cerebras_provider_harmony.yaml"
_SDK_TYPES = "the cerebras-cloud-sdk's types"

_RULES = Rules()
_RULES.add(
    "no message has `reasoning_content`",
    f"{_SDK_TYPES}, and `AssistantMessageNormalizer` in Symfony AI's bridge to Cerebras, which quotes the error",
    openai_chat.message_fields("reasoning_content"),
)
_RULES.add(
    "a replayed call has the type `function`, and its arguments are a string",
    _SDK_TYPES,
    openai_chat.messages_where(openai_chat.has_misshapen_call),
)


def _body(status: int, message: str) -> dict[str, object]:
    """The error's fields are at the top. A limit for each minute is called a quota, and waiting cures it."""
    if status == 429:
        return {"message": message, "type": "too_many_tokens_error", "param": "quota", "code": "token_quota_exceeded"}
    return {
        "message": message,
        "type": "invalid_request_error",
        "param": "validation_error",
        "code": "wrong_api_format",
    }


def _error(status: int, message: str) -> HttpResponse:
    if status not in (400, 429):  # Nothing shows how Cerebras words the others.
        return _DIALECT.encode.error(status, message)
    return HttpResponse(status, to_json(_body(status, message)))


_TOO_FAST = "Tokens per minute limit exceeded."
PROFILES = [
    Profile(
        name="cerebras",
        dialect=_DIALECT,
        support=Support(
            takes={*SAMPLING, "seed", "tool_choice", "reasoning"}, evidence="the cerebras-cloud-sdk's request types"
        ),
        model="gpt-oss-120b",
        hosts=r"^api\.cerebras\.ai$",
        path="/v1/chat/completions",
        rules=[*openai_chat.SHARED.found, *_RULES.found],
        always={
            "cerebras-fields": _RECORDED,
            "optional-reasoning": _RECORDED,
            "whole-calls": f"{_SDK_TYPES}: each piece of a streamed call must have its `type`",
            "usage-with-finish": f"{_SDK_TYPES}: a chunk has `usage` and `time_info`",
            "filtered-text": f"{_SDK_TYPES}: `content_filter` is a finish reason, and no message has a `refusal`",
        },
        encode_error=_error,
        errors=[
            RealError(
                "rate-limit",
                ErrorKind.RATE_LIMIT,
                429,
                _TOO_FAST,
                _body(429, _TOO_FAST),
                "public clients' tests quote this body, with the type `too_many_tokens_error`",
            )
        ],
    )
]
