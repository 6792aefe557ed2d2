"""The four ways of calling, written once. A gateway says only how to send a request and how to read what comes back."""

import sys
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Generator, Iterator
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from swarm_adapters.failures import stop_behind, translated_errors
from swarm_adapters.options import without_unusable
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.parameter_names import ParameterNames
from swarm_adapters.support import Accumulator
from swarm_adapters.thinking import ThinkingBinding
from swarm_runtime import ModelReply, ModelRequest, Text
from swarm_runtime.features import needed_features, require_features


@dataclass(slots=True)
class Call:
    request: ModelRequest
    """The request after the repairs that its provider needs."""
    secrets: list[object] = field(repr=False)
    """Credentials to scrub from an error. A gateway adds those that it learns while it sends."""
    holds_text: bool = False
    """The answer will come as a call, so streamed text may be no part of it."""
    texts: list[str] = field(default_factory=list)
    reply: ModelReply = field(init=False)


class BaseGateway(ABC):
    features: Collection[str] = frozenset()
    model_name = ""
    """The model that it asks for, as the record of a job's run names it."""
    renames_parameters: ClassVar[bool] = False
    """Its provider may refuse some names in a tool's schema, so those get stand-ins."""
    needs_key: ClassVar[bool] = True
    """Its provider asks for a credential, so one is sent even if the gateway can't see it."""

    def complete(self, request: ModelRequest) -> ModelReply:
        with self._calling(request) as call:
            call.reply = self._complete(call)
        return call.reply

    async def acomplete(self, request: ModelRequest) -> ModelReply:
        with self._calling(request) as call:
            call.reply = await self._acomplete(call)
        return call.reply

    def stream(self, request: ModelRequest) -> Iterator[str | ModelReply]:
        accumulator = self._accumulator()
        with self._calling(request) as call, closing(self._events(call)) as events:
            for event in events:
                if text := accumulator.take(event):
                    call.texts.append(text)
                    if not call.holds_text:
                        yield text
            call.reply = accumulator.reply()
        if call.holds_text and call.reply.text:
            yield call.reply.text
        yield call.reply

    async def astream(self, request: ModelRequest) -> AsyncIterator[str | ModelReply]:
        accumulator = self._accumulator()
        with self._calling(request) as call:
            async with aclosing(self._aevents(call)) as events:
                async for event in events:
                    if text := accumulator.take(event):
                        call.texts.append(text)
                        if not call.holds_text:
                            yield text
            call.reply = accumulator.reply()
        if call.holds_text and call.reply.text:
            yield call.reply.text
        yield call.reply

    @abstractmethod
    def _complete(self, call: Call) -> ModelReply: ...

    @abstractmethod
    def _events(self, call: Call) -> Generator[Any, None, None]:
        """Send the request and yield each event of its stream. Closing the generator must close the connection."""

    @abstractmethod
    def _accumulator(self) -> Accumulator: ...

    async def _acomplete(self, call: Call) -> ModelReply:
        raise TypeError(f"{type(self).__name__} has no async client")

    def _aevents(self, call: Call) -> AsyncGenerator[Any, None]:
        raise TypeError(f"{type(self).__name__} has no async client")

    def _keys(self) -> list[object]:
        """Give the credentials that are known before a request is sent."""
        return []

    def _binding(self, request: ModelRequest) -> ThinkingBinding | None:
        """Say how the model binds its thinking to what came before, if it does."""
        return None

    def _output_tool(self, request: ModelRequest) -> OutputTool | None:
        """Give the tool that stands in for this request's output schema, if the provider can't take that itself."""
        return None

    def _offer_only(self, *, sync: bool, asynchronous: bool) -> None:
        """The runtime takes a method that is None for absent."""
        if not sync:
            vars(self).update(complete=None, stream=None)
        if not asynchronous:
            vars(self).update(acomplete=None, astream=None)

    @contextmanager
    def _calling(self, request: ModelRequest) -> Iterator[Call]:
        """Repair the request, translate any error, and undo the repairs on the reply."""
        unrelated = sys.exception()  # The caller may be handling an earlier call's error.
        with translated_errors(self._keys, self.model_name, needs_key=self.needs_key) as secrets:
            require_features(self, needed_features(request))
            request = without_unusable(request)
            output = None if request.options.output_schema is None else self._output_tool(request)
            request = output.request if output else request
            names = ParameterNames(request) if self.renames_parameters else None
            renamed = names.request if names else request
            binding = self._binding(renamed)
            call = Call(binding.without_stale(renamed) if binding else renamed, secrets, holds_text=bool(output))
            try:
                yield call
            except Exception as error:
                if (stop := stop_behind(error, unrelated)) is None:
                    raise
                call.reply = ModelReply((Text("".join(call.texts)),) if call.texts else (), stop)
            if binding:
                call.reply = binding.marked(call.reply, renamed)
            if names:
                call.reply = names.restored(call.reply)
            if output:
                call.reply = output.answered(call.reply)
