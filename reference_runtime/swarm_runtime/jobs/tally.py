"""Takes from a run's events what its record keeps."""

from typing import Any

from swarm_runtime import events
from swarm_runtime.gateway import Stop, Usage
from swarm_runtime.jobs.queue import ToolUse
from swarm_runtime.limits import cut_to_fit

_ARGUMENT_BYTES = 1000
_MOST_CALLS = 100


class Tally:
    """An event sink. Events hold no secret, so the record holds none."""

    def __init__(self) -> None:
        self.model: str | None = None
        self._stop: Stop | None = None
        self._usage: Usage | None = None
        self._calls: list[ToolUse] = []

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ModelReplied):
            self._stop = event.stop
            if event.usage:
                self._usage = event.usage + (self._usage or Usage())
        elif isinstance(event, events.ToolStarted):
            arguments = cut_to_fit(event.call.arguments, _ARGUMENT_BYTES)
            self._calls.append(ToolUse(name=event.call.name, arguments=arguments))
        elif isinstance(event, events.ToolFinished):
            self._calls[-1] = self._calls[-1].model_copy(update={"is_error": event.result.is_error})

    def fields(self) -> dict[str, Any]:
        usage = self._usage
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens} if usage else {}
        return {"model": self.model, "stop": self._stop, "tool_calls": self._calls[:_MOST_CALLS], **tokens}
