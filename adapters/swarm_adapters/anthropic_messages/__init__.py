"""Anthropic Messages and compatible servers, on the official `anthropic` SDK."""

from collections.abc import Mapping
from typing import Any

from swarm_adapters import claude
from swarm_adapters.anthropic_messages.replies import MessageAccumulator, read_reply
from swarm_adapters.anthropic_messages.requests import request_body, thinking_binding
from swarm_adapters.output_schemas import claude_schema
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.sse_gateway import SseGateway
from swarm_adapters.thinking import ThinkingBinding
from swarm_runtime import FEATURES, ModelReply, ModelRequest


class AnthropicMessagesGateway(SseGateway):
    """Unless it is among the options, `max_tokens` leaves room for an answer after the model's thinking."""

    features = FEATURES - {"seed", "audio", "video"}
    renames_parameters = True
    sdk_arguments = ("betas", "user_profile_id", "workspace_id")

    def _send(self, client: Any, request: ModelRequest, *, stream: bool) -> Any:
        body = request_body(request, self._options, self._model)
        return client.messages.with_raw_response.create(
            model=self._model,
            max_tokens=body["max_tokens"],
            messages=[],
            stream=stream,
            extra_body=body,
            timeout=request.timeout,
            **_with_betas_as_header(self._arguments, client.default_headers),
        )

    def _binding(self, request: ModelRequest) -> ThinkingBinding | None:
        if "deepseek" in self._model.lower():  # It binds nothing, and refuses a tool turn without its thinking.
            return None
        return thinking_binding(self._model, claude.settings_for(self._model, self._options, request.options))

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        version = claude.version_of(self._model)
        if version and version >= (4, 5) and claude_schema(request.options.output_schema or {}):
            return None
        settings = claude.settings_for(self._model, self._options, request.options)
        return OutputTool(request, can_force=bool(version) and claude.can_force(self._model, settings))

    def _read(self, body: bytes) -> ModelReply:
        return read_reply(body)

    def _accumulator(self) -> MessageAccumulator:
        return MessageAccumulator()


def _with_betas_as_header(arguments: dict[str, Any], default_headers: Mapping[str, Any]) -> dict[str, Any]:
    """A request's header replaces the client's, so it must repeat the betas that the client asks for."""
    arguments = dict(arguments)
    if betas := arguments.pop("betas", None):
        wanted = [betas] if isinstance(betas, str) else list(betas)
        headers = dict(arguments.get("extra_headers", {}))
        for name, value in [*default_headers.items(), *headers.items()]:
            if name.lower() == "anthropic-beta" and isinstance(value, str):
                wanted.append(value)
                headers.pop(name, None)
        arguments["extra_headers"] = headers | {"anthropic-beta": ",".join(wanted)}
    return arguments
