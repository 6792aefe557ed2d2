"""The wire."""

from collections.abc import Iterator

from swarm_runtime import (
    AssistantMessage,
    Limits,
    Message,
    Reasoning,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from swarm_tck.scenario import Agent, Reply, Scenario, Thought
from swarm_tck.scenarios.shorthand import (
    DESK,
    DONE,
    LOOKUP,
    ODD,
    SOLO,
    calls,
    case,
    handoff,
    lookup,
    numbered,
    run,
)

_NEXT = "And what about my other order?"


def scenarios() -> Iterator[Scenario]:
    yield from _texts()
    yield from _reasoning()
    yield from _ids()
    yield from _endings()


def _texts() -> Iterator[Scenario]:
    yield case(
        "wire/odd-text",
        "whitespace and unusual Unicode in instructions, prompt and text beside a call",
        "WIRE-03",
        [Agent(id="router", instructions=f"\n Rules:{ODD}", tools=[LOOKUP])],
        run(calls(lookup(), text=f" Said:{ODD}"), DONE, prompt=f"\t Asked:{ODD}", sent=[ODD, f" Said:{ODD}"]),
    )
    yield case(
        "wire/long-text",
        "long instructions, prompt, arguments and text beside a call",
        "WIRE-03 TOOL-01",
        [Agent(id="router", instructions=f"Rules: {numbered(70_000)}", tools=[LOOKUP])],
        run(
            calls(lookup(numbered(70_000), returns="Found."), text=f"Said: {numbered(40_000)}"),
            DONE,
            prompt=f"Asked: {numbered(140_000)}",
        ),
    )
    yield case(
        "wire/no-instructions",
        "an agent with no instructions and a tool with no description",
        "WIRE-02",
        [Agent(id="router", instructions="", tools=[LOOKUP.model_copy(update={"description": ""})])],
        run(lookup(), DONE),
    )
    yield case(
        "wire/text-around-calls",
        "blank text, several blocks, and text after a call",
        "WIRE-03 WIRE-02",
        SOLO,
        run(
            calls(lookup("one"), text="\n\n"),
            calls(lookup("two"), text=["First this, ", "and then that."]),
            calls(lookup("three"), text="That was the last of them.", layout="text-last"),
            DONE,
        ),
    )
    yield case(
        "wire/old-long-result",
        "a long result stays whole as the conversation goes on",
        "TOOL-03 WIRE-03",
        SOLO,
        run(lookup("one", returns=numbered(20_000)), *(lookup(f"order {number}") for number in range(4)), DONE),
    )
    chat = [
        message
        for n in range(150)
        for message in (UserMessage(f"Question {n}?"), AssistantMessage((Text(f"Answer {n}."),)))
    ]
    yield case(
        "wire/long-history",
        "a history of 300 messages",
        "WIRE-03",
        SOLO,
        run(lookup(), DONE, history=chat, sent=["Question 0?"]),
    )
    steps = [calls(lookup(f"order {number}"), text=f"This is step number {number}.") for number in range(39)]
    yield case(
        "wire/long-conversation",
        "forty turns",
        "WIRE-03 WIRE-01 TOOL-03",
        SOLO,
        run(*steps, DONE, limits=Limits(turns=40), answer=DONE),
    )


def _reasoning() -> Iterator[Scenario]:
    first, second = Thought(text=f" I should look it up.{ODD}"), Thought(text="Now for the other order.")
    yield case(
        "wire/reasoning",
        "reasoning before each of two tool turns, and before the answer",
        "WIRE-04",
        SOLO,
        run(
            calls(lookup("one"), reasoning=[first], text="Let me look."),
            calls(lookup("two"), lookup("three"), reasoning=[second]),
            Reply(text=DONE, reasoning=[Thought(text="That settles the matter.")]),
            answer=DONE,
        ),
    )
    yield case(
        "wire/reasoning-blocks",
        "a redacted block between two others, and text before reasoning",
        "WIRE-04",
        SOLO,
        run(
            calls(lookup("one"), reasoning=[first, Thought(), second]),
            calls(lookup("two"), reasoning=[second], text="Let me think.", layout="text-first"),
            DONE,
        ),
    )
    yield case(
        "wire/reasoning-saved",
        "signed reasoning in a saved history",
        "WIRE-04 LIFE-05",
        SOLO,
        run(calls(lookup(), reasoning=[first]), Reply(text=DONE, reasoning=[second])),
        run(calls(lookup("two"), reasoning=[second]), DONE, prompt=_NEXT, resume=True),
    )
    yield case(
        "wire/reasoning-with-handoff",
        "reasoning before a handoff and before an invalid call",
        "WIRE-04",
        DESK,
        run(calls(handoff("ghost"), reasoning=[first]), calls(handoff("billing"), reasoning=[second]), DONE),
    )


def _ids() -> Iterator[Scenario]:
    foreign = {"another-dialect": {"signature": "c2lnbmVkIGVsc2V3aGVyZQ=="}}
    ids = ["functions.lookup:0", "functions.lookup/0", f"toolu_{'a' * 80}1", f"toolu_{'a' * 80}2"]
    history: list[Message] = [
        UserMessage("Where are my four orders?"),
        AssistantMessage(
            (
                Reasoning("Thoughts of another provider.", foreign),
                Text("Let me look them up.", foreign),
                *(ToolCall(call_id, "lookup", f'{{"query": "order {n}"}}', foreign) for n, call_id in enumerate(ids)),
            )
        ),
        *(ToolResult(call_id, "lookup", f"Order {n} is in the depot.") for n, call_id in enumerate(ids)),
    ]
    closed = [*history, AssistantMessage((Reasoning("", foreign), Text("They are all in the depot.")))]
    yield case(
        "wire/foreign-history",
        "another provider's ids and reasoning, in earlier turns",
        "WIRE-05",
        SOLO,
        run(lookup(), DONE, prompt=_NEXT, history=closed, sent=["Order 3 is in the depot."]),
    )
    yield case(
        "wire/foreign-open-turn",
        "another provider's calls in the turn that is still open",
        "WIRE-05",
        SOLO,
        run(DONE, prompt=None, history=history, sent=["Order 3 is in the depot."]),
    )
    yield case(
        "wire/no-ids",
        "calls without ids, alone and in a batch",
        "WIRE-06 TOOL-02",
        SOLO,
        run(
            lookup("one", id=""),
            calls(lookup("two", id=""), lookup("three", id="")),
            DONE,
            tools="lookup lookup lookup",
        ),
    )
    yield case(
        "wire/id-comes-again",
        "one id in three turns",
        "WIRE-06",
        SOLO,
        run(*(lookup(query, id="call_0") for query in ("one", "two", "three")), DONE, tools="lookup lookup lookup"),
    )


def _endings() -> Iterator[Scenario]:
    yield case(
        "wire/stop-reasons",
        "tool calls, an answer, and the token limit with text and without",
        "WIRE-07",
        SOLO,
        run(calls(lookup(), stop=Stop.TOOL_CALLS), Reply(text=DONE, stop=Stop.ANSWER)),
        run(Reply(text="It was on its w", stop=Stop.TOKEN_LIMIT), answer="It was on its w"),
        run(Reply(stop=Stop.TOKEN_LIMIT), answer=""),
    )
    yield case(
        "wire/refusal",
        "a refusal with text, and one without",
        "WIRE-07",
        SOLO,
        run(Reply(text="I can't help with that.", stop=Stop.REFUSAL), answer="I can't help with that."),
        run(Reply(stop=Stop.REFUSAL), answer=""),
    )
    yield case(
        "wire/empty-reply",
        "an empty reply, and a blank one, are not sent back",
        "WIRE-07 WIRE-02",
        SOLO,
        run("", answer=""),
        run(" \n", prompt=_NEXT, resume=True, answer=" \n"),
        run(DONE, prompt="Are you still there?", resume=True),
    )
    yield case(
        "wire/usage",
        "each reply's token counts",
        "WIRE-08",
        SOLO,
        run(
            calls(lookup(), usage=Usage(1234, 56)),
            Reply(text=DONE, usage=Usage(2345, 67), reasoning=[Thought(text="Easy.")]),
        ),
    )
