from ollama import AsyncClient, Client

from swarm_adapters.ollama_chat import OllamaChatGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> OllamaChatGateway:
    headers = {"authorization": f"Bearer {endpoint.api_key}", **endpoint.headers}
    client = Client(endpoint.base_url, headers=headers)
    return OllamaChatGateway(client, endpoint.model, async_client=AsyncClient(endpoint.base_url, headers=headers))


subject = GatewaySubject(name="ollama-chat", dialect="ollama-chat", build=build, retries=0)
