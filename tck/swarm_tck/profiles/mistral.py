"""Mistral's own API."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pydantic_core import to_json

from swarm_runtime import ErrorKind, ModelReply, Stop, ToolCall
from swarm_tck.dialects import dialect_named
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles.base import Profile, RealError
from swarm_tck.profiles.rules import openai_chat, support
from swarm_tck.profiles.rules.common import Rules, each, foreign_fields
from swarm_tck.profiles.rules.support import CHOICES, SAMPLING, Support

_RECORDED = "posit-dev/chatlas:tests/_vcr/test_provider_mistral/test_mistral_respects_turns_interface.yaml"
_THINKING = "pydantic/pydantic-ai:tests/models/cassettes/test_mistral/test_mistral_model_thinking_part_iter.yaml"
_SDK_TYPES = "the mistralai SDK's types"
_VALIDATOR = "mistral-common 1.13.1, protocol/instruct/validator.py"
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")

_RULES = Rules()
_RULES.add(
    "a call id is nine letters and digits",
    f"{_VALIDATOR}, https://github.com/pydantic/pydantic-ai/issues/9096: most of its other models no longer check",
    each(ToolCall, lambda call: not re.fullmatch(r"[a-zA-Z0-9]{9}", call.id)),
    models="^voxtral-small",
)
_RULES.add(
    "the calls of one message have different ids",
    _VALIDATOR,
    openai_chat.messages_where(openai_chat.repeats_an_id),
    "WIRE-01",
)
_RULES.add(
    "a tool's name is 1 to 64 letters, digits, `_` and `-`",
    _VALIDATOR,
    openai_chat.tools_where(lambda tool: not _NAME.fullmatch(tool["function"]["name"])),
)
_RULES.add(
    "a replayed call's name is 1 to 64 letters, digits, `_` and `-`",
    _VALIDATOR,
    each(ToolCall, lambda call: not _NAME.fullmatch(call.name)),
)
_RULES.add(
    "an assistant message has content or calls",
    _VALIDATOR,
    openai_chat.messages_where(
        lambda message: message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls"))
    ),
)
_RULES.add(
    "no message has `reasoning_content`",
    "https://github.com/BerriAI/litellm/issues/30835",
    openai_chat.message_fields("reasoning_content"),
)
_RULES.add(
    "OpenAI's `store` and `max_completion_tokens` are not there",
    "https://github.com/Gitlawb/openclaude/issues/739",
    foreign_fields("store", "max_completion_tokens"),
)


@_RULES.check(
    "no system message follows an assistant's or a tool's, and a last one of the assistant's has `prefix`",
    f"{_VALIDATOR}, https://github.com/0xPlaygrounds/rig/pull/1130",
)
def _misordered(request: WireRequest) -> Iterator[str]:
    messages = request.body["messages"]
    for index, (earlier, message) in enumerate(pairwise(messages), 1):
        if message["role"] == "system" and earlier["role"] in ("assistant", "tool"):
            yield f"messages[{index}]"
    if messages and messages[-1]["role"] == "assistant" and not messages[-1].get("prefix"):
        yield f"messages[{len(messages) - 1}]"


def _body(status: int, message: str) -> dict[str, object]:
    """The error's fields are at the top, where OpenAI has them under `error`."""
    kind, code = ("rate_limited", "1300") if status == 429 else ("invalid_request_error", None)
    return {"object": "error", "message": message, "type": kind, "param": None, "code": code}


def _error(status: int, message: str) -> HttpResponse:
    if status >= 500:  # Nothing shows how Mistral words its own faults.
        return _DIALECT.encode.error(status, message)
    return HttpResponse(status, to_json(_body(status, message)))


def _never_sends(reply: ModelReply, streamed: bool, delivery: Delivery) -> str:
    if streamed and "model-length" in delivery.spelling:
        return "`model_length` in a stream, which Mistral's SDK takes only in a plain reply"
    return "a refusal, for which Mistral has no field and no finish reason" if reply.stop is Stop.REFUSAL else ""


_DIALECT = dialect_named("openai-chat")
_TOO_FAST = "Rate limit exceeded"
_TOO_LONG = "The prompt has 140000 tokens, too large for model with 131072 maximum context length"
_SUPPORT = Support(
    takes={*SAMPLING, *CHOICES, "seed", "output_schema"},
    evidence=_SDK_TYPES,
    refusals=[support.no_budget(_SDK_TYPES)],
    option_paths={"max_tokens": ["max_tokens"], "seed": ["random_seed"]},
)

PROFILES = [
    Profile(
        name="mistral",
        dialect=_DIALECT,
        model="voxtral-small-latest",  # It checks call ids, so a subject that passes is right for the other models too.
        hosts=r"^(api|codestral)\.mistral\.ai$",
        path="/v1/chat/completions",
        support=_SUPPORT,
        sdk_retries=0,
        rules=[*openai_chat.SHARED.found, *_RULES.found],
        # It refused a user's message after a result until 2026, and clients still put a turn between. That is no rule
        # now: mistral-common 1.13.1 allows the order, and Pydantic AI 2.85 sends it to this host.
        needs_filler_turn=True,
        always={
            "mistral-fields": _RECORDED,
            "usage-with-finish": _RECORDED,
            "thinking-parts": _THINKING,
            "calls-in-one-chunk": "https://github.com/microsoft/semantic-kernel/issues/6316",
        },
        sometimes={
            "text-with-finish": _RECORDED,
            "content-parts": f"{_SDK_TYPES}: `content` is a string or a list",
            "several-parts": f"{_SDK_TYPES}: `content` is a string or a list",
            "model-length": f"{_SDK_TYPES}: the finish reasons",
            "error-finish": f"{_SDK_TYPES}: the finish reasons",
        },
        call_id="C{:08}",
        never_sends=_never_sends,
        encode_error=_error,
        errors=[
            RealError(
                "rate-limit",
                ErrorKind.RATE_LIMIT,
                429,
                _TOO_FAST,
                _body(429, _TOO_FAST),
                "https://github.com/cline/cline/issues/9085",
            ),
            RealError(
                "context-length",
                ErrorKind.CONTEXT_LENGTH,
                400,
                _TOO_LONG,
                _body(400, _TOO_LONG),
                "public clients match on `too large for model with N maximum context length`",
            ),
        ],
    )
]
