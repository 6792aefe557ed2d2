"""`swarm-tck record`, against an upstream on loopback."""

import gzip
import json
from contextlib import closing

import pytest
from harness import bundled, report_on

from swarm_runtime import ModelReply, Stop, Text, ToolCall, Usage
from swarm_tck.cases.cassettes import files
from swarm_tck.cli import main
from swarm_tck.dialects import NAMES, dialect_named
from swarm_tck.model.scenario import Delivery
from swarm_tck.profiles import profile_for
from swarm_tck.server.http import Listener, Transmission

KEY = "real-key-0123456789abcdef"
COOKIE = "Zq8Lm3Vx" * 3
ARGUMENTS = {"get_weather": {"city": "Paris"}, "handoff": {"target": "billing"}}


class Upstream:
    """Calls the tool that it is offered, once, and then says `answer`."""

    def __init__(self, name, answer="It is so.", status=200):
        self.dialect, self.answer, self.status, self.keys = dialect_named(name), answer, status, set()
        self.profile = profile_for(name)

    def __call__(self, http):
        self.keys.add(any(KEY in value for value in http.headers.values()))
        request = self.dialect.read_request(http)
        if self.status != 200:
            return Transmission(self.status, {}, [self.dialect.encode.error(self.status, f"Bad key {KEY}").body])
        parts = [Text(self.answer)]
        if request.output_schema:
            parts = [Text(json.dumps({"city": self.answer, "country": "France"}))]
        if request.tools and len(request.contents) == 1:
            name = request.tools[0].name
            parts = [ToolCall(self.dialect.call_id.format(1), name, json.dumps(ARGUMENTS[name]))]
        stop = Stop.TOOL_CALLS if parts[0].kind == "call" else Stop.ANSWER
        reply = ModelReply(tuple(self.dialect.arrange(parts)), stop, Usage(20, 10))
        headers = {"content-type": "application/json", "set-cookie": f"session={COOKIE}; Path=/", "server": "fake"}
        if not request.stream:
            return Transmission(200, headers, [self.dialect.encode.reply(reply, request, frozenset())])
        frames = self.dialect.encode.stream(reply, request, Delivery())
        return Transmission(200, headers | {"content-type": self.dialect.stream_type}, [frame.data for frame in frames])


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setenv("ACME_KEY", KEY)

    def run(upstream):
        with closing(Listener(upstream)) as listener:
            url = f"http://127.0.0.1:{listener.port}{upstream.profile.base_path}"
            options = [
                "--upstream",
                url,
                "--model",
                upstream.profile.model,
                "--to",
                str(tmp_path),
                "--key-env",
                "ACME_KEY",
            ]
            return main(["record", upstream.dialect.name, *options])

    return run


@pytest.mark.parametrize("name", NAMES)
def test_recordings_replay_and_hold_no_key_or_private_header(name, record, tmp_path):
    assert record(upstream := Upstream(name)) == 0
    assert upstream.keys == {True}
    paths = list(tmp_path.iterdir())
    assert len(paths) == 8
    for each in (interaction for path in paths for interaction in files.read(path)):
        assert {*each.request.headers, *each.response.headers} == {"content-type", files.ORIGIN_HEADER}
        assert each.response.headers[files.ORIGIN_HEADER] == f"live; server=fake; model={upstream.profile.model}"
    report = report_on(bundled(name), "recorded/*", cassettes=[tmp_path])
    assert [case.verdict for case in report.cases if case.id.startswith("recorded/")] == ["pass"] * 8


@pytest.mark.parametrize(
    ("upstream", "cause"),
    [
        (Upstream("openai-chat", status=401), "Bad key [secret:api key]"),
        (Upstream("openai-chat", KEY), "holds the API key"),
        (Upstream("openai-chat", f"Your session is {COOKIE}"), "another credential"),
        (Upstream("openai-chat", f"See https://files.example/a?v=1&access_token={COOKIE[::-1]}"), "another credential"),
    ],
)
def test_a_failed_recording_leaves_the_old_file_whole(upstream, cause, record, tmp_path, capsys):
    (tmp_path / "answer.yaml").write_text("old")
    assert record(upstream) == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"answer.yaml": "old"}
    printed = capsys.readouterr().out
    assert (printed.count(cause), KEY in printed) == (8, False)


class Gzipping(Upstream):
    def __call__(self, http):
        plain = super().__call__(http)
        return Transmission(200, plain.headers | {"content-encoding": "gzip"}, [gzip.compress(b"".join(plain.pieces))])


def test_an_upstream_that_compresses_unasked_is_recorded(record, tmp_path):
    assert record(Gzipping("openai-chat")) == 0
    assert b"It is so." in files.read(tmp_path / "answer.yaml")[0].response.body


@pytest.mark.parametrize(
    "url", ["http://[bad", "http://", "localhost:1", "http://localhost:x", "http://localhost:1?a=b"]
)
def test_an_upstream_that_is_no_base_url_is_refused(url, tmp_path, capsys):
    assert main(["record", "openai-chat", "--upstream", url, "--model", "any", "--to", str(tmp_path)]) == 2
    assert "must be an http or https URL" in capsys.readouterr().err
