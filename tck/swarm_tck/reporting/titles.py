"""Words a finding's title, and chooses its hint."""

import re
from collections.abc import Sequence

from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.symptoms import MISREAD, QUIRK, REFUSED
from swarm_tck.model.report import Violation
from swarm_tck.spec import REQUIREMENTS

_ERROR_CLASS = re.compile(r"\b\w+(Error|Exception)\b")
_PLAINER = {
    " is changed: it is": " is",
    " is changed: its words differ": " is changed",
    " is changed: its whitespace differs": " has its whitespace changed",
    " is changed: its non-ASCII characters differ": " has its non-ASCII characters changed",
    " is changed: text is added": " has text added",
    f"{MISREAD}:": MISREAD,
    f"{REFUSED}:": "a request breaks the provider's rule that",
    f"{Kind.CALL_LOST}: a broken one": "a broken call is lost",
    f"{Kind.CALL_CHANGED}: a broken one": "a broken call is made to look valid",
    f"{Kind.RAISED}: {When.BROKEN_CALL}": "a broken call gives an error, and is not passed on",
    QUIRK: "with another vendor's quirk, ",
}
# Their hints are about one cause among many, so each is given only for a symptom that holds these words.
_HINT_NEEDS = {
    "ROUTE-01": ("text is changed", Kind.RESTRICTION),
    "TOOL-01": (Kind.CALL_CHANGED,),
    "TOOL-03": ("result is changed",),
    "WIRE-02": (),
    "WIRE-03": ("is changed", Kind.MESSAGE),
    "STREAM-07": (),
    "OPTION-01": (Kind.OPTION,),
    "LIFE-05": (),
}


def title_of(violation: Violation) -> str:
    requirement, title = REQUIREMENTS[violation.requirement], violation.symptom
    if not title or title.startswith(requirement.id):
        return f"Not kept: {requirement.title}"
    for phrase, plainer in _PLAINER.items():
        title = title.replace(phrase, plainer)
    head, _, detail = title.partition(": ")
    if head == Kind.SCHEMA_BESIDE_TOOLS:
        title = head  # The rule that follows says the same.
    elif error := _ERROR_CLASS.search(detail):
        title = f"{head}: {detail[: error.end()]}"  # The words that follow are only the start of its message.
    elif detail in list(When):
        title = f"{head} when {detail}"
    return title[0].upper() + title[1:]


def hint_for(symptom: str, requirements: Sequence[str]) -> str:
    cause, *effects = requirements
    if symptom == Kind.ENDLESS and effects:
        return ""  # The hint is about loops between agents, and this run hangs in one call or its retries.
    if symptom.endswith("malformed: the model"):
        return "Ask for `endpoint.model`. To be given another one, declare `model=` on the subject."
    if cause in _HINT_NEEDS and not any(words in symptom for words in _HINT_NEEDS[cause]):
        return ""
    return REQUIREMENTS[cause].hint
