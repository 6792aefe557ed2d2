"""Corners that cut across the areas. Most were found by mutation testing."""

from collections.abc import Iterator

from swarm_runtime import AssistantMessage, Limits, Message, Stop, ToolCall, ToolResult, Usage, UserMessage
from swarm_tck.scenario import Agent, Call, Effects, Failure, Reply, Scenario, Values, Way
from swarm_tck.scenarios.secret import CONTEXT, SECRET
from swarm_tck.scenarios.shorthand import DESK, DONE, SOLO, calls, case, delegate, handoff, lookup, run

# What these cases test does not depend on the way of calling, and each way costs time.
_TWO_WAYS: list[Way] = ["sync", "async-stream"]


def scenarios() -> Iterator[Scenario]:
    yield case("edge/one-character", "an answer of one character", "ROUTE-01", SOLO, run("0", answer="0"))
    yield from _replies()
    yield from _secrets()
    yield from _histories()
    yield from _lifecycle()


def _replies() -> Iterator[Scenario]:
    yield case(
        "edge/no-tokens",
        "a reply that counts no tokens",
        "WIRE-08",
        SOLO,
        run(Reply(text=DONE, usage=Usage(0, 0))),
        ways=_TWO_WAYS,
    )
    yield case(
        "edge/id-like-a-made-one",
        "a call without an id follows one whose id looks made up",
        "WIRE-06 WIRE-01",
        SOLO,
        run(calls(lookup("one", id="call00002"), lookup("two", id="")), DONE, tools="lookup lookup"),
        ways=_TWO_WAYS,
    )
    yield case(
        "edge/batch-cut-off",
        "the token limit cuts the second of two calls",
        "CORRECT-03 CORRECT-02 CORRECT-01",
        SOLO,
        run(calls(lookup("one"), lookup("tw"), stop=Stop.TOKEN_LIMIT), DONE, tools=""),
        ways=_TWO_WAYS,
    )


def _secrets() -> Iterator[Scenario]:
    yield case(
        "edge/ends-like-a-secret",
        "a streamed answer ends with the first letters of a secret",
        "STREAM-05",
        SOLO,
        run(f"Ask the {SECRET[:6]}", context=CONTEXT, answer=f"Ask the {SECRET[:6]}"),
        ways=["stream"],
    )
    token = "pg-4b7e19c0d3a6f852"
    yield case(
        "edge/secret-in-a-call",
        "the model writes a secret as a tool's name, and beside other text in arguments",
        "SECRET-07",
        SOLO,
        run(
            calls(Call(tool=token), Call(tool="lookup", arguments={"caf\u00e9": token})),
            DONE,
            context=Values(secrets={"token": token}),
            never_sent=[token],
        ),
        ways=_TWO_WAYS,
    )
    quoting = Values(internal={"address": f"db://app:{token}@orders"}, secrets={"token": token})
    yield case(
        "edge/value-quotes-a-secret",
        "a delegate's instructions name a value that quotes a secret",
        "SECRET-07",
        [Agent(id="router", delegates=["scout"]), Agent(id="scout", instructions="Connect to {address} first.")],
        run(delegate(), "Connected.", DONE, context=quoting, never_sent=[token]),
        ways=_TWO_WAYS,
    )


def _histories() -> Iterator[Scenario]:
    def turn(*ids: str) -> list[Message]:
        batch = [ToolCall(call_id, "lookup", f'{{"query": "order {n}"}}') for n, call_id in enumerate(ids)]
        return [UserMessage("Where are my orders?"), AssistantMessage(tuple(batch))]

    too_long = "a" * 41
    yield case(
        "edge/id-just-too-long",
        "a history with a call id of 41 characters",
        "WIRE-05",
        SOLO,
        run(DONE, history=[*turn(too_long), ToolResult(too_long, "lookup", "In the depot.")]),
        ways=_TWO_WAYS,
    )
    yield case(
        "edge/saved-in-mid-batch",
        "a history in which only the second of two calls has a result",
        "LIFE-06 WIRE-01",
        SOLO,
        run(
            DONE,
            history=[*turn("call_1", "call_2"), ToolResult("call_2", "lookup", "In the depot.")],
            sent=["In the depot."],
        ),
        ways=_TWO_WAYS,
    )


def _lifecycle() -> Iterator[Scenario]:
    hooked = [agent.model_copy(update={"on_enter": Effects(), "on_exit": Effects()}) for agent in DESK]
    yield case(
        "edge/hooks-on-cancel",
        "a cancel inside a delegate exits both agents",
        "LIFE-04",
        hooked,
        run(delegate(), DONE, cancel=True, code="cancelled"),
        ways=["async"],
    )
    yield case(
        "edge/resume-failed-target",
        "the agent that took over fails, and speaks in the next run",
        "LIFE-06 ROUTE-03",
        DESK,
        run(handoff("billing"), Reply(failure=Failure()), code="model_failed"),
        run(DONE, prompt="Please try again.", resume=True, speakers="billing"),
        ways=_TWO_WAYS,
    )
    yield case(
        "edge/no-delegation",
        "a depth limit of 0",
        "DELEG-07",
        [Agent(id="router", delegates=["scout"]), Agent(id="scout")],
        run(delegate(), DONE, limits=Limits(delegate_depth=0), speakers="router router"),
        ways=_TWO_WAYS,
    )
