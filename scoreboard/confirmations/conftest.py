"""A provider on loopback for the tests that show each finding without the kit. It uses the standard library alone."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_MAX_ATTEMPTS="1",
    HAYSTACK_TELEMETRY_ENABLED="False",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    no_proxy="127.0.0.1",
)


class Provider(ThreadingHTTPServer):
    """Call `answer` once for each request to come. The last answer is repeated. `requests` has the bodies."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answers = [], []
        self.closed_by_client = threading.Event()

    def answer(self, body, content_type="application/json", status=200, *, stays_open=False):
        """`body` is bytes, text or JSON data. With `stays_open`, it then waits for the client to close."""
        text = body if isinstance(body, bytes | str) else json.dumps(body, ensure_ascii=False)
        self.answers.append((status, content_type, text if isinstance(text, bytes) else text.encode(), stays_open))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        provider = self.server
        provider.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        status, content_type, body, stays_open = (
            provider.answers.pop(0) if provider.answers[1:] else provider.answers[0]
        )
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("transfer-encoding", "chunked")
        self.send_header("connection", "close")
        self.end_headers()
        if body:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(body), body))
        if not stays_open:
            self.wfile.write(b"0\r\n\r\n")
            return
        self.connection.settimeout(5)
        try:
            self.rfile.read(1)
        except TimeoutError:
            return
        except ConnectionError:
            pass
        provider.closed_by_client.set()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
