from acme.gateway import AcmeGateway
from swarm_tck import GatewaySubject

subject = GatewaySubject(
    name="acme",
    dialect="openai-chat",
    build=lambda endpoint: AcmeGateway(endpoint.base_url, endpoint.api_key, endpoint.model),
)
