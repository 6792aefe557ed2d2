"""Brings a conversation to one form, free of the order and the grouping that providers let a client choose."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from swarm_runtime import Reasoning, ToolCall, ToolResult, UserMessage
from swarm_tck.model.wire import Content, Located, SystemMessage, label_of, media_in, text_of


@dataclass(frozen=True, slots=True)
class Block:
    """Texts of one side that come in a row, or one call, or one result. A result that is missing has no values."""

    label: str
    where: str
    values: tuple[Content, ...] = ()

    @property
    def texts(self) -> list[str]:
        """Some providers refuse a blank block, so a client may drop it."""
        texts = [text_of(value) for value in self.values]
        return [text for text in texts if text.strip()] or texts

    @property
    def text_with_blanks(self) -> str:
        return "".join(text_of(value) for value in self.values)

    @property
    def text(self) -> str:
        return "".join(self.texts)

    @property
    def call(self) -> ToolCall | None:
        return next((value for value in self.values if isinstance(value, ToolCall)), None)

    @property
    def result(self) -> ToolResult | None:
        return next((value for value in self.values if isinstance(value, ToolResult)), None)

    def __str__(self) -> str:
        if not self.values:
            return "no result for this call"
        if self.call:
            return f"the call {self.call.name}({self.text:.160})"
        return f"the result {self.text!r:.160}" if self.result else f"the {self.label} text {self.text!r:.160}"


def blocks_of(contents: Iterable[Located[Content]]) -> list[Block]:
    """A model's turn becomes its text, its calls, and their results in the same order. Reasoning is left out."""
    blocks: list[Block] = []
    calls: list[Located[ToolCall]] = []
    results: list[Located[ToolResult]] = []
    for where, value in contents:
        if isinstance(value, ToolResult):
            results.append(Located(where, value))
            continue
        if results or (calls and isinstance(value, UserMessage | SystemMessage)):
            blocks += _paired(calls, results)
            calls, results = [], []
        if isinstance(value, ToolCall):
            calls.append(Located(where, value))
        elif isinstance(value, Reasoning):
            continue
        elif blocks and blocks[-1].label == label_of(value):
            blocks[-1] = replace(blocks[-1], values=(*blocks[-1].values, value))
        else:
            blocks.append(Block(label_of(value), where, (value,)))
    return _without_blank_texts([*blocks, *_paired(calls, results)])


def _without_blank_texts(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        if block.label in ("call", "result"):
            kept.append(block)
        elif kept and kept[-1].label == block.label:  # A blank turn of the other side lay between the two.
            kept[-1] = replace(kept[-1], values=(*kept[-1].values, *block.values))
        elif block.text.strip() or any(map(media_in, block.values)):
            kept.append(block)
    return kept


def _paired(calls: list[Located[ToolCall]], results: list[Located[ToolResult]]) -> Iterator[Block]:
    """Results pair with calls by id, and by position where either has none."""
    yield from (Block("call", where, (call,)) for where, call in calls)
    for where, call in calls:
        result = next((each for each in results if not call.id or each.value.call_id in ("", call.id)), None)
        if result:
            results.remove(result)
            yield Block("result", result.where, (result.value,))
        else:
            yield Block("result", where)
    yield from (Block("result", where, (result,)) for where, result in results)
