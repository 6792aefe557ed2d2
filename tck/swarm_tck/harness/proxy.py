"""Puts the bundled gateway of a proxy's front dialect before the proxy, so that the two are judged as one gateway."""

import socket
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from swarm_runtime.features import declared_features
from swarm_tck._util.errors import KitError
from swarm_tck.model.lacks import Lack
from swarm_tck.subjects.base import Endpoint
from swarm_tck.subjects.conversation import GatewaySubject, ProxySubject
from swarm_tck.subjects.registry import load_subject

# Each provider has its own form of these two, which no other dialect can hold.
_UNTRANSLATABLE = {"provider_tools", "cache"}
_LACKS: dict[str, set[Lack]] = {
    "openai-chat": {"error-results", "reasoning"},
    "openai-responses": {"error-results"},
    "ollama-chat": {"error-results", "reasoning", "usage-details"},
}


def proxy_client(subject: ProxySubject, upstream: Endpoint, started: ExitStack) -> tuple[Any, Endpoint]:
    """Start the proxy, which runs until `started` is closed. Also give the endpoint at which it listens."""
    client = load_subject(subject.front, Path.cwd())
    assert isinstance(client, GatewaySubject)
    front = started.enter_context(subject.start(upstream))
    if not isinstance(front, Endpoint):
        raise KitError(f"`start` must yield the Endpoint at which the proxy listens, not {front!r:.100}")
    gateway: Any = client.build(replace(front, dialect=subject.front, provider="compatible"))
    gateway.features = declared_features(gateway) - _UNTRANSLATABLE
    # How the client calls makes no difference to a proxy, so the plain and the streamed way each run once.
    gateway.acomplete = gateway.astream = None
    return gateway, front


def is_listening(front: Endpoint) -> bool:
    address = urlsplit(front.base_url)
    try:
        socket.create_connection((address.hostname, address.port or socket.getservbyname(address.scheme)), 5).close()
    except OSError:
        return False
    return True


def lacks_of_front(subject: ProxySubject) -> frozenset[Lack]:
    """The timeout is the client's work."""
    return frozenset({"timeout", "feature-list", *_LACKS.get(subject.front, ())})
