import httpx2

from swarm_adapters.gemini import GeminiGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> GeminiGateway:
    # Vertex AI takes a key in its express mode, which names no project.
    path = "/v1/publishers/google" if endpoint.provider == "vertex" else "/v1beta"
    base_url, headers = endpoint.base_url.rstrip("/") + path, {"x-goog-api-key": endpoint.api_key, **endpoint.headers}
    client = httpx2.Client(base_url=base_url, headers=headers)
    return GeminiGateway(client, endpoint.model, async_client=httpx2.AsyncClient(base_url=base_url, headers=headers))


subject = GatewaySubject(name="gemini", dialect="gemini", build=build, retries=0)
