"""Seeks a conversation's texts in a request that may have retold it: each in order, once, and no others."""

import json
from itertools import accumulate

from swarm_runtime import ToolResult, UserMessage
from swarm_runtime.topology import HANDOFF
from swarm_runtime.transcript import NOT_COMPLETED
from swarm_tck.dialect import json_text
from swarm_tck.judge.entries import Entry, readings
from swarm_tck.judge.hearing import Hearing, Verbatim
from swarm_tck.judge.origins import SHORTEST_CANARY, origin_of_stray, requirements_for

_DELEGATE_SAMPLE = 24  # bytes; where a runtime cuts an answer is judged when the answer first arrives


def match(hearing: Hearing, at: int, wanted: list[Entry], seen: list[Entry]) -> bool:
    told = "\n".join([*readings(e.item)][-1] if e.item else e.text for e in seen if e.kind != "call")
    if ids := origin_of_stray(hearing, at, told):
        hearing.find(ids, "in the conversation", "nothing of another conversation", Verbatim(told), at)
        return False
    failures = [call.raises for call in hearing.trial.scenario.calls() if call.raises and call.raises in told]
    if failures and hearing.resumed_under() == ["LIFE-06"]:
        hearing.find("LIFE-06", "in the conversation", "no error text", Verbatim(failures[0]), at)
        return False
    # The results of one batch share a rank, since they may come in any order.
    ranks = accumulate(entry.kind != "result" for entry in wanted)
    ranked = zip(ranks, wanted, strict=True)
    canaries = [(rank, entry, text) for rank, entry in ranked for text in _canaries(hearing, entry)]
    whole = "\n".join(entry.text for entry in wanted if entry.kind != "call")  # one text may hold another
    floor = reached = previous = 0
    for rank, entry, text in canaries:
        spelling = spelling_in(told, text)
        if rank != previous or entry.kind != "result":
            floor = reached
        position, count = told.find(spelling, floor), told.count(spelling)
        if position < 0 or count != whole.count(text):
            problem = "it is out of order" if count == whole.count(text) else f"it is there {count} times"
            expected = f"{text!r:.160}, in order and once"
            hearing.find(requirements_for(hearing, at, entry.message), "in the conversation", expected, problem, at)
            return False
        reached, previous = max(reached, position), rank
    return True


def spelling_in(told: str, text: str) -> str:
    """A runtime that quotes a text escapes it."""
    return next(
        (each for each in (text, repr(text)[1:-1], json_text(text)[1:-1], json.dumps(text)[1:-1]) if each in told), text
    )


def _canaries(hearing: Hearing, entry: Entry) -> list[str]:
    message, texts = entry.message, entry.texts
    if entry.kind == "call":
        return []
    if entry.kind == "user":  # a correction may have been merged with the user's own words
        texts = [text for text in texts if not hearing.is_correction(UserMessage(text))]
    if isinstance(message, ToolResult):
        if message.name == HANDOFF or message.content == NOT_COMPLETED or hearing.is_correction(message):
            return []
        earlier = hearing.earlier_cut(message)
        if answer := hearing.expected.delegate_answers.get(message) or (earlier and earlier[0]):
            sample = answer.encode()[:_DELEGATE_SAMPLE].decode(errors="ignore")
            texts = [sample] if answer != message.content else texts
    return [text for text in texts if len(text) >= SHORTEST_CANARY and "[secret:" not in text]
