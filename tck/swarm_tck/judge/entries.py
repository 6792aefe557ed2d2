"""Brings an expected and a seen conversation to one form, free of what providers let a client choose."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from pydantic_core import from_json

from swarm_runtime import Message
from swarm_tck.schemas import same_json
from swarm_tck.wire import Item


@dataclass(slots=True)
class Entry:
    """Adjacent texts of one side are one entry. A turn is its text, its calls, and their results in call order."""

    kind: Literal["user", "assistant", "call", "result", "system"]
    texts: list[str] = field(default_factory=list)
    item: Item | None = None
    """For a call or result. None for a result that is missing."""
    message: Message | None = None
    where: str = ""

    @property
    def text(self) -> str:
        return "".join(self.texts)


def entries_of_messages(messages: Iterable[Message]) -> list[Entry]:
    entries: list[Entry] = []
    for message in messages:
        if message.role == "tool":
            item = Item("result", message.content, id=message.call_id, name=message.name, is_error=message.is_error)
            entries.append(Entry("result", [message.content], item, message))
        elif message.role == "user":
            _add_text(entries, Entry("user", [message.text], message=message))
        else:
            for part in message.parts:
                if part.kind == "text":
                    _add_text(entries, Entry("assistant", [part.text], message=message))
            calls = [Item("call", call.arguments, id=call.id, name=call.name) for call in message.calls]
            entries += [Entry("call", [call.text], call, message) for call in calls]
    return entries


def entries_of_items(items: Iterable[Item]) -> list[Entry]:
    entries: list[Entry] = []
    calls: list[Item] = []
    results: list[Item] = []
    for item in items:
        if item.kind == "result":
            results.append(item)
            continue
        if results or (calls and item.kind in ("user", "system")):
            entries += _paired(calls, results)
            calls, results = [], []
        if item.kind == "call":
            calls.append(item)
        elif item.kind != "reasoning":
            _add_text(entries, Entry(item.kind, [item.text], where=item.where))
    return entries + list(_paired(calls, results))


def _add_text(entries: list[Entry], entry: Entry) -> None:
    if not entry.text.strip():
        return  # some providers refuse a blank block, so a client may drop it
    if entries and entries[-1].kind == entry.kind:
        entries[-1].texts += entry.texts
    else:
        entries.append(entry)


def _paired(calls: list[Item], results: list[Item]) -> Iterator[Entry]:
    yield from (Entry("call", [call.text], call, where=call.where) for call in calls)
    for call in calls:
        at = next(
            (at for at, result in enumerate(results) if result.id == call.id or not (result.id and call.id)), None
        )
        result = None if at is None else results.pop(at)
        yield (
            Entry("result", [result.text], result, where=result.where) if result else Entry("result", where=call.where)
        )
    yield from (Entry("result", [result.text], result, where=result.where) for result in results)


def same_texts(wanted: list[str], seen: str) -> bool:
    """Texts that a client has had to merge may have whitespace between them."""
    if len(wanted) == 1:
        return wanted[0] == seen
    return "".join(wanted) == seen or re.fullmatch(r"\s*".join(map(re.escape, wanted)), seen) is not None


def readings(result: Item) -> Iterator[str]:
    """A result's text, and what is inside it if it is a JSON object with one key."""
    yield result.text
    if result.is_json or result.text.startswith("{"):
        value = _parsed(result.text)
        if isinstance(value, dict) and len(value) == 1:
            [value] = value.values()
        elif not result.is_json:
            return
        if isinstance(value, str):
            yield value


def says(result: Item, wanted: str) -> bool:
    """Whether a result holds this text, wrapped or not. JSON text may also go as the value that it spells."""
    if wanted in readings(result):
        return True
    if not result.is_json or (value := _parsed(wanted)) is _NOT_JSON:
        return False
    seen = _parsed(result.text)
    return same_json(value, seen) or (isinstance(seen, dict) and same_json([value], list(seen.values())))


_NOT_JSON = object()


def _parsed(text: str) -> object:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return _NOT_JSON
