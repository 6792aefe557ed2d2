"""Any LangChain chat model as a gateway, and LangChain tools as a bridge."""

from swarm_adapters.langchain.gateway import LangChainGateway
from swarm_adapters.langchain.tools import LangChainTools

__all__ = ["LangChainGateway", "LangChainTools"]
