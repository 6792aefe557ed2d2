from datetime import date

import pytest
from pydantic_ai import ModelRetry, RunContext, Tool, ToolReturn
from pydantic_ai.exceptions import ToolFailed

from swarm_adapters.pydantic_ai import PydanticAITools
from swarm_runtime import Context, InvalidInputError, RunError


@pytest.fixture
def bridge():
    return PydanticAITools


def test_the_example_runs(output_of):
    assert output_of("on_pydantic_ai.py") == "Order 17 of Ada has shipped.\n"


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
