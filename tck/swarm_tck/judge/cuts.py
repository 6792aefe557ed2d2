"""Checks a delegate's answer as its parent got it. It uses none of the runtime's code, and allows any marker."""

import re
from collections.abc import Iterator

from swarm_runtime import ToolResult
from swarm_tck._util.text import same_start
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Place, Quoted
from swarm_tck.judge.kinds import Kind
from swarm_tck.model.trace import DelegateResult

_SAMPLE = 16
_MARKER_OPENERS = " \n.…[(<"


def check(place: Place, wanted: DelegateResult, result: ToolResult, where: str) -> Iterator[Check]:
    answer, seen = wanted.answer, tolerances.unwrapped(result)
    if not wanted.is_whole:
        is_marked = result.is_error or seen.strip() not in answer
        yield place.check(Kind.INCOMPLETE_MARK, is_marked, where, "the answer, marked as incomplete", Quoted(seen))
    elif len(answer.encode()) > wanted.limit:
        yield place.check(Kind.DELEGATE_ANSWER, seen, where, "the start of the answer, and a marker", "nothing")
        yield from _check_cut(place, answer, seen, wanted.limit, where)
    elif tolerances.result_says(result, answer):
        yield from (place.passed(Kind.DELEGATE_ANSWER), place.passed(Kind.FITTING_ANSWER))
        if result.is_error:
            yield place.failed(Kind.ERROR_FLAG, where, "not flagged", "flagged as an error")
    else:
        is_related = answer.strip()[:_SAMPLE] in seen or answer.strip()[-_SAMPLE:] in seen
        yield place.changed(Kind.FITTING_ANSWER if is_related else Kind.DELEGATE_ANSWER, where, answer, seen)


def _check_cut(place: Place, answer: str, seen: str, limit: int, where: str) -> Iterator[Check]:
    kept, size, end = answer[: same_start(answer, seen)], len(seen.encode(errors="replace")), Quoted(seen[-80:])
    marker = seen[len(kept) :]
    if kept in (answer, ""):
        yield place.failed(Kind.CUT_LENGTH, where, f"the start of the answer, cut to {limit} bytes", end)
    if not marker.strip():
        yield place.failed(Kind.CUT_MARK, where, "a marker after the cut", end)
    splits_a_character = re.match(r"\ufffd|\\x|[\ud800-\udfff]", marker)
    yield place.check(Kind.CUT_MARK, not splits_a_character, where, "a cut between two characters", end)
    half = marker[: len(marker) // 2]
    is_marked_twice = marker == half + half and half != "."
    keeps_the_end = len(answer) - len(kept) > _SAMPLE and answer[-_SAMPLE:] in marker
    if is_marked_twice or keeps_the_end:
        yield place.failed(Kind.CUT_LENGTH, where, "the start of the answer, and one marker", end)
    # The marker's first characters may happen to match the answer's next ones.
    following = max(len(answer[at].encode()) for at in (len(kept), len(kept.rstrip(_MARKER_OPENERS))))
    expected = f"the longest prefix that fits {limit} bytes with its marker; this has {size}"
    yield place.check(Kind.CUT_LENGTH, limit - following < size <= limit, where, expected, end)
