import asyncio
from datetime import date
from functools import partial

import pytest
from fakes import Model, call, failure, run, solo
from pydantic import BaseModel, Field

from swarm_runtime import Context, FunctionTool, InvalidInputError, ToolError


class Trip(BaseModel, strict=True):
    day: date


class Shop:
    def price(self, count: int):
        return count * 7

    async def __call__(self, count: int):
        return count * 8


def add(a: int, b: int = 2):
    """Add two numbers."""
    return a + b


async def double(a: int):
    await asyncio.sleep(0)
    return {"twice": a * 2}


def weekday(trip: Trip):
    return trip.day.isoweekday()


def odd(json: str, _x: int, model_config: int, field_0: int = Field(4, gt=0)):
    return [json, _x, model_config, field_0]


def who(context: Context, end: str = ""):
    return context.public["user"] + end


def same(context: Context) -> Context:
    return context


def variadic(*values: int): ...
def keywords(**values: int): ...
def positional(a: int, /): ...
def opaque(shop: Shop): ...
def unknown(a: "Missing"): ...  # noqa: F821


@pytest.mark.parametrize("mode", ["run", "arun"])
@pytest.mark.parametrize(
    ("function", "arguments", "content"),
    [
        (add, {"a": 1}, "3"),
        (add, {"a": 10**30, "b": 1}, str(10**30 + 1)),
        (double, {"a": 4}, '{"twice":8}'),
        (weekday, {"trip": {"day": "2024-01-02"}}, "2"),
        (odd, {"json": "j", "_x": 1, "model_config": 2}, '["j",1,2,4]'),
        (who, {"end": "!"}, "Ada!"),
        (same, {}, "\"Context({'user': 'Ada'}, internal={}, secrets=Secrets([]))\""),
        (partial(add, 5), {"b": 1}, "6"),
        (partial(double, a=5), {}, '{"twice":10}'),
        (partial(who, Context({"user": "Bo"})), {}, "Bo"),
        (partial(who, context=Context({"user": "Bo"})), {}, "Bo"),
        (Shop().price, {"count": 2}, "14"),
        (Shop(), {"count": 2}, "16"),
        (lambda: ToolError(ValueError("sold out")), {}, "sold out"),
    ],
)
def test_a_call_gives_its_result(mode, function, arguments, content):
    swarm = solo(Model(call("tool", **arguments)), FunctionTool(function, name="tool"))
    assert run(swarm, mode, context=Context({"user": "Ada"})).history[2].content == content


def test_the_spec_comes_from_the_signature():
    (spec,) = FunctionTool(add).specs()
    assert (spec.name, spec.description, spec.parameters["required"]) == ("add", "Add two numbers.", ["a"])
    assert list(FunctionTool(who).specs()[0].parameters["properties"]) == ["end"]
    assert list(FunctionTool(partial(add, b=1)).specs()[0].parameters["properties"]) == ["a"]


@pytest.mark.parametrize(("arguments", "place"), [({"trip": {"day": "soon"}}, "trip.day:"), ({}, '"trip"')])
def test_wrong_arguments_are_corrected(arguments, place):
    result = run(solo(Model(call("weekday", **arguments)), weekday)).history[2]
    assert result.is_error
    assert place in result.content


@pytest.mark.parametrize("tool", [variadic, keywords, positional, opaque, unknown, lambda: 1, "search", None, max])
def test_a_bad_tool_is_refused(tool):
    with pytest.raises(InvalidInputError, match="tool"):
        solo(Model(), tool)


@pytest.mark.parametrize("mode", ["run", "arun"])
@pytest.mark.parametrize("kind", [KeyError, StopIteration, TimeoutError])
def test_a_tool_that_raises_fails_the_run(mode, kind):
    def broken():
        raise kind

    error = failure(solo(Model(call("broken")), broken), mode)
    assert error.code == "tool_failed"
    assert kind.__name__ in error.detail


def test_a_sync_run_in_a_loop_explains_an_async_tool():
    async def main():
        return failure(solo(Model(call("double", a=1)), double))

    assert "use `arun`" in asyncio.run(main()).detail
