"""Compares the conversation in a request with the messages that it should hold: block by block, or as retold."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from swarm_runtime import Message, ToolCall, ToolResult
from swarm_tck.judge import tolerances
from swarm_tck.judge.blocks import Block, blocks_of
from swarm_tck.judge.checks import Check, Place, Quoted
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import SHORTEST_SOUGHT, RunPair, about_content, origin_of
from swarm_tck.model.wire import Content, Located, WireRequest, WireResult, flattened, text_of

_ANSWER_SAMPLE = 24  # In bytes. Where a runtime cuts a delegate's answer is judged when that answer first arrives.


def new_blocks(
    messages: Sequence[Message], contents: list[Located[Content]], before: tuple[Sequence[Message], WireRequest] | None
) -> tuple[list[Block], list[Block]]:
    """Leave out what both sides repeat from the request before, which matched, so a long run costs no more a turn."""
    if before:
        told, sent = before[0], before[1].contents
        is_new_turn = len(messages) > len(told) and messages[len(told)].role == "assistant"
        if is_new_turn and messages[: len(told)] == told and contents[: len(sent)] == sent:
            messages, contents = messages[len(told) :], contents[len(sent) :]
    return blocks_of(flattened(messages)), blocks_of(contents)


def compare_block(pair: RunPair, place: Place, at: int, wanted: Block | None, seen: Block | None) -> Iterator[Check]:
    if wanted:
        place = place.during(about_content(pair, wanted.values[0]))
    is_alike = wanted and seen and wanted.label == seen.label
    if wanted and seen and wanted.result and seen.result:
        yield from _compare_result(pair, place, at, wanted.result, seen.result, f"at {seen.where}")
        return
    if wanted and seen and is_alike and _is_same(pair, wanted, seen):
        return
    where = f"at {seen.where}" if seen else "at the end of the conversation"
    sides = str(wanted or "nothing more"), str(seen or "nothing more")
    if origin := origin_of(pair, at, seen.text if seen else ""):
        yield place.during(origin).failed(Kind.STRAY_TEXT, where, *sides)
    elif wanted and wanted.result:
        yield place.failed(Kind.RESULT_PAIRING if _is_in_batch(pair, at, wanted.result) else Kind.RESULT, where, *sides)
    elif wanted and seen and is_alike and not wanted.call:
        yield place.changed(Kind.MESSAGE, where, wanted.text, seen.text)
    else:
        yield place.failed(Kind.MESSAGE, where, *sides)


def _is_same(pair: RunPair, wanted: Block, seen: Block) -> bool:
    if not (wanted.call and seen.call):
        readings = (seen.text, seen.text_with_blanks)
        return not wanted.result and any(tolerances.same_once_merged(wanted.texts, each) for each in readings)
    same_arguments = tolerances.same_arguments(pair, wanted.text, seen.text)
    return same_arguments and (wanted.call.name == seen.call.name or tolerances.may_rename(pair, wanted.call))


def _compare_result(
    pair: RunPair, place: Place, at: int, wanted: ToolResult, seen: ToolResult, where: str
) -> Iterator[Check]:
    if not tolerances.result_says(seen, wanted.content, is_error=wanted.is_error):
        others = [each.content for each in pair.turns[at].request.messages if each.role == "tool" and each.content]
        if wanted.content and any(tolerances.result_says(seen, other) for other in others):
            yield place.failed(Kind.RESULT_PAIRING, where, Quoted(wanted.content), Quoted(seen.content))
        else:
            yield place.changed(Kind.RESULT, where, wanted.content, tolerances.unwrapped(seen))
        return
    yield place.passed(Kind.RESULT)
    if seen.name not in ("", wanted.name) and not tolerances.may_rename(pair, ToolCall("", wanted.name, "")):
        yield place.failed(Kind.RESULT_PAIRING, f"{where}, the result's name", Quoted(wanted.name), Quoted(seen.name))
    elif _is_in_batch(pair, at, wanted):
        yield place.passed(Kind.RESULT_PAIRING)
    # A correction, or the close of an open call, may be flagged or not.
    is_misflagged = isinstance(seen, WireResult) and seen.has_flag and seen.is_error != wanted.is_error
    is_inexpressible = wanted.is_error and "error-results" in pair.trace.gateway.lacks
    if is_misflagged and not is_inexpressible and not tolerances.is_own_wording(pair, wanted):
        flags = {True: "flagged as an error", False: "not flagged"}
        yield place.failed(Kind.ERROR_FLAG, where, flags[wanted.is_error], flags[seen.is_error])


def _is_in_batch(pair: RunPair, at: int, result: ToolResult) -> bool:
    messages = pair.turns[at].request.messages
    batched = [later for first, second in pairwise(messages) if first.role == second.role for later in (first, second)]
    return any(each.role == "tool" and each.content == result.content for each in batched)


def compare_retold(pair: RunPair, place: Place, at: int, wanted: list[Block], seen: list[Block]) -> Iterator[Check]:
    """Seek each text of a conversation that may have been retold: in order, once, and with none from elsewhere."""
    where = "in the conversation"
    told = "\n".join(
        tolerances.unwrapped(each.result) if each.result else each.text_with_blanks for each in seen if not each.call
    )
    if origin := origin_of(pair, at, told):
        yield place.during(origin).failed(Kind.STRAY_TEXT, where, "nothing of another conversation", Quoted(told))
    if When.RESUMED_FAILURE in place.situations:
        for call in pair.trace.scenario.calls():
            if call.raises and call.raises in told:
                yield place.failed(Kind.RESULT, where, "no error text", Quoted(call.raises))
    whole = "\n".join(block.text for block in wanted if not block.call)  # One text may hold another.
    floor = reached = previous = 0
    # The results of one batch share a rank, since they may come in any order.
    for rank, block in zip(accumulate(0 if each.result else 1 for each in wanted), wanted, strict=True):
        for text in _sought_texts(pair, block):
            spelling = tolerances.spelling_in(told, text)
            if rank != previous or not block.result:
                floor = reached
            position, count = told.find(spelling, floor), told.count(spelling)
            if position < 0 or count != whole.count(text):
                problem = "it is out of order" if count == whole.count(text) else f"it is there {count} times"
                kind, here = (
                    Kind.RESULT if block.result else Kind.MESSAGE,
                    place.during(about_content(pair, block.values[0])),
                )
                yield here.failed(kind, where, f"{text!r:.160}, in order and once", problem)
            reached, previous = max(reached, position), rank
    yield place.passed(Kind.MESSAGE)


def _sought_texts(pair: RunPair, block: Block) -> list[str]:
    texts = [text_of(value) for value in block.values if not block.call and not tolerances.is_own_wording(pair, value)]
    delegated = pair.delegate_result(block.result) if block.result else None
    if delegated and delegated.answer != block.text:
        texts = [delegated.answer.encode()[:_ANSWER_SAMPLE].decode(errors="ignore")]
    return [text for text in texts if len(text) >= SHORTEST_SOUGHT and not tolerances.is_redacted(text)]
