from subjects import CHAT, MESSAGES, OLLAMA, entry, made, usual


def openai(e):
    return made("llama_index.llms.openai:OpenAI", model=e.model, api_base=e.base_url, api_key=e.api_key, max_retries=0)


def ollama(e):
    headers = {"authorization": f"Bearer {e.api_key}"}
    return made(
        "llama_index.llms.ollama:Ollama", model=e.model, base_url=e.base_url, headers=headers, context_window=32768
    )


SUBJECTS = [
    entry("llama-index-openai", CHAT, "openai", openai),
    entry("llama-index-anthropic", MESSAGES, "anthropic", usual("llama_index.llms.anthropic:Anthropic", max_retries=0)),
    entry("llama-index-ollama", OLLAMA, "ollama", ollama),
]
