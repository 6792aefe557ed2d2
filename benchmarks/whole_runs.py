"""Whole default runs, start-up included: beside release 0.1.0, beside the bare SDK, and when things go wrong."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from timing import faster, within

from swarm_tck.dialects import NAMES
from swarm_tck.server.http import Listener
from swarm_tck.server.provider import MockProvider
from swarm_tck.subjects.registry import load_subject
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

HERE = Path(__file__).resolve().parent
FIRST_RELEASE = "c7c8279"


def timed(arguments, folder, *, path=HERE, exit_code=0):
    """Give the seconds of wall time and of CPU time that Python takes with these arguments."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(path)}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, check=False)
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == exit_code, done.stdout[-2000:] + done.stderr[-2000:]
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def default_run(subject, folder, **settings):
    command = ["-m", "pytest", "-p", "swarm_tck", "--swarm-adapter", subject]
    timed([*command, "--collect-only"], folder, path=settings.get("path", HERE))  # This compiles the modules.
    return timed(command, folder, **settings)


def install_first_release(folder):
    """Only the kit and Hypothesis go into the folder, so both releases run on the same SDKs."""
    subprocess.run(
        ["git", "archive", FIRST_RELEASE, "-o", folder / "old.tar.gz", "--prefix=old/"], cwd=HERE.parent, check=True
    )
    install = [sys.executable, "-m", "uv", "pip", "install", "-q", "--compile-bytecode", "--target", folder / "old"]
    subprocess.run([*install, "--no-deps", folder / "old.tar.gz"], check=True)
    subprocess.run([*install, "hypothesis"], check=True)
    return folder / "old"


def traffic_of(name):
    """Give each request of a default run with its response, less any pauses."""
    traffic, answer = [], MockProvider.__call__

    def noting(provider, http):
        sent = answer(provider, http)
        traffic.append((http, replace(sent, pieces=[p for p in sent.pieces if isinstance(p, bytes)], before=None)))
        return sent

    with (
        patch.object(MockProvider, "__call__", noting),
        closing(suite_for(load_subject(name, HERE), Settings())) as suite,
    ):
        assert all(suite.run(case).verdict in ("pass", "unsupported") for case in suite.cases)
    return suite.profile, traffic


def bare_run(name, folder):
    """The server is in this process, so its work is not the SDK's, though the SDK waits for it."""
    profile, traffic = traffic_of(name)
    requests = [(json.loads(http.body), profile.dialect.read_request(http).stream) for http, _ in traffic]
    (file := folder / "requests.json").write_text(json.dumps(requests))
    served = set()

    def answer(http):
        served.add(number := int(re.search(rb"request-(\d+)-", http.target.encode() + http.body)[1]))
        return traffic[number][1]

    with closing(Listener(answer)) as server:
        wall, _ = timed([HERE / "sdks.py", name, f"http://127.0.0.1:{server.port}{profile.base_path}", file], folder)
    assert len(served) > 0.95 * len(traffic), f"the SDK made only {len(served)} of {len(traffic)} requests"
    return wall, len(traffic)


def main():
    with TemporaryDirectory() as temporary:
        folder, seconds = Path(temporary), {}
        old = install_first_release(folder)
        for name in NAMES:
            seconds[name], _ = default_run(name, folder)
            faster(f"A default run of `{name}`", seconds[name], "0.1.0", default_run(name, folder, path=old)[0], 2.5)
            bare, count = bare_run(name, folder)
            within(f"The same, which makes {count:,} requests", seconds[name], "the bare SDK", bare, 1.5)
        failing, _ = default_run("subjects:faulty", folder, exit_code=1)
        within("A run that fails most cases, with its findings", failing, "a passing run", seconds["openai-chat"], 2)
        for name in ("aws", "groq"):
            wall, cpu = default_run(f"subjects:{name}", folder, exit_code=1)
            within(f"A run of langchain-{name} with its default retries", wall, "its CPU time", cpu, 1.3)
