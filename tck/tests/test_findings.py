"""One defect gives one finding, with its smallest trigger and a folder that shows it."""

import http.client
import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from broken import CATALOGUE
from broken.verdicts import SHOWS_IN
from harness import explained, report_on
from pairs import pairs, shows_both
from wrapping import Wrapped, around, with_messages

from swarm_tck.cases.cassettes import files
from swarm_tck.cli import main
from swarm_tck.model.report import Report
from swarm_tck.reporting import merging
from swarm_tck.reporting.render import formats
from swarm_tck.reporting.scores import subject_report
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings


def broken(name):
    defect = next(each for each in CATALOGUE if each.name == name)
    return defect.subject(defect.dialects[0])


@pytest.mark.parametrize(
    ("name", "cases", "title", "trigger"),
    [
        (
            "SplitsAtUnicodeSeparators",
            ["route/*", "stream/[sg]*"],
            "A reply is misread at U+2028",
            "a text with U+2028",
        ),
        ("keeps_one_call_for_each_name", ["tool/*", "correct/*"], "A call of a batch is lost", "a batch of 2 calls"),
        ("takes_a_seed_of_zero_for_none", ["option/seed*"], "An option is missing or changed: seed", "seed=0"),
    ],
)
def test_a_finding_is_named_by_what_is_left_of_its_case(name, cases, title, trigger):
    [finding] = explained(broken(name), *cases).findings
    assert (finding.title, finding.trigger[: len(trigger)]) == (title, trigger)
    assert len(finding.example.traffic) == 1


def test_an_id_is_the_same_in_another_run_of_other_cases():
    first, second = (report_on(broken("keeps_one_call_for_each_name"), each) for each in ("tool/two*", "route/hist*"))
    assert [each.id for each in first.findings] == [each.id for each in second.findings] != []


@pytest.mark.parametrize(("first", "second", "subject"), pairs(20, seed=0), ids=lambda each: each.name)
def test_two_defects_give_two_findings(first, second, subject):
    with closing(suite_for(subject, Settings(timeout=1))) as suite:
        cases = [case for case in suite.cases if {first.requirement, second.requirement} & set(case.covers)]
        cases += [case for case in suite.cases if case.id in (SHOWS_IN.get(first.name), SHOWS_IN.get(second.name))]
        report = subject_report(suite, {case.id: suite.run(case) for case in cases}, {})
    assert shows_both(report, first, second), [each.title for each in report.findings]


def test_a_changed_prompt_does_not_hide_a_changed_result():
    def send(request):
        request = with_messages(request, "user", text=lambda text: text + " Thanks.")
        return with_messages(request, "tool", content=lambda text: text[:9])

    report = report_on(around("openai-chat", lambda inner: Wrapped(inner, send)), "tool/one-call")
    assert sorted(each.title for each in report.findings) == [
        "A message's text has text added",
        "A tool's result is cut",
    ]


def test_a_baseline_tells_what_is_new_and_what_is_fixed(tmp_path, capsys):
    def run(name, change):
        subject = around("openai-chat", lambda inner: Wrapped(inner, receive=change))
        formats.write(Report(subjects=[report_on(subject, "tool/two-calls", "wire/usage")]), tmp_path / name)

    run("old.json", lambda reply: replace(reply, parts=reply.parts[:1]) if reply.calls else reply)
    run("new.json", lambda reply: replace(reply, usage=None))
    main(["report", str(tmp_path / "new.json"), f"--baseline={tmp_path / 'old.json'}", f"--to={tmp_path / 'all.json'}"])
    [subject] = merging.load(tmp_path / "all.json").subjects
    assert [(each.title, each.is_new) for each in subject.findings] == [("No usage is reported", True)]
    assert [each.title for each in subject.fixed] == ["A call is lost"]
    assert "fixed: A call is lost" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "case"),
    [("SplitsAtUnicodeSeparators", "route/odd-answer"), ("TakesACutStreamForWhole", "stream/cut-before-end")],
)
def test_a_repro_folder_serves_the_bytes_with_the_standard_library_alone(name, case, tmp_path, capsys):
    subject = explained(broken(name), case)
    formats.write(Report(subjects=[subject]), report := tmp_path / "report.json")
    [finding], folder = subject.findings, tmp_path / "repro"
    command = ["repro", str(report), finding.id, "--to", str(folder)]
    assert (main(command), main(command)) == (0, 2)
    assert "is not empty" in capsys.readouterr().err
    [traffic], [recorded] = finding.example.traffic, files.read(folder / "cassette.yaml")
    assert finding.example.seen in (folder / "README.md").read_text("utf-8")
    assert not any(b"sk-swarmtck" in path.read_bytes() for path in folder.iterdir())
    with subprocess.Popen([sys.executable, "-I", "-S", folder / "server.py"], stdout=subprocess.PIPE) as server:
        try:
            host = server.stdout.readline().decode().strip().removeprefix("http://")
            with closing(http.client.HTTPConnection(host)) as connection:
                connection.request("GET", f"/v1/models/{subject.model}")
                assert json.load(connection.getresponse())["id"] == subject.model
                connection.request("POST", traffic.target, json.dumps({}))
                assert connection.getresponse().read() == traffic.response_bytes == recorded.response.body
        finally:
            server.terminate()
