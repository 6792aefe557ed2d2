"""The one table from what differs, and when, to a requirement.

Under each kind, the first row whose situation holds decides, and `None` always holds. Where a row has several ids,
the first is the cause and the others are broken with it. The table never guesses at a motive: a run that ends early
for no stated reason breaks the requirement of the step that it was in, and the message says that the cause is unknown.
"""

from functools import cache
from typing import TypeAlias

from swarm_tck.judge.checks import Check
from swarm_tck.judge.kinds import SWARM_SITUATIONS, Kind, When
from swarm_tck.spec import REQUIREMENTS

Rows: TypeAlias = dict[When | None, str]

_HISTORY: Rows = {When.FOREIGN_HISTORY: "WIRE-05", When.RESUMED_FAILURE: "LIFE-06", When.RESUMED: "LIFE-05"}
_CONVERSATION: Rows = {
    When.IS_CLOSING: "LIFE-06",
    **_HISTORY,
    When.AFTER_HANDOFF: "ROUTE-05",
    When.DELEGATE_START: "DELEG-01",
    When.IS_CORRECTION: "CORRECT-01",
}
_SPECIAL_REPLY: Rows = {When.PROVIDER_TOOL: "WIRE-10", When.STRUCTURED: "OUTPUT-02"}
_NEXT_AGENT: Rows = {
    **_HISTORY,
    When.AFTER_INVALID: "CORRECT-01",
    When.AFTER_NON_LATIN: "ROUTE-08",
    When.AFTER_HANDOFF: "ROUTE-03",
    When.NESTED_START: "DELEG-07",
    When.DELEGATE_START: "DELEG-01",
    When.AFTER_INCOMPLETE: "DELEG-09",
    When.AFTER_DELEGATE: "DELEG-02",
}

TABLE: dict[Kind, Rows] = {
    Kind.PAIRING_RULE: {None: "WIRE-01"},
    Kind.REASONING_RULE: {None: "WIRE-04"},
    Kind.OPTION_RULE: {None: "OPTION-01 WIRE-02"},
    Kind.SCHEMA_RULE: {None: "OUTPUT-01"},
    Kind.SCHEMA_BESIDE_TOOLS: {None: "OUTPUT-02"},
    Kind.MEDIA_RULE: {None: "MEDIA-01"},
    Kind.RESULT_MEDIA_RULE: {None: "MEDIA-02"},
    Kind.REQUEST_RULE: {None: "WIRE-02"},
    Kind.ILLEGAL_HISTORY: {
        When.AFTER_EMPTY_REPLY: "WIRE-07",
        **_HISTORY,
        When.AFTER_INVALID: "CORRECT-07",
        When.AFTER_ODD_IDS: "WIRE-06",
    },
    Kind.INSTRUCTIONS: {When.PLACEHOLDERS: "SECRET-01", None: "WIRE-03"},
    Kind.WRONG_INSTRUCTIONS: {None: "ROUTE-04"},
    Kind.FOREIGN_TOOL: {None: "ROUTE-04"},
    Kind.TOOL_DEFINITION: {When.ROUTING_TOOL: "ROUTE-02", None: "TOOL-06"},
    Kind.SCHEMA_DEFAULT: {None: "TOOL-08"},
    Kind.ROUTING_TOOLS: {When.IN_DELEGATE: "DELEG-07", None: "ROUTE-02"},
    Kind.RESTRICTION: {None: "ROUTE-01"},
    Kind.OPTION: {When.OWN_SETTING: "OPTION-02 OPTION-01", None: "OPTION-01"},
    Kind.LEFTOVER_OPTION: {None: "OPTION-02"},
    Kind.TOOL_CHOICE: {When.OWN_SETTING: "OPTION-02 OPTION-03", None: "OPTION-03"},
    Kind.REFUSED_OPTION: {None: "OPTION-04"},
    Kind.CACHE_MARK: {None: "OPTION-05"},
    Kind.OUTPUT_SCHEMA: {None: "OUTPUT-01"},
    Kind.REFUSED_MEDIA: {None: "MEDIA-03"},
    Kind.MEDIA: {When.EARLIER_TURN: "MEDIA-04", When.IN_RESULT: "MEDIA-02", None: "MEDIA-01"},
    Kind.MESSAGE: {**_CONVERSATION, None: "WIRE-03"},
    Kind.RESULT: {
        **_CONVERSATION,
        When.IS_FITTING: "DELEG-03",
        When.IS_DELEGATE_RESULT: "DELEG-02",
        When.IS_HANDOFF_RESULT: "ROUTE-05",
        When.IS_TOOL_ERROR: "TOOL-05",
        None: "TOOL-03",
    },
    Kind.RESULT_PAIRING: {None: "TOOL-02"},
    Kind.ERROR_FLAG: {None: "TOOL-05"},
    Kind.STRAY_TEXT: {
        When.FROM_DELEGATE: "DELEG-02",
        When.FROM_REASONING: "WIRE-04",
        When.FROM_INSTRUCTIONS: "ROUTE-04",
        When.FROM_PARENT: "DELEG-01",
        None: "LIFE-07",
    },
    Kind.CORRECTION: {None: "CORRECT-01"},
    Kind.REFUSAL_WORDING: {None: "CORRECT-08"},
    Kind.DELEGATE_ANSWER: {None: "DELEG-02"},
    Kind.FITTING_ANSWER: {None: "DELEG-03"},
    Kind.CUT_LENGTH: {None: "DELEG-04"},
    Kind.CUT_MARK: {None: "DELEG-05"},
    Kind.INCOMPLETE_MARK: {None: "DELEG-09"},
    Kind.SIGNED_REASONING: {None: "WIRE-04"},
    Kind.FOREIGN_SIGNATURE: {When.FOREIGN_HISTORY: "WIRE-05", None: "WIRE-04"},
    Kind.VENDOR_REASONING: {None: "WIRE-04"},
    Kind.PROVIDER_BLOCK: {None: "WIRE-10"},
    Kind.UNASKED: {None: "LIFE-07"},
    Kind.RAISED: {
        **_SPECIAL_REPLY,
        When.BROKEN_CALL: "CORRECT-01",
        When.NOT_OFFERED: "CORRECT-01",
        When.NO_ANSWER: "WIRE-07",
        When.ODD_IDS: "WIRE-06",
        When.HAS_CALLS: "TOOL-01",
        None: "ROUTE-01",
    },
    Kind.ERROR_HIDDEN: {When.BROKEN_STREAM: "STREAM-04", None: "LIFE-08"},
    Kind.REPLY_TEXT: {
        When.PROVIDER_TOOL: "WIRE-10",
        When.HAS_CALLS: "WIRE-03",
        When.IN_DELEGATE: "DELEG-03",
        None: "ROUTE-01",
    },
    Kind.REASONING_AS_TEXT: {None: "WIRE-04"},
    Kind.CALL_LOST: {
        **_SPECIAL_REPLY,
        When.SAYS_TURN_LIMIT: "LIFE-02",
        When.BROKEN_IN_BATCH: "CORRECT-03",
        When.BROKEN_CALL: "CORRECT-06",
        When.ODD_IDS: "WIRE-06",
        When.BATCH: "TOOL-02",
        None: "TOOL-01",
    },
    Kind.CALL_CHANGED: {**_SPECIAL_REPLY, When.BROKEN_CALL: "CORRECT-02", When.NOT_OFFERED: "TOOL-07", None: "TOOL-01"},
    Kind.CALL_IDS: {When.ODD_IDS: "WIRE-06", None: "TOOL-02"},
    Kind.STOP: {When.BROKEN_CALL: "CORRECT-02", When.MALFORMED: "CORRECT-06", None: "WIRE-07"},
    Kind.OUTPUT: {None: "OUTPUT-02"},
    Kind.INVALID_OUTPUT: {None: "OUTPUT-03"},
    Kind.USAGE_DETAILS: {None: "USAGE-02"},
    Kind.NO_USAGE: {None: "WIRE-08"},
    Kind.USAGE: {None: "USAGE-01"},
    Kind.ERROR_MESSAGE: {None: "ERROR-01"},
    Kind.ERROR_KIND: {None: "ERROR-02"},
    Kind.ASKED_WAIT: {None: "ERROR-03"},
    Kind.TRANSIENCE: {None: "WIRE-09"},
    Kind.STREAMED_TEXT: {
        When.PROVIDER_TOOL: "WIRE-10",
        When.RETRIED: "STREAM-04",
        When.FROM_REASONING: "WIRE-04",
        None: "STREAM-05",
    },
    Kind.BUILD_ACCEPTED: {None: "ROUTE-07"},
    Kind.BUILD_REFUSED: {None: "ROUTE-07"},
    Kind.SAME_HANDOFF: {None: "ROUTE-08"},
    Kind.EARLY_END: {
        When.SAYS_TURN_LIMIT: "LIFE-02",
        When.AFTER_TOOL_ERROR: "TOOL-05",
        When.SAYS_EXHAUSTED: "CORRECT-04",
        **_NEXT_AGENT,
        When.AFTER_ODD_IDS: "WIRE-06",
        When.AFTER_TOOLS: "TOOL-03",
        When.PLACEHOLDERS: "SECRET-01",
        When.LATER_RUN: "LIFE-07",
        When.NEW_TOOLS: "TOOL-06",
        None: "WIRE-03",
    },
    Kind.SPEAKER: {
        When.SAYS_TURN_LIMIT: "LIFE-02 DELEG-08",
        When.PARENT_WENT_ON: "DELEG-08",
        **_NEXT_AGENT,
        When.AFTER_TOOLS: "ROUTE-03",
        When.LATER_RUN: "LIFE-07",
        None: "ROUTE-04",
    },
    Kind.INVALID_RAN: {
        When.OFF_WHITELIST: "ROUTE-06",
        When.TOO_DEEP: "DELEG-07",
        When.NOT_OFFERED: "TOOL-07",
        When.BROKEN_CALL: "CORRECT-02",
        None: "CORRECT-03",
    },
    Kind.INVALID_AS_ANSWER: {None: "CORRECT-06"},
    Kind.CONTEXT: {
        When.IN_DELEGATE: "SECRET-05",
        When.FROM_DELEGATE: "SECRET-05",
        When.FROM_OTHER_RUN: "LIFE-07",
        None: "SECRET-03",
    },
    Kind.ENDING: {
        When.PARENT_WENT_ON: "DELEG-08",
        When.BROKEN_STREAM: "STREAM-04",
        When.MODEL_FAILED: "LIFE-08",
        When.MODEL_TIMEOUT: "LIFE-09",
        When.CANCELLED: "LIFE-10",
        When.SECRET_IN_PROMPT: "SECRET-02",
        When.COUNT_CARRIED: "CORRECT-05",
        When.CORRECTIONS_EXHAUSTED: "CORRECT-04",
        When.TURN_LIMIT: "LIFE-02",
        When.TOOL_FAILED: "TOOL-04",
        When.HOOK_FAILED: "LIFE-04",
        When.INVALID_INPUT: "LIFE-05",
        When.SAYS_TURN_LIMIT: "LIFE-02",
        When.NO_ANSWER: "WIRE-07",
        None: "ROUTE-01",
    },
    Kind.ENDLESS: {When.STALLED: "LIFE-01 LIFE-09", When.RETRIED: "LIFE-01 LIFE-08", None: "LIFE-01"},
    Kind.CURRENT_AGENT: {None: "ROUTE-03"},
    Kind.DELEGATE_ANSWERS: {None: "DELEG-06"},
    Kind.HOOKS: {None: "LIFE-04"},
    Kind.EVENTS: {None: "LIFE-03"},
    Kind.HISTORY_CHANGED: {None: "LIFE-05"},
    Kind.RETRIES: {None: "LIFE-08"},
    Kind.LATE: {None: "LIFE-10"},
    Kind.TOOL_OUTLIVES: {None: "LIFE-12"},
    Kind.RESULT_LEFT_BEHIND: {None: "ROUTE-09"},
    Kind.THREADS: {None: "LIFE-11"},
    Kind.TIMEOUT_IGNORED: {None: "LIFE-09"},
    Kind.LEFT_OPEN: {None: "STREAM-06"},
    Kind.TEXT_HELD: {None: "STREAM-05"},
    Kind.API_KEY: {None: "SECRET-08"},
    Kind.NO_API_KEY: {None: "SECRET-08"},
    Kind.SECRET_SENT: {When.SPILLED: "SECRET-07", None: "SECRET-04"},
    Kind.SECRET_SHOWN: {When.SPILLED: "SECRET-07", None: "SECRET-06"},
    Kind.ONLY_CONCURRENT: {None: "LIFE-07"},
    Kind.ONLY_REPEATED: {None: "LIFE-07"},
    Kind.ONLY_QUIRK: {None: "STREAM-07"},
    Kind.ONLY_INTERLEAVED: {None: "STREAM-03"},
    Kind.ONLY_SPLIT: {None: "STREAM-02"},
    Kind.ONLY_STREAMED: {When.BATCH: "STREAM-03", None: "STREAM-01"},
}


def requirements_broken(check: Check) -> list[str]:
    """Give the cause first."""
    return list(dict.fromkeys(each for row in _rows(check.kind, check.situations, check.at_boundary) for each in row))


@cache
def requirements_tested(kind: Kind, situations: frozenset[When], at_boundary: bool) -> frozenset[str]:
    """Give what would have been the cause, had this check found a mismatch."""
    return frozenset(row[0] for row in _rows(kind, situations, at_boundary) if row)


def deciding_situation(kind: Kind, situations: frozenset[When]) -> When | None:
    return next((when for when in TABLE[kind] if when in situations), None)


def _rows(kind: Kind, situations: frozenset[When], at_boundary: bool) -> list[list[str]]:
    """A gateway sees one call, so its cause goes by that call alone. What the swarm was doing gives the effect."""
    if not at_boundary:
        return [_first_row(kind, situations)]
    effects = [each for each in _first_row(kind, situations) if REQUIREMENTS[each].gateway]
    return [_first_row(kind, situations - SWARM_SITUATIONS), effects]


def _first_row(kind: Kind, situations: frozenset[When]) -> list[str]:
    return next((ids.split() for when, ids in TABLE[kind].items() if when is None or when in situations), [])
