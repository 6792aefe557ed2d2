"""Names what went wrong in a few words, which are the same in each case that shows the same defect."""

import re
from unicodedata import normalize

from swarm_tck._util.differences import describe
from swarm_tck.judge.attribution import deciding_situation
from swarm_tck.judge.checks import Mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.model.scenario import Delivery

TEXTS = {
    Kind.REPLY_TEXT: "a reply's text",
    Kind.STREAMED_TEXT: "the streamed text",
    Kind.INSTRUCTIONS: "the text of the instructions",
    Kind.MESSAGE: "a message's text",
    Kind.RESULT: "a tool's result",
    Kind.TOOL_DEFINITION: "a tool's description",
    Kind.FITTING_ANSWER: "a delegate's answer",
}
MISREAD = "a reply is misread"
REFUSED = "the provider would refuse a request"
_RULE_KINDS = (
    Kind.PAIRING_RULE,
    Kind.REASONING_RULE,
    Kind.OPTION_RULE,
    Kind.SCHEMA_RULE,
    Kind.MEDIA_RULE,
    Kind.RESULT_MEDIA_RULE,
    Kind.REQUEST_RULE,
    Kind.ILLEGAL_HISTORY,
)
_CONDITIONS = (Kind.ONLY_CONCURRENT, Kind.ONLY_REPEATED, Kind.ONLY_INTERLEAVED)
_OF_THE_COURSE = (Kind.EARLY_END, Kind.SPEAKER, Kind.INVALID_RAN, Kind.ENDING, Kind.CONTEXT)
_ERROR_WORDS = 5
QUIRK = "a vendor's quirk is misread: "


def symptom_of(kind: Kind, mismatch: Mismatch, delivery: Delivery) -> str:
    """`kind` is that of the check, which is a condition if the run is right without it. A detail follows a colon."""
    if kind in _CONDITIONS:
        return str(kind)
    if kind is Kind.ONLY_SPLIT:
        return f"{MISREAD}: {_hardship(delivery)}"
    if kind is Kind.ONLY_QUIRK:
        return QUIRK + _plain(mismatch)
    return _plain(mismatch)


def _hardship(delivery: Delivery) -> str:
    if delivery.gzip:
        return "when it is compressed"
    return "when its bytes are split" if delivery.split else "at a raw line separator"


def _plain(mismatch: Mismatch) -> str:
    kind, values = mismatch.kind, mismatch.values
    if values and isinstance(values[0], str) and isinstance(values[1], str) and kind in TEXTS:
        return f"{TEXTS[kind]} is changed: {_text_change(values[0], values[1])}"
    if values:
        return f"{kind}: {describe(*values)[0]}" if describe(*values) else str(kind)
    if kind in _RULE_KINDS and not mismatch.detail:
        return f"a request is malformed: {mismatch.where or 'it is not in the dialect of the provider'}"
    if kind in _RULE_KINDS:
        return f"{REFUSED}: {mismatch.detail}"
    if kind is Kind.RAISED and When.BROKEN_CALL in mismatch.place.situations:
        return f"{kind}: {When.BROKEN_CALL}"
    if kind in (Kind.RAISED, Kind.EARLY_END) and mismatch.place.at_boundary:
        return f"{kind}: {_gist(mismatch.seen)}"
    if kind in (Kind.CALL_LOST, Kind.CALL_CHANGED) and When.BROKEN_CALL in mismatch.place.situations:
        return f"{kind}: a broken one"
    if kind is Kind.ENDING and When.IN_DELEGATE in mismatch.place.situations:
        return f"{kind}: {When.PARENT_WENT_ON}"
    if kind is Kind.EARLY_END and mismatch.place.situations & {When.LAST_TURN, When.SAYS_TURN_LIMIT}:
        return f"{kind}: {When.TURN_LIMIT}"
    if kind in _OF_THE_COURSE and (situation := deciding_situation(kind, mismatch.place.situations)):
        return f"{kind}: {situation}"
    return f"{kind}: {mismatch.detail}" if mismatch.detail else str(kind)


def _text_change(expected: str, seen: str) -> str:
    if not seen.strip() or not expected.strip():
        return "it is lost or replaced"
    if "".join(expected.split()) == "".join(seen.split()):
        return "its whitespace differs"
    if expected.startswith(seen.rstrip(". \u2026")):
        return "it is cut"
    if expected in seen:
        return "text is added"
    if normalize("NFKC", expected) == normalize("NFKC", seen) or _ascii(expected) == _ascii(seen):
        return "its non-ASCII characters differ"
    return "its words differ"


def _ascii(text: str) -> str:
    """Leave out each other character, and what a faulty encoding puts in its place."""
    return re.sub(r"[^ -~]|\?|\\u[0-9a-f]{4}", "", text)


def _gist(error: str) -> str:
    """Keep the class of the error that was wrapped, or else its first words. Later ones tend to quote the data."""
    words = re.split(r"""["'`{(\[\d]""", error.removeprefix("none, but "))[0].replace(":", "").split()
    classes = [word for word in words if re.fullmatch(r".+(Error|Exception)", word)]
    return " ".join(classes[1:] or words[:_ERROR_WORDS]).removeprefix("GatewayError ")
