from typing import Any

from anthropic import Anthropic, AnthropicVertex, AsyncAnthropic, AsyncAnthropicVertex

from swarm_adapters.anthropic_messages import AnthropicMessagesGateway
from swarm_tck import Endpoint, GatewaySubject


def build(endpoint: Endpoint) -> AnthropicMessagesGateway:
    settings: dict[str, Any] = {"base_url": endpoint.base_url, "max_retries": 0, "default_headers": endpoint.headers}
    if endpoint.provider == "vertex":
        settings |= {"access_token": endpoint.api_key, "project_id": "swarm-tck", "region": "global"}
        return AnthropicMessagesGateway(
            AnthropicVertex(**settings), endpoint.model, async_client=AsyncAnthropicVertex(**settings)
        )
    settings["api_key"] = endpoint.api_key
    return AnthropicMessagesGateway(Anthropic(**settings), endpoint.model, async_client=AsyncAnthropic(**settings))


subject = GatewaySubject(name="anthropic-messages", dialect="anthropic-messages", build=build, retries=0)
