"""OpenAI Chat Completions, and the servers that are compatible with it."""

from swarm_tck.dialects.base import Dialect, in_usual_order
from swarm_tck.dialects.openai_chat import decode, encode, quirks, reasoning

DIALECT = Dialect(
    name="openai-chat",
    path="/chat/completions",
    decode=decode,
    encode=encode,
    call_id="call_{:04}",
    arrange=in_usual_order,
    vendor_reasoning_fault=reasoning.replay_fault,
    option_paths={"max_tokens": ["max_tokens", "max_completion_tokens"]}
    | {name: [name] for name in ("temperature", "top_p", "stop", "seed")},
    provider_blocks=encode.provider_blocks,
    format_settings=["response_format.type"],
    quirks=quirks.QUIRKS,
)
