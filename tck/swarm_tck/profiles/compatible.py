"""Any server that speaks a dialect: only the rules that all its vendors share, under any path prefix."""

from swarm_tck.profiles import anthropic, bedrock, google, ollama, openai
from swarm_tck.profiles.base import Profile
from swarm_tck.profiles.rules import (
    anthropic_messages,
    bedrock_converse,
    gemini,
    ollama_chat,
    openai_chat,
    openai_responses,
)

_SHARED = {
    "anthropic-messages": (anthropic, anthropic_messages),
    "bedrock-converse": (bedrock, bedrock_converse),
    "gemini": (google, gemini),
    "ollama-chat": (ollama, ollama_chat),
    "openai-chat": (openai, openai_chat),
    "openai-responses": (openai, openai_responses),
}
_NO_REFUSAL_FIELD = {"filtered-text": "the SDK types of Groq, Mistral and Cerebras: no message has a `refusal`"}


def _compatible(dialect_name: str) -> Profile:
    """A compatible server takes the vendor's own SDK, so it takes the key and the reasoning as the vendor does."""
    vendor, rules = _SHARED[dialect_name]
    own: Profile = next(each for each in vendor.PROFILES if each.dialect.name == dialect_name)
    return Profile(
        name="compatible",
        dialect=own.dialect,
        model=own.model,
        base_path=own.base_path,
        key_headers=own.key_headers,
        other_authorisation=own.other_authorisation,
        sdk_retries=own.sdk_retries,
        rules=rules.SHARED.found,
        reasoning_replay=own.reasoning_replay,
        binds_reasoning=own.binds_reasoning,
        placeholder_signatures=own.placeholder_signatures,
        history_needs_tools=own.history_needs_tools,
        refuses_empty_keys=own.refuses_empty_keys,
        always=_NO_REFUSAL_FIELD if dialect_name == "openai-chat" else {},
        meets_other_quirks=True,
    )


PROFILES = [_compatible(name) for name in _SHARED]
