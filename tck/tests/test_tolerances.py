"""Forms that released adapters send and providers take, each beside the nearest form that is a fault."""

from base64 import b64encode
from contextlib import closing

import featured
import plain
import pytest
from harness import report_on, violations
from plain import BEDROCK, CHAT, GEMINI, OLLAMA, objects

from swarm_runtime import Text
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings


def broken_by(subject, *cases):
    report = report_on(subject, *cases)
    assert {case.verdict for case in report.cases} & {"pass", "fail"}
    return {each.split()[1] for each in violations(report)}


@pytest.mark.parametrize(("field", "broken"), [("id", set()), ("data", {"WIRE-04"}), ("format", {"WIRE-04"})])
def test_only_the_id_of_a_reasoning_detail_may_be_left_out(field, broken):
    def leave_out(body):
        for message in body["messages"]:
            details = message.get("reasoning_details", [])
            details[:] = [{name: value for name, value in each.items() if name != field} for each in details]

    subject = plain.subject_of(plain.changed(body=leave_out), provider="openrouter")(CHAT)
    assert broken_by(subject, "edge/habit-reasoning-details") == broken


@pytest.mark.parametrize(("words", "is_right"), [("[blank text]", True), ("None", False)])
def test_a_few_words_may_stand_in_for_a_blank_turn_of_a_resumed_run(words, is_right):
    def fill(body):
        messages = body["messages"]
        if len(users := [each for each in messages if each["role"] == "user"]) == 3:
            messages[1:] = [*users[:2], {"role": "assistant", "content": words}, users[2]]

    subject = plain.subject_of(plain.changed(body=fill))(OLLAMA)
    assert (broken_by(subject, "wire/empty-reply") == set()) == is_right


@pytest.mark.parametrize(("suffix", "is_right"), [("", True), (" and more", False)])
def test_the_text_of_a_result_may_be_attached_to_it_as_a_file(suffix, is_right):
    def attach(self, body):
        for result in [each["functionResponse"] for each in objects(body) if "functionResponse" in each]:
            if result.get("parts"):
                [text] = result["response"].values()
                file = {"mimeType": "text/plain", "data": b64encode((text + suffix).encode()).decode()}
                result.update(response={}, parts=[{"inlineData": file}, *result["parts"]])

    subject = featured.subject_of(featured.changed(body=attach))(GEMINI)
    assert (broken_by(subject, "media/result-png") == set()) == is_right


@pytest.mark.parametrize(("case", "is_right"), [("media/result-png", True), ("media/result-in-batch", False)])
def test_a_result_may_be_split_into_messages_only_where_it_is_the_only_one(case, is_right):
    def split(self, body):
        results = [each for each in self.asked.messages if each.role == "tool"]
        if results:
            del body["messages"][3:]
        for part in (part for result in results for part in result.parts or [Text(result.content)]):
            content = {"content": part.text} if part.kind == "text" else {"images": [part.base64]}
            body["messages"].append({"role": "tool", **content})

    subject = featured.subject_of(featured.changed(body=split))(OLLAMA)
    assert (broken_by(subject, case) == set()) == is_right


def test_a_placeholder_tool_may_be_barred_after_a_call_that_barred_all_tools():
    def bar(self, body):
        if "toolConfig" in body and not self.asked.tools:
            body["additionalModelRequestFields"] = {"tool_choice": {"type": "none"}}

    subject = featured.subject_of(featured.changed(body=bar))(BEDROCK)
    with closing(suite_for(subject, Settings())) as suite:
        cases = {case.id: case for case in suite.cases}
        results = [suite.run(cases[name]) for name in ("option/choice-none", "route/handoff-to-no-tools")]
    assert [result.verdict for result in results] == ["pass", "pass"]
