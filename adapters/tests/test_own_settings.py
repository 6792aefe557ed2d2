"""Each gateway is judged on the feature cases with settings of its own, on other models, and with a large image."""

import tracemalloc
from dataclasses import replace
from importlib import import_module

import pytest
from featured import FEATURE_CASES
from google.genai import Client
from harness import bundled, ids_with, report_on, violations

from swarm_adapters.gemini import GeminiGateway
from swarm_tck.cases import files
from swarm_tck.cases.features import samples
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.shorthand import case, run
from swarm_tck.dialects import NAMES
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

OWN_SETTINGS = {
    "openai-chat": {"max_tokens": 5000, "temperature": 0.7, "stop": ["OWN"]},
    "openai-responses": {"max_output_tokens": 5000, "reasoning": {"effort": "minimal", "summary": "auto"}},
    "anthropic-messages": {"max_tokens": 50_000, "stop_sequences": ["OWN"]},
    "gemini": {"max_output_tokens": 5000, "temperature": 0.7, "thinking_config": {"thinking_budget": 99}},
    "bedrock-converse": {
        "inferenceConfig": {"maxTokens": 50_000},
        "additionalModelRequestFields": {"stop_sequences": ["OWN"]},
    },
    "ollama-chat": {"num_predict": 5000, "temperature": 0.7, "think": True},
}


def assert_sound(report):
    assert violations(report) == []
    assert [each.reason for each in report.cases if each.verdict == "error"] == []
    assert {"OPTION-01", "OPTION-02", "OUTPUT-01", "OUTPUT-02", "MEDIA-01", "MEDIA-02"} <= ids_with("pass", report)


@pytest.mark.parametrize("name", NAMES)
def test_a_call_overrides_the_gateways_own_settings(name, monkeypatch):
    subject = bundled(name)
    module = import_module(subject.build.__module__)
    [(attribute, kind)] = [(key, value) for key, value in vars(module).items() if key.endswith("Gateway")]
    monkeypatch.setattr(module, attribute, lambda *given, **named: kind(*given, **named, **OWN_SETTINGS[name]))
    assert_sound(report_on(subject, *FEATURE_CASES))


def test_geminis_sdk_carries_each_feature_too():
    def build(endpoint):
        client = Client(api_key=endpoint.api_key, vertexai=False, http_options={"base_url": endpoint.base_url})
        return GeminiGateway(client, endpoint.model, **OWN_SETTINGS["gemini"])

    assert_sound(report_on(replace(bundled("gemini"), build=build), *FEATURE_CASES))


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("anthropic-messages", "claude-sonnet-4-0"),
        ("anthropic-messages", "claude-sonnet-5-6"),
        ("bedrock-converse", "us.amazon.nova-2-lite-v1:0"),
        ("bedrock-converse", "us.meta.llama4-scout-17b-instruct-v1:0"),
        ("gemini", "gemini-2.5-flash"),
        ("openai-chat", "o3"),
    ],
)
def test_other_models_get_the_forms_that_they_take(name, model):
    assert_sound(report_on(replace(bundled(name), model=model), *FEATURE_CASES))


@pytest.mark.parametrize("name", NAMES)
def test_an_image_of_20_mb_takes_memory_in_proportion(name):
    image = samples.png(9, side=4500)
    scenario = case("huge", "", "MEDIA-01", SOLO, run(DONE, attachments=[image]), ways=["sync"])
    suite = suite_for(bundled(name), Settings(timeout=60))
    try:
        suite.run(suite.cases[0])
        tracemalloc.start()
        result = suite.run(suite.case_of(scenario))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        suite.close()
    assert (result.verdict, "MEDIA-01" in result.exercised) == ("pass", True)
    assert len(image.data) > 20_000_000
    assert peak < 16 * len(image.data)


def test_a_scenario_file_has_options_and_media(tmp_path):
    (tmp_path / "own.yaml").write_text("""
id: own/photo
agents: [{id: desk, options: {temperature: 0, stop: END}, tools: [{name: photo}]}]
runs:
  - attachments: [{media_type: image/png, data: iVBORw0KGgr77/8=}, And this one.]
    options: {output_schema: {type: object, properties: {ok: {type: boolean}}}}
    replies:
      - calls: [{tool: photo, attachments: [{media_type: image/png, url: "https://example.com/a.png"}]}]
      - text: '{"ok": true}'
""")
    report = report_on(bundled("openai-chat"), "own/photo", scenarios=[tmp_path / "own.yaml"])
    assert {"OPTION-01", "OUTPUT-01", "OUTPUT-02", "MEDIA-01", "MEDIA-02"} <= ids_with("pass", report)
    profile = suite_for(bundled("openai-chat"), Settings()).profile
    files.save(scenario := files.load(tmp_path / "own.yaml", profile), tmp_path / "saved.yaml")
    assert files.load(tmp_path / "saved.yaml", profile) == scenario
