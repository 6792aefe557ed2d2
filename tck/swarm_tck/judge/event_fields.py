"""Compares a run's events and result field by field, where they have the reference runtime's types."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

import swarm_runtime as runtime
from swarm_runtime import RunError, RunResult, Usage, events
from swarm_tck._util.json_values import json_object
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Quoted
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.trace import RunTrace

Difference: TypeAlias = tuple[str, object, object]

# Ids are made up, and wording is free. A reply's stop and usage are the gateway's, and have their own checks.
_NOT_COMPARED = ("run_id", "time", "call_id", "detail", "stop", "usage")
_KINDS = {".is_error": Kind.ERROR_FLAG, ".delegates": Kind.DELEGATE_ANSWERS, ".stop": Kind.STOP, ".usage": Kind.USAGE}


def check(pair: RunPair) -> Iterator[Check]:
    told, ending = _events(pair.run), _ending(pair.run)
    if not told or not all(isinstance(event, events.Event) for event in told):
        return
    found = [*_differences(pair, "events", _events(pair.expected.run), told)]
    if ending:
        found += [*_differences(pair, "result", _ending(pair.expected.run), ending), *_contradictions(told, ending)]
    for path, expected, seen in found:
        kind = next((each for name, each in _KINDS.items() if name in path), Kind.EVENTS)
        yield pair.place().failed(kind, f"at {path}", Quoted(repr(expected)), Quoted(repr(seen)))


def _events(run: RunTrace) -> list[Any]:
    """How text is split is the gateway's choice."""
    return [each.event for each in run.events if not isinstance(each.event, events.TextDelta | events.PrivateTextDelta)]


def _ending(run: RunTrace) -> RunResult | RunError | None:
    ending = run.outcome.error or run.outcome.result
    return ending if isinstance(ending, RunResult | RunError) else None


def _contradictions(told: list[Any], ending: RunResult | RunError) -> Iterator[Difference]:
    """What the oracle can't know, the events and the result must at least agree on."""
    replies = [event for event in told if isinstance(event, events.ModelReplied)]
    agreed = {"run_id": told[-1].run_id, "usage": sum((each.usage for each in replies if each.usage), Usage())}
    if isinstance(told[-1], events.RunFailed):
        agreed["detail"] = told[-1].detail
    elif isinstance(ending, RunResult) and replies:
        agreed["stop"] = replies[-1].stop
    for name, value in agreed.items():
        if (seen := getattr(ending, name, None)) != value:
            yield f"result.{name}, beside the events", value, seen


def _differences(pair: RunPair, path: str, wanted: Any, seen: Any) -> Iterator[Difference]:
    if isinstance(wanted, list | tuple) and isinstance(seen, list | tuple):
        for at, sides in enumerate(zip(wanted, seen, strict=False)):
            yield from _differences(pair, f"{path}[{at}]", *sides)
        if len(wanted) != len(seen):
            yield f"the length of {path}", len(wanted), len(seen)
    elif type(wanted) is type(seen) and (names := _compared(pair, wanted)):
        for name in names:
            yield from _differences(pair, f"{path}.{name}", _read(wanted, name), _read(seen, name))
    elif wanted != seen and (pair.subject.kind == "gateway" or not tolerances.is_redacted(wanted)):
        yield path, wanted, seen


def _compared(pair: RunPair, value: Any) -> list[str]:
    """Give the attributes that make two such values alike. With none, they must be equal."""
    match value:
        case runtime.AssistantMessage():
            # A gateway need not keep a reply's reasoning. A runtime must keep that of a history.
            is_scripted = any(reply.reasoning for reply in pair.trace.scenario.replies())
            return ["agent", "text", "calls"] if is_scripted else ["agent", "text", "calls", "reasoning"]
        case runtime.ToolCall():
            return ["name", "arguments"]
        case runtime.Context():
            return ["public", "internal"]
        case RunError():
            return ["code", "agent", "current_agent", "history", "context", "delegates"]
        case runtime.UserMessage() | runtime.ToolResult() if tolerances.is_own_wording(pair, value):
            return ["role"]
    return [each.name for each in fields(value) if each.name not in _NOT_COMPARED] if is_dataclass(value) else []


def _read(value: Any, name: str) -> object:
    if name == "reasoning":
        return [part.text for part in value.parts if part.kind == "reasoning" and part.text]
    return json_object(value.arguments) if name == "arguments" else getattr(value, name)
