import json
from contextlib import closing
from datetime import date
from typing import Annotated

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, ToolException, tool
from pydantic import AfterValidator

from swarm_adapters.bridges.langchain.replies import read_parts
from swarm_adapters.histories.langchain import from_langchain, to_langchain
from swarm_adapters.langchain import LangChainGateway, LangChainTools
from swarm_runtime import Agent, GatewayError, InvalidInputError, ModelRequest, RunError, Swarm, UserMessage
from swarm_tck.server.http import Listener, Transmission


@pytest.fixture
def bridge():
    return LangChainTools


def test_the_example_runs(output_of):
    assert output_of("on_langchain.py") == "Order 17 of Ada has shipped.\n"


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


@pytest.mark.parametrize(("kind", "transient"), [("overloaded_error", True), ("invalid_request_error", False)])
def test_an_error_in_a_stream_says_whether_to_try_again(kind, transient):
    event = f"event: error\ndata: {json.dumps({'type': 'error', 'error': {'type': kind}})}\n\n".encode()
    stream = Transmission(200, {"content-type": "text/event-stream"}, [event])
    with closing(Listener(lambda http: stream)) as server:
        model = ChatAnthropic(model="m", base_url=f"http://127.0.0.1:{server.port}", api_key="sk-none")
        with pytest.raises(GatewayError, match=kind) as caught:
            list(LangChainGateway(model).stream(ModelRequest("", (UserMessage("Hello"),))))
    assert caught.value.transient is transient


def test_text_that_streams_as_bare_strings_after_thinking_is_kept():
    contents = ["", [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln", "index": 0}], "Hello", "."]
    first, *rest = (AIMessageChunk(each, response_metadata={"model_provider": "anthropic"}) for each in contents)
    parts = read_parts(first + rest, [], "key")
    assert [(part.kind, part.text) for part in parts] == [("reasoning", "Hm."), ("text", "Hello.")]


def test_a_conversation_resumes_and_comes_back_with_its_signature():
    thought = {"type": "thinking", "thinking": "Look first.", "signature": "c2ln"}
    call = {"type": "tool_call", "id": "t1", "name": "lookup", "args": {"id": 7}}
    calling = AIMessage([thought], tool_calls=[call], response_metadata={"model_provider": "anthropic"})
    messages = [HumanMessage("Where is it?"), calling, ToolMessage("No such order.", tool_call_id="t1", status="error")]

    model = LangChainGateway(GenericFakeChatModel(messages=iter(["Sorry."])))
    back = to_langchain(Swarm([Agent("a", model=model)], entry="a").run(history=from_langchain(messages)).history)

    assert [back[0], back[2], back[3].text] == [messages[0], messages[2], "Sorry."]
    assert (back[1].tool_calls, back[1].content_blocks) == ([call], [*calling.content_blocks, call])
    assert back[1].content_blocks[0]["extras"] == {"signature": "c2ln"}
