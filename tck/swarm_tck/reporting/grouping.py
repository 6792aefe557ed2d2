"""Decides which symptoms come from one defect.

Each symptom is in one part of the boundary, such as the calls of a reply. Symptoms in different parts are compared
apart, so they have different causes. Within a part, a symptom joins a more common one that it never shows without, or
of which it is only a vaguer form.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from swarm_runtime import Stop
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.symptoms import MISREAD, QUIRK, REFUSED, TEXTS
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.spec import REQUIREMENTS


def _text(kind: Kind) -> str:
    return f"{TEXTS[kind]} is changed"


_PARTS: dict[str, Sequence[str]] = {
    "instructions": [Kind.WRONG_INSTRUCTIONS, _text(Kind.INSTRUCTIONS)],
    "tools": [Kind.FOREIGN_TOOL, Kind.TOOL_DEFINITION, Kind.ROUTING_TOOLS, _text(Kind.TOOL_DEFINITION)],
    "conversation": [
        *(Kind.MESSAGE, Kind.RESULT, Kind.RESULT_PAIRING, Kind.STRAY_TEXT, Kind.UNASKED, Kind.RESULT_LEFT_BEHIND),
        *(Kind.ONLY_REPEATED, Kind.ONLY_CONCURRENT, _text(Kind.MESSAGE), _text(Kind.RESULT)),
    ],
    "reasoning": [Kind.SIGNED_REASONING, Kind.FOREIGN_SIGNATURE, Kind.VENDOR_REASONING, Kind.REASONING_AS_TEXT],
    "text": [Kind.STREAMED_TEXT, _text(Kind.REPLY_TEXT), _text(Kind.STREAMED_TEXT)],
    "calls": [Kind.CALL_LOST, Kind.CALL_CHANGED, Kind.CALL_IDS, Kind.ONLY_INTERLEAVED],
    "failures": [Kind.ERROR_MESSAGE, Kind.ERROR_KIND, Kind.TRANSIENCE, Kind.ASKED_WAIT],
    "secrets": [Kind.SECRET_SENT, Kind.SECRET_SHOWN],
    "delegates": [
        *(Kind.DELEGATE_ANSWER, Kind.FITTING_ANSWER, Kind.CUT_LENGTH, Kind.CUT_MARK, Kind.DELEGATE_ANSWERS),
        _text(Kind.FITTING_ANSWER),
    ],
    "course": [Kind.EARLY_END, Kind.SPEAKER, Kind.INVALID_RAN, Kind.INVALID_AS_ANSWER, Kind.ENDING, Kind.ENDLESS],
}
_PART_OF = {head: part for part, heads in _PARTS.items() for head in heads}
# These details say little of a cause. Any other sets its symptom apart.
_VAGUE = ("", "its words differ", "it is lost or replaced", "text is added", "a broken one")
_OF_REQUESTS = {
    "delegates",
    "instructions",
    "tools",
    "conversation",
    "reasoning",
    Kind.MEDIA,
    Kind.OUTPUT_SCHEMA,
    Kind.TOOL_CHOICE,
}

_TOPICS = {"STREAM-04": "LIFE-08", "LIFE-06": "LIFE-05", "DELEG-02": "ROUTE-03"}
_BROKEN = " is broken"
# A case of fan-out or jobs uses more than it tests. These are the requirements that the cases of each are built on.
_BUILT_ON = {
    **dict.fromkeys(("FANOUT-02", "FANOUT-13"), ("FANOUT-04", "FANOUT-06")),
    **dict.fromkeys(("FANOUT-03", "FANOUT-12"), ("FANOUT-06",)),
    "FANOUT-04": ("FANOUT-03", "FANOUT-06"),
    "FANOUT-05": ("FANOUT-03", "FANOUT-04", "FANOUT-06"),
    **dict.fromkeys(("JOB-07", "JOB-11"), ("JOB-08",)),
    "FANOUT-16": ("FANOUT-07",),
    "JOB-09": ("JOB-03",),
    "JOB-12": ("JOB-01", "JOB-05"),
    "JOB-13": ("JOB-03", "JOB-04"),
    "JOB-15": ("JOB-07",),
}
_RARE, _SELDOM, _USUAL = 0.03, 0.1, 0.25
_MANY = 3
_ERROR_CLASS = re.compile(r"\b[A-Z]\w+Error\b")

_Turn: TypeAlias = tuple[int, float]


@dataclass(slots=True)
class _Symptom:
    text: str
    turns: dict[str, _Turn] = field(default_factory=dict)
    """By case, where it first shows."""
    causes: set[str] = field(default_factory=set)
    expected: set[str] = field(default_factory=set)
    observed: set[tuple[str, str]] = field(default_factory=set)
    """Each place, with what was seen there."""
    errors: set[str] = field(default_factory=set)
    """The classes of the exceptions that were seen."""
    scenarios: set[str] = field(default_factory=set)
    """The generated ones in which it shows."""
    share: float = 1
    """Of the cases that were judged."""

    @property
    def is_rare(self) -> bool:
        """It shows in so few cases that another one could hardly keep to them by chance."""
        return self.share <= _RARE

    @property
    def is_only_generated(self) -> bool:
        return self.turns.keys() == {"generated"}

    @property
    def is_only_in_later_runs(self) -> bool:
        return all(run > 0 for run, _ in self.turns.values())

    @property
    def head(self) -> str:
        return self.text.removeprefix(QUIRK).partition(": ")[0]

    @property
    def detail(self) -> str:
        return self.text.removeprefix(QUIRK).partition(": ")[2]

    @property
    def part(self) -> str:
        return _PART_OF.get(self.head, self.head)

    @property
    def is_vague(self) -> bool:
        return self.detail in _VAGUE


def symptom_in(violation: Violation) -> str:
    """A report of the first release has no symptoms."""
    return violation.symptom or violation.requirement


def groups_in(cases: Sequence[CaseResult]) -> list[list[str]]:
    """Each group has its most common symptom first."""
    symptoms: dict[str, _Symptom] = {}
    for case in cases:
        for violation in case.violations:
            symptom = symptoms.setdefault(text := symptom_in(violation), _Symptom(text))
            if violation.scenario:
                symptom.scenarios.add(violation.scenario)
            if case.id not in symptom.turns:
                run, request = violation.turn
                symptom.turns[case.id] = run, float("inf") if request is None else request
                symptom.causes.add(violation.requirement)
                symptom.expected.add(violation.expected)
                symptom.observed.add((violation.where, violation.seen))
                symptom.errors |= set(_ERROR_CLASS.findall(violation.seen)) - {"GatewayError"}
    judged = sum(case.verdict not in ("not-run", "unsupported") for case in cases)
    groups: list[list[_Symptom]] = []
    tests = (_is_a_generated_form, _is_alike, _follows, _is_vaguer, _is_an_effect)
    for symptom in sorted(symptoms.values(), key=_rank):
        symptom.share = len(symptom.turns) / max(judged, 1)
        if group := next((each for test in tests for each in groups if test(symptom, each)), None):
            group.append(symptom)
        else:
            groups.append([symptom])
    return [[symptom.text for symptom in group] for group in groups]


def _rank(symptom: _Symptom) -> tuple[object, ...]:
    """What a search finds depends on its seed, so that case doesn't count."""
    fixed = {case: turn for case, turn in symptom.turns.items() if case != "generated"}
    is_should = all(REQUIREMENTS[each].level == "SHOULD" for each in symptom.causes)
    depth = max((_depth(each) for each in symptom.causes), default=0)
    return (
        not fixed,
        is_should,
        depth,
        -len(fixed),
        min(fixed.values(), default=()),
        symptom.head == REFUSED,
        symptom.text,
    )


def _depth(requirement: str) -> int:
    return max((1 + _depth(each) for each in _BUILT_ON.get(requirement, ())), default=0)


def _is_a_generated_form(symptom: _Symptom, group: list[_Symptom]) -> bool:
    """A generated scenario mixes many inputs, so a defect may look different there than in the case written for it."""
    if not symptom.is_only_generated or symptom.head == REFUSED:  # Each rule of a provider is a matter of its own.
        return False
    if symptom.head == Kind.ONLY_INTERLEAVED:  # The same scenario may also split its bytes.
        return any(other.head == MISREAD or other.errors & symptom.errors for other in group)
    if symptom.head == Kind.RAISED:
        return any(other.head == MISREAD and other.errors & symptom.errors for other in group)
    if any(symptom.causes <= other.causes for other in group):
        return True
    if symptom.part == "course":
        return any(other.head == symptom.head for other in group)
    return any(other.part == symptom.part for other in group)


def _is_alike(symptom: _Symptom, group: list[_Symptom]) -> bool:
    for other in group:
        if (symptom.head, symptom.detail) == (other.head, other.detail) or (
            symptom.head == other.head and symptom.head in (MISREAD, Kind.SPEAKER)
        ):
            return True
        # A reply of some size comes in pieces even where the kit doesn't split it.
        if {symptom.head, other.head} == {Kind.RAISED, MISREAD} and "JSONDecodeError" in symptom.detail + other.detail:
            return True
        if symptom.part == other.part == "failures" and symptom.text.startswith(QUIRK):
            return True
        is_same_way = (symptom.part in _OF_REQUESTS) == (other.part in _OF_REQUESTS)
        if symptom.detail == other.detail and not symptom.is_vague and is_same_way and _are_texts(symptom, other):
            return True
        if "course" in (symptom.part, other.part) and _topics(symptom) & _topics(other):
            return True
    return False


def _topics(symptom: _Symptom) -> set[str]:
    """A runtime has one piece of code for all invalid output, but many for each other area."""
    return {"CORRECT" if each.startswith("CORRECT") else _TOPICS.get(each, each) for each in symptom.causes}


def _are_texts(*symptoms: _Symptom) -> bool:
    return all(each.head in map(_text, TEXTS) for each in symptoms)


def _follows(symptom: _Symptom, group: list[_Symptom]) -> bool:
    """Say whether the group shows wherever this symptom does, and could have brought it about."""
    if len(symptom.turns) >= _MANY and any(
        symptom.turns.keys() == other.turns.keys() for other in group if other.share < _USUAL
    ):
        return True
    causes = [other for other in group if _could_cause(other, symptom)]
    cases = [case for case in symptom.turns if case != "generated"] or ["generated"]
    return all(any(_is_before(other, symptom, case) for other in causes) for case in cases)


def _is_before(cause: _Symptom, effect: _Symptom, case: str) -> bool:
    if case not in cause.turns:
        return False
    if case == "generated" and cause.is_rare and cause.part != "course" and not cause.scenarios & effect.scenarios:
        return False  # That one case is many scenarios, so two symptoms may well meet in it by chance.
    return (
        cause.is_rare
        or cause.turns[case] == effect.turns[case]
        or (effect.part == "course" and cause.turns[case] < effect.turns[case])
    )


def _could_cause(cause: _Symptom, effect: _Symptom) -> bool:
    if cause.is_rare:
        return True
    if cause.share >= _USUAL and 2 * len(effect.turns) < len(cause.turns) and effect.part != "course":
        return cause.part == effect.part and effect.is_vague  # It would be there by chance, too.
    if REFUSED in (cause.head, effect.head) and cause.head != effect.head:
        # Providers have rules on a text that is blank or too long, but none on its words.
        is_reworded = "its words differ" in (cause.detail, effect.detail)
        return not is_reworded and {cause.part, effect.part} - {REFUSED} <= _OF_REQUESTS
    return cause.part == effect.part or "course" in (cause.part, effect.part)


def _is_an_effect(symptom: _Symptom, group: list[_Symptom]) -> bool:
    """Some differences are how another defect looks in a case that was written for something else."""
    main = group[0]
    if main.head == Kind.RAISED and symptom.errors and symptom.errors <= main.errors:
        return symptom.head in (Kind.RAISED, Kind.ERROR_MESSAGE)
    if main.head.endswith(_BROKEN):
        if symptom.observed == main.observed:  # A subject that can't run at all fails each case in the same way.
            return True
        return main.causes <= {each for cause in symptom.causes for each in _BUILT_ON.get(cause, ())}
    if "LIFE-07" in main.causes:  # What one run leaves behind can go wrong in any way in the next.
        return symptom.is_only_in_later_runs
    if main.head == Kind.LATE:  # A request that comes late takes a reply that was meant for another.
        return symptom.is_only_in_later_runs or 2 * len(symptom.turns.keys() & main.turns.keys()) >= len(symptom.turns)
    if main.head == Kind.RETRIES:  # A stream that is sent again repeats its text.
        return symptom.part == "text" and symptom.turns.keys() <= main.turns.keys()
    if main.head == Kind.REASONING_AS_TEXT:
        return symptom.detail == "text is added"
    if symptom.head == Kind.REFUSED_MEDIA:
        return (main.head, main.detail, main.causes) == (Kind.MEDIA, "missing", {"MEDIA-01"})
    if symptom.head == main.head == REFUSED:  # Two rules on one field, of which one is only broken with the other.
        return symptom.turns.keys() <= main.turns.keys() and _same_field(symptom, main)
    return _is_a_side_effect(symptom, main)


def _is_a_side_effect(symptom: _Symptom, main: _Symptom) -> bool:
    if symptom.head == Kind.STOP:
        return main.head == Kind.CALL_LOST and symptom.expected == {Stop.TOOL_CALLS}
    if symptom.head == Kind.TEXT_HELD:
        return main.share >= _USUAL / 3 and (main.head == Kind.RAISED or "lost" in main.detail)
    if symptom.head == Kind.ERROR_MESSAGE:
        return main.head == Kind.ERROR_HIDDEN and len(symptom.turns) <= _MANY
    return symptom.head == REFUSED and main.part == "reasoning" and "reasoning" in symptom.detail


def _same_field(first: _Symptom, second: _Symptom) -> bool:
    field_name = first.detail.partition(" ")[0]
    return field_name.startswith("`") and second.detail.startswith(field_name)


def _is_vaguer(symptom: _Symptom, group: list[_Symptom]) -> bool:
    if symptom.detail == When.PARENT_WENT_ON and len(symptom.turns) == 1:
        return group[0].part == "course"  # What goes wrong in any agent also does in a delegate.
    if symptom.part in ("course", "failures", "secrets"):
        shared = [
            case for case in symptom.turns if any(case in other.turns for other in group if other.part == symptom.part)
        ]
        return 2 * len(shared) >= len(symptom.turns)
    # Two kinds of difference that are both common, and seldom meet, are two defects.
    near = [other for other in group if other.part == symptom.part]
    has_met = any(
        other.head == symptom.head or len(other.turns.keys() & symptom.turns.keys()) > _SELDOM * len(symptom.turns)
        for other in near
    )
    is_dwarfed = any(len(symptom.turns) <= _MANY < len(other.turns) for other in near)
    return symptom.is_vague and (has_met or is_dwarfed)
