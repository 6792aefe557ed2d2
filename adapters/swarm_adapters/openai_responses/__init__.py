"""OpenAI Responses and compatible servers, on the official `openai` SDK."""

from typing import Any

from swarm_adapters.openai_responses.replies import ResponseAccumulator, read_reply
from swarm_adapters.openai_responses.requests import request_body
from swarm_adapters.sse_gateway import SseGateway
from swarm_runtime import FEATURES, ModelReply, ModelRequest


class OpenAIResponsesGateway(SseGateway):
    """Sends the whole history each time, with `store=False` unless the options say otherwise."""

    features = FEATURES - {"stop", "seed", "audio", "video"}

    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        body = request_body(request, self._model, self._options, stream=stream)
        create = client.responses.with_raw_response.create
        return create(model=self._model, stream=stream, extra_body=body, timeout=request.timeout, **self._arguments)

    def _read(self, body: bytes) -> ModelReply:
        return read_reply(body, self._model)

    def _accumulator(self) -> ResponseAccumulator:
        return ResponseAccumulator(self._model)
