"""Each bundled gateway's call, beside the same call on its bare SDK, both against the loopback endpoint."""

import json
from contextlib import closing

from sdks import sender
from timing import race, within

from swarm_runtime import (
    AssistantMessage,
    ModelReply,
    ModelRequest,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
    UserMessage,
)
from swarm_tck import Endpoint
from swarm_tck.cases.fixtures import LOOKUP
from swarm_tck.dialects import NAMES
from swarm_tck.model.scenario import Delivery
from swarm_tck.profiles import profile_for
from swarm_tck.server.http import Listener, Transmission
from swarm_tck.subjects.registry import load_subject

TURNS = [
    message
    for number in range(3)
    for message in (
        AssistantMessage((ToolCall(f"c{number}", "lookup", '{"query": "x"}'),)),
        ToolResult(f"c{number}", "lookup", "found"),
    )
]
REQUEST = ModelRequest(
    "Help.", (UserMessage("Hello"), *TURNS), (ToolSpec(LOOKUP.name, LOOKUP.description, LOOKUP.parameters),)
)


def measure(name, stream):
    profile = profile_for(name)
    dialect, bodies, answers = profile.dialect, [], []

    def answer(http):
        if not answers:
            bodies.append(json.loads(http.body))
            request = dialect.read_request(http)
            reply = ModelReply((Text("Your order is on its way."),), Stop.ANSWER, Usage(20, 10))
            if stream:
                pieces = [frame.data for frame in dialect.encode.stream(reply, request, Delivery())]
                answers.append(Transmission(200, {"content-type": dialect.stream_type}, pieces))
            else:
                body = dialect.encode.reply(reply, request, frozenset())
                answers.append(Transmission(200, {"content-type": "application/json"}, [body]))
        return answers[0]

    with closing(Listener(answer)) as server:
        endpoint = Endpoint(f"http://127.0.0.1:{server.port}{profile.base_path}", "sk-benchmark", profile.model, name)
        gateway = load_subject(name, None).build(endpoint)
        ours = (lambda: list(gateway.stream(REQUEST))) if stream else lambda: gateway.complete(REQUEST)
        ours()
        send = sender(name, endpoint.base_url, endpoint.api_key)
        return race({"ours": ours, "bare": lambda: send(endpoint.model, bodies[0], stream)}, repeat=20)


def main():
    for name in NAMES:
        for stream in (False, True):
            seconds = measure(name, stream)
            within(
                f"A {'streamed' if stream else 'plain'} call on `{name}`",
                seconds["ours"],
                "its SDK",
                seconds["bare"],
                1.15,
            )
