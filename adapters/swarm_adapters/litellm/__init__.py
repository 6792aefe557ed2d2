"""Any LiteLLM model as a gateway."""

from swarm_adapters.litellm.gateway import LiteLLMGateway

__all__ = ["LiteLLMGateway"]
