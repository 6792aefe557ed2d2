"""What the tests of LiteLLM's requests and replies have in common."""

import os

import litellm
import replies

MODELS = {
    "openai": "openai/gpt-4.1-mini",
    "anthropic": "anthropic/claude-sonnet-4-6",
    "gemini": "gemini/gemini-3-flash-preview",
    "bedrock": "bedrock/converse/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "ollama": "ollama_chat/qwen3:8b",
    "cerebras": "cerebras/gpt-oss-120b",
}
HI = {"role": "user", "content": "Hi"}
TOOL = {"type": "function", "function": {"name": "lookup", "parameters": {"type": "object", "properties": {}}}}


def saying(name, text="Hello"):
    return {
        "anthropic": replies.message({"type": "text", "text": text}),
        "gemini": replies.candidate({"text": text}),
        "bedrock": replies.converse({"text": text}),
        "ollama": replies.ollama(content=text),
    }.get(name, replies.chat(content=text))


def tool_use(**fields):
    return {"toolUse": {"toolUseId": "tooluse_1", "name": "lookup", "input": {}, **fields}}


def ask(provider, name, messages=(HI,), **options):
    if not provider.answers:
        provider.answer(saying(name))
    if name == "ollama":  # A look-up of the model that is given no `api_base` would go to Ollama's usual port.
        os.environ["OLLAMA_API_BASE"] = provider.url
    if name == "bedrock":
        options["aws_region_name"] = "us-east-1"
    return litellm.completion(
        MODELS[name], list(messages), api_base=provider.url, api_key=replies.KEY, max_retries=0, **options
    )
