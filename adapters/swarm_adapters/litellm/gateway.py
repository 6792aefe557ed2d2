"""A gateway on LiteLLM."""

import os
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from swarm_adapters.frameworks import FrameworkGateway
from swarm_runtime import ModelReply

_KEY_NAMES = ("api_key", "secret_access_key", "session_token", "ad_token", "bearer_token_bedrock")


class LiteLLMGateway(FrameworkGateway):
    """`model` is LiteLLM's name for it, such as "anthropic/claude-sonnet-4-5". `options` go to `completion`."""

    def __init__(self, model: str, *, features: Collection[str] = (), **options: Any) -> None:
        # These are not at the top, since importing LiteLLM takes seconds and may fetch a price list.
        import litellm

        from swarm_adapters.bridges.litellm import LiteLLMBridge

        super().__init__(LiteLLMBridge(partial(litellm.completion, model=model, **options)), model, features)
        self._litellm, self._options = litellm, options

    def _repaired_reply(self, reply: ModelReply) -> ModelReply:
        """LiteLLM estimates the reasoning tokens where the provider doesn't count them, and doesn't say so."""
        return ModelReply(reply.parts, reply.stop, reply.usage and replace(reply.usage, reasoning_tokens=None))

    def _keys(self) -> list[object]:
        settings = [*self._options.items(), *os.environ.items(), ("api_key", self._litellm.api_key)]
        return [value for name, value in settings if name.lower().endswith(_KEY_NAMES)]
