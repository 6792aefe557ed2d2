from google.genai import Client, types

from swarm_adapters.gemini import GeminiGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> GeminiGateway:
    # Left unset, the SDK still retries a lost connection on aiohttp.
    options = types.HttpOptions(base_url=endpoint.base_url, retry_options=types.HttpRetryOptions(attempts=1))
    # `vertexai=False` keeps the environment from sending the SDK in search of cloud credentials.
    return GeminiGateway(Client(vertexai=False, api_key=endpoint.api_key, http_options=options), endpoint.model)


subject = GatewaySubject(name="gemini", dialect="gemini", build=build, retries=0)
