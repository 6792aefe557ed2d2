from langchain_groq import ChatGroq

from swarm_tck import GatewaySubject

subject = GatewaySubject(
    name="langchain-groq",
    dialect="openai-chat",
    provider="groq",
    build=lambda endpoint: ChatGroq(model=endpoint.model, base_url=endpoint.base_url, api_key=endpoint.api_key),
)
