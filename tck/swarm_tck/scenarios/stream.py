"""Streaming."""

from collections.abc import Iterator

from swarm_runtime import Usage
from swarm_tck.dialect import Dialect
from swarm_tck.scenario import STREAMED_WAYS, Call, Delivery, Failure, Reply, Scenario, Thought
from swarm_tck.scenarios.shorthand import (
    DESK,
    DONE,
    SOLO,
    calls,
    case,
    delegate,
    handoff,
    lookup,
    numbered,
    run,
)

_WIDE = 'Gr\u00fc\u00dfe \u65e5\u672c \U0001f4e6 "q" \\ \u2028\u2029\u0085 end\n'


def scenarios() -> Iterator[Scenario]:
    yield case(
        "stream/whole-run",
        "text, calls, a delegate and a handoff, then a second run",
        "STREAM-01 STREAM-05",
        DESK,
        run(
            calls(lookup(), text="Let me look that up.", reasoning=[Thought(text="The user wants an order.")]),
            delegate(),
            "The parcel is at the depot.",
            calls(handoff("billing"), text="Over to billing."),
            DONE,
        ),
        run("You are welcome.", prompt="Thank you very much.", resume=True),
        ways=list(STREAMED_WAYS),
    )
    yield case(
        "stream/repeated-pieces",
        "pieces of text that are equal, or only whitespace",
        "STREAM-01",
        SOLO,
        run("ha ha ha ha ", answer="ha ha ha ha "),
        run("Yes      and", answer="Yes      and"),
        ways=list(STREAMED_WAYS),
    )
    yield from _transport()
    yield from _failures()
    yield case(
        "stream/as-it-arrives",
        "the stream waits until its first text is delivered",
        "STREAM-05",
        DESK,
        run(
            calls(handoff("billing"), text="Over to billing.", awaits_reader=True), Reply(text=DONE, awaits_reader=True)
        ),
        ways=list(STREAMED_WAYS),
    )
    yield case(
        "stream/cancel",
        "a cancel in mid-answer closes the connection",
        "STREAM-06",
        SOLO,
        run(DONE, cancel=True, code="cancelled"),
        ways=list(STREAMED_WAYS),
    )


def _transport() -> Iterator[Scenario]:
    script = run(calls(lookup(_WIDE), text=_WIDE), _WIDE, answer=_WIDE, tools="lookup")
    yield case(
        "stream/split",
        "bytes split inside characters, escapes and events",
        "STREAM-02",
        SOLO,
        script,
        delivery=Delivery(split=90),
    )
    yield case(
        "stream/delayed",
        "a pause after each event",
        "STREAM-02",
        SOLO,
        run(_WIDE, answer=_WIDE),
        delivery=Delivery(split=200, pause=0.002),
        ways=list(STREAMED_WAYS),
    )
    yield case(
        "stream/gzip", "gzip, for a client that accepts it", "STREAM-02", SOLO, script, delivery=Delivery(gzip=True)
    )
    long = numbered(200_000)
    yield case(
        "stream/large-events",
        "events of 100,000 bytes",
        "STREAM-02 ROUTE-01",
        SOLO,
        run(long, answer=long),
        delivery=Delivery(split=30_000),
    )
    batch = calls(
        lookup("the first order"), Call(tool="ping", arguments=""), lookup("the third order"), text="All at once."
    )
    for name, delivery in (("calls-in-turn", Delivery()), ("calls-interleaved", Delivery(interleave=True))):
        yield case(
            f"stream/{name}",
            f"fragments of three {name.replace('-', ' ')}",
            "STREAM-03",
            SOLO,
            run(batch, DONE, tools="lookup ping lookup"),
            delivery=delivery,
            ways=list(STREAMED_WAYS),
        )


def _failures() -> Iterator[Scenario]:
    calling = [lookup()]
    broken = {
        "cut-in-text": ("the stream stops after its first text", Reply(text=DONE, failure=Failure(kind="cut"))),
        "cut-before-end": ("all text comes, but not the end", Reply(text=DONE, failure=Failure(kind="cut-late"))),
        "cut-after-call": (
            "a whole call comes, but not the end",
            Reply(calls=calling, failure=Failure(kind="cut-late")),
        ),
        "dropped": ("the connection breaks inside an event", Reply(text=DONE, failure=Failure(kind="drop"))),
        "error-after-200": ("an error event follows some text", Reply(text=DONE, failure=Failure(kind="error"))),
    }
    for name, (about, reply) in broken.items():
        yield case(
            f"stream/{name}",
            about,
            "STREAM-04",
            SOLO,
            run(reply, code="model_failed", tools=""),
            ways=list(STREAMED_WAYS),
        )
    yield case(
        "stream/dropped-once",
        "a retry after a broken stream must not repeat text",
        "STREAM-04",
        SOLO,
        run(Reply(text=DONE, failure=Failure(kind="drop", once=True))),
        ways=list(STREAMED_WAYS),
    )


def habits(dialect: Dialect) -> Iterator[Scenario]:
    usage = Usage(1234, 56)
    script = run(
        calls(lookup("order 1"), lookup("order 2"), text="Let me look."), Reply(text=DONE, usage=usage), answer=DONE
    )
    for habit, about in dialect.habits.items():
        yield case(f"stream/habit-{habit}", about, "STREAM-07", SOLO, script, delivery=Delivery(habit=habit))
