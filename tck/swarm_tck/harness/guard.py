"""Keeps a subject on the machine: during a case, connections to anything but its endpoint are refused.

An audit hook sees every socket of Python's, however it was imported. It can't see native code that has sockets
of its own, such as gRPC or libcurl, nor another process.
"""

import ipaddress
import os
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from swarm_tck.model.http import MEDIA_HOST
from swarm_tck.server.http import SERVER_THREAD

_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_EVENTS = frozenset(_LOOKUPS + _SENDS)

_active: list["Guard"] = []
_left_running: WeakKeyDictionary[threading.Thread, "Guard"] = WeakKeyDictionary()


class Guard:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._allowed = set(allowed)
        self._unreported: list[str] = []
        self._refused: set[str] = set()

    def take_refused(self) -> list[str]:
        """The addresses refused for the first time since the last call."""
        refused, self._unreported = self._unreported, []
        return refused

    @contextmanager
    def watching(self) -> Iterator[None]:
        """A thread that is started meanwhile, such as an exporter's, stays watched for the rest of its life."""
        _install()
        before = set(threading.enumerate())
        # A proxy in the environment would get the requests that are meant for the endpoint.
        bypassed = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]
        original, os.environ["no_proxy"] = os.environ.get("no_proxy"), ",".join(filter(None, bypassed))
        _active.append(self)
        try:
            yield
        finally:
            started = [each for each in threading.enumerate() if each not in before and each.name != SERVER_THREAD]
            _left_running.update(dict.fromkeys(started, self))
            _active.remove(self)
            if original is None:
                os.environ.pop("no_proxy", None)
            else:
                os.environ["no_proxy"] = original

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _LOOKUPS:
            host = os.fsdecode(arguments[0] or "localhost")
            hosts = {_split(each)[0] for each in self._allowed} | {"localhost", socket.gethostname()}
            if host not in hosts and not _is_numeric(host):  # a look-up leaves the machine too
                self._refuse(f"{host}:{arguments[1]}" if arguments[1:] and arguments[1] else host)
        elif isinstance(address := arguments[1], tuple):
            if not any(_is_at(each, *address[:2]) for each in self._allowed):
                self._refuse(f"{address[0]}:{address[1]}")
        elif address is not None and os.fsdecode(address) not in self._allowed:
            self._refuse(os.fsdecode(address))

    def _refuse(self, address: str) -> None:
        """A subject may try to download a case's media, and the judge knows that by the error which follows."""
        if address not in self._refused and not address.startswith(MEDIA_HOST):
            self._refused.add(address)
            self._unreported.append(address)
        raise PermissionError(f"swarm-tck refuses connections to {address} during a case")


def _split(address: str) -> tuple[str, str]:
    host, _, port = address.rpartition(":")
    return (host.strip("[]"), port) if port.isdigit() else (address, "")


def _is_numeric(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False


def _is_at(allowed: str, host: str, port: int) -> bool:
    allowed_host, allowed_port = _split(allowed)
    return allowed_port in ("", str(port)) and (host == allowed_host or host in _addresses_of(allowed_host))


def _addresses_of(host: str) -> set[str]:
    if host == "localhost":
        return {"127.0.0.1", "::1"}
    try:
        return {str(each[4][0]) for each in socket.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return set()


@cache
def _install() -> None:
    """Audit hooks can't be removed, so there is one, and it does nothing between cases."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        guard = _active[-1] if _active else _left_running.get(threading.current_thread())
        if guard:
            guard.check(event, arguments)

    sys.addaudithook(audit)
