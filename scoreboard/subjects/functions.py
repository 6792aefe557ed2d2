from functools import partial

from subjects import CHAT, MESSAGES, entry, made


def any_llm(provider):
    return lambda e: (
        made("any_llm:AnyLLM.create", provider, api_key=e.api_key, api_base=e.base_url, max_retries=0).acompletion
    )


def aisuite(provider):
    def build(e):
        client = made("aisuite:Client", {provider: {"api_key": e.api_key, "base_url": e.base_url, "max_retries": 0}})
        return partial(client.chat.completions.create, model=f"{provider}:{e.model}")

    return build


SUBJECTS = [
    entry("any-llm-openai", CHAT, "openai", any_llm("openai")),
    entry("any-llm-anthropic", MESSAGES, "anthropic", any_llm("anthropic")),
    entry("aisuite-anthropic", MESSAGES, "anthropic", aisuite("anthropic")),
]
