"""Ollama's own chat API. Its OpenAI-compatible one is `openai-chat`."""

from swarm_tck.dialects.base import Dialect, in_usual_order
from swarm_tck.dialects.ollama_chat import decode, encode

DIALECT = Dialect(
    name="ollama-chat",
    path="/api/chat",
    decode=decode,
    encode=encode,
    arrange=in_usual_order,
    stream_type="application/x-ndjson",
    option_paths={"max_tokens": ["options.num_predict"]}
    | {name: [f"options.{name}"] for name in ("temperature", "top_p", "stop", "seed")},
    places_media=False,
    format_settings=["format"],
    quirks=encode.QUIRKS,
)
