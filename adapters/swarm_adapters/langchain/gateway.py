"""A gateway on a LangChain chat model."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from pydantic import SecretStr

from swarm_adapters.bridges.langchain import LangChainBridge
from swarm_adapters.frameworks import FrameworkGateway
from swarm_runtime import InvalidInputError, ModelRequest, ToolCall


class LangChainGateway(FrameworkGateway):
    """LangChain has no timeout for one call. If the model's `invoke` takes one, name it in `timeout_keyword`:
    it is "timeout" for ChatOpenAI and ChatAnthropic. Otherwise a sync call waits as long as the model's own setting.

    A stream that gives no finish reason counts as cut off. For a model that never gives one, set
    `needs_finish_reason=False`.
    """

    def __init__(
        self,
        chat_model: BaseChatModel,
        *,
        timeout_keyword: str = "",
        needs_finish_reason: bool = True,
        features: Collection[str] = (),
    ) -> None:
        if not isinstance(chat_model, BaseChatModel):
            raise InvalidInputError(f"LangChainGateway takes a chat model, not a {type(chat_model).__name__}")
        # Integrations have no common field for the model's name.
        names = [str(getattr(chat_model, field, None) or "") for field in ("model", "model_name", "model_id")]
        name = " ".join(dict.fromkeys(filter(None, names)))
        super().__init__(_Bridge(chat_model, timeout_keyword), name, features, needs_finish_reason=needs_finish_reason)
        self._model = chat_model

    def _keys(self) -> list[object]:
        return [value.get_secret_value() for _, value in self._model if isinstance(value, SecretStr)]


class _Bridge(LangChainBridge):
    """It has the two repairs that need LangChain's own objects."""

    def __init__(self, model: BaseChatModel, timeout_keyword: str) -> None:
        super().__init__(model)
        self._timeout_keyword = timeout_keyword

    def _write(self, request: ModelRequest) -> dict[str, Any]:
        arguments = super()._write(request)
        if self._timeout_keyword:
            arguments["keywords"][self._timeout_keyword] = request.timeout
        return arguments

    def _calls(self, message: AIMessage) -> list[ToolCall]:
        """A chunk's `tool_calls` hold cut-off JSON that LangChain has completed, so read the model's own text."""
        if not isinstance(message, AIMessageChunk):
            return super()._calls(message)
        calls: list[ToolCall] = []
        for raw in message.tool_call_chunks:
            begun = [at for at, call in enumerate(calls) if not raw["id"] or raw["id"] == call.id]
            if begun and raw["index"] is None and not raw["name"]:  # LangChain joins fragments by index alone.
                calls[begun[-1]] = replace(call := calls[begun[-1]], arguments=call.arguments + (raw["args"] or ""))
            else:
                calls.append(ToolCall(raw["id"] or "", raw["name"] or "", raw["args"] or ""))
        return calls
