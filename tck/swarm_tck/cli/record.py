"""Records cassettes from a real server: a subject's requests pass through a loopback relay, which holds the key."""

import json
import urllib.request
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from swarm_runtime import Redactor
from swarm_tck._util.documents import inflated
from swarm_tck._util.errors import KitError
from swarm_tck._util.text import short
from swarm_tck.cases import live
from swarm_tck.cases.cassettes import files
from swarm_tck.cases.cassettes.credentials import holds_credential, leaks
from swarm_tck.dialects.base import Dialect, WireError
from swarm_tck.harness.conversation import ConversationHarness
from swarm_tck.harness.execution import Execution
from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.model.scenario import STREAMED_WAYS, Scenario, Way
from swarm_tck.model.wire import text_of
from swarm_tck.profiles.base import Profile
from swarm_tck.server.provider import API_KEY, Answer, Received
from swarm_tck.server.script import Script
from swarm_tck.subjects.conversation import ConversationSubject
from swarm_tck.subjects.registry import importable, load_subject

_TIMEOUT = 120.0
_HOP_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "expect")


@dataclass(frozen=True, slots=True)
class Upstream:
    url: str
    """What the dialect's official SDK would take as its base URL."""
    model: str
    key: str = field(repr=False)
    body: Mapping[str, Any] = field(default_factory=dict)
    """Merged into every request."""
    call_body: Mapping[str, Any] = field(default_factory=dict)
    """Merged into a request that should be answered with a call."""


class _Relay:
    def __init__(self, upstream: Upstream, profile: Profile) -> None:
        self._upstream, self._profile = upstream, profile
        self.interactions: list[files.Interaction] = []
        self.wants_call = False
        self.server = urlsplit(upstream.url).hostname or ""

    def __call__(self, received: Received) -> Answer:
        request = received.http
        extra = dict(self._upstream.body)
        if self.wants_call and not self.interactions:
            extra |= self._upstream.call_body
        try:
            request = replace(request, body=json.dumps(json.loads(request.body) | extra).encode()) if extra else request
            response = self._forward(request)
        except (OSError, HTTPException, ValueError) as error:
            response = self._profile.dialect.encode.error(400, f"swarm-tck could not reach the upstream: {error}")
        self.interactions.append(files.Interaction(request, response))
        headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        return Answer(response=replace(response, headers=headers))

    def _forward(self, request: HttpRequest) -> HttpResponse:
        url = self._upstream.url.rstrip("/") + request.target.removeprefix(self._profile.base_path)
        outgoing = urllib.request.Request(url, request.body, method=request.method)
        holder, key = self._profile.key_headers[0], self._upstream.key
        headers = {
            name: request.headers[name] for name in request.headers.keys() - {*_HOP_HEADERS, *self._profile.key_headers}
        }
        headers |= {holder: f"Bearer {key}" if holder == "authorization" else key} if key else {}
        for name, value in headers.items():
            outgoing.add_unredirected_header(name, value)  # so that a redirect can't take the key elsewhere
        try:
            answer = urllib.request.urlopen(outgoing, timeout=_TIMEOUT)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            self.server = answer.headers.get("server") or self.server
            # Cookies are never written. They are read here so that a body that repeats one can be recognised.
            kept = {
                "content-type": answer.headers.get("content-type", ""),
                "set-cookie": ", ".join(answer.headers.get_all("set-cookie", [])),
            }
            return HttpResponse(answer.status, inflated(answer.read()), kept)


def record(name: str, upstream: Upstream, folder: Path) -> int:
    """Print each cassette's path, and why it was not written if it wasn't. Give the exit code."""
    if not _is_base_url(upstream.url):
        raise KitError("the upstream must be an http or https URL, with no user, password or query in it")
    with importable(Path.cwd()):
        subject = load_subject(name, Path.cwd())
        if not isinstance(subject, ConversationSubject):
            raise KitError(f"{name} is a {subject.kind} subject: record through a gateway or a runtime")
        with closing(ConversationHarness(subject, _TIMEOUT * 2, upstream.model)) as harness:
            harness.start()
            # One way of each kind is enough, since sync and async send the same bytes.
            ways = {way in STREAMED_WAYS: way for way in reversed(harness.ways)}
            status = 0
            for scenario in (each for each in live.SCENARIOS if each.features() <= harness.gateway.features):
                for streamed, way in sorted(ways.items()):
                    path = folder / (f"{scenario.id}-streamed.yaml" if streamed else f"{scenario.id}.yaml")
                    problem = _record_one(harness, scenario, way, upstream, path)
                    print(f"{path}: not written: {problem}" if problem else f"{path}: recorded", flush=True)
                    status = 1 if problem else status
            return status


def _record_one(harness: ConversationHarness, scenario: Scenario, way: Way, upstream: Upstream, path: Path) -> str:
    harness.provider.source = relay = _Relay(upstream, harness.profile)
    relay.wants_call = bool(scenario.runs[0].replies)
    script = Script(scenario, way, harness.profile, subject=harness.subject)
    # The kit's tool then knows what to return for the call that the prompt asks for.
    script.next_reply(script.current, "")
    harness.execute(execution := Execution(script))
    trace, problem = execution.trace(), ""
    if trace.hung_after:
        problem = "the subject hung"
    elif trace.refusal:
        problem = f"the subject refused the swarm: {trace.refusal}"
    elif trace.runs[0].outcome.answer is None:
        problem = f"the run ended with {trace.runs[0].outcome.ending()}"
    redactor = Redactor({"api key": upstream.key, "the kit's key": API_KEY} | dict(scenario.secrets()))
    for interaction in relay.interactions:
        for credential in leaks(interaction):
            redactor.learn({"credential": credential})
    problem = problem or _problem(scenario, relay.interactions, harness.profile.dialect, redactor)
    if not problem:
        files.write(path, relay.interactions, redactor.text(f"live; server={relay.server}; model={upstream.model}"))
    return short(redactor.text(problem))


def _is_base_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        has_extras = "@" in url.netloc or url.query or url.fragment
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and not has_extras
    except ValueError:
        return False


def _problem(scenario: Scenario, interactions: list[files.Interaction], dialect: Dialect, redactor: Redactor) -> str:
    try:
        replies = [dialect.read_reply(each.response) for each in interactions]
    except WireError as error:
        return str(error)
    # A stream may hold a secret in pieces, so the assembled replies are searched as well as the bytes.
    texts = [text_of(part) for reply in replies for part in reply.parts]
    for each in interactions:
        texts.append(each.request.path)
        for message in (each.request, each.response):
            texts += [message.body.decode(errors="replace"), message.headers.get("content-type", "")]
    if any(redactor.text(text) != text or holds_credential(text) for text in texts):
        return "the traffic holds the API key, another credential or a context secret"
    if scenario.runs[0].replies and not any(reply.reply().calls for reply in replies):
        return "the model made no call; --call-body can force one"
    return "" if replies else "the subject sent no request"
