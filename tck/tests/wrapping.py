"""Makes subjects that are a bundled gateway with one thing changed, and edits neutral requests and replies."""

import json
from contextlib import aclosing, closing
from dataclasses import replace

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


def with_messages(request, role, **changes):
    """The request with each named field of that role's messages passed through its function."""
    return replace(request, messages=tuple(_altered(m, changes) if m.role == role else m for m in request.messages))


def with_parts(holder, kind, **changes):
    """The same for the parts of a reply or of an assistant's message."""
    return replace(holder, parts=tuple(_altered(p, changes) if p.kind == kind else p for p in holder.parts))


def with_turns(request, change):
    return replace(request, messages=tuple(change(m) if m.role == "assistant" else m for m in request.messages))


def without(holder, is_dropped):
    return replace(holder, parts=tuple(part for part in holder.parts if not is_dropped(part)))


def _altered(value, changes):
    return replace(value, **{name: change(getattr(value, name)) for name, change in changes.items()})


def with_schemas(request, change):
    """The request with `change` applied in place to each schema of its tools, nested ones too."""

    def walk(schema):
        change(schema)
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        for inner in filter(None, [*named, *schema.get("anyOf", ()), schema.get("items")]):
            walk(inner)
        return schema

    copies = [replace(tool, parameters=walk(json.loads(json.dumps(tool.parameters)))) for tool in request.tools]
    return replace(request, tools=tuple(copies))
