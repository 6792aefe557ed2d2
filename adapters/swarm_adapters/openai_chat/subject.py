from typing import Any

from openai import AsyncAzureOpenAI, AsyncOpenAI, AzureOpenAI, OpenAI

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_tck import Endpoint, GatewaySubject

# These vendors' own SDKs add a prefix to the base URL, which OpenAI's SDK must be given.
_PREFIXES = {"cerebras": "/v1", "groq": "/openai/v1", "mistral": "/v1"}


def build(endpoint: Endpoint) -> OpenAIChatGateway:
    settings: dict[str, Any] = {"api_key": endpoint.api_key, "max_retries": 0, "default_headers": endpoint.headers}
    if endpoint.provider == "azure":
        settings |= {"azure_endpoint": endpoint.base_url, "api_version": "2024-10-21"}
        azure, async_azure = AzureOpenAI(**settings), AsyncAzureOpenAI(**settings)
        return OpenAIChatGateway(azure, endpoint.model, async_client=async_azure, vendor="azure")
    settings["base_url"] = endpoint.base_url + _PREFIXES.get(endpoint.provider, "")
    client, async_client = OpenAI(**settings), AsyncOpenAI(**settings)
    return OpenAIChatGateway(client, endpoint.model, async_client=async_client, vendor=endpoint.provider)


subject = GatewaySubject(name="openai-chat", dialect="openai-chat", build=build, retries=0)
