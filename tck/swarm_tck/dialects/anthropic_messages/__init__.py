"""Anthropic Messages, at Anthropic, on Vertex AI, and at the servers that are compatible with it."""

from swarm_tck.dialects.anthropic_messages import decode, encode, quirks
from swarm_tck.dialects.base import Dialect

DIALECT = Dialect(
    name="anthropic-messages",
    path=f"(?:/v1/messages|{decode.VERTEX_PATH})",
    decode=decode,
    encode=encode,
    call_id="toolu_tck{:04}",
    option_paths={
        "max_tokens": ["max_tokens"],
        "temperature": ["temperature"],
        "top_p": ["top_p"],
        "stop": ["stop_sequences"],
    },
    provider_blocks=encode.provider_blocks,
    format_settings=["output_config.format.type", "output_format.type"],
    rare_stops=quirks.RARE_STOPS,
    quirks=quirks.QUIRKS,
)
