"""What gateways share, whatever their SDK."""

import re
from hashlib import blake2s
from typing import Protocol

from swarm_runtime import GatewayError, ModelReply, Part, Redactor, Stop, Usage

_LEGAL_ID = re.compile(r"[A-Za-z0-9_-]+")
_TRANSIENT_STATUSES = (408, 409, 429)


class Assembly(Protocol):
    """Builds one reply from the events of its stream."""

    def take(self, event: str) -> str:
        """Read one event, and give the answer text in it."""

    def reply(self) -> ModelReply:
        """Give the whole reply, or raise if the stream stopped short of its end."""


def legal_id(call_id: str, longest: int) -> str:
    """Keep an id that every provider's pattern allows. Hash another, so that a call and its result still agree."""
    if len(call_id) <= longest and _LEGAL_ID.fullmatch(call_id):
        return call_id
    return f"call_{blake2s(call_id.encode(), digest_size=12).hexdigest()}"


def checked_text(value: object) -> str:
    if not isinstance(value, str):
        raise GatewayError(f"the reply holds a value of type {type(value).__name__} where text belongs")
    return value


def checked_reply(parts: tuple[Part, ...], stop: Stop, usage: Usage | None) -> ModelReply:
    """Keep JSON of the wrong type out of a run. Counts that can't be read are not worth losing the reply for."""
    for part in parts:
        for value in (part.id, part.name, part.arguments) if part.kind == "call" else (part.text,):
            checked_text(value)
    try:
        return ModelReply(parts, stop, usage and Usage(int(usage.input_tokens), int(usage.output_tokens)))
    except (TypeError, ValueError, OverflowError):
        return ModelReply(parts, stop)


def is_transient(status: int) -> bool:
    return status in _TRANSIENT_STATUSES or status >= 500


def failure(error: Exception, *keys: object, transient: bool) -> GatewayError:
    """The error to raise for an SDK's. Providers echo a key that they refuse, and SDKs repeat the echo."""
    redactor = Redactor()
    for key in keys:
        redactor.learn({"api key": key})
    told = str(error) if isinstance(error, GatewayError) else f"{type(error).__name__}: {error}"
    scrubbed = GatewayError(redactor.text(told), transient=transient)
    scrubbed.__cause__ = None if isinstance(error, GatewayError) else redactor.error(error)
    return scrubbed
