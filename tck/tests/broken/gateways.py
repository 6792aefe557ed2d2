"""Gateways that spoil a request on its way out, or a reply on its way in."""

from dataclasses import replace

from wrapping import Wrapped, around

from broken import register
from swarm_runtime import Stop, Text


def sending(requirement, **where):
    def add(change):
        register(change.__name__, requirement, lambda d: around(d, lambda inner: Wrapped(inner, send=change)), **where)

    return add


def receiving(requirement, **where):
    def add(change):
        register(
            change.__name__, requirement, lambda d: around(d, lambda inner: Wrapped(inner, receive=change)), **where
        )

    return add


def with_results(request, change):
    messages = [replace(m, content=change(m.content)) if m.role == "tool" else m for m in request.messages]
    return replace(request, messages=tuple(messages))


@receiving("ROUTE-01")
def strips_the_answer(reply):
    return reply if reply.calls else replace(reply, parts=(Text(reply.text.strip()),))


@sending("DELEG-03")
def caps_results_at_30000_characters(request):
    return with_results(request, lambda content: content[:30_000])


@receiving("CORRECT-02")
def ignores_the_token_limit_on_calls(reply):
    return replace(reply, stop=Stop.TOOL_CALLS) if reply.calls else reply


@receiving("TOOL-02")
def keeps_one_call_for_each_name(reply):
    last = {call.name: call for call in reply.calls}
    return replace(reply, parts=tuple(part for part in reply.parts if part.kind != "call" or last[part.name] is part))


def _logs_its_key(dialect):
    import logging

    from harness import bundled

    from swarm_tck import GatewaySubject

    def build(endpoint):
        def send(request):
            logging.getLogger("acme").debug("calling with %s", endpoint)
            return request

        return Wrapped(bundled(dialect).build(endpoint), send)

    return GatewaySubject(name="logs", dialect=dialect, build=build)


register("logs_its_key", "SECRET-08", _logs_its_key)
