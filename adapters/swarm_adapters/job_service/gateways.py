"""A gateway for each dialect. An SDK is imported only when it is named, and its retries are off: the mode retries."""

from collections.abc import Callable

from swarm_adapters.job_service.config import ModelTable
from swarm_runtime.gateway import AsyncGateway, SyncGateway


def _openai(table: ModelTable, key: str | None) -> AsyncGateway:
    from openai import AsyncOpenAI

    from swarm_adapters.openai_chat import OpenAIChatGateway
    from swarm_adapters.openai_responses import OpenAIResponsesGateway

    gateway = OpenAIChatGateway if table.dialect == "openai-chat" else OpenAIResponsesGateway
    return gateway(AsyncOpenAI(base_url=table.base_url, api_key=key, max_retries=0), table.model, **table.options)


def _anthropic(table: ModelTable, key: str | None) -> AsyncGateway:
    from anthropic import AsyncAnthropic

    from swarm_adapters.anthropic_messages import AnthropicMessagesGateway

    client = AsyncAnthropic(base_url=table.base_url, api_key=key, max_retries=0)
    return AnthropicMessagesGateway(client, table.model, **table.options)


def _gemini(table: ModelTable, key: str | None) -> AsyncGateway:
    from google.genai import Client, types

    from swarm_adapters.gemini import GeminiGateway

    http = types.HttpOptions(base_url=table.base_url, retry_options=types.HttpRetryOptions(attempts=1))
    return GeminiGateway(Client(vertexai=False, api_key=key, http_options=http), table.model, **table.options)


def _bedrock(table: ModelTable, key: str | None) -> SyncGateway:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config

    from swarm_adapters.bedrock_converse import BedrockConverseGateway

    config = Config(retries={"max_attempts": 0}, signature_version=UNSIGNED if key else None)
    # boto3 takes an API key from one fixed variable only, so a hook sends it. Placeholders stop the search for others.
    session = boto3.Session("unused", "unused") if key else boto3.Session()
    client = session.client("bedrock-runtime", region_name=table.region, endpoint_url=table.base_url, config=config)
    if key:
        bearer = {"Authorization": f"Bearer {key}"}
        client.meta.events.register("before-call", lambda params, **_: params["headers"].update(bearer))
    return BedrockConverseGateway(client, table.model, **table.options)


def _ollama(table: ModelTable, key: str | None) -> AsyncGateway:
    from ollama import AsyncClient

    from swarm_adapters.ollama_chat import OllamaChatGateway

    client = AsyncClient(table.base_url, headers={"authorization": f"Bearer {key}"} if key else None)
    return OllamaChatGateway(client, table.model, **table.options)


EXTRAS_AND_BUILDERS: dict[str, tuple[str, Callable[[ModelTable, str | None], SyncGateway | AsyncGateway]]] = {
    "openai-chat": ("openai", _openai),
    "openai-responses": ("openai", _openai),
    "anthropic-messages": ("anthropic", _anthropic),
    "gemini": ("gemini", _gemini),
    "bedrock-converse": ("bedrock", _bedrock),
    "ollama-chat": ("ollama", _ollama),
}
