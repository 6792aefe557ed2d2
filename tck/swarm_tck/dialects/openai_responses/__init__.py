"""OpenAI Responses, and the servers that are compatible with it."""

from swarm_tck.dialects.base import Dialect
from swarm_tck.dialects.openai_responses import decode, encode, quirks, state

DIALECT = Dialect(
    name="openai-responses",
    path="/responses",
    decode=decode,
    encode=encode,
    call_id="call_{:04}",
    arrange=encode.arrange,
    recall=state.recall,
    option_paths={"max_tokens": ["max_output_tokens"], "temperature": ["temperature"], "top_p": ["top_p"]},
    provider_blocks=encode.provider_blocks,
    format_settings=["text.format.type"],
    quirks=quirks.QUIRKS,
    rare_stops=quirks.RARE_STOPS,
)
