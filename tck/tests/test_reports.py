"""The report's formats, and the merged matrix as a gate."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from harness import explained
from markdown_it import MarkdownIt
from wrapping import Wrapped, around

from swarm_runtime import GatewayError
from swarm_tck.cases.conversations.secret import SECRET
from swarm_tck.cli import main
from swarm_tck.model.report import CaseResult, Report, RequirementResult, Score, SubjectReport
from swarm_tck.reporting.render import formats, github

HOSTILE = "</pre></svg><img src=x onerror=alert(1)> [link](http://a.example) `code` **bold** | \n::error::x"


@pytest.fixture(scope="module")
def report():
    """A subject that raises markup, drops calls, and leaks its key and a secret."""

    def receive(reply):
        if "Let me look both" in reply.text:
            raise GatewayError(HOSTILE)
        return replace(reply, parts=reply.parts[:1])

    def wrap(inner):
        leak = f" {inner._client.api_key} {SECRET}"
        return Wrapped(
            inner, lambda r: replace(r, instructions=r.instructions + leak * ("de-CH" in r.instructions)), receive
        )

    cases = ("route/answer", "route/history-goes-along", "tool/two-calls", "secret/placeholders")
    return Report(subjects=[explained(replace_name(around("openai-chat", wrap)), *cases)])


def replace_name(subject):
    object.__setattr__(subject, "name", "<b>acme</b>|")
    return subject


def rendered(report, path):
    formats.write(report, path)
    return path.read_text("utf-8")


@pytest.mark.parametrize("suffix", [".json", ".html", ".md", ".svg"])
def test_no_format_holds_a_secret_or_the_key(report, suffix, tmp_path):
    assert {"SECRET-04", "SECRET-08"} <= {
        each.requirement for case in report.subjects[0].cases for each in case.violations
    }
    text = rendered(report, tmp_path / f"report{suffix}")
    assert ("hunter-93f1" in text, "sk-swarmtck" in text) == (False, False)


def test_text_stays_text_in_markdown(report, tmp_path):
    page = MarkdownIt("js-default", {"html": True}).render(rendered(report, tmp_path / "report.md"))
    tree = ElementTree.fromstring(f"<body>{page}</body>")
    assert {element.tag for element in tree.iter()} <= {
        "body",
        "h2",
        "h3",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "ul",
        "li",
        "strong",
    }
    assert tree.find(".//td").text == "<b>acme</b>|"
    assert HOSTILE.replace("\n", "\\n") in "".join(tree.itertext())


def test_annotations_are_one_line_each(report):
    lines = list(github.annotations(report.subjects[0], "all"))
    assert lines[0].startswith("::error title=<b>acme</b>|%3A A ")
    assert len(lines) == len(report.subjects[0].findings)
    assert [line for line in lines if "\n" in line] == []


def subject(name="acme", verdict="pass", conformant=True, requirement="TOOL-04"):
    result = RequirementResult(id=requirement, level="MUST", safety=False, verdict=verdict)
    violations = [{"requirement": requirement, "message": "no", "known": "so" * (verdict != "fail")}] * (
        "fail" in verdict
    )
    return SubjectReport(
        name=name,
        dialect="openai-chat",
        kind="gateway",
        conformant=conformant,
        score=Score.of([result]),
        safety_score=Score.of([]),
        requirements=[result],
        cases=[CaseResult(id="tool/raises", verdict=verdict, violations=violations)],
    )


FAILING, KNOWN = subject(verdict="fail", conformant=False), subject(verdict="known-failure", conformant=False)


@pytest.mark.parametrize(
    ("now", "before", "options", "problems"),
    [
        ([subject(), subject("other")], None, ["--expect", "acme", "other"], []),
        ([KNOWN], None, [], []),
        ([FAILING], None, [], ["failing: acme"]),
        ([FAILING], None, ["--gate=safety"], []),
        ([subject(), FAILING], None, [], ["failing: acme (1)"]),
        ([subject()], None, ["--expect", "other"], ["missing: other"]),
        ([subject(conformant=None)], None, [], ["partial run: acme"]),
        ([FAILING], [FAILING], [], []),
        ([subject()], [FAILING, subject("other")], [], ["missing: other"]),
        ([KNOWN], [subject()], [], ["regression: acme: TOOL-04 was pass, and is known-failure"]),
        ([FAILING], [KNOWN], [], ["regression: acme: TOOL-04 was known-failure, and is fail"]),
        ([subject(verdict="unsupported")], [subject()], [], ["regression: acme: TOOL-04 was pass, and is unsupported"]),
    ],
)
def test_the_merged_gate(now, before, options, problems, tmp_path, capsys):
    for number, each in enumerate(now):
        formats.write(Report(subjects=[each]), tmp_path / f"{number}.json")
    if before:
        formats.write(Report(subjects=before), tmp_path / "baseline.json")
        options = [*options, f"--baseline={tmp_path / 'baseline.json'}"]
    for _ in range(2):  # the second time, the merged report lies among the others
        status = main(["report", str(tmp_path), *options, f"--to={tmp_path / 'matrix.json'}"])
        _, _, matrix = ("\n" + capsys.readouterr().out).partition("\n  ")
        assert (status, matrix.splitlines()[1 + len(now) :]) == (int(bool(problems)), problems)


@pytest.mark.parametrize(
    ("subjects", "problems", "text"),
    [
        ([subject()], [], "conformant"),
        ([subject(), KNOWN], [], "1/2 MUST"),
        ([subject(), subject(conformant=None)], [], "partial run"),
        ([subject()], ["missing: other"], "partial run"),
    ],
)
def test_the_badge(subjects, problems, text, tmp_path):
    badge = ElementTree.fromstring(rendered(Report(subjects=subjects, problems=problems), tmp_path / "badge.svg"))
    assert badge.get("aria-label") == f"swarm-tck: {text}"


def test_a_file_that_is_no_report_is_named(tmp_path, capsys):
    (tmp_path / "other.json").write_text('{"format": 2, "subjects": []}')
    assert main(["report", str(tmp_path)]) == 2
    assert "other.json: not a report of this kit: format" in capsys.readouterr().err


def test_explain_and_list(capsys):
    assert [
        main(["explain", "tool-02"]),
        main(["explain", "job/crash"]),
        main(["list"]),
        main(["explain", "TOOL-2"]),
    ] == [0, 0, 0, 2]
    printed = capsys.readouterr()
    assert all(
        text in printed.out for text in ("TOOL-02 (MUST, safety)", "  tool/two-calls ", "  JOB-09 ", "  gemini ")
    )
    assert "did you mean 'TOOL-02'?" in printed.err
