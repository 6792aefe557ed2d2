"""OpenAI Chat Completions and compatible servers, on the official `openai` SDK."""

from typing import Any

from swarm_adapters.openai_chat.replies import ChatAccumulator, read_reply
from swarm_adapters.openai_chat.requests import request_body
from swarm_adapters.openai_chat.vendors import vendor_at, vendor_named
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.sse_gateway import SseGateway
from swarm_runtime import FEATURES, ModelReply, ModelRequest


class OpenAIChatGateway(SseGateway):
    """`vendor` names the server, such as "mistral", where a proxy hides it. By default the client's base URL tells."""

    def __init__(self, client: Any, model: str, *, async_client: Any = None, vendor: str = "", **options: Any) -> None:
        super().__init__(client, model, async_client=async_client, **options)
        self._vendor = vendor or vendor_at(str(client.base_url))
        self.features = FEATURES - {"video"} - vendor_named(self._vendor).lacks

    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        body = request_body(request, self._options, stream=stream, vendor=self._vendor, model=self._model)
        create = client.chat.completions.with_raw_response.create
        return create(
            model=self._model, messages=[], stream=stream, extra_body=body, timeout=request.timeout, **self._arguments
        )

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        vendor = vendor_named(self._vendor)
        if vendor.takes_schema == "always" or (vendor.takes_schema == "without tools" and not request.tools):
            return None
        return OutputTool(request, can_force=vendor.can_force)

    def _read(self, body: bytes) -> ModelReply:
        return read_reply(body)

    def _accumulator(self) -> ChatAccumulator:
        return ChatAccumulator()
