"""The profiles of OpenAI, Azure and Ollama against what those hosts were recorded to refuse and to send."""

import pytest
from corpus import exchanges, needs_corpus
from shapes import unproduced

from swarm_tck.model.wire import WireRequest
from swarm_tck.profiles import profile_at, profile_for

CHAT, RESPONSES = "openai-chat", "openai-responses"
MEDIA = "it is about media, which the kit doesn't send"
# A key is a part of the recorded error.
NOT_REFUSED = {
    CHAT: {
        b"Content blocks are expected": MEDIA,
        b"Invalid file data": MEDIA,
        b"invalid_image": MEDIA,
        b"web_search_options": "it is about a tool that the provider runs",
    },
    RESPONSES: {
        b"unsupported_file": MEDIA,
        b"file type to be a supported format": MEDIA,
        b"model_not_found": "it is about which models exist, and not about the request's form",
    },
}

SETTINGS = (
    "background", "frequency_penalty", "max_output_tokens", "max_tool_calls", "moderation", "presence_penalty",
    "previous_response_id", "prompt_cache_", "reasoning.", "safety_identifier", "service_tier", "store", "text.",
    "top_logprobs", "truncation", "user",
)  # fmt: skip
ECHOED = "it repeats a setting of the request"
ECHOES = {f"plain {name}*": ECHOED for name in SETTINGS}
STREAMED_ECHOES = {f"stream *>.response.{name}*": ECHOED for name in SETTINGS}
NO_PART = "it is no part of the reply or of its token counts"
OTHER_COUNTS = {
    "*_prediction_tokens: *": "the kit asks for no prediction",
    "*.audio_tokens: *": "the kit sends no audio",
}
CATEGORIES = {"*content_filter_results.*": "the kit's filter results have only some of the categories"}
AT_OPENAI = {
    "error *.param: str": "the kit's refusals name the place in their message",
    "*logprobs*": "the kit asks for no log probabilities",
    '*obfuscation: ""': "the kit's padding is never empty",
}
NOT_PRODUCED = {
    (CHAT, "openai"): {
        **AT_OPENAI,
        **OTHER_COUNTS,
        "*function_call*": "it answers only a request with the legacy `functions`",
        "* system_fingerprint: null": NO_PART,
    },
    (CHAT, "azure"): {**OTHER_COUNTS, **CATEGORIES, "* system_fingerprint: str": NO_PART},
    (CHAT, "ollama"): {},
    (RESPONSES, "openai"): {
        **AT_OPENAI,
        **ECHOES,
        **STREAMED_ECHOES,
        **dict.fromkeys(("*conversation.id*", "*instructions: *", "*tool_choice<*", "*tools: list"), ECHOED),
        **dict.fromkeys(("*billing.*", "*completed_at: *"), NO_PART),
        **dict.fromkeys(("*queued*", "plain usage: null"), "the kit doesn't play background mode"),
        "*tool_usage.*": "it counts tools that the provider runs",
    },
    (RESPONSES, "azure"): {**ECHOES, **CATEGORIES, "*completed_at: *": NO_PART},
    ("ollama-chat", "ollama"): {},
}


@needs_corpus
@pytest.mark.parametrize("name", NOT_REFUSED)
def test_each_recorded_refusal_has_a_rule_or_a_reason(name):
    taken = [
        (source, response.body)
        for source, request, response, _ in exchanges(name)
        if response.status == 400
        and (profile := profile_at(name, request.host)).name in ("openai", "azure", "ollama")
        and not profile.broken_rules(profile.dialect.read_request(request))
    ]
    assert [source for source, body in taken if not any(part in body for part in NOT_REFUSED[name])] == []
    assert [part for part in NOT_REFUSED[name] if not any(part in body for _, body in taken)] == []


@needs_corpus
@pytest.mark.parametrize(("name", "provider"), NOT_PRODUCED)
def test_each_recorded_shape_can_be_produced_or_has_a_reason(name, provider):
    assert unproduced(profile_for(name, provider), NOT_PRODUCED[name, provider]) == ([], [])


@pytest.mark.parametrize(("model", "is_refused"), [("o1-mini", True), ("gpt-4.1-mini", False)])
def test_only_o1_mini_refuses_a_system_message(model, is_refused):
    request = WireRequest({"messages": [{"role": "system", "content": "Be brief."}]}, model, False)
    assert bool(profile_for(CHAT, "openai").broken_rules(request)) is is_refused
