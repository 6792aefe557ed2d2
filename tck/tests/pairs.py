"""Gateways with two unrelated defects of the catalogue."""

import random
from itertools import combinations

from broken import CATALOGUE
from broken.verdicts import ALSO_BREAKS
from plain import Plain, subject_of


def pairs(count, seed):
    """The two break requirements of different areas, in different steps of a call."""
    plain = {each.name: each for each in CATALOGUE if getattr(each.subject, "kind", None)}
    del plain["gives_arguments_as_an_object"]  # No call gets through it, so nothing that follows one can be seen.
    del plain["takes_no_streamed_arguments_for_broken"]  # A defect that mends broken arguments would undo it.
    candidates = list(combinations(plain.values(), 2))
    random.Random(seed).shuffle(candidates)
    found = []
    for first, second in candidates:
        dialects = [each for each in first.dialects if each in second.dialects]
        is_related = _areas(first) & _areas(second)
        if dialects and not is_related and not _steps(first) & _steps(second):
            both = type("Both", (first.subject.kind, second.subject.kind), {})
            found.append((first, second, subject_of(both)(dialects[len(found) % len(dialects)])))
        if len(found) == count:
            break
    return found


def shows_both(report, first, second):
    breaking = [
        {each.id for each in report.findings if one.requirement in each.requirements} for one in (first, second)
    ]
    return all(breaking) and len(breaking[0] | breaking[1]) > 1


def _areas(defect):
    return {each.partition("-")[0] for each in (defect.requirement, *ALSO_BREAKS.get(defect.name, "").split())}


def _steps(defect):
    own = [kind for kind in defect.subject.kind.__mro__ if kind not in Plain.__mro__]
    return {name for kind in own for name in vars(kind) if not name.startswith("__") or name == "__init__"}
