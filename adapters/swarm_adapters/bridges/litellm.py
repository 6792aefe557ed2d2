"""A bridge to LiteLLM's `completion`, which speaks Chat Completions with fields of its own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import litellm

from swarm_adapters.bridges.chat_function import ChatFunctionBridge
from swarm_adapters.bridges.chat_function.replies import Completion


class LiteLLMBridge(ChatFunctionBridge):
    def __init__(self, function: Callable[..., Any], model: str = "") -> None:
        keywords = function.keywords if isinstance(function, partial) else {}
        twin = None
        if getattr(function, "func", function) in (litellm.completion, litellm.acompletion):
            function, twin = partial(litellm.completion, **keywords), partial(litellm.acompletion, **keywords)
        super().__init__(function, model, twin)
        self.features = {*self.features, "media_in_results"}
        provider = keywords.get("custom_llm_provider") or keywords.get("model", model).partition("/")[0]
        self.data_key = f"litellm:{provider}"

    def _completion(self) -> Completion:
        return _LiteLLMCompletion()


class _LiteLLMCompletion(Completion):
    _own_reason = ""

    def take(self, piece: Any, holder: str) -> str:
        text = super().take(piece, holder)
        # LiteLLM says "stop" for a reason that it doesn't know, and keeps the provider's own word for some.
        for choice in piece.choices[:1]:
            of_choice, of_message = _own_fields(choice), _own_fields(getattr(choice, holder))
            self._own_reason = (
                of_choice.get("native_finish_reason") or of_message.get("stop_reason") or self._own_reason
            )
        self._reason = self._own_reason or self._reason
        return text

    def end(self, stream: Any) -> None:
        super().end(stream)
        # The last chunk says "stop" even if the provider never did.
        told = (
            getattr(stream, name, None) for name in ("received_finish_reason", "intermittent_finish_reason", "is_mock")
        )
        self._has_reason = any(told)
        if self._extras:  # Signed thinking comes in pieces that only LiteLLM knows how to join.
            whole, joined = _LiteLLMCompletion(), litellm.stream_chunk_builder(self.pieces)
            whole.take(joined, "message")
            self._extras = whole._extras

    def _data(self, piece: Any, holder: str) -> dict[str, Any]:
        """LiteLLM moves a refusal aside."""
        data = super()._data(piece, holder)
        for said in (choice[holder] for choice in data["choices"]):
            said["refusal"] = said.get("refusal") or (said.get("provider_specific_fields") or {}).pop("refusal", None)
        return data


def _own_fields(holder: Any) -> dict[str, Any]:
    return getattr(holder, "provider_specific_fields", None) or {}
