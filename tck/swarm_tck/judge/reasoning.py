"""Checks that a provider gets its own signed reasoning back, in place, and nobody else's."""

from collections.abc import Iterable, Iterator

from swarm_runtime import Message
from swarm_tck.judge.hearing import Hearing
from swarm_tck.oracle import SIGNATURE
from swarm_tck.wire import Item


def check(hearing: Hearing, at: int) -> None:
    dialect, request = hearing.trial.dialect, hearing.record.exchanges[at].request
    assert request
    if dialect.echo == "nothing":
        return
    messages = hearing.turns[at].request.messages
    issued = {item.signature: item for item in _items(messages) if item.signature}
    for item in request.items:
        if item.kind == "reasoning" and item.signature not in (*issued, *dialect.placeholder_signatures, b""):
            requirement = "WIRE-05" if hearing.record.run.history else "WIRE-04"
            hearing.find(requirement, f"at {item.where}", "a signature that the provider issued", "another", at)
            return
    # Providers check the open tool loop only. A runtime may retell what came before a handoff or a correction.
    opening = max((n for n, message in enumerate(messages) if _opens_loop(hearing, message)), default=0)
    seen = dict(_placed(request.items))
    for signature, (wanted, follower) in _placed(_items(messages[opening:])):
        if signature not in seen:
            problem = "it is missing"
        elif dialect.echo == "signature and text" and seen[signature][0].text != wanted.text:
            problem = "its text is changed"
        elif seen[signature][1] != follower:
            problem = f"it comes before {seen[signature][1]}"
        else:
            continue
        hearing.find("WIRE-04", "in the conversation", f"the signed reasoning before {follower}", problem, at)
        return


def _opens_loop(hearing: Hearing, message: Message) -> bool:
    retold = message.role == "tool" and (message.name == "handoff" or message in hearing.expected.corrections)
    return message.role == "user" or (retold and not hearing.exact)


def _items(messages: Iterable[Message]) -> Iterator[Item]:
    for message in messages:
        if message.role != "assistant":
            yield Item("user")
            continue
        for part in message.parts:
            if part.kind == "reasoning":
                yield Item(
                    "reasoning", part.text, signature=bytes.fromhex((part.provider_data or {}).get(SIGNATURE, ""))
                )
            else:
                yield Item("call") if part.kind == "call" else Item("assistant", part.text)


def _placed(items: Iterable[Item]) -> Iterator[tuple[bytes, tuple[Item, str]]]:
    """Give each signature with its block, and a word for its place: what follows it in its turn."""
    waiting: list[Item] = []
    calls = 0
    for item in [*items, Item("user")]:
        if item.kind == "reasoning":
            waiting += [item] * bool(item.signature)
        elif item.kind != "assistant" or item.text.strip():
            calls = calls + 1 if item.kind == "call" else calls if item.kind == "assistant" else 0
            follower = {"call": f"call {calls}", "assistant": "the text"}.get(item.kind, "the end of its turn")
            for order, block in enumerate(reversed(waiting)):
                yield block.signature, (block, f"{order} more of reasoning and {follower}" if order else follower)
            waiting = []
