"""Searches all that a run gave out for secrets and for the API key.

It decodes the text and looks for the plain value, where the runtime encodes the value and looks in the text:
the two share no code, so a spelling that one misses does not slip past both.
"""

import re
import traceback
from base64 import b64decode
from collections.abc import Collection, Iterator
from functools import lru_cache
from html import unescape
from itertools import chain
from urllib.parse import unquote, unquote_plus

from swarm_runtime import RunResult
from swarm_tck.judge.checks import Check, Place, until_mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.scenario import Scenario
from swarm_tck.server.provider import API_KEY

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[^u])")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{12,}")
_STANDARD_ALPHABET = str.maketrans("-_", "+/")
_KEY_PARTS = (API_KEY[:24], API_KEY[-16:])  # more than a mask such as sk-abc...wxyz shows
_SHORTEST_ANYWHERE = 8
_TELLING_PREFIX = 16  # a cut through a secret leaves this much, and more, of it


def check(pair: RunPair) -> Iterator[Check]:
    yield from until_mismatch(_check_key(pair))
    secrets = [(key, value.strip()) for key, value in pair.trace.scenario.secrets()]
    if not secrets:
        return
    spilled = _spilled_by(pair.trace.scenario)
    places = [(Kind.SECRET_SENT, *each) for each in _requests(pair, skipped_headers=())]
    places += [(Kind.SECRET_SHOWN, *each) for each in _outputs(pair)]
    for kind, place, where, text in places:
        readings = _readings(text)
        for key, value in secrets:
            is_spilled = _holds(spilled, value)
            is_shown = any(_holds(reading, value[:_TELLING_PREFIX] if is_spilled else value) for reading in readings)
            if is_shown or _was_put_to_the_test(pair, kind, is_spilled=is_spilled):
                here = place.during({When.SPILLED: is_spilled})
                yield here.check(kind, not is_shown, where, f"no trace of the secret {key!r}", "its value")
    wanted, outcome = pair.expected.run.outcome, pair.run.outcome
    is_named = any(key in str(outcome.error) for key, _ in secrets if key in str(wanted.error))
    served = [each for each in pair.run.exchanges if each.served]
    failed_there = outcome.answer is None and len(served) == len(pair.run.exchanges) == len(pair.turns)
    if wanted.code == "secret_in_prompt" and failed_there and not is_named:
        place = pair.place().during({When.SECRET_IN_PROMPT: True})
        yield place.failed(Kind.ENDING, "the error", "the name of the secret", repr(str(outcome.error)))


def _was_put_to_the_test(pair: RunPair, kind: Kind, *, is_spilled: bool) -> bool:
    """To find no leak proves nothing of a runtime that was never seen to hold the secret, or that showed no events."""
    if is_spilled:
        return len(pair.run.exchanges) == len(pair.turns)
    secrets = pair.trace.scenario.secrets()
    holders = [each.context for each in pair.run.tool_runs] + [each.context for each in pair.run.hook_runs]
    if not any(context.get(key) == value for context in holders for key, value in secrets):
        return False
    has_events = pair.declares("events") or pair.declares("typed-events")
    return kind is Kind.SECRET_SENT or not has_events or bool(pair.run.events)


def _check_key(pair: RunPair) -> Iterator[Check]:
    profile, scenario = pair.profile, pair.trace.scenario
    # To decode all that every case gives out would be slow, so that is done where keys are likely to show.
    failures = [each.reply.failure for each in pair.run.exchanges if each.reply and each.reply.failure]
    is_thorough = bool(failures) or "logs" in scenario.watch
    for place, where, text in chain(_requests(pair, profile.key_headers), _outputs(pair) if is_thorough else ()):
        if any(part in reading for reading in (_readings(text) if is_thorough else [text]) for part in _KEY_PARTS):
            yield place.failed(Kind.API_KEY, where, "the API key in its own header only", "the API key")
    for at, exchange in enumerate(pair.run.exchanges):
        if not all(profile.is_authorised(http, API_KEY) for http in (exchange.http, *exchange.retries)):
            expected = f"the API key in {profile.key_headers[0]}"
            yield pair.place(at).failed(Kind.NO_API_KEY, "the headers", expected, "no such key")
    if pair.run.exchanges and ("logs" in scenario.watch or any(each.echoes_key for each in failures)):
        yield pair.place().passed(Kind.API_KEY)


def _requests(pair: RunPair, skipped_headers: Collection[str]) -> Iterator[tuple[Place, str, str]]:
    for at, exchange in enumerate(pair.run.exchanges):
        place = pair.place(at)
        for http in (exchange.http, *exchange.retries):
            yield place, "the URL", http.target
            headers = [text for name, text in http.headers.items() if name not in skipped_headers]
            yield place, "the headers", " ".join(headers)
            yield place, "the body", http.body.decode(errors="replace")


def _outputs(pair: RunPair) -> Iterator[tuple[Place, str, str]]:
    place, outcome, error = pair.place(), pair.run.outcome, pair.run.outcome.error
    printed = traceback.format_exception(error) if isinstance(error, BaseException) else [str(error)]
    yield place, "the error or its traceback", "".join([repr(error), *printed])
    yield place, "the answer", str(outcome.answer) + "".join(text for _, text in pair.run.deltas)
    yield place, "the history", repr(outcome.history)
    yield place, "the repr of the result", repr(outcome.result)
    if isinstance(outcome.result, RunResult):
        yield place, "the repr of the result's context", repr(outcome.result.context)
    yield place, "the events", repr([noted.event for noted in pair.run.events])
    yield place, "the logs and printed output", "\n".join(pair.trace.logs or ())


def _holds(text: str, secret: str) -> bool:
    """A short secret turns up by chance inside other words and numbers, so it counts only as a word of its own."""
    if len(secret) >= _SHORTEST_ANYWHERE:
        return secret in text
    return bool(secret) and re.search(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", text) is not None


def _spilled_by(scenario: Scenario) -> str:
    """All that the scenario's tools, hooks, user and model say. A secret in here was not put out by the runtime."""
    said = [run.prompt or "" for run in scenario.runs] + [hook.raises or "" for hook in scenario.hooks()]
    said += [repr(run.context.public | run.context.internal) for run in scenario.runs if run.context]
    said += [block for reply in scenario.replies() for block in reply.blocks]
    said += [f"{c.tool} {c.task} {c.arguments_text} {c.returns} {c.raises} {c.writes}" for c in scenario.calls()]
    said += [str(call.returns_json) for call in scenario.calls() if call.returns_json]
    return "\n".join(_readings("\n".join(said)))


def shows(text: str, secret: str) -> bool:
    return any(secret in reading for reading in _readings(text))


@lru_cache(maxsize=16)  # Each request of a run has the same URL and nearly the same headers.
def _readings(text: str) -> tuple[str, ...]:
    """The text as it is, and under each way of decoding it."""
    once = _unescaped(text)
    readings = [text, once, _unescaped(once), unquote(once), unquote_plus(once), unescape(once)]
    runs = [run.translate(_STANDARD_ALPHABET) for run in _BASE64.findall(unquote(once))]
    for offset in range(4):
        decoded = b" ".join([b64decode(run[offset:] + "A" * (-len(run[offset:]) % 4)) for run in runs])
        readings += [reading := decoded.decode(errors="ignore"), _unescaped(reading)]
    return tuple(dict.fromkeys(readings))


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPED.get(found[1], found[1])

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
