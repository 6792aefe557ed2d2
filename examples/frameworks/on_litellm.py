"""An agent on a LiteLLM model, with a plain function as its tool. LiteLLM reads the key from the environment."""

from swarm_adapters.litellm import LiteLLMGateway
from swarm_runtime import Agent, Context, Swarm


def lookup(order: int, context: Context) -> str:
    """Give the status of an order."""
    return f"Order {order} of {context.public['user']} has shipped."


model = LiteLLMGateway("openai/gpt-4.1-mini", temperature=0)
swarm = Swarm([Agent("desk", model=model, tools=[lookup])], entry="desk")

if __name__ == "__main__":
    print(swarm.ask("Where is order 17?", context=Context({"user": "Ada"})))
