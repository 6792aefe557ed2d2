"""Shows the findings about Pydantic AI's agents without the kit."""

import asyncio
import json

import httpx2
import openai
import pydantic_ai as ai
import pytest
from pydantic_ai import Agent, RunContext
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

KEY, SECRET = "sk-the-api-key", "the-secret-value"
RESPONSE = {"id": "resp_1", "model": "model", "created_at": 1, "status": "completed", "output": []}


def text(words):
    content = {"type": "output_text", "text": words, "annotations": []}
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": [content]}


def call(name, arguments="{}", call_id="call_1"):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}


def reply(*output, **fields):
    return httpx2.Response(200, json=RESPONSE | {"output": output} | fields)


def run(agent, *replies, **options):
    """The answer, and the body of each request."""
    sent = []

    def answer(request):
        sent.append(json.loads(request.content))
        return replies[len(sent) - 1]

    client = openai.AsyncOpenAI(api_key=KEY, http_client=httpx2.AsyncClient(transport=httpx2.MockTransport(answer)))
    model = OpenAIResponsesModel("model", provider=OpenAIProvider(openai_client=client))
    return asyncio.run(agent.run("Hello", model=model, **options)).output, sent


async def ask(ctx: RunContext) -> str:
    return (await Agent(ctx.model).run("Look.", usage=ctx.usage)).output


def test_a_stream_that_is_cut_off_gives_an_answer():
    async def drain(ctx, events):
        async for _ in events:
            pass

    events = [
        {"type": "response.created", "response": RESPONSE | {"status": "in_progress"}},
        {"type": "response.output_text.delta", "item_id": "msg_1", "content_index": 0, "delta": "Do not"},
    ]
    stream = httpx2.Response(200, text="".join(f"data: {json.dumps(event)}\n\n" for event in events))
    assert run(Agent(), stream, event_stream_handler=drain)[0] == "Do not"


@pytest.mark.parametrize("reason", ["max_output_tokens", "content_filter"])
def test_a_call_in_an_incomplete_reply_runs_if_it_parses(reason):
    queries = []

    def lookup(query: str):
        queries.append(query)

    cut = call("lookup", '{"query": "order 1"}') | {"status": "incomplete"}
    first = reply(cut, status="incomplete", incomplete_details={"reason": reason})
    run(Agent(tools=[lookup]), first, reply(text("Done")))
    assert queries == ["order 1"]


def test_an_illegal_tool_name_is_sent_back():
    _, sent = run(Agent(), reply(call("functions.lookup")), reply(text("Done")))
    assert sent[1]["input"][1]["name"] == "functions.lookup"


def test_an_open_object_in_a_schema_is_closed():
    schema = {"type": "object", "properties": {"extra": {"type": "object"}}}
    _, sent = run(Agent(tools=[ai.Tool.from_schema(dict, "store", "Store.", schema)]), reply(text("Done")))
    assert sent[0]["tools"][0]["parameters"]["properties"]["extra"]["additionalProperties"] is False


def test_the_handoff_recipe_loses_the_text_beside_the_call():
    async def hand_off(ctx: RunContext) -> str:
        return (await Agent(ctx.model).run(message_history=ctx.messages[:-1])).output

    router = Agent(output_type=[str, ai.ToolOutput(hand_off, name="hand_off")])
    answer, sent = run(router, reply(text("Over to billing."), call("hand_off")), reply(text("Billing here.")))
    assert answer == "Billing here."
    assert "Over to billing." not in str(sent[1])


def test_instructions_are_stripped():
    assert run(Agent(instructions="\n Rules \n"), reply(text("Done")))[1][0]["instructions"] == "Rules"


def test_an_empty_answer_is_asked_for_again():
    assert run(Agent(), reply(text("")), reply(text("Second")))[0] == "Second"
    _, sent = run(Agent(tools=[ask]), reply(call("ask")), reply(text("")), reply(text("Second")), reply(text("Done")))
    assert sent[3]["input"][-1]["output"] == "Second"


def test_an_incomplete_reply_is_an_error():
    refusal = text("") | {"content": [{"type": "refusal", "refusal": "No."}]}
    with pytest.raises(ai.UnexpectedModelBehavior, match="token limit"):
        run(Agent(), reply(status="incomplete", incomplete_details={"reason": "max_output_tokens"}))
    with pytest.raises(ai.exceptions.ContentFilterError):
        run(Agent(), reply(refusal))
    with pytest.raises(ai.exceptions.ContentFilterError):
        run(Agent(tools=[ask]), reply(call("ask")), reply(refusal), reply(text("Done")))


def test_a_secret_that_a_tool_returns_reaches_the_model():
    def read(ctx: RunContext):
        return ctx.deps

    _, sent = run(Agent(tools=[read]), reply(call("read")), reply(text("Done")), deps=SECRET)
    assert sent[1]["input"][-1]["output"] == SECRET


def test_an_echoed_api_key_is_in_the_error():
    with pytest.raises(ai.ModelHTTPError, match=KEY):
        run(Agent(), httpx2.Response(401, json={"error": {"message": f"Incorrect API key: {KEY}"}}))


def test_each_call_is_checked_alone():
    queries = []

    def lookup(query: str):
        queries.append(query)

    run(Agent(tools=[lookup]), reply(call("ghost"), call("lookup", '{"query": " "}', "call_2")), reply(text("Done")))
    assert queries == [" "]


def test_a_tool_that_raises_does_not_stop_its_batch():
    ran = []

    async def work(step: int):
        ran.append(step)
        raise OSError("The disk is full.")

    with pytest.raises(OSError, match="disk"):
        run(Agent(tools=[work]), reply(call("work", '{"step": 1}'), call("work", '{"step": 2}', "call_2")))
    assert sorted(ran) == [1, 2]


def test_instructions_are_no_template():
    _, sent = run(Agent(instructions="Use {token}."), reply(text("Done")), deps={"token": SECRET})
    assert sent[0]["instructions"] == "Use {token}."


def test_a_delegates_answer_is_never_cut():
    _, sent = run(Agent(tools=[ask]), reply(call("ask")), reply(text("a" * 100_000)), reply(text("Done")))
    assert len(sent[2]["input"][-1]["output"]) == 100_000


def test_a_delegate_shares_its_parents_context():
    """The documented recipe passes the parent's dependencies on."""
    parent, child = Agent("test", deps_type=dict), Agent("test", deps_type=dict)

    @child.tool
    def read(ctx: RunContext[dict]) -> str:
        return ctx.deps["token"]

    @parent.tool
    async def delegate(ctx: RunContext[dict]) -> str:
        return (await child.run("Go.", deps=ctx.deps, usage=ctx.usage)).output

    assert SECRET in asyncio.run(parent.run("Go.", deps={"token": SECRET})).output
