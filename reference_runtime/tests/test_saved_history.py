import pickle

import pytest
from fakes import Model, call, failure, run, solo

from swarm_runtime import (
    AssistantMessage,
    GatewayError,
    InvalidInputError,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    UserMessage,
    dump_history,
    load_history,
)

PARTS = (Reasoning("hm", {"x": {"signature": "s"}}), Text("é"), ToolCall("1", "f", "{}"), ToolCall("2", "f", "{}"))
OPEN = (UserMessage("Hi"), AssistantMessage(PARTS, "a"), ToolResult("2", "f", "two"))


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_history_comes_back_whole(start):
    assert load_history(start + dump_history(OPEN)) == OPEN


@pytest.mark.parametrize(
    "saved", ["", "[]", '{"format":3,"messages":[]}', '{"format":1,"messages":[{"role":"x"}]}', dump_history(OPEN)[:-3]]
)
def test_bad_json_is_refused(saved):
    with pytest.raises(InvalidInputError, match="not a saved history"):
        load_history(saved)


def test_an_open_call_is_closed():
    model = Model()
    run(solo(model), prompt=None, history=OPEN)
    assert model.requests[0].messages == (
        *OPEN[:2],
        ToolResult("1", "f", "This call was not completed.", True),
        OPEN[2],
    )


@pytest.mark.parametrize("history", [OPEN[2:], [{"role": "user"}], dump_history(OPEN)])
def test_a_bad_history_fails_the_run(history):
    assert failure(solo(Model()), history=history).code == "invalid_input"


def test_a_failure_survives_pickling_and_resumes():
    swarm = solo(Model(call("x"), GatewayError("busy", transient=True)))
    error = failure(swarm)
    copy = pickle.loads(pickle.dumps(error))
    assert (vars(copy), str(copy)) == (vars(error), str(error))
    assert (copy.code, copy.transient, len(copy.history)) == ("model_failed", True, 3)
    assert run(swarm, prompt=None, history=copy.history, agent=copy.current_agent).history[:-1] == error.history
