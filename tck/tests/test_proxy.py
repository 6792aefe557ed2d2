"""A proxy is judged through the bundled gateway of its front dialect."""

from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import pytest
from harness import ids_with, report_on, violations

from swarm_tck import ProxySubject
from swarm_tck.dialects import NAMES


def relay(front, change=lambda body: body, log=None):
    """It passes each request on in the same dialect, if the request has the proxy's own header."""

    @contextmanager
    def start(upstream):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.headers["x-route"] == "acme"
                body = self.rfile.read(int(self.headers["content-length"]))
                response = client.post(
                    httpx.URL(upstream.base_url).join(self.path), content=body, headers=self.headers.items()
                )
                self.send_response(response.status_code)
                self.send_header("content-type", response.headers["content-type"])
                self.end_headers()
                self.wfile.write(change(response.content))

        with httpx.Client() as client, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            address = httpx.URL(upstream.base_url).copy_with(port=server.server_port)
            yield replace(upstream, base_url=str(address), headers={"x-route": "acme"})
            server.shutdown()
        if log is not None:
            log.append("stopped")

    return ProxySubject(name="relay", front=front, dialect=front, provider="compatible", start=start)


@pytest.mark.parametrize("front", NAMES)
def test_a_faithful_proxy_passes_and_is_stopped(front):
    report = report_on(relay(front, log=(log := [])), "tool/two-calls", "stream/cut-in-text", "life/timeout")
    assert violations(report) == []
    assert {"TOOL-02", "STREAM-04"} <= ids_with("pass", report)
    assert {"LIFE-09", "LIFE-11"} <= ids_with("unsupported", report)
    assert log == ["stopped"]


def test_a_proxy_that_ends_a_cut_stream_as_whole_fails():
    subject = relay("openai-chat", lambda body: body + b"data: [DONE]\n\n" if body.startswith(b"data:") else body)
    assert "STREAM-04" in ids_with("fail", report_on(subject, "stream/cut-in-text"))


def test_start_must_yield_an_endpoint():
    subject = replace(relay("openai-chat"), start=contextmanager(lambda upstream: iter(["http://127.0.0.1:1"])))
    assert "must yield the Endpoint" in report_on(subject, "route/answer").cases[0].reason


def test_a_proxy_that_is_gone_is_an_error_and_breaks_no_requirement():
    @contextmanager
    def start(upstream):
        with relay("openai-chat").start(upstream) as front:
            pass
        yield front

    report = report_on(replace(relay("openai-chat"), start=start), "route/answer")
    assert ("is not listening" in report.cases[0].reason, violations(report)) == (True, [])
