"""Each other interface at a large size, and at ten times that. Each has a process, for its peak memory."""

import asyncio
import io
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, redirect_stdout
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import shown

from swarm_runtime import Agent, Context, ModelReply, Swarm, Text, ToolCall
from swarm_tck import CommandSubject, Endpoint
from swarm_tck.cases.cassettes.bundled import ROOT
from swarm_tck.cases.features import samples
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.generation import Depth
from swarm_tck.cases.shorthand import case, lookup, numbered, run
from swarm_tck.cli import main as cli
from swarm_tck.dialects import NAMES
from swarm_tck.model.report import Report
from swarm_tck.reporting.render import formats
from swarm_tck.reporting.scores import subject_report
from swarm_tck.server.http import Listener, Transmission
from swarm_tck.subjects.registry import load_subject
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Case, Settings

CHAT = "openai-chat"


def copies(size, folder):
    sources = sorted(ROOT.glob(f"{CHAT}/live/*")) + sorted(ROOT.glob(f"{CHAT}/tool/*"))
    for number in range(size):
        source = sources[number % len(sources)]
        shutil.copy(source, folder / f"{number}{source.suffix}")


def passing(subject, scenario):
    suite = suite_for(subject, Settings(timeout=600))
    suite.run(suite.cases[0])

    def work():
        with closing(suite):
            assert suite.run(Case("", "", (), lambda: suite.run_scenario(scenario))).verdict == "pass"

    return work


def inspect(size, folder):
    """`inspect` on {:,} files"""
    copies(size, folder)
    cli(["inspect", str(next(folder.iterdir()))])
    return lambda: cli(["inspect", str(folder)])


def cassettes(size, folder):
    """`--swarm-cassettes` on {:,} files"""
    copies(size, folder)
    suite = suite_for(load_subject(CHAT, folder), Settings(cassettes=[folder]))

    def work():
        assert {suite.run(each).verdict for each in suite.cases if each.id.startswith("recorded/")} == {"pass"}

    return work


def tool_result(size, folder):
    """A tool result of {:,} bytes, judged in four ways"""
    return passing(load_subject(CHAT, folder), case("big", "", "", SOLO, run(lookup(returns=numbered(size)), DONE)))


def other_process(size, folder):
    """A tool result of {:,} bytes, through the Node example"""
    example = Path(__file__).parents[1] / "examples/node-gateway"
    subject = CommandSubject(name="node", dialect=CHAT, command=["node", "main.js"], cwd=example)
    return passing(subject, case("big", "", "", SOLO, run(lookup(returns=numbered(size)), DONE)))


def image(size, folder):
    """An image of {:,} bytes, judged on each of the six gateways"""
    picture = samples.png(9, side=isqrt(size))
    scenario = case("big", "", "", SOLO, run(DONE, attachments=[picture]), ways=["sync"])
    runs = [passing(load_subject(name, folder), scenario) for name in NAMES]

    def work():
        for each in runs:
            each()

    return work


def fragments(size, folder):
    """A stream of {:,} fragments, with a secret to watch for"""
    event = b'data: {"choices":[{"index":0,"delta":{"content":"word "}}]}\n\n'
    stream = Transmission(200, {"content-type": "text/event-stream"}, [event * size + b"data: [DONE]\n\n"])
    server = Listener(lambda request: stream)
    gateway = load_subject(CHAT, folder).build(
        Endpoint(f"http://127.0.0.1:{server.port}/v1", "sk-benchmark", "any", CHAT)
    )
    swarm, context = Swarm([Agent("a", model=gateway)], entry="a"), Context(secrets={"token": "hunter2-5c1e9a70b2d4"})

    def work():
        assert sum(1 for _ in swarm.stream("Hello", context=context)) > size

    return work


class Model:
    """Hands off to the last agent that it is offered, or answers."""

    async def acomplete(self, request):
        await asyncio.sleep(0)
        targets = request.tools and request.tools[-1].parameters["properties"].get("target")
        return ModelReply(
            (ToolCall("c", "handoff", f'{{"target": "{targets["enum"][-1]}"}}') if targets else Text("done"),)
        )


def agents(size, folder):
    """A swarm of {:,} agents with a tool each, built and run"""

    def find(query: str) -> str:
        return query

    def work():
        ids = [f"a{number}" for number in range(size)]
        members = [Agent(each, model=Model(), description=f"Does {each}", tools=[find]) for each in ids]
        swarm = Swarm(members, entry="a0", handoffs={"a0": ids[1:]})
        assert asyncio.run(swarm.arun("Hello")).current_agent == ids[-1]

    return work


def concurrent(size, folder):
    """{:,} runs at once"""
    swarm = Swarm([Agent(each, model=Model()) for each in "ab"], entry="a", handoffs={"a": ["b"]})

    async def together():
        assert await asyncio.gather(*(swarm.aask("Hello") for _ in range(size))) == ["done"] * size

    return lambda: asyncio.run(together())


def report(size, folder):
    """A report of {:,} subjects, merged and rendered"""
    with closing(suite_for(load_subject(CHAT, folder), Settings(depth=Depth(0)))) as suite:
        subject = subject_report(suite, {each.id: suite.run(each) for each in suite.cases}, suite.unsupported)
    for number in range(size):
        formats.write(Report(subjects=[subject.model_copy(update={"name": f"s{number}"})]), folder / f"{number}.json")
    formats.write(Report(subjects=[subject]), folder / "out.html")
    return lambda: cli(["report", str(folder), *(f"--to={folder}/out.{suffix}" for suffix in ("html", "md", "svg"))])


def search(size, folder):
    """A search of {:,} scenarios"""
    suite = suite_for(load_subject(CHAT, folder), Settings(depth=Depth(size)))
    suite.run(suite.cases[0])

    def work():
        assert suite.run(suite.cases[-1]).verdict == "pass"

    return work


SIZES = {
    inspect: 1000, cassettes: 100, tool_result: 10**6, other_process: 10**6, fragments: 10**5, agents: 1000,
    image: 2 * 10**6, concurrent: 1000, report: 20, search: 200,
}  # fmt: skip


def main():
    print("\n| Work | Time | At ten times the size | Peak memory | At ten times the size |\n|---|---|---|---|---|")
    for prepare, size in SIZES.items():
        (seconds, peak), (longer, higher) = (
            map(float, subprocess.check_output([sys.executable, __file__, prepare.__name__, str(each)]).split())
            for each in (size, size * 10)
        )
        print(
            f"| {prepare.__doc__.format(size)} | {shown(seconds)} | {longer / seconds:.1f}x "
            f"| {peak:.0f} MB | {higher / peak:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        work = globals()[sys.argv[1]](int(sys.argv[2]), Path(folder))
        began = time.perf_counter()
        work()
        taken = time.perf_counter() - began
    # The peak in `getrusage` starts at the parent's size, and this one doesn't.
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(taken, int(kilobytes) / 1024)
