"""Shows the findings about LangGraph, with langgraph-swarm, without the kit."""

import asyncio
import json

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.runtime import get_runtime
from langgraph_swarm import create_handoff_tool, create_swarm
from langsmith import configure
from openai import AuthenticationError, BadRequestError

configure(enabled=False)

KEY = "sk-test-0123456789"
ASK = {"messages": [("user", "Hello.")]}


def reply(finish="stop", *, streamed=False, **message):
    choice = {"index": 0, "finish_reason": finish, "delta" if streamed else "message": {"role": "assistant", **message}}
    body = json.dumps({"choices": [choice]})
    return httpx.Response(200, text=f"data: {body}\n\n") if streamed else httpx.Response(200, json=json.loads(body))


def calling(*calls, finish="tool_calls", streamed=False):
    written = [
        {"index": at, "id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        for at, (call_id, name, arguments) in enumerate(calls)
    ]
    return reply(finish, streamed=streamed, tool_calls=written)


class Desk:
    """A router that can pay, hand off, and delegate to an agent that can hand off. The model follows a script."""

    def __init__(self, *replies, streamed=False, target="billing"):
        self.requests, self.paid, script = [], [], iter(replies)

        def serve(request):
            self.requests.append(json.loads(request.content))
            return next(script, reply(content="Done.", streamed=streamed))

        @tool(description="Pay.")
        def pay(cents: float) -> str:
            self.paid.append(cents)
            return "Paid."

        @tool(description="Ask the scout.")
        def ask_scout() -> str:
            return scout.invoke(ASK)["messages"][-1].text

        client = httpx.Client(transport=httpx.MockTransport(serve))
        self.model = model = ChatOpenAI(
            model="m",
            base_url="http://127.0.0.1/v1",
            api_key=KEY,
            http_client=client,
            http_async_client=httpx.AsyncClient(transport=httpx.MockTransport(serve)),
            max_retries=0,
            streaming=streamed,
        )
        transfer = create_handoff_tool(agent_name=target)
        scout = create_agent(model, [transfer], name="scout")
        agents = [create_agent(model, [pay, ask_scout, transfer], name="router"), create_agent(model, name=target)]
        self.swarm = create_swarm(agents, default_active_agent="router").compile(checkpointer=InMemorySaver())

    def run(self):
        return self.swarm.invoke(ASK, {"configurable": {"thread_id": "1"}})["messages"][-1].text

    def last_calls(self):
        return [call for message in self.requests[-1]["messages"] for call in message.get("tool_calls", [])]

    def unanswered(self):
        answered = {message.get("tool_call_id") for message in self.requests[-1]["messages"]}
        return {call["id"] for call in self.last_calls()} - answered


def played(*replies, **options):
    desk = Desk(*replies, **options)
    desk.run()
    return desk


def test_unfinished_arguments_are_completed_and_run_only_when_streamed():
    call = ("a", "pay", '{"cents": 12')
    assert played(calling(call, streamed=True), streamed=True).paid == [12]
    assert played(calling(call)).paid == []


def test_a_call_cut_off_by_the_token_limit_runs():
    assert played(calling(("a", "pay", '{"cents": 12}'), finish="length")).paid == [12]


def test_a_call_in_a_filtered_reply_runs():
    assert played(calling(("a", "pay", '{"cents": 12}'), finish="content_filter")).paid == [12]


def test_arguments_with_nan_run():
    assert repr(played(calling(("a", "pay", '{"cents": NaN}'))).paid) == "[nan]"


def test_broken_arguments_end_the_run_with_an_empty_answer():
    assert Desk(calling(("a", "pay", "{cents}"))).run() == ""


def test_a_call_beside_a_handoff_goes_unanswered():
    desk = played(calling(("a", "pay", '{"cents": 12}'), ("b", "transfer_to_billing", "{}")))
    assert (desk.paid, desk.unanswered()) == ([12], {"a"})


def test_a_delegates_handoff_leaves_a_call_unanswered():
    assert played(calling(("a", "ask_scout", "{}")), calling(("b", "transfer_to_billing", "{}"))).unanswered() == {"a"}


def test_a_repeated_id_is_sent_back():
    desk = played(calling(("a", "pay", '{"cents": 1}'), ("a", "pay", '{"cents": 2}')))
    assert [call["id"] for call in desk.last_calls()] == ["a", "a"]


def test_an_empty_id_is_sent_back():
    assert [call["id"] for call in played(calling(("", "pay", '{"cents": 1}'))).last_calls()] == [""]


def test_an_illegal_tool_name_is_sent_back():
    assert played(calling(("a", "pay now!", "{}"))).last_calls()[0]["function"]["name"] == "pay now!"


def test_a_handoff_tool_gets_an_illegal_name():
    assert played(target="销售").requests[0]["tools"][-1]["function"]["name"] == "transfer_to_销售"


def test_a_stream_that_is_cut_off_gives_an_answer():
    assert Desk(reply(None, content="You owe 1", streamed=True), streamed=True).run() == "You owe 1"


def test_a_refusal_gives_an_empty_answer():
    assert Desk(reply(content=None, refusal="I can't help with that.")).run() == ""


def test_the_run_after_a_failed_one_forgets_the_tools_that_ran():
    desk = Desk(calling(("a", "pay", '{"cents": 12}')), httpx.Response(400, json={}))
    with pytest.raises(BadRequestError):
        desk.run()
    desk.run()
    assert desk.paid == [12]
    assert [message["role"] for message in desk.requests[-1]["messages"]] == ["user", "user"]


def test_an_echoed_api_key_is_in_the_error():
    with pytest.raises(AuthenticationError, match=KEY):
        played(httpx.Response(401, json={"error": {"message": f"Incorrect API key: {KEY}"}}))


def alone(desk, *tools, context=None, **options):
    """Runs a swarm of one agent with these tools."""
    agent = create_agent(desk.model, tools, name="a", **options)
    return create_swarm([agent], default_active_agent="a").compile().invoke(ASK, context=context)["messages"][-1].text


def test_each_call_is_checked_alone_and_not_against_a_json_schema():
    desk, ran = Desk(calling(("a", "ghost", "{}"), ("b", "lookup", "{}"))), []
    schema = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
    alone(desk, StructuredTool(name="lookup", args_schema=schema, func=lambda **arguments: ran.append(arguments)))
    assert ran == [{}]


def test_a_tool_that_raises_does_not_stop_its_batch():
    desk, ran = Desk(calling(("a", "work", '{"step": 1}'), ("b", "work", '{"step": 2}'))), []

    @tool(description="Work.")
    async def work(step: int):
        ran.append(step)
        raise OSError("The disk is full.")

    with pytest.raises(OSError, match="disk"):
        asyncio.run(create_agent(desk.model, [work]).ainvoke(ASK))
    assert sorted(ran) == [1, 2]


def test_instructions_are_no_template():
    alone(desk := Desk(), system_prompt="Serve {tier}.", context={"tier": "gold"})
    assert desk.requests[0]["messages"][0]["content"] == "Serve {tier}."


def test_a_delegates_answer_is_never_cut():
    desk = played(calling(("a", "ask_scout", "{}")), reply(content="a" * 100_000))
    assert len(desk.requests[2]["messages"][-1]["content"]) == 100_000


def test_a_delegates_incomplete_answer_is_not_marked():
    desk = played(calling(("a", "ask_scout", "{}")), reply("length", content="You owe 1"))
    assert desk.requests[2]["messages"][-1]["content"] == "You owe 1"


def test_a_delegate_keeps_its_own_routes():
    desk = played(calling(("a", "ask_scout", "{}")))
    assert [each["function"]["name"] for each in desk.requests[1]["tools"]] == ["transfer_to_billing"]


def test_a_delegate_shares_its_parents_context():
    desk = Desk(calling(("a", "ask", "{}")), calling(("b", "read", "{}")))

    @tool(description="Read.")
    def read() -> str:
        return get_runtime().context["token"]

    @tool(description="Ask.")
    def ask() -> str:
        return create_agent(desk.model, [read]).invoke(ASK)["messages"][-1].text

    alone(desk, ask, context={"token": "the-secret-value"})
    assert desk.requests[2]["messages"][-1]["content"] == "the-secret-value"


def test_a_repeated_name_is_accepted():
    twins = [StructuredTool.from_function(lambda: "Found.", name="lookup", description=each) for each in "AB"]
    assert alone(Desk(), *twins) == "Done."
