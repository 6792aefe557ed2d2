"""Shows a cassette as a conversation, with the provider rules that it breaks and the credentials that it leaks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from swarm_runtime import Redactor
from swarm_tck.cassettes.credentials import leaks
from swarm_tck.cassettes.decoding import Decoded, decode
from swarm_tck.cassettes.files import ORIGIN_HEADER
from swarm_tck.dialect import json_object
from swarm_tck.wire import Item, WireReply
from swarm_tck.wording import short


def _inspected(path: Path) -> Iterator[tuple[Decoded, list[str], Redactor]]:
    """A credential found anywhere in the file is hidden everywhere in what is shown of it."""
    decoded = list(decode(path))
    found = [leaks(each.interaction) for each in decoded]
    redactor = Redactor()
    for token in {token for each in found for token in each}:
        redactor.learn({"credential": token})
    for each, leaked in zip(decoded, found, strict=True):
        yield each, [f"{token[:4]}... in {where}" for token, where in leaked.items()], redactor


def as_data(path: Path) -> Iterator[dict[str, Any]]:
    for each, leaked, redactor in _inspected(path):
        reply = each.reply or WireReply()
        parsed = [json_object(call.text) for call in reply.calls]
        yield redactor.value(
            {
                "file": str(path),
                "index": each.index,
                "dialect": each.dialect and each.dialect.name,
                "status": each.interaction.response.status,
                "origin": each.interaction.response.headers.get(ORIGIN_HEADER),
                "text": reply.text,
                "tool_calls": [
                    {"id": call.id, "name": call.name, "arguments": call.text if arguments is None else arguments}
                    for call, arguments in zip(reply.calls, parsed, strict=True)
                ],
                "error": reply.error or None,
                "violations": [
                    {"requirement": breach.rule.requirement, "rule": breach.rule.text, "where": breach.where}
                    for breach in each.breaches
                ],
                "leaks": leaked,
                "passed_over": each.beyond or None,
            }
        )


def as_text(path: Path) -> Iterator[str]:
    yield short(str(path))
    told: list[tuple[str, str]] = []
    setting: list[tuple[str, str]] = []
    for each, leaked, redactor in _inspected(path):
        request, response = each.interaction.request, each.interaction.response
        origin = f" ({response.headers[ORIGIN_HEADER]})" if ORIGIN_HEADER in response.headers else ""
        name = each.dialect.name if each.dialect else "other traffic"
        yield short(
            redactor.text(f"#{each.index} {name}: {request.host}{request.path}, HTTP {response.status}{origin}")
        )
        # A request repeats the setting and the conversation so far, which have been shown.
        earlier, setting = setting, list(_setting(each))
        lines = [_line(item) for item in each.request.items if item.kind != "reasoning"] if each.request else []
        goes_on = lines[: len(told)] == told
        new = [line for line in setting if line not in earlier or not goes_on] + lines[len(told) * goes_on :]
        answer = [_line(part) for part in each.reply.parts] if each.reply else []
        told = lines + [line for line in answer if line[0] != "reasoning"]
        notes = [("ERROR", each.reply.error)] if each.reply and each.reply.error else []
        notes += [("BREAKS", f"{b.rule.requirement} at {b.where}: {b.rule.text}") for b in each.breaches]
        notes += [("LEAK", leak) for leak in leaked] + [("passed over", each.beyond)] * bool(
            each.dialect and each.beyond
        )
        yield from (f"  {label:<12}{short(redactor.text(text))}" for label, text in new + answer + notes)


def _setting(each: Decoded) -> Iterator[tuple[str, str]]:
    if request := each.request:
        yield from [("system", request.instructions)] * bool(request.instructions)
        yield from [("tools", ", ".join(tool.name for tool in request.tools))] * bool(request.tools)


def _line(item: Item) -> tuple[str, str]:
    if item.kind == "call":
        arguments = json_object(item.text)
        return "call", f"{item.name}({item.text if arguments is None else arguments})"
    return item.kind, item.text or "(signed)" * bool(item.signature)
