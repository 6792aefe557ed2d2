"""A bundled gateway with all its features, and with each step of a call open to change.

It is correct as it stands. Override a step in a subclass. The bundled gateway talks to a loopback relay, which lets
`body` change each request and passes it on to the kit.
"""

import http.client
import json
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

from harness import bundled

from swarm_runtime import ModelReply
from swarm_tck import GatewaySubject
from swarm_tck.server.http import Listener, Transmission


class Featured:
    """It has two ways of calling: `complete` and `stream`. `self.asked` is the request of the call under way."""

    def __init__(self, endpoint, relay_port):
        self.dialect, self.model, self.endpoint = endpoint.dialect, endpoint.model, endpoint
        relayed = f"http://127.0.0.1:{relay_port}{urlsplit(endpoint.base_url).path}"
        self.inner = bundled(self.dialect).build(replace(endpoint, base_url=relayed))
        self.features = self.inner.features
        self.asked, self.streaming = None, False

    def request(self, request):
        """Give the ModelRequest that the bundled gateway gets."""
        return request

    def body(self, body):
        """Change the request's JSON in place."""

    def response(self, data):
        """Give the bytes that the bundled gateway gets for these of the provider's."""
        return data

    def reply(self, reply):
        return reply

    def complete(self, request):
        self.asked, self.streaming = request, False
        return self.reply(self.inner.complete(self.request(request)))

    def stream(self, request):
        self.asked, self.streaming = request, True
        with closing(self.inner.stream(self.request(request))) as pieces:
            for piece in pieces:
                yield self.reply(piece) if isinstance(piece, ModelReply) else piece

    def relay(self, request):
        self.body(body := json.loads(request.body))
        headers = {name: value for name, value in request.headers.items() if name not in ("content-length", "host")}
        if self.dialect == "bedrock-converse":  # A changed body breaks the signature.
            headers["authorization"] = f"Bearer {self.endpoint.api_key}"
        with closing(http.client.HTTPConnection(urlsplit(self.endpoint.base_url).netloc)) as connection:
            connection.request("POST", request.target, json.dumps(body), headers | {"accept-encoding": "identity"})
            response = connection.getresponse()
            kind = {"content-type": response.headers["content-type"]}
            return Transmission(response.status, kind, [self.response(response.read())])


_current = []
_relay = []


def subject_of(kind, provider=None, model=None):
    """The relay reads each reply whole, so judge it only on `FEATURE_CASES`. Subjects take turns at one relay."""

    def build(endpoint):
        if not _relay:
            _relay.append(Listener(lambda request: _current[0].relay(request)))
        _current[:] = [kind(endpoint, _relay[0].port)]
        return _current[0]

    declared = {"name": "featured", "provider": provider, "model": model, "retries": 0}
    return lambda dialect: GatewaySubject(dialect=dialect, build=build, allow=["127.0.0.1"], **declared)


def changed(**steps):
    """A kind of Featured with these functions for steps. Each takes the gateway first."""
    return type("Changed", (Featured,), steps)


FEATURE_CASES = ("option/*", "output/*", "media/*", "wire/provider-tool*", "wire/usage*")
