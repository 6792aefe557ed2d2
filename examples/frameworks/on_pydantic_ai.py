"""An agent on a Pydantic AI model and tool. The model reads its key from the environment."""

from pydantic_ai import RunContext

from swarm_adapters.pydantic_ai import PydanticAIGateway, PydanticAITools
from swarm_runtime import Agent, Context, Swarm


def lookup(ctx: RunContext[Context], order: int) -> str:
    """Give the status of an order."""
    return f"Order {order} of {ctx.deps.public['user']} has shipped."


model = PydanticAIGateway("openai-chat:gpt-4.1-mini")
swarm = Swarm([Agent("desk", model=model, tools=[PydanticAITools([lookup])])], entry="desk")

if __name__ == "__main__":
    print(swarm.ask("Where is order 17?", context=Context({"user": "Ada"})))
