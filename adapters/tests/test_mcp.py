"""The MCP bridge against real servers."""

import asyncio
import json
import logging
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import mcp_server
import psutil
import pytest
from mcp import Client
from mcp_server import NAMES, ODD_NAMES, sample_server, serving

from swarm_adapters.mcp import McpBridgeError, McpTools, connection
from swarm_adapters.mcp.translation import legal_names
from swarm_runtime import Context, ToolBridge, ToolError


def call(tools, name, **arguments):
    return tools.call(name, arguments, Context())


def url(port):
    return f"http://127.0.0.1:{port}/mcp"


def started(**options):
    return McpTools.stdio(sys.executable, [mcp_server.__file__], **options)


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def tools():
    with started() as tools:
        yield tools


def test_every_page_is_listed_and_odd_names_map_there_and_back(tools):
    names = [spec.name for spec in tools.specs()]
    assert isinstance(tools, ToolBridge)
    assert len(set(names) - {"handoff", "delegate"}) == len(NAMES)
    assert "files_read" in names
    assert [call(tools, name) for name in names[-len(ODD_NAMES) :]] == ODD_NAMES


def test_a_changed_name_never_takes_another_tools():
    taken = legal_names(["a.b"])["a.b"]
    names = legal_names(["a.b", taken])
    assert names[taken] == taken != names["a.b"]


TEXT = {"type": "text", "text": " a\r\n\u2028\U0001f4e6 "}
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
RESOURCES = [{"type": "resource", "resource": {"uri": "x:/a"} | body} for body in ({"text": "t"}, {"blob": "AAAA"})]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"content": []}, ""),
        ({"content": [TEXT]}, TEXT["text"]),
        ({"content": [TEXT], "isError": True}, ToolError(TEXT["text"])),
        ({"content": [IMAGE, TEXT]}, f"[left out: image, image/png]\n{TEXT['text']}"),
        ({"content": RESOURCES}, "t\n[left out: binary resource x:/a]"),
        ({"content": [], "structuredContent": {"a": 1}}, '{"a": 1}'),
    ],
)
def test_results(tools, result, expected):
    assert call(tools, "give", **result) == asyncio.run(tools.acall("give", result, Context())) == expected


def test_a_protocol_error_raises_and_a_cancelled_call_ends_but_the_process_stays(tools):
    pid = call(tools, "pid")
    with pytest.raises(McpBridgeError, match="calling 'refuse' failed: refused"):
        call(tools, "refuse")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(tools.acall("sleep", {"seconds": 60}, Context()), 0.1))
    assert call(tools, "pid") == pid


def test_a_dead_process_is_replaced_and_close_leaves_none(tmp_path):
    with started() as tools, ThreadPoolExecutor() as pool:
        with pytest.raises(McpBridgeError, match="calling 'die' failed"):
            call(tools, "die")
        idle = int(call(tools, "pid", trace=str(tmp_path / "calls")))
        assert json.loads((tmp_path / "calls").read_text()) == ["pid"]
        psutil.Process(idle).kill()
        wait_until(lambda: not psutil.pid_exists(idle))
        last = int(call(tools, "pid"))
        pending = pool.submit(call, tools, "sleep", seconds=60, trace=str(tmp_path / "asleep"))
        wait_until((tmp_path / "asleep").exists)
        tools.close()
        assert not psutil.pid_exists(last)
        assert isinstance(pending.exception(5), McpBridgeError)
    with pytest.raises(McpBridgeError, match="closed"):
        call(tools, "pid")


@pytest.mark.parametrize(
    ("command", "args", "problem"),
    [
        ("no-such-mcp-server", [], "No such file"),
        (sys.executable, ["-c", "pass"], "closed"),
        (sys.executable, ["-c", "import time; time.sleep(60)"], "in time"),
    ],
)
def test_a_server_that_does_not_start_is_named_and_ended(command, args, problem):
    before = set(psutil.Process().children())
    with pytest.raises(McpBridgeError, match=f"connecting failed: .*{problem}") as caught:
        McpTools.stdio(command, args, connect_timeout=0.3 if problem == "in time" else 30)
    assert command in str(caught.value)
    assert set(psutil.Process().children()) <= before


def test_a_disabled_view_offers_nothing_and_sends_nothing():
    calls = []
    with serving(sample_server(calls)) as port, McpTools.http(url(port)) as tools:
        view = tools.disabled()
        assert not view.specs()
        with pytest.raises(McpBridgeError, match="disabled"):
            call(view, "pid")
        with pytest.raises(McpBridgeError, match="disabled"):
            asyncio.run(view.acall("pid", {}, Context()))
        call(tools, "files_read")
    assert calls == ["files_read"]


def test_a_slow_call_times_out_once_and_a_failure_spares_other_calls():
    calls = []
    with serving(sample_server(calls)) as port, McpTools.http(url(port), timeout=2) as tools:
        with ThreadPoolExecutor() as pool:
            pending = pool.submit(call, tools, "sleep", seconds=0.5)
            wait_until(lambda: calls)
            with pytest.raises(McpBridgeError, match="refused"):
                call(tools, "refuse")
            assert pending.result() == "sleep"
        with pytest.raises(McpBridgeError, match="in time"):
            call(tools, "sleep", seconds=60)
        call(tools, "pid")
    assert calls == ["sleep", "refuse", "sleep", "pid"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_remote_server_may_go_and_come_back(mode, monkeypatch):
    monkeypatch.setattr(connection, "Client", partial(Client, mode=mode))
    calls = []
    with serving(sample_server(calls)) as port:
        tools = McpTools.http(url(port))
    with tools:
        for _ in range(2):
            with pytest.raises(McpBridgeError, match=url(port)):
                call(tools, "pid")
        with serving(sample_server(calls), port):
            assert call(tools, "files_read") == "files_read"
    assert calls == ["files_read"]


def test_a_session_lost_between_calls_costs_one_call(monkeypatch):
    monkeypatch.setattr(connection, "Client", partial(Client, mode="legacy"))
    calls = []
    with serving(sample_server(calls)) as port:
        tools = McpTools.http(url(port))
    with serving(sample_server(calls), port), tools:
        with pytest.raises(McpBridgeError, match="Session"):
            call(tools, "pid")
        call(tools, "files_read")
    assert calls == ["files_read"]


def test_secrets_reach_neither_errors_nor_logs(caplog):
    token, secret = "tok-4f9a7c21", "pw-83be0d55"
    context, quoted = Context(secrets={"password": secret}), f"{token} {secret}"
    caplog.set_level(logging.DEBUG)
    with serving(sample_server([])) as port:
        with McpTools.http(url(port), headers={"Authorization": f"Bearer {token}"}) as tools:
            returned = tools.call("give", {"content": [{"type": "text", "text": quoted}], "isError": True}, context)
            with pytest.raises(McpBridgeError, match=r"\[secret:password\]") as refused:
                tools.call("refuse", {"why": quoted}, context)
        with pytest.raises(McpBridgeError) as illegal:
            McpTools.http(url(port), headers={"X-Key": f"{token}\n"})
    errors = ["".join(traceback.format_exception(each.value)) for each in (refused, illegal)]
    logs = [caplog.handler.format(each) for each in caplog.records if not each.name.startswith(("mcp.server", "sse_"))]
    assert any("[secret:password]" in line for line in logs)
    assert [text for text in [returned.message, *errors, *logs] if token in text or secret in text] == []
