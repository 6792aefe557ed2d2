"""Amazon Bedrock's Converse API, on `boto3`."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from swarm_adapters.bedrock_converse.calls import guarded, install_hooks
from swarm_adapters.bedrock_converse.replies import StreamAssembly, read_reply
from swarm_adapters.bedrock_converse.requests import request_parameters
from swarm_runtime import InvalidInputError, ModelReply, ModelRequest


class BedrockConverseGateway:
    """`client` is a boto3 `bedrock-runtime` client. It keeps its part: address, credentials and retries.

    `options` are Converse's own parameters, such as `inferenceConfig={"temperature": 0}`, or
    `additionalModelRequestFields` for thinking. `system` blocks follow the agent's instructions, and a
    `toolConfig` is merged with the agent's tools.
    """

    def __init__(self, client: Any, model: str, **options: Any) -> None:
        if not hasattr(client, "converse_stream"):
            raise InvalidInputError(f"the client must be boto3's bedrock-runtime, not a {type(client).__name__}")
        known = set(client.meta.service_model.operation_model("Converse").input_shape.members) - {"modelId", "messages"}
        if unknown := sorted(set(options) - known):
            raise InvalidInputError(f"Converse has no option {unknown[0]!r}. It has {', '.join(sorted(known))}")
        install_hooks(client)
        self._client, self._model, self._options = client, model, options

    def complete(self, request: ModelRequest) -> ModelReply:
        with guarded(self._client, request.timeout) as call:
            response = call.send(self._client.converse, request_parameters(request, self._model, self._options))
            return read_reply(response, self._model)

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        assembly = StreamAssembly()
        with guarded(self._client, request.timeout) as call:
            response = call.send(self._client.converse_stream, request_parameters(request, self._model, self._options))
            with closing(response["stream"]) as events:
                for event in events:
                    call.time_left()
                    if text := assembly.take(event):
                        yield text
            yield assembly.reply(self._model)
