"""DeepSeek's own API."""

from collections.abc import Iterator

from swarm_runtime import ErrorKind
from swarm_tck.dialects import dialect_named
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import anthropic_messages, openai_chat, openai_responses
from swarm_tck.profiles.rules.common import Rules
from swarm_tck.profiles.rules.support import Support

_RECORDED = "posit-dev/chatlas:tests/_vcr/test_provider_deepseek/test_deepseek_tool_variations.yaml"
_RECORDED_RESPONSES = "pydantic/pydantic-ai:tests/models/cassettes/test_deepseek_responses"
_THINKING_MODE = "https://api-docs.deepseek.com/guides/thinking_mode"
_ERROR_CODES = "https://api-docs.deepseek.com/quick_start/error_codes"
_HOSTS = r"^api\.deepseek\.com$"
_MODEL = "deepseek-v4-flash"

_CHAT_RULES, _RESPONSES_RULES = Rules(), Rules()


@_CHAT_RULES.check(
    "in thinking mode, each tool turn since the user's last message has `reasoning_content`, which may be empty",
    f"{_THINKING_MODE}, https://github.com/mnfst/modelparams.dev/issues/29",
    models="^(?!deepseek-chat)",
    foreign_only=True,
)
def _thoughtless_turns(request: WireRequest) -> Iterator[str]:
    body = request.body
    if (body.get("thinking") or {}).get("type") == "disabled" or body.get("reasoning_effort") == "none":
        return
    for index, message in reversed(list(enumerate(body["messages"]))):
        if message["role"] == "user":
            return
        if message.get("tool_calls") and message.get("reasoning_content") is None:
            yield f"messages[{index}]"


@_RESPONSES_RULES.check(
    "no message of the assistant's comes between a call and its output",
    f"{_RECORDED_RESPONSES}/test_deepseek_responses_rejects_interleaved_function_calls.yaml",
    foreign_only=True,
)
def _interrupted_calls(request: WireRequest) -> Iterator[str]:
    items, waiting = request.body.get("input"), set()
    for index, item in enumerate(items if isinstance(items, list) else ()):
        if item.get("type") == "function_call":
            waiting.add(item.get("call_id"))
        elif item.get("type") == "function_call_output":
            waiting.discard(item.get("call_id"))
        elif waiting and item.get("role") == "assistant":
            yield f"input[{index}]"


def _real_error(name: str, kind: ErrorKind, status: int, message: str, error_type: str, evidence: str) -> RealError:
    """The code is the same whatever went wrong, so only the status and the message tell."""
    details = {"message": message, "type": error_type, "param": None, "code": "invalid_request_error"}
    return RealError(name, kind, status, message, {"error": details}, evidence)


_ERRORS = [
    _real_error(
        "spent-quota",
        ErrorKind.QUOTA,
        402,
        "Insufficient Balance",
        "unknown_error",
        f"{_ERROR_CODES}, https://github.com/Aider-AI/aider/issues/4851",
    ),
    _real_error(
        "wrong-key",
        ErrorKind.AUTHENTICATION,
        401,
        "Authentication Fails: the key ****abcd is invalid",
        "authentication_error",
        _ERROR_CODES,
    ),
]
PROFILES = [
    Profile(
        name="deepseek",
        dialect=dialect_named("openai-chat"),
        support=Support(
            takes={"max_tokens", "stop"},
            evidence="https://api-docs.deepseek.com/api/create-chat-completion",
            option_paths={"max_tokens": ["max_tokens"]},
        ),
        model=_MODEL,
        hosts=_HOSTS,
        path="(/v1|/beta)?/chat/completions",
        rules=[*openai_chat.SHARED.found, *_CHAT_RULES.found],
        always={
            "deepseek-fields": _RECORDED,
            "usage-with-finish": _RECORDED,
            "reasoning-content": _THINKING_MODE,
            "filtered-text": f"{_RECORDED}: no message has a `refusal`",
        },
        sometimes={
            "null-fields": _RECORDED,
            "comments": "DeepSeek's page on rate limits: `: keep-alive` comes while a request waits",
        },
        call_id="call_00_{:04}",
        errors=_ERRORS,
    ),
    Profile(
        name="deepseek",
        dialect=dialect_named("openai-responses"),
        model=_MODEL,
        hosts=_HOSTS,
        path="(/v1)?/responses",
        rules=[*openai_responses.SHARED.found, *_RESPONSES_RULES.found],
        always=dict.fromkeys(("raw-reasoning", "no-obfuscation", "unnamed-arguments"), _RECORDED_RESPONSES),
        sometimes={"answer-phase": _RECORDED_RESPONSES},
        rare_stops=(),
        errors=_ERRORS,
    ),
    # https://api-docs.deepseek.com/guides/anthropic_api gives the base URL and the header.
    Profile(
        name="deepseek",
        dialect=dialect_named("anthropic-messages"),
        model=_MODEL,
        hosts=_HOSTS,
        base_path="/anthropic",
        path="/anthropic/v1/messages",
        key_headers=("x-api-key", "authorization"),
        rules=anthropic_messages.SHARED.found,
        reasoning_replay="signature and text",  # https://github.com/decolua/9router/issues/2397
        rare_stops=(),
    ),
]
