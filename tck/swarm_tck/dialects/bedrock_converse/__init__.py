"""Amazon Bedrock's Converse and ConverseStream."""

from swarm_tck.dialects.base import Dialect
from swarm_tck.dialects.bedrock_converse import decode, encode

_OPTIONS = [
    ("max_tokens", "maxTokens", "max_tokens"),
    ("temperature", "temperature", "temperature"),
    ("top_p", "topP", "top_p"),
    ("stop", "stopSequences", "stop_sequences"),
]

DIALECT = Dialect(
    name="bedrock-converse",
    path="/model/.+/converse(-stream)?",
    decode=decode,
    encode=encode,
    call_id="tooluse_{:04}",
    stream_type="application/vnd.amazon.eventstream",
    streams_text=False,
    option_paths={
        option: [f"inferenceConfig.{name}", f"additionalModelRequestFields.{claudes_name}"]
        for option, name, claudes_name in _OPTIONS
    },
    provider_blocks=encode.provider_blocks,
    format_settings=["outputConfig.textFormat.type"],
    rare_stops=encode.RARE_STOPS,
    quirks=encode.QUIRKS,
)
