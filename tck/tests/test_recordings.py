"""`--swarm-cassettes` and `swarm-tck inspect` on other people's recordings."""

import gzip
import json
import zlib
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import groupby

import pytest
import yaml
from corpus import FOLDER, exchanges, needs_corpus
from harness import bundled, ids_with, report_on, violations
from wrapping import Wrapped, around

from swarm_tck._util import documents
from swarm_tck.cases.cassettes import bundled as store, files
from swarm_tck.cases.cassettes.decoding import decode
from swarm_tck.cases.cassettes.grouping import conversations_in
from swarm_tck.cli import inspection, main
from swarm_tck.dialects import NAMES
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

INDEX = json.loads((FOLDER / "index.json").read_text()) if FOLDER.is_dir() else []
TWO_CALLS = store.ROOT / "openai-chat/tool/two-calls.json"
REAL_LOOKING_KEY = "sk-proj-" + "Zq8Lm3Vx" * 5


def inspect(capsys, *paths):
    status = main(["inspect", "--json", *map(str, paths)])
    printed = capsys.readouterr()
    return status, [json.loads(line) for line in printed.out.splitlines()], printed.err


def replayed(subject, *paths):
    report = report_on(subject, "recorded/*", cassettes=paths)
    return report, [case for case in report.cases if case.id.startswith("recorded/")]


def resaved(path, change, folder):
    data = path.read_bytes()
    copy = folder / path.name
    copy.write_bytes(gzip.compress(change(gzip.decompress(data))) if path.suffix == ".gz" else change(data))
    return copy


def edited(folder, change):
    cassette = json.loads(TWO_CALLS.read_text())
    change(cassette["interactions"])
    (path := folder / "edited.yaml").write_text(yaml.safe_dump(cassette))
    return path


@needs_corpus
@pytest.mark.parametrize(
    "change", [bytes, lambda b: b.replace(b"\n", b"\r\n"), lambda b: b"\xef\xbb\xbf" + b], ids=["as-is", "crlf", "bom"]
)
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["file"])
def test_each_layout_gives_its_tool_calls_and_runs_as_cases(entry, change, capsys, tmp_path):
    path = resaved(FOLDER / "files" / entry["file"], change, tmp_path)
    status, lines, _ = inspect(capsys, path)
    assert [[call["name"] for call in line["tool_calls"]] for line in lines] == entry["tool_names_by_interaction"]
    assert (status, {line["dialect"] for line in lines}) == (0, {entry["dialect"]})
    assert [line["violations"] + line["leaks"] for line in lines] == [[]] * entry["interactions"]
    assert [case.verdict for case in replayed(bundled(entry["dialect"]), path)[1]] == ["pass"]


@needs_corpus
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["file"])
def test_a_truncated_file_is_refused_wherever_it_stops(entry, capsys, tmp_path):
    data = (FOLDER / "files" / entry["file"]).read_bytes()
    for tenth in range(10):
        (path := tmp_path / entry["file"]).write_bytes(data[: len(data) * tenth // 10])
        status, lines, complaint = inspect(capsys, path)
        assert (status, lines, str(path) in complaint) == (2, [], True)


@needs_corpus
def test_real_conversations_give_no_false_alarm_and_few_are_passed_over(tmp_path):
    total, replayed_count, reasons, alarms = 0, 0, Counter(), []
    for name in NAMES:
        traffic = [*exchanges(name), *exchanges(name, "media")]
        total += len(traffic)
        (folder := tmp_path / name).mkdir()
        for number, (_, group) in enumerate(groupby(traffic, lambda each: each[0].partition("#")[0])):
            interactions = [
                {
                    "request": {"method": sent.method, "uri": f"https://{sent.host}{sent.target}", "body": sent.body},
                    "response": {"status": {"code": got.status}, "headers": got.headers, "body": {"string": got.body}},
                }
                for _, sent, got, _ in group
            ]
            text = yaml.dump({"interactions": interactions, "version": 1}, Dumper=yaml.CSafeDumper)
            (folder / f"{number}.yaml").write_text(text)
        with closing(suite_for(bundled(name), Settings(cassettes=[folder]))) as suite:
            for case in (each for each in suite.cases if each.id.startswith("recorded/")):
                result = suite.run(case)
                if result.verdict not in ("pass", "unsupported"):
                    alarms.append(f"{name} {case.id}: {result.reason} {[each.message for each in result.violations]}")
                if result.verdict == "pass":
                    replayed_count += int(case.about.split()[0])
                else:
                    reasons[result.reason] += 1
    print(f"{total - replayed_count} of {total} passed over:", reasons.most_common())
    assert not alarms, "\n".join(alarms)
    assert all(reasons)
    assert total - replayed_count < 0.02 * total


def test_a_recording_catches_a_gateway_that_drops_a_call():
    subject = around("openai-chat", lambda inner: Wrapped(inner, receive=lambda r: replace(r, parts=r.parts[:1])))
    assert "TOOL-02" in ids_with("fail", replayed(subject, TWO_CALLS)[0])


def test_the_kits_own_cassettes_replay_as_recordings():
    report, cases = replayed(bundled("openai-chat"), store.ROOT / "openai-chat")
    assert violations(report) == []
    assert {case.verdict for case in cases} == {"pass"}


def test_what_the_kit_does_not_model_is_passed_over_with_a_reason(tmp_path):
    def change(interactions):
        odd = {"role": "user", "content": [{"type": "hologram"}]}
        interactions[0]["request"]["body"] = json.dumps({"model": "any", "messages": [odd]})
        interactions[1]["request"]["uri"] = "https://auth.example/token"

    _, cases = replayed(bundled("openai-chat"), edited(tmp_path, change), store.ROOT / "gemini/route/answer.json")
    assert [(case.verdict, case.reason) for case in cases] == [
        ("unsupported", "the kit doesn't model content of type hologram"),
        ("unsupported", "other traffic: POST auth.example"),
        ("unsupported", "it is in the gemini dialect"),
    ]


def test_inspect_shows_broken_rules_and_leaks_but_not_the_credential(capsys, tmp_path):
    def change(interactions):
        body = json.loads(interactions[1]["request"]["body"])
        body["messages"][-1:] = [{"role": "user", "content": f"\x1b[2J my key is {REAL_LOOKING_KEY}"}]
        interactions[1]["request"]["body"] = json.dumps(body)
        interactions[0]["request"]["headers"]["x-api-key"] = ["9f8e7d6c5b4a39281706f5e4d3c2b1a0"]
        interactions[0]["request"]["headers"]["authorization"] = ["Bearer test_openai_api_key_0000000"]

    path = edited(tmp_path, change)
    _, lines, _ = inspect(capsys, path)
    assert [line["leaks"] for line in lines] == [
        ["9f8e... in the request's header x-api-key"],
        ["sk-p... in the request's body"],
    ]
    assert [(each["requirement"], each["where"]) for each in lines[1]["violations"]] == [
        ("WIRE-01", "messages[2].tool_calls[1]")
    ]
    assert lines[0]["tool_calls"][1]["arguments"] == {"query": "order 2"}
    main(["inspect", str(path)])
    shown = capsys.readouterr().out
    assert "\\x1b[2J my key is [secret:credential]" in shown
    assert "BREAKS      WIRE-01" in shown


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ({"status": {"code": 307}}, "HTTP 307 is neither a reply nor an error"),
        ({"status": {"code": 201}}, "HTTP 201 is neither a reply nor an error"),
        ({"body": {"string": ""}}, "the reply's body was not recorded"),
        ({"body": {"string": "<html>"}}, "the reply to a plain request is not a JSON object"),
        (
            {"body": {"string": zlib.compress(b"{}")}, "headers": {"Content-Encoding": ["deflate"]}},
            "the reply is compressed with deflate",
        ),
    ],
)
def test_an_unreadable_reply_is_not_judged_as_a_providers_failure(response, reason, tmp_path):
    def change(interactions):
        interactions[:] = [interactions[0] | {"response": interactions[0]["response"] | response}]

    _, cases = replayed(bundled("openai-chat"), edited(tmp_path, change))
    assert [(case.verdict, case.reason) for case in cases] == [("unsupported", reason)]


@pytest.mark.parametrize("target", [True, {"enum": 3}, {"enum": "abc"}, {"enum": []}])
def test_a_tool_that_only_shares_a_reserved_name_is_passed_over(target, tmp_path):
    def change(interactions):
        tool = {"type": "function", "function": {"name": "handoff", "parameters": {"properties": {"target": target}}}}
        for each in interactions:
            each["request"]["body"] = json.dumps(json.loads(each["request"]["body"]) | {"tools": [tool]})

    [case] = replayed(bundled("openai-chat"), edited(tmp_path, change))[1]
    assert case.reason == "it has a tool of its own with the reserved name 'handoff'"


def test_bodies_stored_as_mappings_are_read(tmp_path):
    def change(interactions):
        for each in interactions:
            each["request"]["body"] = json.loads(each["request"]["body"])

    assert [case.verdict for case in replayed(bundled("openai-chat"), edited(tmp_path, change))[1]] == ["pass"]


def test_interleaved_conversations_with_one_prompt_keep_their_own_results(tmp_path):
    def change(interactions):
        other = json.loads(json.dumps(interactions).replace("order 2", "order 3"))
        interactions[:] = [interactions[0], other[0], interactions[1], other[1]]

    assert [
        [each.index for each in conversation] for conversation in conversations_in(decode(edited(tmp_path, change)))
    ] == [[0, 2], [1, 3]]


TOKEN = "Zq8Lm3Vx" * 4


@pytest.mark.parametrize(
    ("sent", "places"),
    [
        ({"headers": {"Proxy-Authorization": f"Basic {TOKEN}"}}, ["the request's header proxy-authorization"]),
        ({"headers": {"x-gateway-api-key": TOKEN}}, ["the request's header x-gateway-api-key"]),
        ({"uri": f"https://me:{TOKEN}@auth.example/"}, ["the URL's password"]),
        ({"body": json.dumps({"access_token": TOKEN})}, ["the request's `access_token`"]),
        ({"body": f"grant_type=refresh&client_secret={TOKEN}"}, ["the request's `client_secret`"]),
        ({"headers": {"Idempotency-Key": TOKEN}, "body": json.dumps({"key": TOKEN})}, []),
        ({"headers": {"Authorization": "AWS4-HMAC-SHA256 Credential=NONE/20240101/us-east-1/bedrock"}}, []),
        ({"body": "see sk-learn-for-machine-learning"}, []),
        ({"headers": {"Cookie": f'prefs={{"a": 1}}; session={TOKEN}'}}, ["the request's cookie `session`"]),
        ({"headers": {"cookie": ["a=test_cookie", f'acme="{TOKEN}"']}}, ["the request's cookie `acme`"]),
        ({"headers": {"Cookie": f"sid=REDACTED; auth=<TOKEN_1>; lang=en-US; __cf_bm={TOKEN}"}}, []),
        ({"uri": f"https://auth.example/?a=b&token={TOKEN}"}, ["the URL's `token`"]),
        ({"uri": f"https://auth.example/?X-Amz-Signature={TOKEN}"}, ["the URL's `X-Amz-Signature`"]),
        ({"uri": "https://auth.example/?key=Zq8Lm3Vx+Zq8Lm3Vx"}, ["the URL's `key`"]),
        ({"uri": f"https://auth.example/?pageToken={TOKEN}&key=%5BFILTERED%5D&sig=***&api-version=2024-10-21"}, []),
    ],
)
def test_credentials_are_told_from_what_only_looks_like_one(sent, places, capsys, tmp_path):
    path = edited(tmp_path, lambda interactions: interactions[0]["request"].update(sent))
    assert inspect(capsys, path)[1][0]["leaks"] == [f"Zq8L... in {place}" for place in places]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_leak_exits_1_and_a_file_that_cannot_be_read_2(options, capsys, tmp_path):
    cookies = ["lang=en; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Partitioned", f"sid={TOKEN}; Path=/; HttpOnly"]
    path = edited(tmp_path, lambda interactions: interactions[0]["response"]["headers"].update({"Set-Cookie": cookies}))
    assert main(["inspect", *options, str(path), str(TWO_CALLS)]) == 1
    shown = capsys.readouterr().out
    assert "Zq8L... in the response's cookie `sid`" in shown
    assert TOKEN not in shown
    (tmp_path / "a.yaml").write_text("")
    assert main(["inspect", *options, str(tmp_path)]) == 2


def test_the_bundled_cassettes_leak_nothing(capsys):
    assert inspection.inspect([store.ROOT / "openai-chat", store.ROOT / "gemini"]) == 0


@pytest.mark.parametrize("order", [("body", "headers", "status"), ("status", "headers", "body")])
def test_a_cassette_without_a_version_opens_unless_it_is_cut_off(order, tmp_path):
    interaction = json.loads(TWO_CALLS.read_text())["interactions"][0]
    interaction["response"]["status"]["message"] = "OK"
    interaction["response"] = {name: interaction["response"][name] for name in order}
    (path := tmp_path / "whole.json").write_text(json.dumps({"interactions": [interaction]}))
    expected = files.read(path)
    text, path = yaml.safe_dump({"interactions": [interaction]}, sort_keys=False), tmp_path / "cassette.yaml"
    for whole in (text, text.rstrip(), text.replace("\n", "\r\n")):
        path.write_bytes(whole.encode())
        assert files.read(path) == expected
    for length in range(text.index("  response:"), len(text.rstrip())):
        path.write_text(text[:length])
        with pytest.raises(documents.DocumentError):
            files.read(path)


@needs_corpus
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["file"])
def test_a_real_cassette_opens_without_its_version(entry, tmp_path):
    path = FOLDER / "files" / entry["file"]
    assert files.read(resaved(path, lambda data: data.removesuffix(b"version: 1\n"), tmp_path)) == files.read(path)


ALIAS_BOMB = "a0: &a0 [lol]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"name: my workflow\n", "not a vcrpy cassette"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "unacceptable character"),
        (b"interactions: []\nversion: 1\n", "no interactions"),
        (b"interactions:\nversion: 1\n", "no interactions"),
        (b"interactions: []\nversion: 1\n" * 2, "line 3 repeats the key 'interactions'"),
        (b"requests: 3\n", "not a vcrpy cassette"),
        (b"interactions: !!python/object/apply:os.mkdir [ran]\nversion: 1\n", "not safe, whole YAML, line 1"),
        (ALIAS_BOMB.encode(), "aliases add more than the limit"),
        (b"a: &a [*a]", "aliases add more than the limit"),
        (b"[" * 1_000_000, "nest"),
        (gzip.compress(b" " * 2**20) * 4000, "more than the limit of 128 MiB"),
    ],
    ids=[
        "empty",
        "foreign",
        "binary",
        "hollow",
        "null",
        "joined",
        "config",
        "python-tag",
        "alias-bomb",
        "alias-loop",
        "deep",
        "gzip-bomb",
    ],
)
def test_a_bad_file_gets_its_name_and_the_cause(content, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "bad.yaml").write_bytes(content)
    status, lines, complaint = inspect(capsys, path, TWO_CALLS)
    assert (status, len(lines)) == (2, 2)
    assert complaint.startswith(f"swarm-tck: {path}: ")
    assert cause in complaint
    assert [case.verdict for case in replayed(bundled("openai-chat"), path, TWO_CALLS)[1]] == ["error", "pass"]
    assert not (tmp_path / "ran").exists()


def test_gzipped_bodies_count_against_the_files_limit(capsys, tmp_path, monkeypatch):
    def change(interactions):
        for each in interactions:
            each["response"]["body"]["string"] = gzip.compress(b" " * 60_000)

    monkeypatch.setattr(documents, "MOST_BYTES", 100_000)
    assert (
        "interaction 1 is cut off or damaged: it holds more than the limit"
        in inspect(capsys, edited(tmp_path, change))[2]
    )
