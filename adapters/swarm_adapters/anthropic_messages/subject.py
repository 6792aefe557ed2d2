from anthropic import Anthropic, AsyncAnthropic

from swarm_adapters.anthropic_messages import AnthropicMessagesGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> AnthropicMessagesGateway:
    client = Anthropic(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    async_client = AsyncAnthropic(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    return AnthropicMessagesGateway(client, endpoint.model, async_client=async_client)


subject = GatewaySubject(name="anthropic-messages", dialect="anthropic-messages", build=build, retries=0)
