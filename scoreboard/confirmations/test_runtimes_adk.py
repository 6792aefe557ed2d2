"""Safety faults of Google's ADK, each shown without the kit. A test that fails means that its fault is mended."""

import asyncio
import json
import logging

import httpx
import pytest
from google.adk.agents import LlmAgent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models import Gemini
from google.adk.runners import InMemoryRunner
from google.genai import Client, errors, types

KEY, SECRET = "key-0123456789", "secret-0123456789"


def body(part, finish="STOP"):
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": finish}]}


def calling(name, arguments, finish="STOP"):
    return httpx.Response(200, json=body({"functionCall": {"name": name, "args": arguments}}, finish))


class Desk:
    """A router that can pay, and transfer one way to billing. The model follows a script."""

    def __init__(self, *replies, instruction="Route."):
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
        router = LlmAgent(name="router", model=model, instruction=instruction, tools=[pay], sub_agents=[billing])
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


def test_a_stream_that_is_cut_off_gives_a_final_response():
    cut = httpx.Response(200, text=f"data: {json.dumps(body({'text': 'You owe 1'}, None))}\n\n")
    event = Desk(cut).last_event(StreamingMode.SSE)
    assert (event.is_final_response(), event.error_code, event.content.parts[0].text) == (True, None, "You owe 1")


def test_an_echoed_key_is_in_the_error():
    with pytest.raises(errors.ClientError, match=KEY):
        Desk(httpx.Response(401, json={"error": {"code": 401, "message": f"Bad key: {KEY}"}})).last_event()
