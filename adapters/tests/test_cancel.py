"""A cancel from another thread closes the connection of a stream that has stalled."""

import socket
from threading import Thread

import pytest
from harness import bundled

from swarm_runtime import Agent, Swarm, events
from swarm_tck import Endpoint

PATIENCE = 20
OPENING = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic-messages", "gemini", "ollama-chat"])
def test_the_provider_sees_the_connection_close(dialect):
    with socket.create_server(("127.0.0.1", 0)) as server:
        endpoint = Endpoint(f"http://127.0.0.1:{server.getsockname()[1]}", "sk-none", "some-model", dialect)
        stream, told = Swarm([Agent("a", model=bundled(dialect).build(endpoint))], entry="a").stream("Hi"), []
        (reader := Thread(target=lambda: told.extend(stream))).start()
        with server.accept()[0] as connection:
            connection.settimeout(PATIENCE)
            connection.recv(1)
            connection.sendall(OPENING)
            reader.join(0.2)
            stream.cancel()
            while connection.recv(65536):  # This raises if the connection stays open.
                pass
        reader.join(PATIENCE)
    assert isinstance(told[-1], events.RunCancelled)
