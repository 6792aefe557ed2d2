"""How a call ends: the stop reason of a reply, and what an error says."""

import json
from email.utils import formatdate
from time import time

import openai
import pytest
from provider_mock import (
    ANTHROPIC,
    BEDROCK,
    CHAT,
    DIALECTS,
    GEMINI,
    HELLO,
    KEY,
    OLLAMA,
    RESPONSES,
    calling,
    running_provider,
)

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_runtime import GatewayError
from swarm_tck.dialects.bedrock_converse import eventstream

LONG_MODEL = "gpt-4.1-mini-2025-04-14"

NOVA_ERROR = {"message": "Model produced invalid sequence as part of ToolUse."}


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


def error_of(gateway, *, stream=False):
    call = (lambda request: list(gateway.stream(request))) if stream else gateway.complete
    with pytest.raises(GatewayError) as caught:
        call(HELLO)
    return caught.value


@pytest.mark.parametrize(
    ("dialect", "reason", "stop"),
    [
        *[(dialect, "newly_invented", "unknown") for dialect in DIALECTS],
        (CHAT, "eos", "tool_calls"),
        (ANTHROPIC, "server_timeout", "unknown"),
        (GEMINI, "OTHER", "unknown"),
        (GEMINI, "FINISH_REASON_UNSPECIFIED", "unknown"),
        (GEMINI, "CONTINUATION", "token_limit"),
        (GEMINI, 9, "refusal"),
        (GEMINI, 10, "malformed"),
    ],
)
def test_the_reason_wins_over_the_calls(provider, dialect, reason, stop):
    provider.says(calling(dialect, reason))
    assert provider.gateway(dialect).complete(HELLO).stop == stop


def test_a_gemini_stream_that_could_be_continued_is_cut_off(provider):
    chunk = calling(GEMINI, "CONTINUATION")
    chunk["candidates"][0]["continuationToken"] = "AQ=="
    provider.streams(chunk)
    [reply] = provider.gateway(GEMINI).stream(HELLO)
    assert (reply.stop, len(provider.requests)) == ("token_limit", 1)


@pytest.mark.parametrize("dialect", [CHAT, RESPONSES])
def test_azures_prompt_filter_is_a_refusal(provider, dialect):
    provider.says({"error": {"code": "content_filter", "message": "Filtered."}}, 400)
    gateway = provider.gateway(dialect)
    assert [reply.stop for reply in (gateway.complete(HELLO), *gateway.stream(HELLO))] == ["refusal"] * 2


def test_novas_broken_call_can_be_corrected(provider):
    provider.says(NOVA_ERROR, 424, {"x-amzn-errortype": "ModelErrorException"})
    assert provider.gateway(BEDROCK).complete(HELLO).stop == "malformed"
    provider.says(eventstream.pack("exception", "modelStreamErrorException", json.dumps(NOVA_ERROR).encode()))
    assert [reply.stop for reply in provider.gateway(BEDROCK).stream(HELLO)] == ["malformed"]


def test_another_model_error_at_bedrock_is_transient(provider):
    provider.says({"message": "Try again."}, 424, {"x-amzn-errortype": "ModelErrorException"})
    assert error_of(provider.gateway(BEDROCK)).transient


@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        (CHAT, {"error": {"code": "insufficient_quota"}}),
        (RESPONSES, {"error": {"code": "project_spend_limit_exceeded"}}),
        (ANTHROPIC, {"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}}),
        (GEMINI, {"error": {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]}}),
        (BEDROCK, {"message": "Too many tokens per day, please wait before trying again."}),
    ],
)
def test_a_spent_quota_is_not_transient(provider, dialect, body):
    provider.says(body, 429)
    assert not error_of(provider.gateway(dialect)).transient


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("status", "hint", "transient"), [(503, "false", False), (400, "true", True)])
def test_the_providers_own_hint_decides(provider, dialect, status, hint, transient):
    provider.says({"error": {"message": "No."}}, status, {"x-should-retry": hint})
    assert error_of(provider.gateway(dialect)).transient is transient


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("stream", [False, True])
def test_the_wait_is_passed_on_and_the_key_is_not(provider, dialect, stream):
    provider.says({"error": {"message": f"Slow down, {KEY}."}, "message": KEY}, 429, {"Retry-After": "20"})
    error = error_of(provider.gateway(dialect), stream=stream)
    assert (error.transient, error.retry_after) == (True, 20)
    assert KEY not in f"{error} {error.__cause__}"


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
        *[({"retry-after": junk}, None) for junk in ("soon", "nan", "inf", "-1")],
    ],
)
def test_each_form_of_the_wait(provider, headers, wait):
    provider.says({}, 429, headers)
    assert error_of(provider.gateway(CHAT)).retry_after == wait


def test_a_wait_until_a_date(provider):
    provider.says({}, 503, {"retry-after": formatdate(time() + 600, usegmt=True)})
    assert error_of(provider.gateway(OLLAMA)).retry_after == pytest.approx(600, abs=60)


def test_geminis_wait_is_in_the_body(provider):
    provider.says({"error": {"code": 429, "details": [{"@type": "google.rpc.RetryInfo", "retryDelay": "7.5s"}]}}, 429)
    assert error_of(provider.gateway(GEMINI)).retry_after == 7.5


@pytest.mark.parametrize("dialect", [CHAT, RESPONSES, ANTHROPIC])
@pytest.mark.parametrize(
    ("fields", "transient"),
    [
        ({"code": "context_length_exceeded"}, False),
        ({"type": "invalid_request_error"}, False),
        ({"code": 400}, False),
        ({"code": 502}, True),
        ({"type": "server_error"}, True),
        ({}, True),
    ],
)
def test_an_error_inside_a_stream_goes_by_its_code(provider, dialect, fields, transient):
    provider.streams({"error": {"message": f"No, {KEY}.", **fields}})
    error = error_of(provider.gateway(dialect), stream=True)
    assert error.transient is transient
    assert KEY not in f"{error} {error.__cause__}"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("code", "transient"), [(400, False), (503, True)])
def test_a_gemini_error_under_http_200_is_scrubbed_too(provider, code, transient, stream):
    body = {"error": {"code": code, "message": f"Refused: {KEY}"}}
    if stream:
        provider.streams(body)
    else:
        provider.says(body)
    error = error_of(provider.gateway(GEMINI), stream=stream)
    assert ("Refused" in str(error), error.transient) == (True, transient)
    assert KEY not in f"{error} {error.__cause__}"


def test_an_error_that_is_being_handled_says_nothing_of_the_next(provider):
    provider.says({}, 503)
    try:
        raise GatewayError("insufficient_quota")
    except GatewayError:
        assert error_of(provider.gateway(CHAT)).transient


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("credential", [{"azure_ad_token": KEY}, {"azure_ad_token_provider": lambda: KEY}])
def test_an_azure_token_is_scrubbed(provider, credential, stream):
    body = {"error": {"message": f"Bad token {KEY}"}}
    if stream:
        provider.streams(body)
    else:
        provider.says(body, 401)
    client = openai.AzureOpenAI(azure_endpoint=provider.url, api_version="1", max_retries=0, **credential)
    error = error_of(OpenAIChatGateway(client, "m"), stream=stream)
    assert "Bad token" in str(error)
    assert KEY not in f"{error} {error.__cause__}"


@pytest.mark.parametrize("is_fetched", [False, True])
def test_a_known_key_is_scrubbed_and_other_long_words_stay(provider, is_fetched):
    provider.says({"error": {"message": f"Bad key {KEY} in request req_0123456789abcdefghij"}}, 401)
    client = openai.OpenAI(base_url=provider.url, api_key=(lambda: KEY) if is_fetched else KEY, max_retries=0)
    error = error_of(OpenAIChatGateway(client, "m"))
    assert KEY not in f"{error} {error.__cause__}"
    assert "req_0123456789abcdefghij" in str(error)


@pytest.mark.parametrize(
    ("status", "message"), [(401, f"Rejected {KEY}"), (500, f"Failed with the headers Authorization: Bearer {KEY}")]
)
def test_a_token_that_is_sent_in_place_of_a_known_key_is_scrubbed(provider, status, message):
    def sign(request):
        request.headers["authorization"] = f"Bearer {KEY}"

    code = "invalid_request_error"
    provider.says({"error": {"message": f"{message} for {LONG_MODEL} ({code})", "type": code}}, status)
    http = openai.DefaultHttpxClient(event_hooks={"request": [sign]})
    client = openai.OpenAI(base_url=provider.url, api_key="placeholder", http_client=http, max_retries=0)
    error = error_of(OpenAIChatGateway(client, LONG_MODEL))
    assert KEY not in f"{error} {error.__cause__}"
    assert LONG_MODEL in str(error)
    assert code in str(error)


def test_an_unknown_token_is_scrubbed_from_an_error_that_does_not_name_it(provider):
    provider.says({"error": {"message": f"Rejected {KEY}"}}, 500)
    client = openai.AzureOpenAI(azure_endpoint=provider.url, api_version="1", max_retries=0, azure_ad_token=KEY)
    error = error_of(OpenAIChatGateway(client, "m"))
    assert KEY not in f"{error} {error.__cause__}"


@pytest.mark.parametrize("dialect", [CHAT, OLLAMA])
def test_an_error_about_something_else_keeps_its_long_words(provider, dialect):
    provider.says({"error": "No result for call_0123456789abcdefghij, and max_tokens is too high"}, 400)
    assert "call_0123456789abcdefghij" in str(error_of(provider.gateway(dialect)))
