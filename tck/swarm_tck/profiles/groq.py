"""Groq."""

from dataclasses import replace

from swarm_runtime import ErrorKind, ModelReply, Stop
from swarm_tck.dialects import dialect_named
from swarm_tck.model.scenario import Delivery
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import openai_chat, openai_responses, support
from swarm_tck.profiles.rules.common import Rules, at
from swarm_tck.profiles.rules.support import SAMPLING, Support

_RECORDED = "pydantic/pydantic-ai:tests/models/cassettes/test_groq/test_tool_use_failed_error_streaming.yaml"
_SDK_TYPES = "the groq SDK's types"
_COMPATIBILITY = "https://console.groq.com/docs/openai"

_RULES = Rules()
_RULES.add(
    "no message has `reasoning_content`",
    f"{_SDK_TYPES}, and its error `property 'reasoning_content' is unsupported`",
    openai_chat.message_fields("reasoning_content"),
)
_RULES.add(
    "a replayed call has the type `function`, and its arguments are a string",
    _SDK_TYPES,
    openai_chat.messages_where(openai_chat.has_misshapen_call),
)
_RULES.add("there are at most 128 tools", _SDK_TYPES, at("tools", openai_chat.has_too_many_tools))
_RULES.add("`n` is 1", _COMPATIBILITY, at("n", lambda request: request.body.get("n") not in (None, 1)))

# This message mentions billing, and is still no spent quota.
_TOO_FAST = (
    "Rate limit reached on tokens per minute (TPM). Please try again in 1s. A higher tier is sold under billing."
)
_NO_MODEL = "The model does not exist, or this key has no access to it."
_ERRORS = [
    RealError(
        "rate-limit",
        ErrorKind.RATE_LIMIT,
        429,
        _TOO_FAST,
        {"error": {"message": _TOO_FAST, "type": "tokens", "code": "rate_limit_exceeded"}},
        "https://github.com/danielmiessler/Fabric/issues/364, https://github.com/Pythagora-io/gpt-pilot/issues/862",
        headers={"retry-after": "1"},
        retry_after=1,
    ),
    RealError(
        "unknown-model",
        ErrorKind.BAD_REQUEST,
        404,
        _NO_MODEL,
        {"error": {"message": _NO_MODEL, "type": "invalid_request_error", "code": "model_not_found"}},
        "pydantic/pydantic-ai:tests/models/cassettes/test_groq/test_tool_regular_error.yaml",
    ),
]


def _never_sends(reply: ModelReply, streamed: bool, delivery: Delivery) -> str:
    return "a refusal, for which Groq has no field" if reply.stop is Stop.REFUSAL else ""


_RULES.add(
    "an output schema doesn't come beside tools",
    "https://github.com/vercel/ai/pull/16540",
    at("response_format", openai_chat.has_schema_beside_tools),
    "OUTPUT-02",
)
_SUPPORT = Support(
    takes={*SAMPLING, "seed", "tool_choice", "output_schema", "reasoning"},
    evidence=_SDK_TYPES,
    refusals=[
        support.temperature_above(2, _SDK_TYPES),
        support.stops_beyond(4, _SDK_TYPES),
        support.no_budget(_SDK_TYPES),
    ],
)

_CHAT = Profile(
    name="groq",
    dialect=dialect_named("openai-chat"),
    model="openai/gpt-oss-120b",
    hosts=r"^api\.groq\.com$",
    path="/openai/v1/chat/completions",
    support=_SUPPORT,
    rules=[*openai_chat.SHARED.found, *_RULES.found],
    always=dict.fromkeys(
        ("groq-fields", "whole-calls", "optional-reasoning", "usage-with-finish", "error-event"), _RECORDED
    ),
    sometimes={"usage-in-x-groq": f"{_SDK_TYPES}: `XGroq.usage` of a chunk, whose own `usage` is optional"},
    call_id="fc_{:04}",
    never_sends=_never_sends,
    errors=_ERRORS,
)
# Groq's SDK has no Responses API, so its manual gives this base URL to OpenAI's.
_RESPONSES = replace(
    _CHAT,
    dialect=dialect_named("openai-responses"),
    base_path="/openai/v1",
    path="/openai/v1/responses",
    rules=openai_responses.SHARED.found,
    support=Support(),
    always={},
    sometimes={},
    rare_stops=(),
)
PROFILES = [_CHAT, _RESPONSES]
