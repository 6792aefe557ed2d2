"""Decides whether a reply's calls may run, and words the corrections when they may not."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic_core import from_json

from swarm_runtime.messages import ToolCall
from swarm_runtime.tools import LEGAL_NAME, ArgumentError
from swarm_runtime.topology import DELEGATE, HANDOFF, Offer


class Flaw(StrEnum):
    """The kinds of invalid model output."""

    UNKNOWN_TOOL = "unknown_tool"
    REFUSED_TARGET = "refused_target"
    BROKEN_ARGUMENTS = "broken_arguments"
    WRONG_ARGUMENTS = "wrong_arguments"
    BLANK_TASK = "blank_task"
    NOT_ALONE = "not_alone"
    REPEATED_ID = "repeated_id"
    CUT_OFF = "cut_off"
    MALFORMED = "malformed"
    REFUSED_ANSWER = "refused_answer"
    WRONG_OUTPUT = "wrong_output"


@dataclass(frozen=True, slots=True)
class Problem:
    flaw: Flaw
    message: str


NOT_RUN = "Not run, because another call in the same reply was invalid. Call it again if you still need it."
CUT_OFF = Problem(Flaw.CUT_OFF, "Not run: the reply was cut off by the token limit. Make a shorter call.")
CUT_OFF_OUTPUT = Problem(Flaw.CUT_OFF, "Your answer was cut off by the token limit. Answer again, more briefly.")
MALFORMED = Problem(Flaw.MALFORMED, "Your last reply held a malformed tool call. Make the call again, or answer.")
_BROKEN = Problem(Flaw.BROKEN_ARGUMENTS, "Not run: the arguments must be one complete JSON object.")
_TOO_DEEP = Problem(Flaw.BROKEN_ARGUMENTS, "Not run: the arguments nest deeper than the limit of 200 levels.")
_REPEATED = Problem(Flaw.REPEATED_ID, "Not run: two calls in the reply had the same id.")
_BLANK_TASK = Problem(Flaw.BLANK_TASK, "Not run: `task` must be text that says what to do.")


def parse_arguments(text: str) -> dict[str, Any] | None:
    """Give the JSON object that the text holds. No text at all is how providers say "no arguments"."""
    try:
        value = from_json(text or "{}", allow_inf_nan=False)
    except (ValueError, TypeError):
        return None
    return value if isinstance(value, dict) else None


def legal_name(name: str) -> str:
    return name if LEGAL_NAME.fullmatch(name) else f"_{re.sub(r'[^A-Za-z0-9_-]', '_', name)}"[:64]


def review(calls: list[ToolCall], offer: Offer) -> list[dict[str, Any] | Problem]:
    """Give for each call its arguments, as its tool takes them, or what is wrong with it."""
    if len(calls) == 1:
        return [_review_call(calls[0], offer, alone=True)]
    ids = Counter(call.id for call in calls if call.id)
    return [_REPEATED if ids[call.id] > 1 else _review_call(call, offer, alone=False) for call in calls]


def _review_call(call: ToolCall, offer: Offer, *, alone: bool) -> dict[str, Any] | Problem:
    if call.name not in offer.tools and call.name not in offer.targets:
        flaw = Flaw.REFUSED_TARGET if call.name in (HANDOFF, DELEGATE) else Flaw.UNKNOWN_TOOL
        names = ", ".join(spec.name for spec in offer.specs) or "none"
        return Problem(flaw, f"Not run: you have no such tool. Your tools: {names}.")
    arguments = parse_arguments(call.arguments)
    if arguments is None:
        return _why_broken(call.arguments)
    if call.name in offer.targets:
        return _review_routing(call.name, arguments, offer.targets[call.name], alone=alone) or arguments
    try:
        return offer.tools[call.name][0].parse(arguments)
    except ArgumentError as error:
        return Problem(Flaw.WRONG_ARGUMENTS, f"Not run: the arguments don't fit the tool's schema. {error}")


def _why_broken(text: str) -> Problem:
    try:
        from_json(text)
    except (ValueError, TypeError) as error:
        return _TOO_DEEP if str(error).startswith("recursion limit exceeded") else _BROKEN
    return _BROKEN


def _review_routing(kind: str, arguments: dict[str, Any], targets: tuple[str, ...], *, alone: bool) -> Problem | None:
    if arguments.get("target") not in targets:
        # One wording for an unknown agent and a forbidden one, so the model can't probe the swarm.
        return Problem(Flaw.REFUSED_TARGET, f"Not run: `target` must be one of: {', '.join(targets)}.")
    keys = ["target", "task"] if kind == DELEGATE else ["target"]
    if kind == DELEGATE and not (isinstance(task := arguments.get("task"), str) and task.strip()):
        return _BLANK_TASK
    if len(arguments) > len(keys):
        return Problem(Flaw.WRONG_ARGUMENTS, f"Not run: `{kind}` takes {' and '.join(keys)}, and nothing else.")
    if not alone:
        return Problem(Flaw.NOT_ALONE, f"Not run: `{kind}` must be the only call in its reply.")
    return None
