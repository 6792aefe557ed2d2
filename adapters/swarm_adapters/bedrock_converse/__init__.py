"""Amazon Bedrock's Converse API, on `boto3`."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from swarm_adapters.base import BaseGateway, Call
from swarm_adapters.bedrock_converse.calls import Deadline, install_hooks
from swarm_adapters.bedrock_converse.replies import StreamAccumulator, read_reply
from swarm_adapters.bedrock_converse.requests import request_parameters, thinking_binding
from swarm_adapters.bedrock_converse.settings import can_force, settings_for
from swarm_adapters.claude import version_of
from swarm_adapters.output_schemas import claude_schema
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.thinking import ThinkingBinding
from swarm_runtime import FEATURES, InvalidInputError, ModelReply, ModelRequest


class BedrockConverseGateway(BaseGateway):
    """`client` is a boto3 `bedrock-runtime` client. It keeps its part: address, credentials and retries.

    `options` are Converse's own parameters, such as `inferenceConfig={"temperature": 0}`, or
    `additionalModelRequestFields` for thinking. `system` blocks follow the agent's instructions, and a
    `toolConfig` is merged with the agent's tools.
    """

    features = FEATURES - {"seed"}
    renames_parameters = True

    def __init__(self, client: Any, model: str, **options: Any) -> None:
        if not hasattr(client, "converse_stream"):
            raise InvalidInputError(f"the client must be boto3's bedrock-runtime, not a {type(client).__name__}")
        known = set(client.meta.service_model.operation_model("Converse").input_shape.members) - {"modelId", "messages"}
        if unknown := sorted(set(options) - known):
            raise InvalidInputError(f"Converse has no option {unknown[0]!r}. It has {', '.join(sorted(known))}")
        install_hooks(client)
        self._client, self._model, self._options = client, model, options
        self.model_name = model
        self._offer_only(sync=True, asynchronous=False)

    def _complete(self, call: Call) -> ModelReply:
        return read_reply(Deadline(call).send(self._client.converse, self._parameters(call)), self._model)

    def _events(self, call: Call) -> Generator[Any, None, None]:
        deadline = Deadline(call)
        with closing(deadline.send(self._client.converse_stream, self._parameters(call))["stream"]) as events:
            for event in events:
                deadline.time_left()
                yield event

    def _accumulator(self) -> StreamAccumulator:
        return StreamAccumulator(self._model)

    def _binding(self, request: ModelRequest) -> ThinkingBinding:
        return thinking_binding(request, self._model, self._options)

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        # Bedrock withholds structured output from the later Claudes, and each other vendor's differs.
        if version_of(self._model) in ((4, 5), (4, 6)) and claude_schema(request.options.output_schema or {}):
            return None
        settings = settings_for(self._options, replace(request.options, output_schema=None), self._model)
        return OutputTool(request, can_force=can_force(self._model, settings))

    def _parameters(self, call: Call) -> dict[str, Any]:
        return request_parameters(call.request, self._model, self._options)
