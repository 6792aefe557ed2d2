from functools import partial
from pkgutil import resolve_name

from subjects import CHAT, CONVERSE, GEMINI, MESSAGES, OLLAMA, entry


def completion(prefix, path="", **more):
    def build(e):
        settings = {"model": f"{prefix}/{e.model}", "api_base": e.base_url + path, "api_key": e.api_key}
        return partial(resolve_name("litellm:completion"), max_retries=0, **settings, **more)

    return build


SUBJECTS = [
    entry("litellm-openai", CHAT, "openai", completion("openai")),
    entry("litellm-anthropic", MESSAGES, "anthropic", completion("anthropic")),
    entry("litellm-gemini", GEMINI, "google", completion("gemini", "/v1beta")),
    entry("litellm-bedrock", CONVERSE, "bedrock", completion("bedrock/converse", aws_region_name="us-east-1")),
    entry("litellm-ollama", OLLAMA, "ollama", completion("ollama_chat")),
    entry("litellm-cerebras", CHAT, "cerebras", completion("cerebras", "/v1")),
]
