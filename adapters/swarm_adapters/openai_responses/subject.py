from openai import AsyncOpenAI, OpenAI

from swarm_adapters.openai_responses import OpenAIResponsesGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> OpenAIResponsesGateway:
    client = OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    async_client = AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    return OpenAIResponsesGateway(client, endpoint.model, async_client=async_client)


subject = GatewaySubject(name="openai-responses", dialect="openai-responses", build=build, retries=0)
