"""Names the requirement behind a difference in a conversation, from where the text at fault came from."""

from collections.abc import Iterable, Iterator

from swarm_runtime import Message
from swarm_runtime.review import Flaw
from swarm_runtime.topology import DELEGATE, HANDOFF
from swarm_runtime.transcript import NOT_COMPLETED
from swarm_tck.judge.hearing import Hearing
from swarm_tck.oracle import Turn
from swarm_tck.trial import AGENT_MARKER

SHORTEST_CANARY = 12  # shorter texts turn up in a framework's own wording by chance


def requirements_for(hearing: Hearing, at: int, message: Message | None) -> list[str]:
    """For an expected message that is missing or changed, or None where the request has one too many."""
    before = hearing.turns[at - 1] if at else None
    if before is None:
        around = hearing.resumed_under() or ["LIFE-07"] * (message is None and bool(hearing.others))
    else:
        around = {"handoff": ["ROUTE-05"], "delegate": ["DELEG-01"]}.get(before.effect, [])
    if around and not hearing.exact:
        return around
    if message is None or message.role != "tool":
        return [*around, "CORRECT-01" if hearing.is_correction(message) else "WIRE-03"]
    if corrected := hearing.expected.corrections.get(message):
        return [*around, "CORRECT-01", *["CORRECT-08"] * (Flaw.REFUSED_TARGET in corrected.flaws)]
    if message.content == NOT_COMPLETED:
        return ["LIFE-06"]
    own = {DELEGATE: "DELEG-02", HANDOFF: "ROUTE-05"}.get(message.name, "TOOL-05" if message.is_error else "TOOL-03")
    return [*around, own]


def origin_of_stray(hearing: Hearing, at: int, text: str) -> list[str]:
    """For text that belongs to some other conversation than this request's. Empty if it doesn't."""
    turn = hearing.turns[at]
    own = "\n".join(texts_of([turn]))

    def holds(texts: Iterable[str]) -> bool:
        return any(len(each) >= SHORTEST_CANARY and each in text and each not in own for each in texts)

    inner = [other for other in hearing.turns if other.depth > turn.depth]
    if holds(thought.text for other in inner if other.reply for thought in other.reply.reasoning):
        return ["DELEG-02", "WIRE-04"]
    if holds(thought.text for reply in hearing.trial.scenario.replies() for thought in reply.reasoning):
        return ["WIRE-04"]
    if holds(texts_of(inner)):
        return ["DELEG-02"]
    if set(AGENT_MARKER.findall(text)) - set(AGENT_MARKER.findall(turn.request.instructions)):
        return ["ROUTE-04"]
    if turn.depth and holds(texts_of(hearing.turns[:at])):
        return ["DELEG-01"]
    from_another_case = "[case " in text and hearing.trial.token not in text
    return ["LIFE-07"] * (from_another_case or holds(texts_of(t for other in hearing.others for t in other.turns)))


def texts_of(turns: Iterable[Turn]) -> Iterator[str]:
    messages = {id(message): message for turn in turns for message in turn.request.messages}
    for message in messages.values():
        yield message.content if message.role == "tool" else message.text
        if message.role == "assistant":
            yield from (call.arguments for call in message.calls)
