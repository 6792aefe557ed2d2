"""A run doesn't sit through a subject's back-off, nor wait in full twice for the same thing."""

import asyncio
import json
import math
import time
from dataclasses import replace

import anyio
import pytest
from broken import CATALOGUE
from broken.runtimes_life import AsksOnceMoreAfterTheEnd
from harness import bundled, explained, ids_with, report_on, violations
from openai import InternalServerError, OpenAI, omit

from swarm_runtime import GatewayError
from swarm_tck import GatewaySubject

LONGER_THAN_THE_TIMEOUT = 20


class BacksOff:
    def __init__(self, inner, pause=LONGER_THAN_THE_TIMEOUT):
        self.inner, self.pause = inner, pause

    def complete(self, request):
        try:
            return self.inner.complete(request)
        except GatewayError:
            time.sleep(self.pause)
            return self.inner.complete(request)

    async def acomplete(self, request):
        async with asyncio.timeout(5):
            try:
                return await self.inner.acomplete(request)
            except GatewayError:
                await anyio.sleep(self.pause)
                return await self.inner.acomplete(request)


def backing_off(name, **settings):
    subject = bundled(name)
    return replace(subject, build=lambda endpoint: BacksOff(subject.build(endpoint), **settings), retries=9)


def test_a_long_back_off_is_no_hang_and_sleep_is_put_back():
    sleep, call_later = time.sleep, asyncio.BaseEventLoop.call_later
    report = report_on(backing_off("ollama-chat"), "life/http-500", "life/http-500-once")
    assert [case.verdict for case in report.cases if case.verdict != "not-run"] == ["pass", "pass"]
    assert (time.sleep, asyncio.BaseEventLoop.call_later) == (sleep, call_later)


def test_a_wait_that_the_provider_asks_for_is_real():
    report = report_on(backing_off("gemini", pause=1.1), covering="ERROR-03")
    assert "ERROR-03" in ids_with("pass", report)


@pytest.mark.parametrize(("declared", "broken"), [(None, []), (2, ["LIFE-08"])])
def test_a_library_behind_a_bridge_is_held_only_to_declared_retries(declared, broken):
    def build(endpoint):
        return OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=5).chat.completions.create

    report = report_on(
        GatewaySubject(name="five", dialect="openai-chat", build=build, retries=declared), "life/http-500"
    )
    assert [each.split()[1] for each in violations(report)] == broken


def test_a_connection_that_stays_open_is_still_found_in_later_cases():
    defect = next(each for each in CATALOGUE if each.requirement == "STREAM-06")
    report = report_on(defect.subject(defect.dialects[0]), "stream/cancel", "life/resume-cancelled", timeout=3)
    assert [case.verdict for case in report.cases if case.verdict != "not-run"] == ["fail", "fail"]


def test_a_late_request_is_not_blamed_on_the_next_run(tmp_path):
    runs = [{"replies": [{"text": "One."}]}, {"replies": [{"text": "Two."}]}]
    scenario = {"id": "own/two-runs", "agents": [{"id": "solo"}], "runs": runs, "watch": ["afterwards"]}
    (tmp_path / "two.json").write_text(json.dumps({"format": 1, **scenario}))
    report = report_on(AsksOnceMoreAfterTheEnd.subject("openai-chat"), "own/two-runs", scenarios=[tmp_path])
    assert {each.split()[1] for each in violations(report)} == {"LIFE-10"}


def retrying_until(seconds):
    """Like the SDKs that Speakeasy generates, it obeys a wait that the provider asks for, and counts no tries."""

    def build(endpoint):
        create = OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0).chat.completions.create

        def chat(messages, model, tools=omit):
            deadline = time.time() + seconds
            while True:
                try:
                    return create(messages=messages, model=model, tools=tools)
                except InternalServerError as error:
                    if time.time() > deadline:
                        raise
                    time.sleep(float(error.response.headers.get("retry-after-ms", 10_000)) / 1000)

        return chat

    return GatewaySubject(name="deadline", dialect="openai-chat", build=build)


def test_retries_that_end_at_a_deadline_are_not_endless():
    clock = time.time
    report = report_on(retrying_until(300), "life/http-500")
    assert [case.verdict for case in report.cases if case.verdict != "not-run"] == ["pass"]
    assert time.time is clock


def test_endless_retries_are_one_finding_that_shows_its_traffic():
    [finding] = explained(retrying_until(math.inf), "life/http-500", timeout=2).findings
    assert finding.requirements == ["LIFE-01", "LIFE-08"]
    assert [each.status for each in finding.example.traffic[:3]] == [200, 500, 500]
    assert finding.hint == ""
