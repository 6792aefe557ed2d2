import asyncio
from datetime import date
from typing import Annotated

import pytest
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, ToolException, tool
from pydantic import AfterValidator

from swarm_adapters.langchain import LangChainTools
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
        swarm = Swarm([Agent("a", model=CallsOnce(arguments), tools=[LangChainTools([framework_tool])])], entry="a")
        context = Context({"user": "Ada"})
        if request.param == "sync":
            return swarm.run("go", context=context).history[2]
        return asyncio.run(swarm.arun("go", context=context)).history[2]

    return result_of


def test_a_sync_tool_gets_its_own_types(use):
    @tool
    def weekday(day: date) -> dict:
        """Name a date's day."""
        return {"day": f"{day:%A}"}

    assert use(weekday, '{"day": "2024-02-29"}').content == '{"day": "Thursday"}'


def test_an_async_tool_reads_the_context_and_the_model_sees_no_injected_argument(use):
    @tool
    async def greet(word: str, config: RunnableConfig, call_id: Annotated[str, InjectedToolCallId]) -> str:
        """Greet the user."""
        return f"{word}, {config['configurable']['context'].public['user']}"

    assert list(LangChainTools([greet]).specs()[0].parameters["properties"]) == ["word"]
    assert use(greet, '{"word": "Hello"}').content == "Hello, Ada"


def test_a_tool_exception_fails_the_run_unless_the_tool_handles_it(use):
    @tool
    def find() -> str:
        """Find it."""
        raise ToolException("not here")

    with pytest.raises(RunError, match="tool_failed"):
        use(find)
    find.handle_tool_error = True
    result = use(find)
    assert (result.content, result.is_error) == ("not here", True)


def test_the_model_corrects_what_a_validator_refuses(use):
    def even(number):
        if number % 2:
            raise ValueError("must be even")
        return number

    @tool
    def halve(number: Annotated[int, AfterValidator(even)]) -> int:
        """Halve it."""
        return number // 2

    result = use(halve, '{"number": 3}')
    assert result.is_error
    assert "must be even" in result.content


def test_a_plain_function_is_refused():
    with pytest.raises(InvalidInputError, match="@tool"):
        LangChainTools([len])
