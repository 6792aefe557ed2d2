"""Compares the conversation in a runtime's request with the reference machine's.

It must be the same, block by block, until the first handoff or correction. A runtime may tell those in its own way,
so from there on only the last reply's results are compared exactly, and the other texts are sought.
"""

from collections.abc import Iterator
from itertools import zip_longest

from swarm_runtime import ToolResult
from swarm_tck.judge import cuts, messages, reasoning, tolerances
from swarm_tck.judge.blocks import Block, blocks_of
from swarm_tck.judge.checks import Check, Place, Quoted
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair, origin_of
from swarm_tck.model.trace import Turn
from swarm_tck.model.wire import WireRequest


def check(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    """Read this with `until_mismatch`."""
    told = pair.turns[at].request.messages
    contents = tolerances.without_cancelled_text(pair, at, tolerances.as_the_client_would_send(pair, request))
    contents = tolerances.without_stand_ins(told, contents)
    if tolerances.tells_calls_as_text(pair, at, request):
        yield from messages.compare_retold(pair, place, at, *messages.new_blocks(told, contents, None))
        return
    if any(message.role != "assistant" and tolerances.is_own_wording(pair, message) for message in told):
        wanted, seen = messages.new_blocks(told, contents, None)
        yield from _last_reply_is_answered(pair, place, at, wanted, seen)
        yield from messages.compare_retold(pair, place, at, wanted, seen)
    else:
        earlier = pair.run.exchanges[at - 1].request if at else None
        before = (pair.turns[at - 1].request.messages, earlier) if earlier else None
        for blocks in zip_longest(*messages.new_blocks(told, contents, before)):
            yield from _compare_block(pair, place, at, *blocks)
        yield place.passed(Kind.MESSAGE)
    yield from reasoning.check(pair, place, at, request)


def _compare_block(pair: RunPair, place: Place, at: int, wanted: Block | None, seen: Block | None) -> Iterator[Check]:
    if wanted and seen and seen.values and wanted.label == seen.label:
        delegated = pair.delegate_result(wanted.result) if wanted.result else None
        if tolerances.is_redacted(delegated.answer if delegated else wanted.text):
            return
        if delegated and seen.result:
            stray = origin_of(pair, at, tolerances.unwrapped(seen.result).replace(delegated.answer, ""))
            if stray:
                yield place.during(stray).failed(Kind.STRAY_TEXT, f"at {seen.where}", "the answer alone", str(seen))
            yield from cuts.check(place, delegated, seen.result, f"at {seen.where}")
            return
        if (wanted.call and wanted.call.name == "delegate") or tolerances.frames_task(pair, at, wanted, seen):
            return
    yield from messages.compare_block(pair, place, at, wanted, seen)


def _last_reply_is_answered(
    pair: RunPair, place: Place, at: int, wanted: list[Block], seen: list[Block]
) -> Iterator[Check]:
    if When.AFTER_INVALID in place.situations:
        yield from _correction(pair, place, at, seen)
    elif place.situations & {When.AFTER_TOOLS, When.AFTER_DELEGATE}:
        count = len(pair.expected.run.tools_after(at - 1)) or 1
        for blocks in zip_longest(wanted[-count:], seen[-count:]):
            yield from _compare_block(pair, place, at, *blocks)


def _correction(pair: RunPair, place: Place, at: int, seen: list[Block]) -> Iterator[Check]:
    """The wording is the runtime's own, but each call must be answered."""
    before, earlier = pair.turns[at - 1], pair.run.exchanges[at - 1].request
    calls = before.reply.calls if before.reply else []
    remark = ""
    if calls and seen and seen[-1].label == "user":  # A runtime may say more after the results.
        seen, remark = seen[:-1], seen[-1].text
    labels = ["result" for _ in calls] or ["user"]
    told = seen[-len(labels) :]
    is_new = not earlier or [each.text for each in seen] != [each.text for each in blocks_of(earlier.contents)]
    is_answered = is_new and [each.label for each in told if each.text.strip()] == labels
    expected = "a result for each call that says what was wrong" if calls else "a user message that says what was wrong"
    last = str(told[-1]) if told else "nothing"
    yield place.check(Kind.CORRECTION, is_answered, "at the end of the conversation", expected, last)
    if refused := _refused_target(before):
        kind, target = refused
        agent, wording = pair.trace.setup.agent(before.agent), told[0].text + remark
        allowed = agent.handoffs if kind == "handoff" else agent.delegates
        is_listed = all(each in wording for each in allowed)
        listing = f"a list of {', '.join(allowed)}"
        yield place.check(Kind.REFUSAL_WORDING, is_listed, f"at {told[0].where}", listing, Quoted(wording))
        yield from _same_as_first_refusal(pair, place, at, kind, told[0].text.replace(target, "TARGET"))


def _same_as_first_refusal(pair: RunPair, place: Place, at: int, kind: str, wording: str) -> Iterator[Check]:
    """Two wordings would tell the model which of two refused targets exists."""
    for turn, exchange in zip(pair.turns[: at - 1], pair.run.exchanges[1:], strict=False):
        refused = _refused_target(turn)
        if refused and refused[0] == kind and turn.agent == pair.turns[at].agent and exchange.request:
            first = exchange.request.each(ToolResult)[-1].value.content.replace(refused[1], "TARGET")
            where = "the correction, beside an earlier one"
            yield place.check(Kind.REFUSAL_WORDING, first == wording, where, Quoted(first), Quoted(wording))
            return


def _refused_target(turn: Turn) -> tuple[str, str] | None:
    """Give the kind of routing and the target, if a turn's only call gave an offered tool a wrong target."""
    if turn.flaws != ("refused_target",) or not turn.reply or len(turn.reply.calls) != 1:
        return None
    call = turn.reply.calls[0]
    kind, target = ("handoff", call.handoff) if call.handoff is not None else ("delegate", call.delegate)
    return (kind, target) if target and any(spec.name == kind for spec in turn.request.tools) else None
