"""Anthropic Messages and compatible servers, on the official `anthropic` SDK."""

from typing import Any

import anthropic

from swarm_adapters.anthropic_messages.replies import MessageAssembly, read_reply
from swarm_adapters.anthropic_messages.requests import request_body
from swarm_adapters.sse_gateway import SseGateway
from swarm_runtime import ModelReply, ModelRequest


class AnthropicMessagesGateway(SseGateway):
    """`max_tokens` is 8,192 more than the thinking budget, unless it is among the options."""

    timeout_error = anthropic.APITimeoutError
    connection_error = anthropic.APIConnectionError

    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        body = request_body(request, self._options)
        return client.messages.with_raw_response.create(
            model=self._model,
            max_tokens=body["max_tokens"],
            messages=[],
            stream=stream,
            extra_body=body,
            timeout=request.timeout,
        )

    def _read(self, body: bytes) -> ModelReply:
        return read_reply(body)

    def _assembly(self) -> MessageAssembly:
        return MessageAssembly()
