"""The known-failures file, through pytest in this process."""

import json
import tomllib

import pytest

from swarm_tck.reporting.findings import id_of

SUBJECT = """
import dataclasses
from wrapping import Wrapped, around

def hide_a_refusal(reply):
    return dataclasses.replace(reply, stop="answer") if reply.stop == "refusal" else reply

class StreamsOneCall(Wrapped):
    def stream(self, request):
        for piece in super().stream(request):
            yield piece if isinstance(piece, str) else dataclasses.replace(piece, parts=piece.parts[:1])

subject = around("openai-chat", lambda inner: StreamsOneCall(inner, receive=hide_a_refusal))
"""
ENTRY = '[[known]]\nrequirement = "{}"\ncases = {}\nreason = "It keeps one call \u2013 for now."\n'
BOTH = ENTRY.format("TOOL-02", ["tool/two-calls"]) + ENTRY.format("STREAM-03", ["tool/two-*"])


@pytest.fixture
def kit(pytester):
    pytester.makepyfile(spoilt=SUBJECT)
    path = pytester.path / "known.toml"

    def run(text, *arguments, cases=("tool/two-calls", "tool/one-call"), encoding="utf-8"):
        if text is not None:
            path.write_bytes(text.encode(encoding))
        options = [
            "-p",
            "swarm_tck",
            "--swarm-adapter=spoilt:subject",
            "--swarm-known-failures=known.toml",
            "--swarm-report=r.json",
        ]
        result = pytester.runpytest_subprocess(*options, *(f"--swarm-case={case}" for case in cases), *arguments)
        report = pytester.path / "r.json"
        requirements = json.loads(report.read_text())["subjects"][0]["requirements"] if report.exists() else []
        result.verdicts = {each["id"]: each["verdict"] for each in requirements}
        result.text = path.read_text("utf-8") if "--swarm-write-known-failures" in arguments else ""
        return result

    return run


@pytest.fixture(autouse=True)
def helpers_importable(monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.path.parent))


def test_a_listed_failure_keeps_the_gate_green_in_a_file_saved_on_windows(kit):
    result = kit(BOTH.replace("\n", "\r\n"), encoding="utf-8-sig")
    result.assert_outcomes(passed=1, xfailed=1)
    assert (result.ret, result.verdicts["TOOL-02"]) == (0, "known-failure")


def test_an_entry_excuses_its_own_requirement_only(kit):
    result = kit(ENTRY.format("TOOL-02", ["tool/*"]))
    assert (result.ret, result.verdicts["TOOL-02"], result.verdicts["STREAM-03"]) == (1, "known-failure", "fail")


def test_an_entry_that_passes_or_matches_nothing_fails_the_gate_and_one_that_did_not_run_does_not(kit):
    result = kit(BOTH + ENTRY.format("TOOL-03", ["tool/one-call", "tool/gone", "tool/long-result"]))
    assert result.ret == 1
    assert [line for line in result.outlines if "problem:" in line] == [
        "  problem: known.toml lists TOOL-03 for 'tool/one-call', but it doesn't fail there: remove it",
        "  problem: known.toml lists TOOL-03 for 'tool/gone', but no case has such an id: remove it",
    ]


@pytest.mark.parametrize("search", ["--swarm-search=0", "--swarm-seed=5"])
def test_another_search_neither_faults_nor_drops_an_entry_for_generated(kit, search):
    text = BOTH + ENTRY.format("WIRE-04", ["generated"])
    assert kit(text, search).ret == 0
    assert kit(text, search, "--swarm-write-known-failures").text == text


def test_writing_makes_a_file_that_passes(kit):
    written = kit(None, "--swarm-write-known-failures")
    [entry] = tomllib.loads(written.text)["known"]
    assert (entry["cases"], entry["reason"]) == (["tool/two-calls"], "not explained yet; A call is lost")
    assert (written.ret, kit(None).ret) == (0, 0)
    assert kit(None, cases=["tool/two-calls", "wire/refusal"]).verdicts["WIRE-07"] == "fail"


def test_an_id_alone_excuses_its_finding_and_no_other_and_goes_stale(kit):
    entry = '[[known]]\nfinding = "{}"\nreason = "So."\n'
    result = kit(
        entry.format(id_of("a call is lost")) + entry.format("gone"), "--swarm-only", "--swarm-search=0", cases=()
    )
    assert [result.verdicts[each] for each in ("TOOL-02", "STREAM-03", "WIRE-07")] == [*["known-failure"] * 2, "fail"]
    result.stdout.fnmatch_lines(["*problem: known.toml lists the finding gone for*remove it"])
    assert result.stdout.str().count("The stop reason is wrong") == 1
    assert "FAILURES" not in result.stdout.str()


def test_updating_keeps_reasons_comments_and_cases_that_did_not_run(kit):
    old = (
        "# Keep these in order.\n"
        + BOTH
        + ENTRY.format("TOOL-03", ["tool/one-call", "tool/long-result"])
        + ENTRY.format("TOOL-04", ["x"])
    )
    text = kit(old, "--swarm-write-known-failures", cases=["tool/two-calls", "tool/one-call", "wire/refusal"]).text
    assert text.startswith("# Keep these in order.\n" + BOTH)
    entries = {each.get("requirement"): each["cases"] for each in tomllib.loads(text)["known"][2:]}
    assert entries == {"TOOL-03": ["tool/long-result"], None: ["wire/refusal"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "*known.toml: No such file*--swarm-write-known-failures*"),
        (ENTRY.format("TOOL-2", ["x"]), "*known.toml: known[[]0].requirement: 'TOOL-2' is not a requirement id"),
        (
            '[[known]]\nrequirement = "TOOL-02"\ncases = ["x"]\nreason = " "',
            "*known[[]0].reason: *at least 1 character",
        ),
        ("[[known]]\nrequirement = TOOL-02", "*known.toml: not TOML*line 2*"),
    ],
)
def test_a_bad_file_is_refused(kit, text, message):
    result = kit(text)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])
