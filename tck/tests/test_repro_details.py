"""What a bug report needs besides the bytes: versions, a call that runs, and a key that can be seen to leak."""

import json
from datetime import UTC, datetime
from importlib.metadata import version

import pytest
from broken import CATALOGUE
from google.genai import types
from harness import explained

from swarm_adapters.bridges.shared import class_with_schema
from swarm_runtime import AssistantMessage, Stop, Text, ToolCall
from swarm_tck._util.python_source import SourceWriter
from swarm_tck.cases.fixtures import SOLO
from swarm_tck.cases.shorthand import case, run
from swarm_tck.cases.shrinking import shrink
from swarm_tck.cases.triggers import odd_characters
from swarm_tck.judge.wording import HIDDEN_API_KEY
from swarm_tck.model.report import Report
from swarm_tck.profiles import profile_for
from swarm_tck.reporting import repro
from swarm_tck.reporting.versions import loaded_versions


def test_a_library_is_named_even_if_its_package_has_another_name():
    versions = loaded_versions()
    assert (versions["PyYAML"], versions["google-genai"]) == (version("pyyaml"), version("google-genai"))
    assert "pytest" not in versions


@pytest.mark.parametrize(
    "value",
    [
        AssistantMessage([Text("It's \u2028 here"), ToolCall("call_1", "lookup", "{}")]),
        {"why": Stop.TOKEN_LIMIT, "when": datetime(2026, 1, 2, tzinfo=UTC), "bytes": b"\x89PNG"},
        [types.Content(role="user", parts=[types.Part(text="Hello")])],
    ],
)
def test_a_written_value_runs_and_gives_the_same_value(value):
    writer, names = SourceWriter(), {}
    expression = writer.expression(value)
    exec("\n".join([*writer.imports, f"made = {expression}"]), names)
    assert names["made"] == value


def test_the_server_repeats_the_key_that_the_report_tells_its_reader_to_use(tmp_path):
    [defect] = [each for each in CATALOGUE if each.name == "KeepsTheEchoAsACause"]
    subject = explained(defect.subject("openai-chat"), "secret/key-*")
    repro.write(Report(subjects=[subject]), subject.findings[0].id, tmp_path)
    assert repro.EXAMPLE_KEY in json.loads((tmp_path / "responses.json").read_text())[0]["response"]
    assert repro.EXAMPLE_KEY in (tmp_path / "README.md").read_text()
    assert not any(HIDDEN_API_KEY in path.read_text() for path in tmp_path.iterdir())


def test_an_odd_character_stays_in_a_trigger_only_if_it_matters_even_when_the_tries_run_out():
    scenario = case("odd", "", "ROUTE-01", SOLO, run("Z\u00fcrich"))
    profile = profile_for("openai-chat")
    assert odd_characters(shrink(scenario, profile, lambda smaller: True, 0)) == []
    assert odd_characters(shrink(scenario, profile, lambda smaller: bool(odd_characters(smaller)), 0)) == ["U+00FC"]


def test_an_object_with_no_repr_of_its_own_shows_its_public_attributes():
    class Reply:
        def __init__(self):
            self.text, self._key, self.itself = "Hello", "secret", self

    assert SourceWriter().expression(Reply()).startswith("Reply(**{'text': 'Hello', 'itself': <")


class Tool:
    def __init__(self, function, arguments, async_function=None):
        self._arguments = arguments
        self.function, self.async_function, self.is_wrapped = function, async_function, False

    @property
    def arguments(self):
        return self._arguments


def test_a_plain_object_is_written_as_a_call_of_its_constructor():
    schema = {"type": "object", "properties": {"stars": {"type": "integer", "minimum": 0}}}
    writer = SourceWriter()
    expression = writer.expression(Tool(lambda: None, class_with_schema(schema), lambda: None))
    names = {"Tool": Tool}
    exec("\n".join([*(line for line in writer.imports if "Tool" not in line), f"made = {expression}"]), names)
    assert names["made"].arguments.model_json_schema() == schema
    assert (names["made"].function, names["made"].async_function) == (print, None)
