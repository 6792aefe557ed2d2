import asyncio
from datetime import date

import pytest
from pydantic_ai import ModelRetry, RunContext, Tool, ToolReturn
from pydantic_ai.exceptions import ToolFailed

from swarm_adapters.pydantic_ai import PydanticAITools
from swarm_runtime import Agent, Context, InvalidInputError, ModelReply, RunError, Stop, Swarm, Text, ToolCall


class CallsOnce:
    def __init__(self, arguments):
        self.arguments = arguments

    def complete(self, request):
        if request.messages[-1].role == "tool":
            return ModelReply((Text("done"),))
        return ModelReply((ToolCall("1", request.tools[0].name, self.arguments),), Stop.TOOL_CALLS)


@pytest.fixture(params=["sync", "async"])
def use(request):
    def result_of(framework_tool, arguments="{}"):
        swarm = Swarm([Agent("a", model=CallsOnce(arguments), tools=[PydanticAITools([framework_tool])])], entry="a")
        context = Context({"user": "Ada"})
        if request.param == "sync":
            return swarm.run("go", context=context).history[2]
        return asyncio.run(swarm.arun("go", context=context)).history[2]

    return result_of


def test_a_sync_tool_gets_its_own_types(use):
    def weekday(day: date, /) -> ToolReturn:
        return ToolReturn(f"{day:%A}", metadata="not for the model")

    assert use(weekday, '{"day": "2024-02-29"}').content == "Thursday"
    assert use(weekday, '{"day": "2023-02-29"}').is_error


def test_an_async_tool_reads_the_context(use):
    async def greet(ctx: RunContext[Context], word: str) -> str:
        return f"{word}, {ctx.deps.public['user']}"

    assert use(Tool(greet), '{"word": "Hello"}').content == "Hello, Ada"


@pytest.mark.parametrize("error", [ModelRetry, ToolFailed])
def test_an_error_meant_for_the_model_reaches_it(use, error):
    def find():
        raise error("not here")

    async def afind():
        find()

    for result in (use(find), use(afind)):
        assert (result.content, result.is_error) == ("not here", True)


def test_another_exception_fails_the_run(use):
    def find():
        raise KeyError("broken")

    with pytest.raises(RunError, match="tool_failed"):
        use(find)


def test_a_tool_that_needs_approval_is_refused():
    def wipe():
        return "wiped"

    with pytest.raises(InvalidInputError, match="requires_approval"):
        PydanticAITools([Tool(wipe, requires_approval=True)])
