"""Shows the findings about the OpenAI Agents SDK's runner without the kit."""

import asyncio
import json

import agents
import httpx2
import openai
import pytest
from agents import Agent, Runner, function_tool

agents.set_tracing_disabled(True)

KEY, SECRET = "sk-the-api-key", "the-secret-value"


def text(words):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]}


def call(name, arguments="{}", call_id="call_1"):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}


def reply(*output, **fields):
    return httpx2.Response(200, json={"id": "resp_1", "status": "completed", "output": output} | fields)


def run(agent, *replies, **options):
    """The result, and the body of each request."""
    sent = []

    def answer(request):
        sent.append(json.loads(request.content))
        return replies[len(sent) - 1]

    client = openai.AsyncOpenAI(api_key=KEY, http_client=httpx2.AsyncClient(transport=httpx2.MockTransport(answer)))
    config = agents.RunConfig(model=agents.OpenAIResponsesModel("model", client))
    return asyncio.run(Runner.run(agent, "Hello", run_config=config, **options)), sent


def test_only_the_last_message_of_a_reply_is_the_answer():
    result, _ = run(Agent("a"), reply(text("First, "), text("second.")))
    assert result.final_output == "second."


def test_an_incomplete_reply_is_an_error():
    with pytest.raises(agents.ModelBehaviorError):
        run(Agent("a"), reply(text("It was"), status="incomplete", incomplete_details={"reason": "max_output_tokens"}))
    with pytest.raises(agents.ModelRefusalError):
        run(Agent("a"), reply(text("") | {"content": [{"type": "refusal", "refusal": "No."}]}))


def test_a_handoff_to_a_non_latin_name_reaches_another_agent():
    router = Agent("router", handoffs=[sales := Agent("销售"), support := Agent("支持")])
    result, _ = run(router, reply(call(agents.handoff(sales).tool_name)), reply(text("Hi")))
    assert result.last_agent is support


def test_a_tool_runs_on_arguments_that_are_not_json():
    loads = []

    @function_tool
    def report(load: float):
        loads.append(load)

    run(Agent("a", tools=[report]), reply(call("report", '{"load": NaN}')), reply(text("Done")))
    assert repr(loads) == "[nan]"


def test_the_repr_of_a_result_shows_the_context():
    result, _ = run(Agent("a"), reply(text("Hi")), context={"token": SECRET})
    assert SECRET in repr(result)


def test_a_secret_that_a_tool_returns_reaches_the_model():
    @function_tool
    def read(wrapper: agents.RunContextWrapper):
        return wrapper.context["token"]

    _, sent = run(Agent("a", tools=[read]), reply(call("read")), reply(text("Done")), context={"token": SECRET})
    assert sent[1]["input"][-1]["output"] == SECRET


def test_an_echoed_api_key_is_in_the_error():
    with pytest.raises(openai.AuthenticationError, match=KEY):
        run(Agent("a"), httpx2.Response(401, json={"error": {"message": f"Incorrect API key: {KEY}"}}))


def lookup(query: str = ""):
    return "Found."


def parent_of(scout):
    return Agent("a", tools=[scout.as_tool(None, "Ask the scout.")])


ASK_SCOUT = call("scout", '{"input": "Look."}', "call_0")


def test_a_call_to_an_unknown_tool_ends_the_run():
    with pytest.raises(agents.ModelBehaviorError, match="ghost not found"):
        run(Agent("a"), reply(call("ghost")), reply(text("Done")))


def test_a_tools_exception_becomes_its_result():
    @function_tool
    def fail():
        raise OSError("The disk is full.")

    result, sent = run(Agent("a", tools=[fail]), reply(call("fail")), reply(text("Done")))
    assert "error" in sent[1]["input"][-1]["output"]
    assert result.final_output == "Done"


def test_a_call_id_that_comes_again_ends_the_run():
    calls = [reply(call("lookup", json.dumps({"query": query}))) for query in "ab"]
    with pytest.raises(agents.ModelBehaviorError, match="reused"):
        run(Agent("a", tools=[function_tool(lookup)]), *calls, reply(text("Done")))


def test_instructions_are_no_template():
    _, sent = run(Agent("a", instructions="Serve {tier}."), reply(text("Done")), context={"tier": "gold"})
    assert sent[0]["instructions"] == "Serve {tier}."


def test_a_delegates_answer_is_never_cut():
    _, sent = run(parent_of(Agent("scout")), reply(ASK_SCOUT), reply(text("a" * 100_000)), reply(text("Done")))
    assert len(sent[2]["input"][-1]["output"]) == 100_000


def test_a_delegate_keeps_its_own_routes():
    scout = Agent("scout", tools=[Agent("clerk").as_tool(None, "Ask the clerk.")], handoffs=[Agent("billing")])
    _, sent = run(parent_of(scout), reply(ASK_SCOUT), reply(text("Seen")), reply(text("Done")))
    assert {tool["name"] for tool in sent[1]["tools"]} == {"clerk", "transfer_to_billing"}


def test_a_delegate_shares_its_parents_context():
    @function_tool
    def read(wrapper: agents.RunContextWrapper):
        return wrapper.context["token"]

    replies = reply(ASK_SCOUT), reply(call("read")), reply(text("Seen")), reply(text("Done"))
    _, sent = run(parent_of(Agent("scout", tools=[read])), *replies, context={"token": SECRET})
    assert sent[2]["input"][-1]["output"] == SECRET


def test_a_repeated_name_is_accepted():
    agent = Agent("a", tools=[function_tool(lookup), function_tool(lookup)], handoffs=[Agent("a")])
    assert run(agent, reply(text("Done")))[0].final_output == "Done"
