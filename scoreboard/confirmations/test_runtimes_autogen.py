"""Shows the findings about AutoGen's `Swarm` without the kit."""

import asyncio

import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMessageTermination
from autogen_agentchat.teams import Swarm
from autogen_ext.models.openai import OpenAIChatCompletionClient
from replies import ECHO, KEY, SSE, chat, chat_call, chat_events, sse

pytestmark = pytest.mark.filterwarnings("ignore:Resolved model mismatch")

DONE = chat(content="Done.")


def calling(*calls):
    return chat("tool_calls", tool_calls=calls)


def run(provider, *answers, other="billing", **options):
    """The answer of a router that can hand off to one other agent."""
    for answer in answers:
        provider.answer(answer)
    client = OpenAIChatCompletionClient(model="gpt-4.1-mini", base_url=provider.url, api_key=KEY, max_retries=0)
    agents = [AssistantAgent("router", client, handoffs=[other], **options), AssistantAgent(other, client)]
    team = Swarm(agents, termination_condition=TextMessageTermination("router"), max_turns=5)
    return asyncio.run(team.run(task="Hello.")).messages[-1].content


def ran(provider, *calls):
    """How often `lookup` runs after a reply with these calls."""
    runs = []

    async def lookup() -> str:
        runs.append(True)
        return "Found."

    run(provider, calling(*calls), DONE, tools=[lookup])
    return len(runs)


def sent_back(provider, *calls):
    ran(provider, *calls)
    return [call for message in provider.requests[1]["messages"] for call in message.get("tool_calls", [])]


def test_each_call_is_checked_alone(provider):
    assert ran(provider, chat_call(name="ghost"), chat_call(call_id="call00002")) == 1


def test_a_call_with_empty_arguments_does_not_run(provider):
    assert ran(provider, chat_call("")) == 0
    assert provider.requests[1]["messages"][-1]["content"].startswith("Error: Expecting value")


def test_an_empty_id_is_sent_back(provider):
    assert [call["id"] for call in sent_back(provider, chat_call(call_id=""))] == [""]


def test_a_repeated_id_is_sent_back(provider):
    assert [call["id"] for call in sent_back(provider, chat_call(call_id="a"), chat_call(call_id="a"))] == ["a", "a"]


def test_an_illegal_tool_name_is_sent_back(provider):
    # The client mends the name in a plain reply, but not in a stream.
    provider.answer(sse(chat_events({"tool_calls": [chat_call(name="look up!")]}, finish_reason="tool_calls")), SSE)
    provider.answer(sse(chat_events({"content": "Done."})), SSE)
    run(provider, model_client_stream=True)
    assert provider.requests[1]["messages"][-2]["tool_calls"][0]["function"]["name"] == "look up!"


def test_a_handoff_to_a_non_latin_name_fails_the_run(provider):
    with pytest.raises(RuntimeError, match="Invalid name: transfer_to_销售"):
        run(provider, DONE, other="销售")


def test_a_tools_exception_becomes_its_result(provider):
    async def lookup() -> str:
        raise OSError("The disk is full.")

    assert run(provider, calling(chat_call()), DONE, tools=[lookup]) == "Done."
    assert provider.requests[1]["messages"][-1]["content"] == "The disk is full."


def test_instructions_are_no_template(provider):
    run(provider, DONE, system_message="Use {token}.")
    assert provider.requests[0]["messages"][0]["content"] == "Use {token}."


def test_a_refusal_gives_an_empty_answer(provider):
    assert run(provider, chat(refusal="I can't help with that.")) == ""


def test_a_stream_that_is_cut_off_gives_an_answer(provider):
    provider.answer(sse(chat_events({"content": "You owe 1"})[:1]), SSE)
    assert run(provider, model_client_stream=True) == "You owe 1"


def test_an_echoed_api_key_is_in_the_error(provider):
    provider.answer(ECHO, status=401)
    with pytest.raises(RuntimeError, match=KEY):
        run(provider)


def test_text_beside_an_earlier_call_does_not_reach_the_target(provider):
    looking = chat("tool_calls", content="Let me look.", tool_calls=[chat_call()])
    run(provider, looking, calling(chat_call(name="transfer_to_billing")), DONE)
    assert "Transferred to billing" in str(provider.requests[2])
    assert "Let me look." not in str(provider.requests[2])
