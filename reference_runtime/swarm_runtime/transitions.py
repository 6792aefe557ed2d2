"""Every move that the state machine can make."""

from enum import StrEnum, auto


class State(StrEnum):
    STARTING = auto()
    ENTERING = auto()
    ASKING = auto()
    CORRECTING = auto()
    USING_TOOLS = auto()
    HANDING_OFF = auto()
    DELEGATING = auto()
    ANSWERING = auto()
    UNWINDING = auto()
    COMPLETED = auto()
    FAILED = auto()
    CANCELLED = auto()


class Trigger(StrEnum):
    READY = auto()
    ANSWER = auto()
    TOOL_CALLS = auto()
    HANDOFF = auto()
    DELEGATE = auto()
    INVALID_OUTPUT = auto()
    RETURN_TO_PARENT = auto()
    FAILURE = auto()
    CANCEL = auto()


_STOPPED = {Trigger.FAILURE: State.UNWINDING, Trigger.CANCEL: State.UNWINDING}

TRANSITIONS: dict[State, dict[Trigger, State]] = {
    State.STARTING: {Trigger.READY: State.ENTERING, **_STOPPED},
    State.ENTERING: {Trigger.READY: State.ASKING, **_STOPPED},
    State.ASKING: {
        Trigger.ANSWER: State.ANSWERING,
        Trigger.TOOL_CALLS: State.USING_TOOLS,
        Trigger.HANDOFF: State.HANDING_OFF,
        Trigger.DELEGATE: State.DELEGATING,
        Trigger.INVALID_OUTPUT: State.CORRECTING,
        **_STOPPED,
    },
    State.CORRECTING: {Trigger.READY: State.ASKING, **_STOPPED},
    State.USING_TOOLS: {Trigger.READY: State.ASKING, **_STOPPED},
    State.HANDING_OFF: {Trigger.READY: State.ENTERING, **_STOPPED},
    State.DELEGATING: {Trigger.READY: State.ENTERING, **_STOPPED},
    State.ANSWERING: {Trigger.READY: State.COMPLETED, Trigger.RETURN_TO_PARENT: State.ASKING, **_STOPPED},
    State.UNWINDING: {Trigger.FAILURE: State.FAILED, Trigger.CANCEL: State.CANCELLED},
}
