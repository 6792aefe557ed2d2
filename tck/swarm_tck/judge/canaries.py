"""Seeks a conversation's texts in a request that may have retold it: each in order, once, and no others."""

from swarm_runtime import ToolResult
from swarm_runtime.topology import HANDOFF
from swarm_runtime.transcript import NOT_COMPLETED
from swarm_tck.dialect import json_text
from swarm_tck.judge.entries import Entry, readings
from swarm_tck.judge.hearing import Hearing, Verbatim
from swarm_tck.judge.origins import SHORTEST_CANARY, origin_of_stray, requirements_for

_DELEGATE_SAMPLE = 24  # where a runtime cuts an answer is judged when the answer first arrives


def match(hearing: Hearing, at: int, wanted: list[Entry], seen: list[Entry]) -> bool:
    told = "\n".join([*readings(e.item)][-1] if e.item else e.text for e in seen if e.kind != "call")
    if ids := origin_of_stray(hearing, at, told):
        hearing.find(ids, "in the conversation", "nothing of another conversation", Verbatim(told), at)
        return False
    failures = [call.raises for call in hearing.trial.scenario.calls() if call.raises and call.raises in told]
    if failures and hearing.resumed_under() == ["LIFE-06"]:
        hearing.find("LIFE-06", "in the conversation", "no error text", Verbatim(failures[0]), at)
        return False
    canaries = [(entry, text) for entry in wanted for text in _canaries(hearing, entry)]
    whole = "\n".join(text for _, text in canaries)
    floor = reached = 0
    previous: Entry | None = None
    for entry, text in canaries:
        # A runtime that quotes an earlier turn as user text escapes it.
        spelling = next((each for each in (text, repr(text)[1:-1], json_text(text)[1:-1]) if each in told), text)
        if not (previous and previous.kind == entry.kind == "result"):  # results of one batch may come in any order
            floor = reached
        position, count = told.find(spelling, floor), told.count(spelling)
        if position < 0 or count != whole.count(text):
            problem = "it is out of order" if count == whole.count(text) else f"it is there {count} times"
            expected = f"{text!r:.160}, in order and once"
            hearing.find(requirements_for(hearing, at, entry.message), "in the conversation", expected, problem, at)
            return False
        reached, previous = max(reached, position), entry
    return True


def _canaries(hearing: Hearing, entry: Entry) -> list[str]:
    message, texts = entry.message, entry.texts
    if entry.kind == "call" or any(message in each.corrections for each in (hearing.expected, *hearing.others)):
        return []
    if isinstance(message, ToolResult):
        if message.name == HANDOFF or message.content == NOT_COMPLETED:
            return []
        if answer := hearing.expected.delegate_answers.get(message):
            texts = [answer[:_DELEGATE_SAMPLE]] if answer != message.content else texts
    return [text for text in texts if len(text) >= SHORTEST_CANARY and "[secret:" not in text]
