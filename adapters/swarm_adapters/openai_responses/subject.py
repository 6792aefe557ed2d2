from typing import Any

from openai import AsyncOpenAI, OpenAI

from swarm_adapters.openai_responses import OpenAIResponsesGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> OpenAIResponsesGateway:
    # Azure serves OpenAI's own client under this path. The gateway takes an `AzureOpenAI` just as well.
    base_url = f"{endpoint.base_url}/openai/v1" if endpoint.provider == "azure" else endpoint.base_url
    settings: dict[str, Any] = {"api_key": endpoint.api_key, "max_retries": 0, "default_headers": endpoint.headers}
    client, async_client = OpenAI(base_url=base_url, **settings), AsyncOpenAI(base_url=base_url, **settings)
    return OpenAIResponsesGateway(client, endpoint.model, async_client=async_client)


subject = GatewaySubject(name="openai-responses", dialect="openai-responses", build=build, retries=0)
