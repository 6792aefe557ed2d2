"""A gateway for any dialect, made of the bundled one's writer and reader on bare HTTP, with each step open to change.

It is correct as it stands. Override a step in a subclass, or give it to `changed` as a function.
"""

import json
import ssl
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module

import httpx2
from botocore.eventstream import EventStreamBuffer

from swarm_adapters.failures import reported_error
from swarm_adapters.support import failure
from swarm_tck import GatewaySubject
from swarm_tck.model.http import HttpRequest
from swarm_tck.profiles import profile_for

CHAT, RESPONSES, ANTHROPIC = "openai-chat", "openai-responses", "anthropic-messages"
GEMINI, BEDROCK, OLLAMA = "gemini", "bedrock-converse", "ollama-chat"
SSE = (CHAT, RESPONSES, ANTHROPIC, GEMINI)
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # trusts nobody, and so loads no certificates


@dataclass(frozen=True)
class Parts:
    paths: tuple
    """For a plain call, and for a streamed one."""
    write: Callable
    read: Callable
    accumulator: Callable


def _parts(dialect, provider, model, options):
    package = f"swarm_adapters.{dialect.replace('-', '_')}"
    requests, replies = import_module(f"{package}.requests"), import_module(f"{package}.replies")

    def named(write):
        return lambda request, stream: write(request, stream) | {"model": model, "stream": stream}

    if dialect == CHAT:
        write = named(lambda request, stream: requests.request_body(request, options, stream=stream, vendor=provider))
        return Parts(("/chat/completions",) * 2, write, replies.read_reply, replies.ChatAccumulator)
    if dialect == OLLAMA:
        write = named(lambda request, stream: requests.request_body(request, stream=stream) | options)
        return Parts(("/api/chat",) * 2, write, replies.read_reply, replies.ChatAccumulator)
    if dialect == ANTHROPIC:
        write = named(lambda request, _: requests.request_body(request, options))
        return Parts(("/v1/messages",) * 2, write, replies.read_reply, replies.MessageAccumulator)
    if dialect == RESPONSES:
        return Parts(
            ("/responses",) * 2,
            named(lambda request, _: requests.request_body(request, model, options)),
            lambda text: replies.read_reply(text, model),
            lambda: replies.ResponseAccumulator(model),
        )
    if dialect == GEMINI:
        return Parts(
            (f"/v1beta/models/{model}:generateContent", f"/v1beta/models/{model}:streamGenerateContent?alt=sse"),
            lambda request, _: requests.request_body(request, options),
            replies.read_reply,
            replies.GeminiAccumulator,
        )
    return Parts(
        (f"/model/{model}/converse", f"/model/{model}/converse-stream"),
        lambda request, _: {
            k: v for k, v in requests.request_parameters(request, model, options).items() if v != model
        },
        lambda text: replies.read_reply(_with_blobs(json.loads(text)), model),
        lambda: replies.StreamAccumulator(model),
    )


def objects(value):
    """Every object in a JSON value, each before those inside it."""
    if isinstance(value, dict):
        yield value
    for inner in list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(inner)


def _with_blobs(value):
    for each in objects(value):
        if "redactedContent" in each:
            each["redactedContent"] = b64decode(each["redactedContent"])
    return value


def _aws_events(chunks):
    buffer = EventStreamBuffer()
    for chunk in chunks:
        buffer.add_data(chunk)
        for message in buffer:
            headers, payload = message.headers, json.loads(message.payload or b"{}")
            if ":event-type" in headers:
                yield {headers[":event-type"]: payload}
            else:
                code = headers.get(":exception-type") or headers.get(":error-code")
                yield {"error": {"code": code, "message": headers.get(":error-message"), **payload}}


class Plain:
    """It has two ways of calling: `complete` and `stream`."""

    def __init__(self, endpoint, **options):
        self.dialect, self.key, self.model = endpoint.dialect, endpoint.api_key, endpoint.model
        self.parts = _parts(self.dialect, endpoint.provider, self.model, options)
        self.profile = profile_for(self.dialect, endpoint.provider or None)
        self.client = httpx2.Client(base_url=endpoint.base_url, trust_env=False, verify=_NO_TLS)

    def request(self, request):
        return request

    def body(self, body):
        """Change the request's JSON in place."""

    def http(self, call):
        """Change the `url`, `headers` or `timeout` in place."""

    def chunks(self, chunks):
        return chunks

    def lines(self, chunks):
        rest = b""
        for chunk in chunks:
            *whole, rest = (rest + chunk).split(b"\n")
            yield from (line.decode() for line in whole)
        yield rest.decode()

    def data(self, data):
        """Change the JSON of a plain reply, or of one event, in place."""

    def events(self, events):
        return events

    def texts(self, texts):
        return texts

    def reply(self, reply):
        return reply

    def error(self, error):
        if isinstance(error, httpx2.TimeoutException):
            return TimeoutError()
        if isinstance(error, httpx2.TransportError):
            return failure(error, self.key, kind="connection")
        return failure(error, self.key)

    def accumulator(self):
        return self.parts.accumulator()

    def complete(self, request):
        with self._answer(request, stream=False) as response:
            self.data(data := json.loads(response.read()))
            return self.reply(self.parts.read(json.dumps(data)))

    def stream(self, request):
        accumulator = self.accumulator()
        with self._answer(request, stream=True) as response:
            events = self.events(self._events(self.chunks(response.iter_bytes())))
            yield from self.texts(text for event in events if (text := self._take(accumulator, event)))
            yield self.reply(accumulator.reply())

    def _events(self, chunks):
        if self.dialect == BEDROCK:
            return _aws_events(chunks)
        lines = self.lines(chunks)
        if self.dialect in SSE:
            lines = self._data_lines(lines)
        return ("[DONE]" if line.strip() == "[DONE]" else json.loads(line) for line in lines if line.strip())

    def _data_lines(self, lines):
        bare = []
        for line in lines:
            if line.startswith("data:"):
                yield line[5:]
            elif self.dialect == GEMINI and not line.startswith(":"):
                bare.append(line)
        yield "".join(bare)  # Gemini may end a stream with an error that is no event.

    def _take(self, accumulator, event):
        if event == "[DONE]":
            return accumulator.take(event)
        self.data(event)
        if self.dialect == BEDROCK and "error" in event:
            raise reported_error(event)
        return accumulator.take(json.dumps(event) if self.dialect in SSE else _with_blobs(event))

    @contextmanager
    def _answer(self, request, *, stream):
        written = self.parts.write(self.request(request), stream)
        self.body(body := json.loads(json.dumps(written, default=lambda blob: b64encode(blob).decode())))
        holder = self.profile.key_headers[0]
        headers = {holder: f"Bearer {self.key}" if holder == "authorization" else self.key}
        if self.dialect == ANTHROPIC:
            headers["anthropic-version"] = "2023-06-01"
        self.http(call := {"url": self._url(stream), "headers": headers, "timeout": request.timeout})
        try:
            with self.open(self.client.build_request("POST", json=body, **call)) as response:
                if response.is_error:
                    raise reported_error(response.read().decode(), response)
                yield response
            return
        except Exception as error:
            told = self.error(error)
        raise told

    def _url(self, stream):
        """Give the dialect's path, after the first prefix with which this provider serves it."""
        path, base = self.parts.paths[stream], self.profile.base_path
        project = "/v1/projects/test/locations/global/publishers/google"
        urls = [prefix + path for prefix in ("", "/v1", "/openai/v1")] + [project + path.removeprefix("/v1beta")]
        return next(url for url in urls if self.profile.serves(HttpRequest("POST", base + url)))

    def open(self, http_request):
        return closing(self.client.send(http_request, stream=True))


def changed(**steps):
    """A kind of Plain with these functions for steps. None takes a way of calling away."""
    return type("Changed", (Plain,), {name: step and staticmethod(step) for name, step in steps.items()})


def subject_of(kind, retries=0, provider=None, model=None, **options):
    """What a catalogue takes: a function from a dialect's name to a subject."""
    declared = {"name": "plain", "provider": provider, "model": model, "retries": retries}

    def make(dialect):
        return GatewaySubject(dialect=dialect, build=lambda endpoint: kind(endpoint, **options), **declared)

    make.kind = None if retries or provider or model or options else kind
    return make
