"""The service as its users run it: real processes, a private Redis, and a model on loopback."""

import asyncio
import json
import re
import signal
import socket
import sys
import time
from collections import Counter

import mcp_server
import pytest
from harness import needs_redis
from job_site import JSON, KEY, MEMORY, ONCE, PATIENCE, Site, echo, is_drained, logged, posix_only, until
from test_job_redis import store_as_0_1_0

from swarm_adapters.bullmq import BullQueue
from swarm_adapters.job_service.api import MOST_BODY_BYTES
from swarm_tck.model.wire import text_of
from swarm_tck.server.callback import calling, saying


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

    def answer(arrival):
        if task not in arrival.text:
            return echo(arrival)
        if len(arrival.request.contents) == 1:
            return calling(("files_read", {"trace": str(trace)}))
        return saying(text_of(arrival.request.contents[-1].value))

    monkeypatch.setattr(api.site.source, "answer", answer)
    [run] = api.runs(api.create(text=task, runOnce=True, noTools=no_tools), 1)
    offered = next(arrival.request.tools for arrival in api.site.source.arrivals if task in arrival.text)
    assert [bool(offered), trace.exists(), run["result"] == "files_read"] == [not no_tools] * 3


@needs_redis
def test_a_thousand_jobs_outlive_a_killed_worker_and_a_killed_redis(site):
    server, client = site.on_redis(stall_seconds=2)
    api = site.api()
    sinks = [api.create(text=f"Sink {number}.", runOnce=True) for number in range(20)]  # 51 runs each: all are kept

    def post(numbers):
        spawn = {"runOnce": True, "spawnAgents": [ONCE]}
        return {api.create(text=f"Job {n}.", handoffTargets=[sinks[n % 20]], **spawn): sinks[n % 20] for n in numbers}

    def asked_by(key, arrival):
        return key in arrival.received.http.headers["authorization"] and arrival.text.strip().startswith("Job")

    held = site.hold(lambda arrival: len(site.source.arrivals) > 200 and asked_by("sk-victim", arrival))
    victim = site.worker("sk-victim")
    parents = post(range(100))
    survivor = site.worker("sk-survivor")
    logged(survivor, "ready")
    logged(victim, "ready")
    parents |= post(range(100, 800))
    [lost_with_worker] = until(lambda: held)
    assert lost_with_worker.is_open
    victim.kill()

    held = site.hold(lambda arrival: asked_by("sk-survivor", arrival) and arrival.text != lost_with_worker.text)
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
def test_the_api_needs_no_key_or_tool_and_outlives_the_absence_of_redis(site):
    server, _ = site.on_redis(mcp={"broken": {"command": "no-such-program"}})
    api = site.api()
    kept = api.create(**ONCE)
    server.kill()
    for method, path in [("POST", "/agents"), ("GET", "/agents"), ("GET", "/health"), ("DELETE", f"/agents/{kept}")]:
        assert api.request(method, path, json=ONCE, timeout=10).status_code == 503
    server.start()
    assert api.get("/health").json() == {"status": "ok", "workers": 0}
    later = api.create(**ONCE)
    assert [agent["id"] for agent in api.get("/agents").json()] == [kept, later]


@needs_redis
def test_a_forgetful_redis_is_refused_at_the_start_or_when_it_appears_unless_the_file_accepts_it(site):
    server, client = site.on_redis()
    server.kill()
    early = site.api()
    server.start()
    client.config_set("appendonly", "no")
    assert [early.post("/agents", json=ONCE).status_code, early.get("/health").status_code] == [503, 503]
    assert "no append-only file" in early.process.log()

    for process in (site.worker(), site.start("api", "--port", "0")):
        assert process.wait(PATIENCE) == 2
        assert re.search("appendonly yes.*accept_data_loss", process.log())
    site.configure({"kind": "redis", "url": server.url, "accept_data_loss": True})
    site.api().create(**ONCE)


def test_a_repeated_idempotency_key_gives_the_first_answer(api):
    def post(body, key="order 7"):
        return api.post("/agents", json=body, headers={"idempotency-key": key})

    target = api.create(**ONCE)
    body = {"text": "Only once.", "runOnce": True, "handoffTargets": [target]}
    first, again = post(body), post(dict(reversed(body.items())))
    assert (again.status_code, again.json()) == (201, first.json())
    for refused in (post(ONCE), post(body, ""), post(body, "k" * 256)):
        assert (refused.status_code, refused.json()["detail"][0]["loc"]) == (422, ["header", "idempotency-key"])

    api.runs(target, 2)
    for agent in (first.json()["id"], target):
        api.delete(f"/agents/{agent}")
    assert post(body).json() == first.json()
    assert api.get(f"/agents/{first.json()['id']}").status_code == 404
    assert api.site.times_asked("Only once.") == 1


def test_pages_give_each_agent_once_though_agents_are_deleted_between_them(api):
    for _ in range(5):
        api.create(**ONCE)
    expected = [agent["id"] for agent in api.get("/agents").json()]
    listed, address = [], "/agents?limit=2"
    while address:
        page = api.get(address)
        assert len(page.json()) in (1, 2)
        listed += [agent["id"] for agent in page.json()]
        api.delete(f"/agents/{listed[-1]}")
        address = page.links.get("next", {}).get("url")
    assert listed == expected
    assert {api.get(f"/agents?{query}").status_code for query in ("limit=0", "limit=1001", "after=(")} == {422}


@needs_redis
def test_a_long_list_comes_in_pages_of_a_thousand(site):
    _, client = site.on_redis()
    with client.pipeline() as batch:
        for number in range(1500):
            store_as_0_1_0(batch, f"a{number}", float(number))
        batch.execute()
    api = site.api()
    first = api.get("/agents")
    assert len(first.json()) == 1000
    rest = api.get(first.links["next"]["url"])
    assert [agent["id"] for agent in first.json() + rest.json()] == [f"a{number}" for number in range(1500)]
    assert "link" not in rest.headers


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
    keys = "text intervalMs runOnce targetOnly noTools smartMode handoffTargets maxHandoffDepth spawnAgents"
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
