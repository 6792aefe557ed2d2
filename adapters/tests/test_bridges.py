"""How the kit finds and judges through a bridge. The official OpenAI client stands for any function of its shape."""

import os
from functools import partial

import pytest
from harness import explained, ids_with, report_on, violations
from openai import AsyncOpenAI, OpenAI

from swarm_adapters.bridges.chat_function import ChatFunctionBridge
from swarm_tck import GatewaySubject
from swarm_tck.cli import main
from swarm_tck.subjects.bridges import bridge_for


def create(endpoint, client=OpenAI):
    return client(base_url=endpoint.base_url, api_key=endpoint.api_key, max_retries=0).chat.completions.create


def subject_of(build, **more):
    return GatewaySubject(name="acme", dialect="openai-chat", provider="openai", build=build, **more)


def changed(change):
    """A function that changes the arguments on their way to the client."""

    def build(endpoint):
        inner = create(endpoint)
        return lambda **arguments: inner(**change(arguments))

    return subject_of(build)


@pytest.mark.parametrize("client", [OpenAI, AsyncOpenAI])
def test_a_function_passes_what_it_gets_right(client):
    cases = "tool/*", "wire/usage*", "option/choice-*", "output/plain", "media/png", "life/timeout"
    report = report_on(subject_of(partial(create, client=client)), *cases)
    assert violations(report) == []
    assert {"TOOL-02", "USAGE-01", "OPTION-03", "OUTPUT-01", "MEDIA-01", "LIFE-09"} <= ids_with("pass", report)
    assert {"WIRE-09", "ERROR-02"} <= ids_with("unsupported", report)


def test_a_bridge_repairs_nothing_and_a_finding_shows_the_librarys_own_call():
    report = explained(subject_of(create), "stream/cut-in-text", "secret/key-echoed")
    cut, leak = sorted(report.findings, key=lambda each: each.requirements, reverse=True)
    assert (cut.requirements[0], leak.requirements[0]) == ("STREAM-04", "SECRET-08")
    assert "Completions.create, for the model 'gpt-4.1-mini'" in cut.example.library_call
    assert "create(\n    model='gpt-4.1-mini',\n    messages=[" in cut.example.library_call
    assert "stream=True" in cut.example.library_call
    assert "ChatCompletionChunk(" in cut.example.library_result
    assert "sk-swarmtck" not in report.model_dump_json()


def refuse_a_seed(arguments):
    if "seed" in arguments:
        raise ValueError("this model takes no seed")
    return arguments


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (refuse_a_seed, "unsupported"),
        (lambda arguments: {name: value for name, value in arguments.items() if name != "seed"}, "fail"),
        (lambda arguments: arguments["no such key"] if "seed" in arguments else arguments, "fail"),
    ],
    ids=["refused", "dropped", "crashed"],
)
def test_only_a_clear_refusal_of_an_option_is_unsupported(change, verdict):
    assert [case.verdict for case in report_on(changed(change), "option/seed").cases if case.seconds] == [verdict]


def test_a_function_is_sent_only_what_it_has_a_parameter_for():
    def chat(messages, tools=None, temperature=None):
        raise NotImplementedError

    bridge = ChatFunctionBridge(chat, "some-model")
    assert (bridge.stream, bridge.acomplete) == (None, None)
    assert {"temperature", "seed"} & set(bridge.features) == {"temperature"}
    assert "timeout" in bridge.lacks


def test_a_bridge_is_found_by_a_base_class_and_a_gateway_needs_none():
    base = type("BaseChatModel", (), {"__module__": "langchain_core.anywhere", "stream": print})
    assert bridge_for(type("ChatAcme", (base,), {})()).name == "langchain_core.BaseChatModel"
    assert bridge_for(type("BaseChatModel", (), {"complete": print, "__call__": print})()) is None


def test_the_environment_points_at_the_endpoint_during_cases_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-users-own")
    subject = subject_of(lambda endpoint: OpenAI().chat.completions.create, use_environment=True)
    assert "TOOL-01" in ids_with("pass", report_on(subject, "tool/one-call"))
    assert (os.environ["OPENAI_API_KEY"], os.environ.get("OPENAI_BASE_URL")) == ("the-users-own", None)


def test_init_works_out_a_subject_in_a_monorepo(pytester, monkeypatch, capsys):
    (pytester.path / ".git").mkdir()
    (package := pytester.path / "libs/acme").mkdir(parents=True)
    (package / "acme_groq.py").write_text(
        "from openai import OpenAI\n"
        "def chat(model, base_url, api_key, **rest):\n"
        "    client = OpenAI(base_url=base_url, api_key=api_key, max_retries=0)\n"
        "    return client.chat.completions.create(model=model, **rest)\n"
    )
    monkeypatch.chdir(package)
    assert main(["init", "--model=acme_groq:chat"]) == 0
    assert "found openai-chat on groq" in capsys.readouterr().out
    assert 'endpoint.base_url + "/openai/v1"' in (package / "swarm_subject.py").read_text()
    assert 'working-directory: "libs/acme"' in (pytester.path / ".github/workflows/swarm-tck-libs-acme.yml").read_text()
    pytester.runpytest_subprocess("--swarm-case=tool/two-calls").assert_outcomes(passed=1)


def test_init_writes_nothing_for_a_class_that_has_no_bridge(pytester, capsys):
    assert main(["init", "--model=collections:Counter"]) == 2
    assert "no bridge is known" in capsys.readouterr().err
    assert list(pytester.path.iterdir()) == []


@pytest.mark.parametrize(("content", "is_kept"), [(lambda said: said, True), (lambda said: "", False)])
def test_a_notice_beside_a_refusal_is_no_change_of_its_text(content, is_kept):
    def build(endpoint):
        client = OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key)

        def create(model, messages, tools=()):
            reply = client.chat.completions.create(model=model, messages=messages, tools=tools)
            message = reply.choices[0].message
            if reply.choices[0].finish_reason == "content_filter":
                message.content, message.refusal = content(message.content), "A filter has blocked the reply."
            return reply

        return create

    subject = GatewaySubject(name="notice", dialect="openai-chat", provider="compatible", build=build)
    assert (violations(report_on(subject, "wire/refusal", "deleg/answer-refused")) == []) == is_kept
