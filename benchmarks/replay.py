"""A whole judged case, beside a bare replay test of the same conversation."""

import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cassetter
import httpx2
import vcr
from openai import OpenAI
from timing import faster, race

from swarm_adapters.openai_chat import OpenAIChatGateway
from swarm_runtime import Limits
from swarm_tck import GatewaySubject
from swarm_tck.cases.cassettes import bundled, files
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.shorthand import case, lookup, run
from swarm_tck.model.http import HttpResponse
from swarm_tck.server.provider import Answer
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Case, Settings

SUBJECT = GatewaySubject(
    name="sync",
    dialect="openai-chat",
    build=lambda endpoint: OpenAIChatGateway(
        OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key), endpoint.model
    ),
)


def bare_test(client, first, turns):
    """What one writes without the kit: a tool loop on the SDK, and one assertion."""
    messages = list(first["messages"])
    for _ in range(turns):
        message = (
            client.chat.completions.create(model=first["model"], messages=messages, tools=first["tools"])
            .choices[0]
            .message
        )
        for call in message.tool_calls or ():
            function = {"name": call.function.name, "arguments": call.function.arguments}
            messages.append(
                {"role": "assistant", "tool_calls": [{"id": call.id, "type": "function", "function": function}]}
            )
            messages.append({"role": "tool", "tool_call_id": call.id, "content": "The record was found."})
    assert message.content == DONE


def measure(turns, folder):
    script = run(*(lookup(f"order {number}") for number in range(turns - 1)), DONE, limits=Limits(turns=turns))
    scenario = case(f"bench{turns}", "", "TOOL-01", SOLO, script, ways=["sync"])
    with closing(suite_for(SUBJECT, Settings())) as suite:
        suite.run(Case("start", "", (), lambda: suite.run_scenario(scenario)))
        harness = suite.harness
        [trace] = harness.traces(scenario, ["sync"])
        interactions = [files.Interaction(each.http, each.response) for each in trace.runs[0].exchanges]
        files.write(bundled.path_of(scenario, harness.profile.dialect, folder), interactions, "scripted")

        def load_and_judge():
            # The cassette is read and checked as a bundled one is, but from this benchmark's folder.
            usual_root, bundled.ROOT = bundled.ROOT, folder
            try:
                cassette = bundled.load(scenario, harness.profile.dialect)
            finally:
                bundled.ROOT = usual_root
            return suite.run_scenario(scenario, cassette)

        def judged():
            assert suite.run(Case("bench", "", (), load_and_judge)).verdict == "pass"

        first, replies = json.loads(interactions[0].request.body), []

        def new_client(**options):
            return OpenAI(base_url=harness.endpoint.base_url, api_key="none", **options)

        def in_order(request):
            replies[:] = replies or [each.response.body for each in interactions]
            return httpx2.Response(200, content=replies.pop(0), headers={"content-type": "application/json"})

        # The peers record their own cassettes, in their own default format, and match on the body as well.
        recorders = {
            "vcrpy": lambda mode: vcr.use_cassette(
                str(folder / f"vcr{turns}.yaml"), record_mode=mode, match_on=["method", "uri", "body"]
            ),
            "cassetter": lambda mode: cassetter.use_cassette(
                folder / f"cassetter{turns}.yaml", record_mode=mode, match_on=["method", "uri", "json_body"]
            ),
        }
        scripted_source = harness.provider.source
        harness.provider.source = lambda received: Answer(response=HttpResponse(200, in_order(received).content))
        for recorder in recorders.values():
            with recorder("once"):
                bare_test(new_client(), first, turns)
        harness.provider.source = scripted_source

        def replaying(recorder, client):
            def test():
                with recorder("none"):
                    bare_test(client or new_client(), first, turns)

            return test

        direct = new_client(http_client=httpx2.Client(transport=httpx2.MockTransport(in_order)))
        contenders = {"kit": judged, "no transport": lambda: bare_test(direct, first, turns)}
        for name, recorder in recorders.items():
            contenders[name] = replaying(recorder, new_client())
            if turns == 4:
                contenders[f"{name}, new client"] = replaying(recorder, None)
        return race(contenders, repeat=10 if turns == 4 else 1)


def main():
    with TemporaryDirectory() as folder:
        short, long = measure(4, Path(folder)), measure(40, Path(folder))
    peer = min(("cassetter", "vcrpy"), key=lambda name: short[f"{name}, new client"])
    faster(
        "A judged 4-turn case; the peer has a client for each test", short["kit"], peer, short[f"{peer}, new client"], 5
    )
    for peer, target in (("vcrpy", 1), ("cassetter", None), ("no transport", None)):
        faster("The same; the peer's client is shared", short["kit"], peer, short[peer], target)
    for peer, target in (("cassetter", 3), ("vcrpy", 15), ("no transport", None)):
        faster("A judged 40-turn case; the peer's client is shared", long["kit"], peer, long[peer], target)
