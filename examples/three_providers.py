"""One swarm whose agents are on OpenAI, Anthropic and Gemini. The SDKs read their keys from the environment."""

from anthropic import Anthropic
from google import genai
from openai import OpenAI

from swarm_adapters.anthropic_messages import AnthropicMessagesGateway
from swarm_adapters.gemini import GeminiGateway
from swarm_adapters.openai_responses import OpenAIResponsesGateway
from swarm_runtime import Agent, Swarm


def lookup(order: int) -> str:
    """Give the status of an order."""
    return f"Order {order} arrived broken."


gpt = OpenAIResponsesGateway(OpenAI(), "gpt-5-mini")
claude = AnthropicMessagesGateway(Anthropic(), "claude-sonnet-4-6")
gemini = GeminiGateway(genai.Client(), "gemini-3-flash-preview")

swarm = Swarm(
    [
        Agent("router", model=gpt, instructions="Look the order up, then hand off.", tools=[lookup]),
        Agent("claims", model=claude, description="Decides claims", instructions="Decide, then hand off."),
        Agent("writer", model=gemini, description="Writes to the customer", instructions="Write a kind reply."),
    ],
    entry="router",
    handoffs={"router": ["claims"], "claims": ["writer"]},
)

if __name__ == "__main__":
    print(swarm.ask("What about my order 17?"))
