from datetime import date

import pytest
from pydantic_ai import ModelRetry, RunContext, Tool, ToolReturn, messages as ai
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.function import FunctionModel

from swarm_adapters.histories.pydantic_ai import from_pydantic_ai, to_pydantic_ai
from swarm_adapters.pydantic_ai import PydanticAIGateway, PydanticAITools
from swarm_runtime import Agent, Context, InvalidInputError, RunError, Swarm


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


def test_a_conversation_resumes_and_comes_back_with_its_signature():
    thought = ai.ThinkingPart("Look first.", signature="c2ln", provider_name="anthropic")
    messages = [
        ai.ModelRequest([ai.UserPromptPart("Where is it?")]),
        ai.ModelResponse([thought, ai.ToolCallPart("lookup", '{"id": 7}', "t1")]),
        ai.ModelRequest([ai.ToolReturnPart("lookup", {"late": True}, "t1")]),
    ]

    model = PydanticAIGateway(FunctionModel(lambda *_: ai.ModelResponse([ai.TextPart("It is late.")])))
    back = to_pydantic_ai(Swarm([Agent("a", model=model)], entry="a").run(history=from_pydantic_ai(messages)).history)

    assert back[1].parts == messages[1].parts
    assert [(part.tool_name, part.tool_call_id, part.content) for part in back[2].parts] == [
        ("lookup", "t1", '{"late":true}')
    ]
    assert (back[0].parts[0].content, back[3].text) == ("Where is it?", "It is late.")
