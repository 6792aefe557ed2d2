"""Gemini's generateContent, on the Gemini API and on Vertex AI."""

from swarm_tck.dialects.base import Dialect
from swarm_tck.dialects.gemini import decode, encode, protojson, quirks, stops

_OPTIONS = {
    "max_tokens": "maxOutputTokens",
    "temperature": "temperature",
    "top_p": "topP",
    "stop": "stopSequences",
    "seed": "seed",
}

DIALECT = Dialect(
    name="gemini",
    path="(:|%3[Aa])(generateContent|streamGenerateContent)",
    decode=decode,
    encode=encode,
    arrange=encode.arrange,
    reframe_recording=encode.reframe_recording,
    option_paths={option: protojson.spellings("generationConfig", name) for option, name in _OPTIONS.items()},
    provider_blocks=encode.provider_blocks,
    format_settings=protojson.spellings("generationConfig", "responseMimeType"),
    rare_stops=stops.RARE,
    quirks=quirks.QUIRKS,
)
