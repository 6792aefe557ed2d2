"""Tells a defect from the conditions that brought it out, by comparing the same script under different conditions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from swarm_tck.judge.attribution import requirements_broken
from swarm_tck.judge.checks import Check, Comparison, Place, any_mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.scenario import Delivery
from swarm_tck.model.trace import Trace
from swarm_tck.profiles.base import Profile
from swarm_tck.spec import REQUIREMENTS

_RAW_SEPARATORS = re.compile("\u2028|\u2029|\u0085".encode())


def condition_of(trace: Trace, profile: Profile) -> Kind | None:
    """Say what makes a trace harder than its script alone would be. With none, a second try can show nothing."""
    delivery = trace.scenario.delivery
    if trace.scenario.concurrent:
        return Kind.ONLY_CONCURRENT
    if delivery.spelling:
        # The provider's own quirks are plain conditions for its subjects.
        return None if all(map(profile.is_own, delivery.spelling)) else Kind.ONLY_QUIRK
    if delivery.interleave:
        return Kind.ONLY_INTERLEAVED
    streams = [e.response for run in trace.runs for e in run.exchanges if e.response and e.request and e.request.stream]
    has_separator = any(_RAW_SEPARATORS.search(each.body) for each in streams)
    return Kind.ONLY_SPLIT if has_separator or delivery != Delivery() else None


def isolate(comparisons: Sequence[Comparison], controls: Sequence[Comparison]) -> Iterator[Comparison]:
    plain = [each for each in comparisons if not each.trace.streamed]
    in_controls, in_plain = _mismatched_kinds(controls), _mismatched_kinds(plain)
    for comparison in comparisons:
        trace, checks = comparison.trace, list(comparison.checks)
        if comparison.condition and not any_mismatch(checks):
            checks.append(Place().passed(comparison.condition))
        elif comparison.condition:
            checks = _due_to(comparison.condition, checks, unless=in_controls)
        if trace.streamed:
            checks += _only_streamed(trace, checks, in_plain if plain else None)
        yield replace(comparison, checks=tuple(checks))


def for_later_run(pair: RunPair, checks: list[Check], *, is_repeat: bool) -> list[Check]:
    """If a run that went well goes wrong when it is made again, the first one has left something behind."""
    if not pair.number or pair.run.run.resume or pair.trace.scenario.concurrent:
        return checks
    if not any_mismatch(checks):
        return [*checks, pair.place().passed(Kind.ONLY_REPEATED)] if pair.run.exchanges else checks
    return _due_to(Kind.ONLY_REPEATED, checks, unless=set()) if is_repeat else checks


def _mismatched_kinds(comparisons: Sequence[Comparison]) -> set[Kind]:
    return {check.kind for each in comparisons for check in each.checks if check.mismatch}


def _due_to(condition: Kind, checks: list[Check], *, unless: set[Kind]) -> list[Check]:
    """The first mismatch that plain conditions don't show is the condition's, and the later ones follow from it."""
    unless = unless | {Kind.LATE}  # Whether a late request is seen in a second try is a matter of timing.
    new = [check for check in checks if check.mismatch and check.kind not in unless]
    kept = [check for check in checks if not check.mismatch or check.kind in unless]
    return kept + [replace(first, kind=condition) for first in new[:1]]


def _only_streamed(trace: Trace, checks: list[Check], in_plain: set[Kind] | None) -> list[Check]:
    """A run that is right when plain and wrong when streamed breaks a requirement of streaming as well."""
    served = [exchange.served for run in trace.runs for exchange in run.exchanges if exchange.served]
    first = next((check for check in checks if check.mismatch), None)
    if first is None:
        batches = {len(reply.calls) > 1 for reply in served}
        return [Place().during({When.BATCH: is_batch}).passed(Kind.ONLY_STREAMED) for is_batch in batches]
    cause = REQUIREMENTS[requirements_broken(first)[0]]
    if cause.level == "SHOULD" or cause.area in ("STREAM", "SECRET", "LIFE"):
        return []
    return [] if in_plain is None or first.kind in in_plain else [replace(first, kind=Kind.ONLY_STREAMED)]
