"""What a host application needs of a run: its live objects, its own names and ids, and a prompt cancel."""

import copy
import pickle
import sqlite3
import time
from contextlib import closing
from threading import Event, Timer

import pytest
from fakes import Model, call, names, run, solo

from swarm_runtime import Agent, Context, InvalidInputError, RunError, Swarm, events, tools_of
from swarm_runtime.fanout import RunState


@pytest.mark.parametrize("mode", ["run", "stream"])
def test_a_delegates_tool_and_a_hook_get_the_same_live_connection(mode):
    def count(context: Context) -> int:
        return context.resources["db"].execute("select count(*) from visits").fetchone()[0]

    def visit(context):
        context.resources["db"].execute("insert into visits values (1)")

    model = Model(call("delegate", target="b", task="Count."), call("count"))
    agents = [Agent("a", model=model, on_enter=visit), Agent("b", model=model, tools=[count])]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create table visits (n)")
        result = run(Swarm(agents, entry="a", delegates={"a": ["b"]}), mode, context=Context(resources={"db": db}))
    assert model.requests[2].messages[-1].content == "1"
    assert result.context.resources["db"] is db


def test_a_resource_is_never_shown_filled_in_or_stored():
    context, model, told = Context(resources={"db": "postgres://ada:hunter2@db"}), Model(), []
    result = solo(model, instructions="Use {db}.").run("Hi", context=context, events=told.append)
    shown = [result.context, result.context.resources, told, model.requests, RunState("Hi", context).dump()]
    assert "hunter2" not in repr(shown)
    assert pickle.loads(pickle.dumps(result)).context.resources == copy.deepcopy(context).resources == {}


def test_a_live_object_among_the_values_is_told_where_it_belongs():
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(RunError, match="Put a live object in `resources`"):
        solo(Model()).run("Hi", context=Context({"db": db}))


def test_events_have_the_callers_id_the_names_and_the_time():
    swarm, told, began = (
        Swarm([Agent("a", name="Front desk", model=Model())], entry="a", name="Support"),
        [],
        time.time(),
    )
    assert swarm.run("Hi", run_id="ticket-7", events=told.append).run_id == "ticket-7"
    assert (told[0].swarm, told[1].name, {event.run_id for event in told}) == ("Support", "Front desk", {"ticket-7"})
    assert began <= told[0].time <= told[-1].time <= time.time()
    with pytest.raises(InvalidInputError, match="run_id"):
        swarm.run("Hi", run_id=" ")


class Desk:
    @property
    def costly(self):
        raise AssertionError("a property was evaluated")

    def refund(self, order: int) -> str:
        return f"Refunded {order}."

    @staticmethod
    def hours() -> str:
        return "9 to 5"

    def _audit(self):
        pass


def test_the_public_methods_of_an_object_become_tools():
    model = Model(call("refund", order=7))
    assert solo(model, *tools_of(Desk())).run("Hi").history[2].content == "Refunded 7."
    assert [tool.name for tool in model.requests[0].tools] == ["hours", "refund"]
    with pytest.raises(InvalidInputError, match="not the class Desk"):
        tools_of(Desk)


@pytest.mark.parametrize("only", ["stream", "complete"])
def test_a_cancel_from_another_thread_ends_the_wait_for_a_model(only):
    is_released, left = Event(), []
    model = Model(lambda: is_released.wait(30) and "Too late.", only=only)
    stream = solo(model, on_exit=left.append).stream("Hi")
    Timer(0.05, stream.cancel).start()
    told = list(stream)
    assert not is_released.is_set()
    assert (names(told)[-2:], len(left)) == (["AgentExited", "RunCancelled"], 1)
    assert not any(isinstance(event, events.TextDelta) for event in told)
    is_released.set()
