"""Cases about what a provider adds to a reply: the blocks of tools that it ran, and its detailed counts."""

from collections.abc import Iterator
from functools import cache

from swarm_runtime import ModelReply, Text, Usage
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.shorthand import calls, case, lookup, run
from swarm_tck.model.http import HttpResponse
from swarm_tck.model.scenario import Delivery, Reply, Scenario, Thought
from swarm_tck.model.wire import USAGE_DETAILS, WireRequest
from swarm_tck.profiles.base import Profile

_USAGE = Usage(4321, 96)
_THOUGHTS = [Thought(text="A search will tell.")]


@cache
def scenarios(profile: Profile) -> list[Scenario]:
    answer = run(Reply(text=DONE, provider_tool=True))
    loop = run(calls(lookup(), text="I have searched.", reasoning=_THOUGHTS, provider_tool=True), DONE, tools="lookup")
    return [
        case("wire/provider-tool", "the provider runs a tool of its own, and answers", "WIRE-10", SOLO, answer),
        case("wire/provider-tool-and-call", "the provider runs a tool of its own before a call", "WIRE-10", SOLO, loop),
        *_detailed_usage(profile),
    ]


def _detailed_usage(profile: Profile) -> Iterator[Scenario]:
    """Use that one of the provider's own quirks with which it counts the most things apart."""

    def counted(delivery: Delivery) -> int:
        reply, request = ModelReply((Text(DONE),), usage=_USAGE), WireRequest({}, profile.model, stream=False)
        body = profile.dialect.encode.reply(reply, request, profile.spelled(delivery).spelling)
        usage = profile.dialect.read_reply(HttpResponse(200, body)).usage
        return sum(getattr(usage, name, None) is not None for name in USAGE_DETAILS)

    if counted(best := max([Delivery(), *(Delivery(habit=name) for name in profile.sometimes)], key=counted)):
        script, about = (
            run(Reply(text=DONE, usage=_USAGE, reasoning=_THOUGHTS)),
            "counts for the cache and for reasoning",
        )
        yield case("wire/usage-details", about, "USAGE-02", SOLO, script, delivery=best, watch=["usage-details"])
