"""The plugin as a user meets it: pytest in a process of its own."""

import json
import shutil
from textwrap import dedent
from xml.etree import ElementTree

import jsonschema_rs
import pytest
from harness import ROOT

SUBJECTS = """
    import _thread, dataclasses, threading
    from swarm_adapters.openai_chat.subject import build
    from swarm_runtime import ModelReply, Text
    from swarm_tck import GatewaySubject

    def of(build, dialect="openai-chat"):
        return GatewaySubject(name="acme", dialect=dialect, build=build)

    def changing(change):
        class Gateway:
            def __init__(self, endpoint):
                self.inner = build(endpoint)

            def complete(self, request):
                return change(self.inner.complete(request))

        return of(Gateway)

    def hang_on_a_batch(reply):
        if len(reply.calls) == 2:
            threading.Event().wait()
        return reply

    class Offline:
        def complete(self, request):
            return ModelReply((Text("Hello."),))

    class Lost:
        def __init__(self, url):
            self.url = url

        def complete(self, request):
            import httpx
            httpx.post(self.url, json={}).raise_for_status()

    first_call_only = changing(lambda reply: dataclasses.replace(reply, parts=reply.parts[:1]))
    no_usage = changing(lambda reply: dataclasses.replace(reply, usage=None))
    one_stop = changing(lambda reply: dataclasses.replace(reply, stop="answer"))
    interrupted = changing(lambda reply: len(reply.calls) == 2 and _thread.interrupt_main() or reply)
    hanging = changing(hang_on_a_batch)
    raising = of(lambda endpoint: endpoint.url)
    no_gateway = of(lambda endpoint: object())
    offline = of(lambda endpoint: Offline())
    wrong_path = of(lambda endpoint: Lost(endpoint.base_url + "/chat"))
    other_dialect = of(lambda endpoint: Lost(endpoint.base_url + "/responses"))
"""


@pytest.fixture
def kit(pytester):
    pytester.makepyfile(acme=dedent(SUBJECTS), test_own="def test_own(): assert 1 + 1 == 2")

    def run(*arguments):
        result = pytester.runpytest_subprocess("-p", "swarm_tck", "--swarm-report=report.json", *arguments)
        path = pytester.path / "report.json"
        result.report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
        result.subject = result.report and result.report["subjects"][0]
        return result

    return run


def verdicts(subject):
    return {each["id"]: each["verdict"] for each in subject["requirements"]}


def test_the_bundled_gateway_is_conformant_and_the_report_fits_its_schema(kit):
    result = kit("--swarm-adapter", "openai-chat", "-W", "error", "--strict-markers", "-rA")
    assert result.ret == 0
    assert result.subject["conformant"] is True
    found = verdicts(result.subject)
    assert len(found) == 88
    assert {name for name, verdict in found.items() if verdict != "pass"} == {"TOOL-08", "LIFE-12", "OPTION-05"}
    result.stdout.fnmatch_lines(
        [
            "  ROUTE    4/4",
            "*runtime's own work*: 25/25 MUST",
            "  conformant: 53/53 MUST*",
            "PASSED test_own.py::test_own",
        ]
    )
    jsonschema_rs.validate(json.loads((ROOT / "docs/schemas/report.schema.json").read_text()), result.report)


def test_a_failure_names_the_requirement_and_its_rerun_command_repeats_it(kit, pytester):
    result = kit("--swarm-adapter", "acme:first_call_only", "-k", "tool/two-calls")
    assert result.ret == 1
    expected = [
        " 1. A call of a batch is lost  [[]TOOL-02, MUST, safety, 1 case]",
        "    trigger   a batch of 2 calls*",
        '    where     request 1, agent "router", its reply\'s calls',
        "    expected  lookup({}), lookup({})",
        "    seen      lookup({})",
        "    hint      Providers refuse*",
        "*rerun     pytest -p swarm_tck --swarm-only --swarm-adapter acme:first_call_only --swarm-case tool/two-calls",
    ]
    result.stdout.fnmatch_lines(expected)
    result.stdout.no_fnmatch_line("*swarm_tck/*.py*")
    assert result.subject["conformant"] is None
    again = pytester.runpytest_subprocess(*expected[-1].split()[2:])
    again.stdout.fnmatch_lines(expected)
    again.assert_outcomes(failed=1)


def test_a_should_does_not_fail_the_gate(kit):
    result = kit("--swarm-adapter", "acme:no_usage", "--swarm-only")
    assert (result.ret, result.subject["conformant"]) == (0, True)
    assert (verdicts(result.subject)["WIRE-08"], verdicts(result.subject)["STREAM-01"]) == ("fail", "unsupported")


@pytest.mark.parametrize(("gate", "code"), [("all", 1), ("safety", 0)])
def test_the_safety_gate_ignores_policy(kit, gate, code):
    result = kit("--swarm-adapter=acme:one_stop", "--swarm-case=wire/stop-reasons", f"--swarm-gate={gate}")
    assert (result.ret, verdicts(result.subject)["WIRE-07"]) == (code, "fail")


def test_a_hang_fails_its_case_and_the_run_goes_on(kit):
    cases = ["--swarm-case=tool/two-calls", "--swarm-case=tool/raises"]
    result = kit("--swarm-adapter", "acme:hanging", "--swarm-timeout=1", *cases)
    result.assert_outcomes(failed=1, passed=1)
    assert verdicts(result.subject)["LIFE-01"] == "fail"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "*no subject to judge*--swarm-adapter*"),
        (["--swarm-adapter=openai-caht"], "*unknown subject 'openai-caht': did you mean 'openai-chat'?*"),
        (["--swarm-adapter=acme:ofline"], "*'ofline': did you mean 'offline'?"),
        (["--swarm-adapter=acne:offline"], "*no module 'acne' can be imported from *"),
        (["--swarm-adapter=acme.py:offline"], "*is not module:attribute*"),
        (["--swarm-adapter=acme:Offline"], "*not a subject*GatewaySubject"),
        (["--swarm-adapter=acme:offline", "--swarm-case=tool/two-call"], "*did you mean 'tool/two-calls'?*"),
        (["--swarm-adapter=acme:offline", "--swarm-adapter=acme:raising"], "*two subjects have the name 'acme'*"),
        (["--swarm-adapter=acme:offline", "--swarm-report=out.txt"], "*out.txt must end in one of .json*"),
    ],
)
def test_a_wrong_command_is_refused(kit, arguments, message):
    result = kit(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_a_missing_extra_is_named(kit, pytester):
    pytester.makepyfile(openai="raise ModuleNotFoundError(\"No module named 'openai'\", name='openai')")
    kit("--swarm-adapter=openai-chat").stderr.fnmatch_lines(["*needs the `openai` extra of swarm-tck*pip install*"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("raising", ["`build` raised*", "*acme.py*", "AttributeError: 'Endpoint' object has no attribute 'url'"]),
        ("no_gateway", ["*none of the methods complete, acomplete, stream, astream, and no bridge*"]),
        ("offline", ["the subject never called the endpoint. Send requests to `endpoint.base_url`*"]),
        ("wrong_path", ["the subject called /v1/chat, and the path of openai on openai-chat is /v1/chat/completions*"]),
        ("other_dialect", ['*called /v1/responses, which is the openai-responses dialect*dialect="openai-responses"*']),
    ],
)
def test_a_subject_that_cannot_start_is_one_error(kit, name, message):
    result = kit("--swarm-only", f"--swarm-adapter=acme:{name}")
    assert (result.ret, result.parseoutcomes()["failed"], result.subject["conformant"]) == (1, 1, False)
    assert "pass" not in verdicts(result.subject).values()
    result.stdout.fnmatch_lines(message)


def test_the_example_repository_is_conformant(pytester):
    shutil.copytree(ROOT / "examples/acme-adapter", pytester.path, dirs_exist_ok=True)
    result = pytester.runpytest_subprocess()
    assert result.ret == 0
    result.stdout.fnmatch_lines(["acme (openai-chat gateway*", "  conformant: *"])


def test_xdist_gives_the_same_verdicts(kit):
    def judged(*options):
        subject = kit("--swarm-adapter=acme:first_call_only", "--swarm-only", "--swarm-search=0", *options).subject
        return subject["requirements"], [(case["id"], case["verdict"], case["violations"]) for case in subject["cases"]]

    assert judged("-n", "2") == judged()


def test_pytests_own_options_work(kit, pytester):
    subject = ["--swarm-adapter=acme:first_call_only", "--swarm-search=0"]
    stopped = kit(*subject, "-x", "-m", "swarm_safety", "-k", "tool/", "--junitxml=junit.xml")
    assert (stopped.parseoutcomes()["failed"], stopped.subject["conformant"]) == (1, None)
    properties = ElementTree.parse(pytester.path / "junit.xml").findall(".//testcase[failure]//property")
    assert {each.get("name"): each.get("value") for each in properties} == {
        "swarm_covers": "TOOL-01 TOOL-02",
        "swarm_violations": "TOOL-02",
    }
    kit(*subject, "--lf").assert_outcomes(failed=1)
    listed = kit(*subject, "--collect-only", "-q")
    listed.stdout.fnmatch_lines(["test_own.py::test_own", "swarm-tck::acme::route/answer"])
    assert listed.report is not None  # the earlier report is left alone


def test_failures_are_annotations_on_github_whatever_the_locale(kit, monkeypatch):
    for name, value in {"GITHUB_ACTIONS": "true", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    reports = [f"--swarm-report=report.{suffix}" for suffix in ("html", "md", "svg")]
    result = kit("--swarm-adapter=acme:first_call_only", "-k", "odd or two-calls or non-latin", *reports)
    result.stdout.fnmatch_lines(["::error title=acme%3A A call of a batch is lost::*TOOL-02*%0A*"])
    assert result.ret == 1


def test_an_interrupted_run_leaves_no_report_that_looks_complete(kit, pytester):
    (pytester.path / "report.json").write_text("an earlier report")
    result = kit("--swarm-adapter=acme:interrupted", "--swarm-only")
    assert (result.ret, result.subject["conformant"]) == (pytest.ExitCode.INTERRUPTED, None)
