"""Puts mismatches into words for the report: once for each requirement and symptom, short, and with no secret."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from swarm_runtime import Redactor
from swarm_tck._util.differences import describe
from swarm_tck._util.text import LONGEST_TEXT, same_start, short
from swarm_tck.judge.checks import Mismatch, Quoted
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.symptoms import symptom_of
from swarm_tck.model.report import Step, Violation
from swarm_tck.model.scenario import Call
from swarm_tck.model.trace import Exchange, RunTrace, Trace
from swarm_tck.server.provider import API_KEY

_BEFORE_DIFFERENCE, _AFTER_DIFFERENCE = 30, 70
_LONGEST_REQUEST = 20_000
_MOST_STEPS = 60
_BY_THE_KIT = ", hidden by the kit"
HIDDEN_API_KEY = f"[secret:api key{_BY_THE_KIT}]"
_MOST_SUMMARY_TURNS = 6


@dataclass(frozen=True)
class Failed:
    trace: Trace
    kind: Kind
    mismatch: Mismatch
    requirements: Sequence[str]

    @cached_property
    def symptom(self) -> str:
        return short(redactor_for(self.trace).text(symptom_of(self.kind, self.mismatch, self.trace.scenario.delivery)))

    @property
    def exchange(self) -> Exchange | None:
        place = self.mismatch.place
        exchanges = self.trace.runs[place.run].exchanges
        return exchanges[place.request] if place.request is not None and place.request < len(exchanges) else None


def violations(failures: Sequence[Failed]) -> list[Violation]:
    found: dict[tuple[str, str], Violation] = {}
    for failed in failures:
        mismatch = failed.mismatch
        details = describe(*mismatch.values) if mismatch.values else [mismatch.detail]
        differences = {f"{failed.kind}: {each}" if each else str(failed.kind) for each in details or [""]}
        for requirement in failed.requirements:
            if (key := (requirement, failed.symptom)) not in found:
                found[key] = violation_of(requirement, failed)
            told = found[key]
            told.differences = sorted({*told.differences, *differences})
            told.ways = list(dict.fromkeys([*told.ways, failed.trace.way]))
    return list(found.values())


def conversation(failed: Failed) -> tuple[str, list[Step]]:
    """Give the run of a mismatch on one line, and as the arrows of a diagram."""
    place, hide = failed.mismatch.place, redactor_for(failed.trace).text
    run = failed.trace.runs[place.run]
    turns = [
        f"{_speaker(each)} {_action(each)}"
        for each in run.exchanges[: None if place.request is None else place.request + 1]
    ]
    if len(turns) > _MOST_SUMMARY_TURNS:
        turns = [f"{len(turns) - _MOST_SUMMARY_TURNS} turns", *turns[-_MOST_SUMMARY_TURNS:]]
    at_fault = None if place.request is None else f"request {place.request + 1}"
    steps = list(_steps(run, has_ending=not failed.trace.is_single_call))[:_MOST_STEPS]
    arrows = [Step(source=a, target=b, label=short(hide(text), 80), at_fault=text == at_fault) for a, b, text in steps]
    return short(hide(" > ".join(["user", *turns]))), arrows


def redactor_for(trace: Trace) -> Redactor:
    """Its marks differ from those of a subject that has hidden a secret itself."""
    redactor = Redactor({f"api key{_BY_THE_KIT}": API_KEY})
    for key, value in trace.scenario.secrets():
        redactor.learn({key + _BY_THE_KIT: value})
    return redactor


def violation_of(requirement: str, failed: Failed) -> Violation:
    mismatch, place, redactor = failed.mismatch, failed.mismatch.place, redactor_for(failed.trace)
    sides = [mismatch.expected, mismatch.seen]
    hidden = [redactor.text(side) for side in sides]
    start = max(0, same_start(*hidden) - _BEFORE_DIFFERENCE)
    expected, seen = (
        _excerpt(text, start) if isinstance(side, Quoted) else short(text)
        for side, text in zip(sides, hidden, strict=True)
    )
    where = [
        f"run {place.run + 1}" if len(failed.trace.scenario.runs) > 1 else "",
        "" if place.request is None else f"request {place.request + 1}",
        f'agent "{place.agent}"' if place.agent and not failed.trace.is_single_call else "",
        mismatch.where,
    ]
    told = Violation.of(requirement, short(redactor.text(", ".join(filter(None, where)))), expected, seen)
    told.symptom, told.turn = failed.symptom, (place.run, place.request)
    if failed.exchange:
        told.request = _request(failed.exchange, redactor)
    return told


def _excerpt(text: str, start: int) -> str:
    """Quote the text around a position. `ascii` shows what differs between texts that look alike."""
    end = start + _BEFORE_DIFFERENCE + _AFTER_DIFFERENCE
    if start == 0 and len(text) <= end:
        return ascii(text)
    return f"{'...' if start else ''}{text[start:end]!a}{'...' if len(text) > end else ''} ({len(text)} characters)"


def _request(exchange: Exchange, redactor: Redactor) -> str:
    def shortened(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shortened(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [shortened(inner) for inner in value]
        return short(value) if isinstance(value, str) and len(value) > LONGEST_TEXT else value

    if exchange.request:
        body = json.dumps(shortened(redactor.value(exchange.request.body)), indent=1, ensure_ascii=False)
    else:
        body = redactor.text(exchange.http.body.decode(errors="replace"))
    return f"{exchange.http.method} {redactor.text(exchange.http.target)}\n\n{body[:_LONGEST_REQUEST]}"


def _speaker(exchange: Exchange) -> str:
    return exchange.speakers[0] if exchange.speakers else "agent"


def _named(call: Call) -> str:
    if call.tool is not None:
        return short(call.tool, 40)
    return f"handoff({call.handoff})" if call.handoff is not None else f"delegate({call.delegate})"


def _action(exchange: Exchange) -> str:
    reply = exchange.reply
    if reply is None:
        return "asks past the end of the script"
    if exchange.served is None:
        return "is refused"
    if reply.failure:
        return f"gets HTTP {reply.failure.status}" if reply.failure.kind == "status" else f"gets {reply.failure.kind}"
    return f"calls {', '.join(map(_named, reply.calls))}" if reply.calls else "answers"


def _steps(run: RunTrace, *, has_ending: bool) -> Iterator[tuple[str, str, str]]:
    agent = ""
    for at, exchange in enumerate(run.exchanges):
        before, agent = agent, f"agent:{_speaker(exchange)}"
        if before != agent:
            yield (before, agent, "passes control") if before else ("user", agent, run.run.prompt or "resumes")
        yield agent, "model", f"request {at + 1}"
        action = _action(exchange)
        yield "model", agent, exchange.served.text if exchange.served and action == "answers" else action
        yield from ((agent, "tools", f"{each.name}({each.arguments!r})") for each in run.tools_after(at))
    if agent and has_ending:
        yield agent, "user", run.outcome.answer or f"ends with {run.outcome.code or 'no answer'}"
