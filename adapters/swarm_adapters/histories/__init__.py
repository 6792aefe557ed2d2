"""Converts between a host's own list of messages and the runtime's history.

`langchain` and `pydantic_ai` are modules of their own here, since they import their frameworks.
"""

from swarm_adapters.histories.anthropic import from_anthropic, to_anthropic
from swarm_adapters.histories.openai import from_openai, to_openai

__all__ = ["from_anthropic", "from_openai", "to_anthropic", "to_openai"]
