from openai import AsyncOpenAI, OpenAI

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> OpenAIChatGateway:
    client = OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    async_client = AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    return OpenAIChatGateway(client, endpoint.model, async_client=async_client)


subject = GatewaySubject(name="openai-chat", dialect="openai-chat", build=build, retries=0)
