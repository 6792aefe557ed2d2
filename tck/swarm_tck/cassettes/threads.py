"""Sorts a cassette's interactions into conversations, which may be mixed up with one another."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import TypeAlias

from swarm_tck.cassettes.decoding import Decoded
from swarm_tck.wire import Item

_Shape: TypeAlias = tuple[tuple[str, str], ...]


def threads(interactions: Iterable[Decoded]) -> list[list[Decoded]]:
    """A request continues an earlier one if it holds that one's conversation and reply, then the next input."""
    found: list[list[Decoded]] = []
    waiting: dict[_Shape, list[list[Decoded]]] = defaultdict(list)
    for each in interactions:
        assert each.request
        assert each.reply
        items = each.request.items
        said = max((at + 1 for at, item in enumerate(items) if item.kind in ("assistant", "call")), default=0)
        candidates = waiting[_shape(items[:said])] if said else []
        if not candidates:
            found.append([])
        candidates.sort(key=partial(_likeness, each))
        thread = candidates.pop() if candidates else found[-1]
        thread.append(each)
        if not each.reply.error and (each.reply.calls or each.reply.text):
            waiting[_shape([*items, *each.reply.parts])].append(thread)
    return found


def _likeness(later: Decoded, thread: list[Decoded]) -> tuple[int, bool]:
    """Tells conversations of one shape apart, by what the later request repeats exactly."""
    earlier = thread[-1]
    assert earlier.request
    assert earlier.reply
    assert later.request
    repeated = _details([*earlier.request.items, *earlier.reply.parts]) & _details(later.request.items)
    return len(repeated), earlier.request.instructions == later.request.instructions


def _details(items: Iterable[Item]) -> set[str]:
    return {detail for item in items for detail in (item.id, item.text) if detail}


def _shape(items: Iterable[Item]) -> _Shape:
    """What any client keeps of a conversation. Clients rewrite ids and arguments, and drop text beside calls."""
    shape: list[tuple[str, str]] = []
    for item in items:
        if item.kind == "assistant":
            shape += [] if shape and shape[-1][0] in ("assistant", "call") else [("assistant", "")]
        elif item.kind != "reasoning":
            shape = shape[:-1] if item.kind == "call" and shape[-1:] == [("assistant", "")] else shape
            shape.append((item.kind, {"user": item.text, "call": item.name}.get(item.kind, "")))
    return tuple(shape)
