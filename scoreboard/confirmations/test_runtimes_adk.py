"""Shows the findings about Google's ADK without the kit."""

import asyncio
import json
import logging

import httpx
import pytest
from google.adk.agents import LlmAgent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models import Gemini
from google.adk.runners import InMemoryRunner
from google.adk.tools import BaseTool
from google.genai import Client, errors, types

KEY, SECRET = "key-0123456789", "secret-0123456789"


def body(part, finish="STOP"):
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": finish}]}


def calling(name, arguments, finish="STOP"):
    return httpx.Response(200, json=body({"functionCall": {"name": name, "args": arguments}}, finish))


class Desk:
    """A router that can pay, and transfer one way to billing. The model follows a script."""

    def __init__(self, *replies, instruction="Route.", tools=(), children=()):
        self.requests, self.paid, script = [], [], iter(replies)

        def serve(request):
            self.requests.append(request.content.decode())
            return next(script, httpx.Response(200, json=body({"text": "Done."})))

        def pay(cents: int):
            self.paid.append(cents)
            return "Paid."

        client = httpx.AsyncClient(transport=httpx.MockTransport(serve))
        options = types.HttpOptions(base_url="http://127.0.0.1", httpx_async_client=client)
        model = Gemini(client=Client(vertexai=False, api_key=KEY, http_options=options))
        billing = LlmAgent(name="billing", model=model, disallow_transfer_to_parent=True)
        router = LlmAgent(
            name="router", model=model, instruction=instruction, tools=[pay, *tools], sub_agents=[billing, *children]
        )
        self.runner = InMemoryRunner(router, app_name="desk")
        self.session = {"user_id": "user", "session_id": "1"}
        asyncio.run(
            self.runner.session_service.create_session(app_name="desk", state={"token": SECRET}, **self.session)
        )

    def last_event(self, streaming=StreamingMode.NONE):
        async def events():
            message, config = types.UserContent("Hello."), RunConfig(streaming_mode=streaming)
            return [e async for e in self.runner.run_async(new_message=message, run_config=config, **self.session)]

        return asyncio.run(events())[-1]


def test_a_secret_in_the_state_is_filled_into_instructions_and_logged(caplog):
    caplog.set_level(logging.DEBUG, "google_adk")
    desk = Desk(instruction="Use {token}.")
    desk.last_event()
    assert SECRET in desk.requests[0]
    assert SECRET in caplog.text


def test_a_call_cut_off_by_the_token_limit_runs():
    desk = Desk(calling("pay", {"cents": 12}, "MAX_TOKENS"))
    desk.last_event()
    assert desk.paid == [12]


@pytest.mark.parametrize("reason", ["SAFETY", "OTHER"])
def test_a_call_in_a_filtered_reply_runs(reason):
    desk = Desk(calling("pay", {"cents": 12}, reason))
    desk.last_event()
    assert desk.paid == [12]


def test_the_run_after_a_one_way_transfer_starts_at_the_root():
    desk = Desk(calling("transfer_to_agent", {"agent_name": "billing"}))
    assert [desk.last_event().author, desk.last_event().author] == ["billing", "router"]


@pytest.mark.parametrize("sent", [{}, {"error": {"code": 500, "message": "Overloaded.", "status": "INTERNAL"}}])
def test_a_reply_without_candidates_is_an_empty_final_response(sent):
    event = Desk(httpx.Response(200, json=sent)).last_event()
    assert (event.is_final_response(), event.error_code, event.content.parts) == (True, None, [])


def test_a_stream_that_is_cut_off_gives_an_answer():
    cut = httpx.Response(200, text=f"data: {json.dumps(body({'text': 'You owe 1'}, None))}\n\n")
    event = Desk(cut).last_event(StreamingMode.SSE)
    assert (event.is_final_response(), event.error_code, event.content.parts[0].text) == (True, None, "You owe 1")


def test_an_echoed_api_key_is_in_the_error():
    with pytest.raises(errors.ClientError, match=KEY):
        Desk(httpx.Response(401, json={"error": {"code": 401, "message": f"Bad key: {KEY}"}})).last_event()


def saying(words, finish="STOP"):
    return httpx.Response(200, json=body({"text": words}, finish))


def delegated(*replies, **options):
    """The body of each request of a run in which the router asks a scout."""
    scout = LlmAgent(name="scout", mode="single_turn", **options)
    desk = Desk(calling("scout", {"request": "Look."}), *replies, children=[scout])
    desk.last_event()
    return [json.loads(request) for request in desk.requests]


def result_in(request):
    return request["contents"][-1]["parts"][0]["functionResponse"]["response"]


def batch(*calls):
    reply = body({})
    reply["candidates"][0]["content"]["parts"] = [{"functionCall": {"name": n, "args": a}} for n, a in calls]
    return httpx.Response(200, json=reply)


def test_each_call_is_checked_alone_and_not_against_a_json_schema():
    ran = []

    class Lookup(BaseTool):
        def _get_declaration(self):
            schema = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
            return types.FunctionDeclaration(name=self.name, parameters_json_schema=schema)

        async def run_async(self, *, args, tool_context):
            ran.append(args)
            return "Found."

    Desk(batch(("ghost", {}), ("lookup", {})), tools=[Lookup(name="lookup", description="Look.")]).last_event()
    assert ran == [{}]


def test_a_tool_that_raises_does_not_stop_its_batch():
    ran = []

    async def work(step: int):
        ran.append(step)
        raise OSError("The disk is full.")

    with pytest.raises(OSError, match="disk"):
        Desk(batch(("work", {"step": 1}), ("work", {"step": 2})), tools=[work]).last_event()
    assert sorted(ran) == [1, 2]


def test_a_reply_with_no_text_is_an_error_event():
    assert Desk(saying("")).last_event().error_code == "MODEL_RETURNED_NO_CONTENT"


def test_a_delegates_answer_is_never_cut():
    assert len(result_in(delegated(saying("a" * 100_000))[2])["result"]) == 100_000


def test_a_delegates_incomplete_answer_is_not_marked():
    assert result_in(delegated(saying("You owe 1", "MAX_TOKENS"))[2]) == {"result": "You owe 1"}


def test_a_delegate_keeps_its_own_routes():
    [tools] = delegated(sub_agents=[LlmAgent(name="clerk", mode="single_turn")])[1]["tools"]
    assert "clerk" in [each["name"] for each in tools["functionDeclarations"]]


def test_a_delegate_shares_its_parents_context():
    def read(tool_context):
        return tool_context.state["token"]

    assert result_in(delegated(calling("read", {}), tools=[read])[2]) == {"result": SECRET}


def test_a_repeated_name_is_accepted():
    assert Desk(children=[LlmAgent(name="billing")]).last_event().content.parts[0].text == "Done."


def test_an_agent_cannot_transfer_to_its_grandparent():
    def back(tool_context):
        tool_context.actions.transfer_to_agent = "router"

    sales = LlmAgent(name="sales", sub_agents=[LlmAgent(name="shipping", tools=[back])])
    transfers = [calling("transfer_to_agent", {"agent_name": name}) for name in ("sales", "shipping")]
    with pytest.raises(ValueError, match="Cannot transfer from 'shipping'"):
        Desk(*transfers, calling("back", {}), children=[sales]).last_event()
