"""The gateways on frameworks: a bridge, and the repairs that make it safe with any provider behind it."""

from collections.abc import AsyncGenerator, Callable, Collection, Generator, Iterable
from dataclasses import replace
from typing import Any, TypeGuard

from swarm_adapters.base import BaseGateway, Call
from swarm_adapters.bridges import Bridge, BridgeReply
from swarm_adapters.support import legal_id, read_ahead
from swarm_adapters.thinking import ThinkingBinding, is_current_claude
from swarm_runtime import GatewayError, Message, ModelReply, ModelRequest, Part, Text
from swarm_runtime.features import declared_features, require_features

_LONGEST_ID = 40


class FrameworkGateway(BaseGateway):
    """`features` are the options and media that the model is known to carry. A framework drops others in silence."""

    renames_parameters = True

    def __init__(
        self, bridge: Bridge, model_name: str, features: Collection[str], *, needs_finish_reason: bool = True
    ) -> None:
        self.features = features
        require_features(bridge, declared_features(self))
        bridge.remembers = False  # A turn must go back the same way whether or not its history was saved in between.
        self._bridge, self.model_name, self._needs_finish_reason = bridge, model_name, needs_finish_reason

    def _complete(self, call: Call) -> ModelReply:
        return self._repaired_reply(self._bridge.complete(repaired(call.request)))

    async def _acomplete(self, call: Call) -> ModelReply:
        return self._repaired_reply(await self._bridge.acomplete(repaired(call.request)))

    def _events(self, call: Call) -> Generator[Any, None, None]:
        return self._bridge.stream(repaired(call.request))

    def _aevents(self, call: Call) -> AsyncGenerator[Any, None]:
        return read_ahead(self._bridge.astream(repaired(call.request)))

    def _accumulator(self) -> "_LastReply":
        return _LastReply(self._repaired_reply, needs_finish_reason=self._needs_finish_reason)

    def _repaired_reply(self, reply: ModelReply) -> ModelReply:
        return ModelReply(reply.parts, reply.stop, reply.usage)

    def _binding(self, request: ModelRequest) -> ThinkingBinding | None:
        # An older Claude with a thinking budget needs each block back, and the budget is the framework's to send.
        return ThinkingBinding(self._bridge.data_key) if is_current_claude(self.model_name) else None


class _LastReply:
    """A bridge's stream gives texts, and then the whole reply."""

    def __init__(self, repair: Callable[[ModelReply], ModelReply], *, needs_finish_reason: bool) -> None:
        self._repair, self._needs_finish_reason = repair, needs_finish_reason

    def take(self, event: str | BridgeReply) -> str:
        if isinstance(event, str):
            return event
        self._reply = event
        return ""

    def reply(self) -> ModelReply:
        if self._needs_finish_reason and not self._reply.has_reason:
            raise GatewayError("the reply stopped with no finish reason", transient=True)
        return self._repair(self._reply)


def repaired(request: ModelRequest) -> ModelRequest:
    """Some providers refuse blank instructions, and a turn that says nothing."""
    spoken = [each for each in request.messages if each.role != "assistant" or each.calls or each.text.strip()]
    instructions = request.instructions if request.instructions.strip() else ""
    return replace(request, instructions=instructions, messages=tuple(map(_legal, spoken)))


def _legal(message: Message) -> Message:
    if message.role == "user":
        return message
    if message.role == "tool":
        # Anthropic refuses an error that says nothing.
        content = f"Error.{message.content}" if message.is_error and not message.content.strip() else message.content
        return replace(message, call_id=legal_id(message.call_id, _LONGEST_ID), content=content)
    parts = _without_blank_texts(message.parts)
    legal = [replace(part, id=legal_id(part.id, _LONGEST_ID)) if part.kind == "call" else part for part in parts]
    return replace(message, parts=tuple(legal))


def _without_blank_texts(parts: Iterable[Part]) -> list[Part]:
    """Whitespace next to another text is joined to it, since it may be the space between two words."""
    joined: list[Part] = []
    for part in parts:
        last = joined[-1] if joined else None
        if _is_plain_text(last) and _is_plain_text(part) and not (last.text.strip() and part.text.strip()):
            joined[-1] = Text(last.text + part.text)
        else:
            joined.append(part)
    return [part for part in joined if not _is_plain_text(part) or part.text.strip()]


def _is_plain_text(part: Part | None) -> TypeGuard[Text]:
    return isinstance(part, Text) and not part.provider_data
