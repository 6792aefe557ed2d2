"""An agent on a LangChain model and tool. The model reads its key from the environment."""

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from swarm_adapters.langchain import LangChainGateway, LangChainTools
from swarm_runtime import Agent, Context, Swarm


@tool
def lookup(order: int, config: RunnableConfig) -> str:
    """Give the status of an order."""
    return f"Order {order} of {config['configurable']['context'].public['user']} has shipped."


model = LangChainGateway(ChatOpenAI(model="gpt-4.1-mini"), timeout_keyword="timeout")
swarm = Swarm([Agent("desk", model=model, tools=[LangChainTools([lookup])])], entry="desk")

if __name__ == "__main__":
    print(swarm.ask("Where is order 17?", context=Context({"user": "Ada"})))
