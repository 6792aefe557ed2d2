import asyncio
import json
from contextlib import ExitStack, closing

import httpx2
import pytest
from google.genai import Client, errors, types
from harness import report_on

from swarm_adapters.gemini import GeminiGateway
from swarm_adapters.gemini.events import EventReader
from swarm_runtime import AssistantMessage, GatewayError, InvalidInputError, ModelRequest, ToolResult, UserMessage
from swarm_tck import GatewaySubject
from swarm_tck.server.http import Listener, Transmission

MODEL = "gemini-3-flash-preview"
HELLO = ModelRequest("", (UserMessage("Hello"),))


def chunk(*parts):
    return json.dumps({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}).encode()


HI = chunk({"text": "Hi"})
EVENT = b"data: " + HI + b"\r\n\r\n"


@pytest.fixture
def serve():
    """Give a client whose loopback server always sends one body, and the requests that the server saw."""

    def start(body, status=200, **http_options):
        def answer(request):
            seen.append(request)
            kind = "text/event-stream" if "alt=sse" in request.target else "application/json"
            return Transmission(status, {"content-type": kind}, [body])

        seen = []
        server = stack.enter_context(closing(Listener(answer)))
        options = types.HttpOptions(base_url=f"http://127.0.0.1:{server.port}", **http_options)
        return stack.enter_context(Client(vertexai=False, api_key="not-a-real-key", http_options=options)), seen

    with ExitStack() as stack:
        yield start


def test_options_reach_their_places_in_the_body(serve):
    client, seen = serve(HI)
    safety = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "OFF"}]
    calling = {"function_calling_config": {"mode": "ANY"}}
    gateway = GeminiGateway(
        client, MODEL, temperature=0, max_output_tokens=9, safety_settings=safety, tool_config=calling
    )
    gateway.complete(HELLO)
    assert json.loads(seen[0].body) == {
        "contents": [{"role": "user", "parts": [{"text": "Hello"}]}],
        "generationConfig": {"temperature": 0, "maxOutputTokens": 9},
        "safetySettings": safety,
    }


def test_a_wrong_client_or_option_is_refused_at_once(serve):
    client, _ = serve(HI)
    with pytest.raises(InvalidInputError, match="max_tokens"):
        GeminiGateway(client, MODEL, max_tokens=9)
    with pytest.raises(InvalidInputError, match="AsyncClient"):
        GeminiGateway(client.aio, MODEL)


def test_a_turn_goes_back_as_it_came(serve):
    parts = [
        {"text": "Hm.", "thought": True},
        {"executableCode": {"code": "1"}, "thoughtSignature": "AQ=="},
        {"text": "Look."},
        {"functionCall": {"name": "f", "args": {}, "id": "a"}, "thoughtSignature": "Ag=="},
        {"text": "", "thoughtSignature": "Aw=="},
    ]
    client, seen = serve(chunk(*parts))
    gateway = GeminiGateway(client, MODEL)
    turn = AssistantMessage(gateway.complete(HELLO).parts)
    gateway.complete(ModelRequest("", (*HELLO.messages, turn, ToolResult("a", "f", "No.", is_error=True))))
    result = {"functionResponse": {"name": "f", "id": "a", "response": {"error": "No."}}}
    assert [content["parts"] for content in json.loads(seen[1].body)["contents"][1:]] == [parts, [result]]


@pytest.mark.parametrize(("status", "transient"), [(400, False), (429, True), (503, True)])
def test_an_error_says_whether_to_try_again(serve, status, transient):
    client, _ = serve(b'{"error": {"message": "No."}}', status)
    with pytest.raises(GatewayError) as caught:
        GeminiGateway(client, MODEL).complete(HELLO)
    assert caught.value.transient is transient


def test_the_users_own_http_client_streams_too(serve):
    async def pieces():
        async with httpx2.AsyncClient() as http:
            client, _ = serve(EVENT, httpx_async_client=http)
            return [piece async for piece in GeminiGateway(client, MODEL).astream(HELLO)]

    text, reply = asyncio.run(pieces())
    assert text == reply.text == "Hi"


def test_a_dated_chunk_of_vertex_streams_through_the_sdk(serve):
    client, _ = serve(EVENT.replace(b"{", b'{"createTime": "2026-01-01T00:00:00.000001Z", ', 1))
    text, reply = GeminiGateway(client, MODEL).stream(HELLO)
    assert text == reply.text == "Hi"


@pytest.mark.parametrize("size", [1, 2, 999])
def test_a_bare_error_after_the_events_is_kept(size):
    body = b'\xef\xbb\xbfdata: [1,\r\ndata:2]\r\n\r\n: ping\n\ndata: 3\r\r{\n  "error": {}\n}'
    reader = EventReader()
    events = [event for at in range(0, len(body), size) for event in reader.feed(body[at : at + size])]
    assert [json.loads(each) for each in events + reader.errors()] == [[1, 2], 3, {"error": {}}]


def test_the_sdk_fails_on_an_sse_comment(serve):
    client, _ = serve(b": keep-alive\r\n\r\n" + EVENT)
    with pytest.raises(errors.UnknownApiResponseError):
        list(client.models.generate_content_stream(model=MODEL, contents="Hello"))


def test_the_sdk_takes_a_stream_without_its_end_for_whole(serve):
    client, _ = serve(EVENT.replace(b', "finishReason": "STOP"', b""))
    assert [each.text for each in client.models.generate_content_stream(model=MODEL, contents="Hello")] == ["Hi"]
    with pytest.raises(GatewayError, match="before its end"):
        list(GeminiGateway(client, MODEL).stream(HELLO))


def test_the_sdks_client_fails_only_where_the_sdk_cannot_read_the_stream():
    def build(endpoint):
        options = types.HttpOptions(base_url=endpoint.base_url, retry_options=types.HttpRetryOptions(attempts=1))
        return GeminiGateway(Client(vertexai=False, api_key=endpoint.api_key, http_options=options), endpoint.model)

    report = report_on(GatewaySubject(name="gemini-sdk", dialect="gemini", build=build, retries=0), "stream/*")
    assert {case.id for case in report.cases if case.violations} == {"stream/habit-comments", "stream/habit-no-space"}
