"""The service as its users run it: real processes, a private Redis, and a model on loopback."""

import asyncio
import json
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import count

import httpx
import mcp_server
import pytest
import redis
import tomlkit
import uvicorn
from harness import ROOT, needs_redis

from swarm_adapters.bullmq import BullQueue
from swarm_adapters.bullmq.private_redis import PrivateRedis
from swarm_adapters.job_service.api import MOST_BODY_BYTES
from swarm_adapters.job_service.assembly import Assembly
from swarm_adapters.job_service.cli import main
from swarm_adapters.job_service.config import TOKEN_VARIABLE, Config
from swarm_tck.dialects import NAMES, dialect_named
from swarm_tck.endpoint import shared_server
from swarm_tck.switchboard import Answer, Switchboard

PATIENCE = 180
KEY = "sk-key-of-the-model"
ONCE = {"text": "Work.", "runOnce": True}
JSON = {"content-type": "application/json"}
MEMORY = {"kind": "memory"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def echo(line):
    return Answer(f"<{line.text.strip()}>")


class Site(ExitStack):
    """A model, a TOML file, and the processes that a test starts."""

    def __init__(self, folder, dialect="openai-chat"):
        super().__init__()
        self.file, self._numbers = folder / "jobs.toml", count()
        self.board = Switchboard(dialect_named(dialect), PATIENCE)
        self.board.answer = echo
        port = self.enter_context(closing(shared_server().listen(self.board))).port
        url = f"http://127.0.0.1:{port}{self.board.dialect.base_path}"
        self.model = {"dialect": dialect, "model": self.board.dialect.model, "base_url": url, "key_env": "MODEL_KEY"}

    def configure(self, queue, mode=None, **tables):
        modes = {"balanced": {"models": [self.model], "backoff": 0, "timeout": PATIENCE} | (mode or {})}
        self.file.write_text(tomlkit.dumps({"queue": queue, "modes": modes, **tables}))

    def on_redis(self, stall_seconds=60, **tables):
        server = self.enter_context(closing(PrivateRedis()))
        self.configure({"kind": "redis", "url": server.url, "stall_seconds": stall_seconds}, **tables)
        return server, self.enter_context(redis.Redis.from_url(server.url))

    def start(self, command, *arguments, **env):
        log = self.file.with_name(f"{next(self._numbers)}.log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "swarm_adapters.job_service", command, self.file, *arguments],
                env=os.environ | {TOKEN_VARIABLE: ""} | env,
                stdout=output,
                stderr=output,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        process.log = log.read_text
        return process

    def worker(self, key=KEY, **env):
        return self.start("worker", MODEL_KEY=key, **env)

    def api(self, *arguments, **env):
        process = self.start("api", "--port", "0", *arguments, **env)
        api = self.enter_context(Api(base_url=logged(process, r"running on (\S+)")[1], timeout=60, trust_env=False))
        api.process = process
        return api

    def hold(self, wanted=lambda line: True):
        """Keep back the next such request, until the list that is given is emptied."""
        held = []

        def answer(line):
            if not wanted(line):
                return echo(line)
            self.board.answer = echo
            held.append(line)
            return Answer(echo(line).text, until=lambda: not held)

        self.board.answer = answer
        return held

    def times_asked(self, text):
        return sum(line.text.strip() == text.strip() for line in self.board.lines)


class Api(httpx.Client):
    def create(self, **definition):
        response = self.post("/agents", json=definition)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def runs(self, agent_id, at_least=0):
        until(lambda: len(self.get(f"/agents/{agent_id}/runs").json()) >= at_least)
        return self.get(f"/agents/{agent_id}/runs").json()

    def children(self, parent):
        return [agent for agent in self.get("/agents").json() if agent["parentId"] == parent]


def logged(process, pattern):
    until(lambda: process.poll() is not None or re.search(pattern, process.log()))
    found = re.search(pattern, process.log())
    assert found, process.log()
    return found


def is_drained(client):
    with client.pipeline() as counts:
        counts.llen("bull:swarm-jobs:wait").llen("bull:swarm-jobs:active").zcard("bull:swarm-jobs:delayed")
        return not any(counts.execute())


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture(scope="module")
def idle_api(tmp_path_factory):
    """No test that uses it may create an agent."""
    with Site(tmp_path_factory.mktemp("idle")) as site:
        site.configure(MEMORY)
        yield site.api(MODEL_KEY=KEY)


@pytest.fixture(scope="module", params=["memory", pytest.param("redis", marks=needs_redis)])
def api(request, tmp_path_factory):
    with Site(tmp_path_factory.mktemp(request.param)) as site:
        mcp = {"sample": {"command": sys.executable, "args": [mcp_server.__file__]}}
        if request.param == "memory":
            site.configure(MEMORY, mcp=mcp)
            api = site.api(MODEL_KEY=KEY)
        else:
            site.on_redis(mcp=mcp)
            site.worker()
            api = site.api()
        api.site = site
        yield api


def test_two_spawned_children_hand_off_to_a_consolidator(api):
    sink = api.create(text="Consolidate.", runOnce=True)
    tasks = ["Study cats.", "Study dogs."]
    spawns = [{"text": task, "runOnce": True, "handoffTargets": [sink]} for task in tasks]
    parent = api.create(text="Coordinate.", runOnce=True, noTools=True, spawnAgents=spawns)

    handed = {run["sourceId"]: run["result"] for run in api.runs(sink, 3) if run["sourceId"]}
    children = api.children(parent)
    assert sorted(child["definition"]["text"] for child in children) == tasks
    for child in children:
        assert child["definition"]["noTools"] is True
        assert f"<{child['definition']['text']}>" in handed[child["id"]]
    assert [len(api.runs(each, 1)) for each in (parent, *handed, sink)] == [1, 1, 1, 3]
    assert [api.site.times_asked(text) for text in ("Coordinate.", *tasks)] == [1, 1, 1]

    assert api.get(f"/agents/{parent}").json()["format"] == 1
    assert api.delete(f"/agents/{parent}").status_code == 204
    gone = [api.delete(f"/agents/{parent}"), api.get(f"/agents/{parent}"), api.get(f"/agents/{parent}/runs")]
    assert [response.status_code for response in gone] == [404] * 3
    assert api.children(parent) == children


def test_an_interval_parent_has_one_interval_child_and_its_chains_stop_at_depth_two(api):
    third = api.create(**ONCE)
    second = api.create(**ONCE, handoffTargets=[third])
    first = api.create(**ONCE, handoffTargets=[second], maxHandoffDepth=0)
    spawns = [{"text": "Poll.", "intervalMs": 200}]
    parent = api.create(text="Watch.", intervalMs=300, maxHandoffDepth=2, handoffTargets=[first], spawnAgents=spawns)

    api.runs(parent, 3)
    [child] = api.children(parent)
    assert {run["result"] for run in api.runs(child["id"], 3)} == {"<Poll.>"}
    chained = [run for run in api.runs(second, 4) if run["sourceId"]]
    assert {(run["depth"], *run["stoppedAtDepth"], *run["handedOff"]) for run in chained} == {(2, third)}
    assert [run["sourceId"] for run in api.runs(third, 2) if run["depth"] != 1] == [None]
    assert len(api.runs(third)) == 2  # its own run, and the handoff from the second's own

    assert api.delete(f"/agents/{parent}").status_code == 204
    ticks = api.site.times_asked("Poll.")
    until(lambda: api.site.times_asked("Poll.") >= ticks + 3)
    assert api.delete(f"/agents/{child['id']}").status_code == 204


@pytest.mark.parametrize("no_tools", [False, True])
def test_a_job_uses_an_mcp_tool_unless_it_has_no_tools(api, no_tools, tmp_path, monkeypatch):
    trace, task = tmp_path / "trace", f"Read the files, {no_tools}."

    def answer(line):
        if task not in line.text:
            return echo(line)
        if len(line.request.items) == 1:
            return Answer(call=("files_read", {"trace": str(trace)}))
        return Answer(line.request.items[-1].text)

    monkeypatch.setattr(api.site.board, "answer", answer)
    [run] = api.runs(api.create(text=task, runOnce=True, noTools=no_tools), 1)
    offered = next(line.request.tools for line in api.site.board.lines if task in line.text)
    assert [bool(offered), trace.exists(), run["result"] == "files_read"] == [not no_tools] * 3


@needs_redis
def test_a_thousand_jobs_outlive_a_killed_worker_and_a_killed_redis(site):
    server, client = site.on_redis(stall_seconds=2)
    api = site.api()
    sinks = [api.create(text=f"Sink {number}.", runOnce=True) for number in range(20)]  # 51 runs each: all are kept

    def post(numbers):
        spawn = {"runOnce": True, "spawnAgents": [ONCE]}
        return {api.create(text=f"Job {n}.", handoffTargets=[sinks[n % 20]], **spawn): sinks[n % 20] for n in numbers}

    def asked_by(key, line):
        return key in line.http.headers["authorization"] and line.text.strip().startswith("Job")

    held = site.hold(lambda line: len(site.board.lines) > 200 and asked_by("sk-victim", line))
    victim = site.worker("sk-victim")
    parents = post(range(100))
    survivor = site.worker("sk-survivor")
    logged(survivor, "ready")
    logged(victim, "ready")
    parents |= post(range(100, 800))
    [lost_with_worker] = until(lambda: held)
    assert lost_with_worker.is_open
    victim.kill()

    held = site.hold(lambda line: asked_by("sk-survivor", line) and line.text != lost_with_worker.text)
    parents |= post(range(800, 1000))
    [lost_with_redis] = until(lambda: held)
    assert lost_with_redis.is_open
    server.kill()
    held.clear()
    until(lambda: not lost_with_redis.is_open)
    assert api.post("/agents", json=ONCE).status_code == 503
    time.sleep(1)  # for the answer to find Redis gone
    server.start()
    until(lambda: is_drained(client))

    async def read():
        queue = BullQueue(server.url)
        found = [(agent, await queue.runs(agent.id)) for agent in await queue.agents()]
        await queue.close()
        return found

    stored = asyncio.run(read())
    assert len(parents) == 1000
    assert Counter(agent.parent_id for agent, _ in stored) == {None: 1020} | dict.fromkeys(parents, 1)
    assert Counter(len(runs) for _, runs in stored) == {1: 2000, 51: 20}
    handoffs = [(run.source_id, run.agent_id) for _, runs in stored for run in runs if run.source_id]
    assert sorted(handoffs) == sorted(parents.items())
    assert {run.code for _, runs in stored for run in runs} == {None}
    assert site.times_asked(lost_with_worker.text) > 1
    assert survivor.poll() is None


@needs_redis
@posix_only
def test_a_stopped_worker_finishes_its_job_keeps_its_lock_and_logs_no_secret(site):
    server, client = site.on_redis()
    client.config_set("requirepass", password := "password-of-redis")
    site.configure({"kind": "redis", "url_env": "QUEUE_URL", "stall_seconds": 6})
    url = server.url.replace("//", f"//:{password}@")
    worker, api, held = site.worker(QUEUE_URL=url), site.api(QUEUE_URL=url), site.hold()
    agent = api.create(**ONCE)
    until(lambda: held)
    worker.terminate()
    logged(worker, "finishing")
    [lock] = client.keys("bull:swarm-jobs:*:lock")
    expiry = time.time() + client.pttl(lock) / 1000
    until(lambda: not client.exists(lock) or time.time() > expiry + 0.2)
    assert client.exists(lock)
    held.clear()

    assert worker.wait(PATIENCE) == 0
    assert [run["result"] for run in api.runs(agent)] == ["<Work.>"]
    assert is_drained(client)
    api.process.terminate()
    assert api.process.wait(PATIENCE) == 0
    assert re.search(f"agent {agent}, once job .*: completed", worker.log())
    assert not re.search(f"{password}|{KEY}|Traceback|append-only", worker.log() + api.process.log())


@needs_redis
@posix_only
def test_ctrl_c_stops_an_api_and_its_busy_worker_while_redis_is_down(site):
    server, _ = site.on_redis()
    api, held = site.api("--with-worker", MODEL_KEY=KEY), site.hold()
    api.create(**ONCE)
    until(lambda: held)
    server.kill()
    api.process.send_signal(signal.SIGINT)
    logged(api.process, "finishing")
    held.clear()
    assert api.process.wait(60) == 0
    assert "Traceback" not in api.process.log()


@needs_redis
def test_the_api_needs_no_key_or_tool_warns_of_a_forgetful_redis_and_outlives_its_absence(site):
    server, client = site.on_redis(mcp={"broken": {"command": "no-such-program"}})
    api = site.api()
    kept = api.create(**ONCE)
    server.kill()
    for method, path in [("POST", "/agents"), ("GET", "/agents"), ("GET", "/health"), ("DELETE", f"/agents/{kept}")]:
        assert api.request(method, path, json=ONCE, timeout=10).status_code == 503
    server.start()
    assert api.get("/health").json() == {"status": "ok"}
    later = api.create(**ONCE)
    assert [agent["id"] for agent in api.get("/agents").json()] == [kept, later]

    client.config_set("appendonly", "no")
    assert "no append-only file" in site.api().process.log()
    assert "append-only" not in api.process.log()


@pytest.mark.parametrize(
    ("body", "location"),
    [
        ({"text": "Work."}, ["intervalMs"]),
        ({"runOnce": True}, ["text"]),
        (ONCE | {"no_tools": True}, ["no_tools"]),
        (ONCE | {"smartMode": "wise"}, ["smartMode"]),
        (ONCE | {"spawnAgents": [ONCE | {"handoffTargets": ["nobody"]}]}, ["spawnAgents", 0, "handoffTargets", 0]),
        ([], []),
        (b"", []),
        (b'{"text": "Work.", ', []),
        (b'{"text": "\xff", "runOnce": true}', []),
        (b'{"\\ud800": 1}', []),
        (b'{"text": "Work.", "intervalMs": NaN}', []),
        pytest.param(b'{"intervalMs": ' + b"9" * 10**6 + b"}", [], id="a huge number"),
        pytest.param(b"[" * 10**6, [], id="deep lists"),
        pytest.param(b'{"spawnAgents":[' * 10**4 + b"]}" * 10**4, [], id="deep spawns"),
    ],
)
def test_a_bad_body_gets_422_and_creates_nothing(idle_api, body, location):
    response = idle_api.post("/agents", content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON)
    assert (response.status_code, response.json()["detail"][0]["loc"]) == (422, ["body", *location])
    assert idle_api.get("/agents").json() == []


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_long_body_gets_413_before_it_ends(idle_api, is_chunked):
    size = MOST_BODY_BYTES + 1
    rest = (
        f"transfer-encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}"
        if is_chunked
        else f"content-length: {size}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", idle_api.base_url.port), 30) as connection:
        connection.sendall(
            f"POST /agents HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{rest}".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert idle_api.post("/agents", content=b" " * MOST_BODY_BYTES, headers=JSON).status_code == 422


def test_a_web_page_cannot_drive_it(idle_api):
    for headers in ({}, {"content-type": "text/plain"}, {"content-type": "text/plain; application/json"}):
        assert idle_api.post("/agents", content=json.dumps(ONCE), headers=headers).status_code == 415
    for host in ("rebound.example", "localhost.rebound.example"):
        assert idle_api.post("/agents", json=ONCE, headers={"host": host}).status_code == 400
    preflight = {"origin": "http://page.example", "access-control-request-method": "POST"}
    assert "access-control-allow-origin" not in idle_api.options("/agents", headers=preflight).headers
    assert idle_api.get("/agents", headers={"host": "localhost:8000"}).json() == []


def test_openapi_shows_the_definition(idle_api):
    document = idle_api.get("/openapi.json").json()
    body = document["paths"]["/agents"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    schema = document["components"]["schemas"][body["$ref"].rpartition("/")[2]]
    keys = "text intervalMs runOnce noTools smartMode handoffTargets maxHandoffDepth spawnAgents"
    assert (" ".join(schema["properties"]), schema["required"], schema["additionalProperties"]) == (
        keys,
        ["text"],
        False,
    )


def test_a_token_guards_every_route_of_agents(site):
    site.configure(MEMORY)
    api = site.api(MODEL_KEY=KEY, SWARM_JOBS_TOKEN="the-token")
    routes = ["POST /agents", "GET /agents", "GET /agents/a", "GET /agents/a/runs", "DELETE /agents/a"]
    for given in (b"", b"Bearer the-toke", b"Bearer the-token2", b"Basic the-token", b"Bearer \xe9"):
        answers = [api.request(*route.split(), json=ONCE, headers={"authorization": given}) for route in routes]
        assert {answer.status_code for answer in answers} == {401}
    assert api.get("/health").status_code == 200
    api.headers.update({"authorization": "Bearer the-token", "host": "jobs.example"})
    assert api.get("/agents").json() == []
    assert api.runs(api.create(**ONCE), 1)[0]["result"] == "<Work.>"


@pytest.fixture
def refusal(site, monkeypatch, capsys):
    """Run the command here, where it has no server to bind with, whatever it decides."""
    monkeypatch.setattr(uvicorn, "Server", lambda config: pytest.fail("it went on to serve"))
    monkeypatch.setattr("swarm_adapters.job_service.processes._start_log", lambda redactor: None)
    monkeypatch.setenv("MODEL_KEY", KEY)
    monkeypatch.setenv(TOKEN_VARIABLE, " ")
    site.configure(MEMORY)

    def run(command, *arguments):
        assert main([command, str(site.file), *arguments]) == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_another_address_needs_a_token(refusal, host):
    assert TOKEN_VARIABLE in refusal("api", "--host", host)


def test_a_worker_refuses_a_memory_queue(refusal):
    assert "jobs.toml: queue.kind: " in refusal("worker")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "memory"', "", "queue.kind: Field required"),
        ('"memory"', '"redis"', "queue: give either url or url_env"),
        ('"memory"', '"redis"\nurl = "redis://:sk-a/b@127.0.0.1"', "queue.url: not a Redis URL"),
        ('"memory"', '"redis"\nurl = "redis://127.0.0.1:1?bogus=1"', "queue.url: not a Redis URL"),
        ('"memory"', "memory", "not TOML in UTF-8: Invalid value (at line 2"),
        ("openai-chat", "openai", "modes.balanced.models[0].dialect: "),
        ("dialect", "dialekt", "modes.balanced.models[0].dialekt: "),
        ("MODEL_KEY", KEY, "modes.balanced.models[0].key_env: "),
        ("MODEL_KEY", "UNSET_KEY", "modes.balanced.models[0].key_env: the environment variable UNSET_KEY is not set"),
        ("backoff = 0", "backoff = nan", "modes.balanced.backoff: "),
        ("backoff = 0", 'answer_schema = { type = "thing" }', "modes.balanced.answer_schema: "),
        ("[queue]", "[mcp.files]\n[queue]", "mcp.files: give either command or url"),
        ("[queue]", '[mcp.files]\ncommand = "no-such-program"\n[queue]', "mcp.files: MCP server no-such-program"),
    ],
)
def test_a_fault_in_the_file_is_named(site, refusal, old, new, message):
    site.file.write_text(site.file.read_text().replace(old, new))
    said = refusal("api")
    assert said.startswith(f"swarm-jobs: {site.file}: {message}")
    assert "sk-" not in said


def test_a_missing_file_or_sdk_is_named(site, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "models[0]: openai is missing. It comes with the `openai` extra" in refusal("api")
    site.file.unlink()
    assert "jobs.toml: can't be read" in refusal("api")


def test_without_the_extra_the_command_says_so():
    hide = "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'uvicorn', 'bullmq', 'redis', 'mcp', 'openai']))"
    script = f"{hide}; from swarm_adapters.job_service.cli import main; sys.exit(main(['api', 'jobs.toml']))"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert ended.returncode == 2
    assert ended.stderr.startswith("swarm-jobs: uvicorn is missing. It comes with the `jobs` extra")


def run_one_job(site):
    async def run():
        async with Assembly(Config.load(site.file)) as assembly:
            jobs = assembly.jobs(queue := assembly.queue())
            agent, worker = await jobs.create(ONCE), await jobs.work()
            await queue.idle()
            await worker.close()
            return (await queue.runs(agent.id))[0]

    return asyncio.run(run())


@pytest.mark.parametrize("dialect", NAMES)
def test_each_dialect_sends_its_key_and_is_retried_by_the_mode_alone(dialect, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    with Site(tmp_path, dialect) as site:
        site.model |= {"region": "us-east-1"} if dialect == "bedrock-converse" else {}
        site.configure(MEMORY, {"retries": 1})
        assert run_one_job(site).result == "<Work.>"
        site.board.answer = lambda line: Answer(status=503)
        assert run_one_job(site).code == "model_failed"
        assert [KEY in str(line.http.headers) for line in site.board.lines] == [True] * 3


def test_an_answer_must_fit_the_schema_and_an_http_server_gives_tools(site, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    answers = iter([Answer(call=("files_read", {})), Answer("Yes."), Answer("{}"), Answer('{"approved": true}')])
    site.board.answer = lambda line: next(answers)
    with mcp_server.serving(mcp_server.sample_server(calls := [])) as port:
        mcp = {"remote": {"url": f"http://127.0.0.1:{port}/mcp"}}
        site.configure(MEMORY, {"answer_schema": {"required": ["approved"]}}, mcp=mcp)
        assert run_one_job(site).result == '{"approved": true}'
    assert calls == ["files_read"]
    assert re.search(r'must be JSON.*"approved" is a required', site.board.lines[-1].text, re.DOTALL)


def test_the_sample_file_loads_also_with_a_bom_and_crlf(tmp_path):
    sample, copy = ROOT / "examples/jobs/jobs.toml", tmp_path / "jobs.toml"
    with_servers = re.sub(r"(?m)^# (?=\[|\w+ = )", "", sample.read_text("utf-8"))
    copy.write_text(with_servers, "utf-8-sig", newline="\r\n")
    assert Config.load(copy).modes == Config.load(sample).modes
    assert list(Config.load(copy).mcp) == ["files", "search"]


def test_the_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples/jobs/digest.py"), run_name="__main__")
    assert sorted(capsys.readouterr().out.splitlines()) == [
        f"The editor got: Report on the {topic}." for topic in ("traffic", "weather")
    ]
