"""Makes a failing scenario small, by leaving out one part of its file after another."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from swarm_runtime import InvalidInputError
from swarm_tck.model.scenario import Reply, Scenario
from swarm_tck.oracle import expect
from swarm_tck.profiles.base import Profile

_PLAIN_WORD = "Hi"
_FREE_TEXTS = {"text", "returns", "task", "prompt", "instructions", "description", "content"}
_CLOSING = Reply(text="That is the whole answer.")
_NEVER_LEFT_OUT = {"watch", "needs", "ways", "type", "items", "anyOf", "enum", "properties"}


def fitted(scenario: Scenario, profile: Profile) -> Scenario | None:
    """Give each run just the replies that the reference asks for. None if the reference refuses the swarm."""
    runs = [
        run.model_copy(
            update={"replies": run.replies + [_CLOSING] * (run.limits.delegate_depth + run.limits.corrections + 1)}
        )
        for run in scenario.runs
    ]
    scenario = scenario.model_copy(update={"runs": runs})
    try:
        expectations = expect(scenario, profile)
    except InvalidInputError:
        return None
    for run, expected in zip(runs, expectations, strict=False):
        del run.replies[len(expected.turns) :]
    return scenario


def shrink(scenario: Scenario, profile: Profile, still_fails: Callable[[Scenario], bool], most_tries: int) -> Scenario:
    """The budget is a count and not a time, so that each run gives the same result."""
    tried: set[str] = set()

    def accepted(data: Any) -> Scenario | None:
        try:
            candidate = fitted(Scenario.model_validate(data), profile)
        except (ValidationError, InvalidInputError):
            return None
        if candidate is None or (key := candidate.model_dump_json()) in tried or _size(candidate) >= _size(scenario):
            return None
        tried.add(key)
        return candidate if still_fails(candidate) else None

    while True:
        before = scenario
        for simpler in (_without_a_part, _with_a_shorter_text):
            skip = 0  # go on from the last success, not from the top
            while True:
                data = scenario.model_dump(mode="json", exclude_defaults=True)
                # With the script gone, most of the swarm is free to go too, so the script comes before it.
                first = {name: data[name] for name in ("delivery", "runs") if name in data}
                candidates = takewhile(lambda _: len(tried) < most_tries, enumerate(simpler(first | data)))
                found = next(((at, small) for at, each in candidates if at >= skip and (small := accepted(each))), None)
                if not found:
                    break
                skip, scenario = found
        if scenario is before:
            break
    # A finding is named after the odd characters that are left, so it must be known that they matter.
    data = scenario.model_dump(mode="json", exclude_defaults=True)
    if (plain := _in_printable_ascii(data)) != data:
        with suppress(ValidationError, InvalidInputError):
            if (candidate := fitted(Scenario.model_validate(plain), profile)) and still_fails(candidate):
                return candidate
    return scenario


def _in_printable_ascii(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub("[^ -~]", "x", value)
    if isinstance(value, dict):
        return {_in_printable_ascii(key): _in_printable_ascii(inner) for key, inner in value.items()}
    return list(map(_in_printable_ascii, value)) if isinstance(value, list) else value


def _size(scenario: Scenario) -> tuple[int, int]:
    return sum(len(run.replies) for run in scenario.runs), len(scenario.model_dump_json(exclude_defaults=True))


def _without_a_part(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        # A delegation and its answer can only go together.
        yield from (
            value[:at] + value[at + span :] for span in (len(value), 2, 1) for at in range(len(value) - span + 1)
        )
    elif isinstance(value, dict):
        yield from ({k: v for k, v in value.items() if k != key} for key in value if key not in _NEVER_LEFT_OUT)
    yield from _within(value, lambda key, inner: () if key in ("ways", "anyOf", "enum") else _without_a_part(inner))


def _with_a_shorter_text(value: Any) -> Iterator[Any]:
    def shortened(key: object, inner: Any) -> Iterator[Any]:
        if key in _FREE_TEXTS or (key == "arguments" and isinstance(inner, dict)):
            return _with_any_text_shorter(inner)
        return _with_a_shorter_text(inner)

    return _within(value, shortened)


def _with_any_text_shorter(value: Any) -> Iterator[Any]:
    if isinstance(value, str):
        return _shorter(value)
    return _within(value, lambda key, inner: _with_any_text_shorter(inner))


def _shorter(text: str) -> Iterator[str]:
    """A plain word comes first: if that will do, the text plays no part, and needs no more tries."""
    if text == _PLAIN_WORD:
        return
    yield _PLAIN_WORD
    yield from (f"a{separator}b" for separator in "\u2028\u2029\u0085" if separator in text)
    for parts in (2, 4, 8):
        size = -(-len(text) // parts)
        yield from (
            rest for at in reversed(range(0, len(text), size or 1)) if (rest := text[:at] + text[at + size :]).strip()
        )


def _within(value: Any, change: Callable[[object, Any], Any]) -> Iterator[Any]:
    if isinstance(value, list):
        yield from ([*value[:at], new, *value[at + 1 :]] for at, inner in enumerate(value) for new in change(at, inner))
    elif isinstance(value, dict):
        yield from (value | {key: new} for key, inner in value.items() for new in change(key, inner))
