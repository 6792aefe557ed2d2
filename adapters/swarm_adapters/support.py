"""What gateways share, whatever their SDK."""

import re
from hashlib import blake2s
from typing import Protocol

from swarm_runtime import GatewayError, ModelReply, Redactor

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
