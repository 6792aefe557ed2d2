"""Any Pydantic AI model as a gateway, and Pydantic AI tools as a bridge."""

from swarm_adapters.pydantic_ai.gateway import PydanticAIGateway
from swarm_adapters.pydantic_ai.tools import PydanticAITools

__all__ = ["PydanticAIGateway", "PydanticAITools"]
