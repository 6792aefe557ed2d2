"""Makes subjects that are a bundled gateway with one thing changed."""

from contextlib import aclosing, closing

from harness import bundled

from swarm_runtime import ModelReply
from swarm_tck import GatewaySubject


class Wrapped:
    """Passes each request through `send`, and each reply through `receive`, in all the ways that `inner` has."""

    def __init__(self, inner, send=lambda request: request, receive=lambda reply: reply):
        self.inner, self.send, self.receive = inner, send, receive
        for name in ("complete", "acomplete", "stream", "astream"):
            if not getattr(inner, name, None):
                setattr(self, name, None)

    def complete(self, request):
        return self.receive(self.inner.complete(self.send(request)))

    async def acomplete(self, request):
        return self.receive(await self.inner.acomplete(self.send(request)))

    def stream(self, request):
        with closing(self.inner.stream(self.send(request))) as pieces:
            for piece in pieces:
                yield self.receive(piece) if isinstance(piece, ModelReply) else piece

    async def astream(self, request):
        async with aclosing(self.inner.astream(self.send(request))) as pieces:
            async for piece in pieces:
                yield self.receive(piece) if isinstance(piece, ModelReply) else piece


def around(dialect, wrap):
    """A subject whose gateway is `wrap(the dialect's bundled gateway)`."""
    return GatewaySubject(
        name="wrapped", dialect=dialect, build=lambda endpoint: wrap(bundled(dialect).build(endpoint)), retries=0
    )
