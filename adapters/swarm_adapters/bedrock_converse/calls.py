"""Gives one boto3 call a deadline, and turns its errors into a gateway's.

boto3 has no timeout argument, but it reads `read_timeout` from a request's context, which an event hook can reach.
The hook leaves the client's other calls alone.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from botocore import exceptions
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from swarm_adapters.support import failure, is_transient

# An open stream raises urllib3's errors unwrapped.
_TIMEOUTS = (TimeoutError, exceptions.ReadTimeoutError, exceptions.ConnectTimeoutError, ReadTimeoutError)
_LOST_CONNECTION = (exceptions.ConnectionError, exceptions.HTTPClientError, ProtocolError)
_sending: ContextVar["Call | None"] = ContextVar("sending", default=None)


@dataclass(slots=True)
class Call:
    client: Any
    deadline: float
    keys: list[str] = field(default_factory=list, repr=False)

    def send(self, method: Callable[..., Any], parameters: dict[str, Any]) -> Any:
        token = _sending.set(self)
        try:
            return method(**parameters)
        finally:
            _sending.reset(token)

    def time_left(self) -> float:
        if (seconds := self.deadline - monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def note_keys(self, authorization: str | bytes) -> None:
        """Credentials may rotate, so those to scrub from an error are taken as each attempt leaves."""
        scheme, _, token = (authorization.decode() if isinstance(authorization, bytes) else authorization).partition(
            " "
        )
        if scheme == "Bearer":
            self.keys.append(token)
        elif scheme.startswith("AWS4") and (credentials := self.client._get_credentials()):  # no public way to them
            self.keys += filter(None, (credentials.secret_key, credentials.token))


def install_hooks(client: Any) -> None:
    for operation in ("Converse", "ConverseStream"):
        event = f"before-send.bedrock-runtime.{operation}"
        client.meta.events.register(event, _before_attempt, unique_id=f"{__name__}.{operation}")


def _before_attempt(request: Any, **_: Any) -> None:
    if call := _sending.get():
        request.context["read_timeout"] = call.time_left()
        call.note_keys(request.headers.get("Authorization", ""))


@contextmanager
def guarded(client: Any, timeout: float) -> Iterator[Call]:
    call = Call(client, monotonic() + timeout)
    try:
        yield call
    except _TIMEOUTS:
        raise TimeoutError from None
    except Exception as error:
        scrubbed = failure(error, *call.keys, transient=_is_transient(error))
        raise scrubbed from scrubbed.__cause__


def _is_transient(error: Exception) -> bool:
    if isinstance(error, exceptions.EventStreamError):
        return bool(error.response["Error"]["Code"] != "validationException")
    if isinstance(error, exceptions.ClientError):
        return is_transient(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))
    return isinstance(error, _LOST_CONNECTION) or getattr(error, "transient", False)
