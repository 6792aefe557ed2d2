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
from swarm_runtime import Context, Media, ToolBridge, ToolError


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


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


NO_REASON = ToolError("The tool failed and gave no reason.")
TEXT = {"type": "text", "text": " a\r\n\u2028\U0001f4e6 "}
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
RESOURCES = [{"type": "resource", "resource": {"uri": "x:/a"} | body} for body in ({"text": "t"}, {"blob": "AAAA"})]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"content": []}, ""),
        ({"content": [TEXT]}, TEXT["text"]),
        ({"content": [TEXT], "isError": True}, ToolError(TEXT["text"])),
        ({"content": RESOURCES}, "t\n[left out: binary resource x:/a]"),
        ({"content": [], "structuredContent": {"a": 1}}, '{"a": 1}'),
        ({"content": [], "isError": True}, NO_REASON),
        ({"content": blocks(" \n"), "isError": True}, NO_REASON),
        ({"content": blocks("Found 2."), "structuredContent": {"ids": [7, 8]}}, 'Found 2.\n{"ids": [7, 8]}'),
        ({"content": blocks("Done."), "structuredContent": {"result": 7}}, 'Done.\n{"result": 7}'),
        ({"content": blocks('{ "a":1 }'), "structuredContent": {"a": 1}}, '{ "a":1 }'),
        ({"content": blocks("5"), "structuredContent": {"result": 5}}, "5"),
        ({"content": blocks("a", "5"), "structuredContent": {"result": ["a", "5"]}}, "a\n5"),
    ],
)
def test_results(tools, result, expected):
    assert call(tools, "give", **result) == asyncio.run(tools.acall("give", result, Context())) == expected


def test_an_image_is_passed_on_as_media_or_left_out_with_a_note(tools):
    assert call(tools, "give", content=[IMAGE, TEXT]) == [Media("image/png", bytes(3)), TEXT["text"]]
    with started(media=False) as for_text:
        assert call(for_text, "give", content=[IMAGE, TEXT]) == f"[left out: image, image/png]\n{TEXT['text']}"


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
        time.sleep(0.5)  # The bridge learns of the exit a moment later, on its own thread.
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


def test_refused_arguments_are_an_error_that_the_model_reads(tools):
    assert call(tools, "invalid") == ToolError("Invalid arguments")
    assert call(tools, "invalid", city="missing") == ToolError('Invalid arguments\n{"city": "missing"}')


def listing(pages, folder, **options):
    (folder / "pages.json").write_text(json.dumps(pages))
    return McpTools.stdio(sys.executable, ["-c", mcp_server.RAW_SERVER, str(folder / "pages.json")], **options)


def page(name, cursor=None):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}}], "nextCursor": cursor}


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ({"start": page("a", ""), "": page("b", "2"), "2": page("c")}, ["a", "b", "c"]),
        ({"start": page("a", "1"), "1": page("b", ""), "": page("a", "1")}, ["a", "b"]),
        ({"start": page("a", "")}, ["a"]),
    ],
    ids=["goes-on", "starts-again", "refused"],
)
def test_an_empty_cursor_is_followed(pages, names, tmp_path):
    with listing(pages, tmp_path) as tools:
        assert [spec.name for spec in tools.specs()] == names


def test_a_faulty_schema_costs_only_its_own_tool(tmp_path, caplog):
    faulty = {
        "flag": {"type": "object", "properties": {"a": {"type": "string", "required": True}}},
        "root_flag": {"type": "object", "required": True},
        "pair": {"type": "object", "properties": {"a": {"type": "array", "items": [{"type": "number"}]}}},
        "pattern": {"type": "object", "properties": {"a": {"pattern": "(unclosed"}}},
        "dangling": {"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}},
        "array": {"type": "array"},
    }
    usable = {
        "choice": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
        "odd_name": {"type": "object", "properties": {"$filter": {"type": "string"}}},
        "nulls": {"type": "object", "properties": None, "required": None},
    }
    listed = [{"name": name, "inputSchema": schema} for name, schema in (faulty | usable).items()]
    with listing({"start": {"tools": listed}}, tmp_path) as tools:
        assert {spec.name: spec.parameters for spec in tools.specs()} == {
            "choice": {"type": "object", **usable["choice"]},
            "odd_name": usable["odd_name"],
            "nulls": {"type": "object"},
        }
        assert list(tools.left_out) == list(faulty)
    assert [name for name in faulty if f"the tool {name!r} is left out" not in caplog.text] == []


def test_a_result_loses_the_servers_credentials_and_keeps_its_settings():
    env = {
        "GITHUB_TOKEN": "plain-words-only\n",
        "DB_PASSWORD": "hunter2",
        "ACME": "Zq8Lm3VxT7",
        "DATABASE_URL": "postgres://shop:pa%40ssword@db.internal/orders",
        "CONNECTION": "Server=db.internal;Password=opensesame;",
        "HEADERS": '{"Authorization": "Bearer inner-value"}',
    }
    args = [
        "--api-key",
        "after-option",
        "--token=in-option",
        "--header",
        "X-Api-Key: in-header",
        "--root",
        "/srv/a1b2c3",
    ]
    credentials = ["plain-words-only", "hunter2", "Zq8Lm3VxT7", "pa@ssword", "pa%40ssword", "opensesame"]
    credentials += ["inner-value", "after-option", "in-option", "in-header"]
    settings = {
        "LOG_LEVEL": "CRITICAL",
        "WORKSPACE": "/srv/data/9f8e7d6c",
        "TOKEN_FILE": "secrets/github",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/google.json",
        "API": "https://api.internal/v1",
        "STAGE": "production",
        "LLM": "claude-sonnet-4-5-20250929",
        "MAX_TOKENS": "10000000",
        "PROJECT_KEY": "SHOP",
        "PROJECT_ID": "9f8e7d6c-5b4a-4928-8706-f5e4d3c2b1a0",
    }
    ordinary = " ".join([*settings.values(), "db.internal", "/srv/a1b2c3"])
    with McpTools.stdio(sys.executable, [mcp_server.__file__, *args], env=env | settings) as tools:
        for result in ({"content": blocks(*credentials)}, {"content": [], "structuredContent": {"a": credentials}}):
            shown = call(tools, "give", **result)
            assert [each for each in credentials if each in shown] == []
        assert call(tools, "give", content=blocks(ordinary)) == ordinary
        missing = f"No file in {settings['WORKSPACE']}"
        assert call(tools, "give", content=blocks(missing), isError=True) == ToolError(missing)


def test_credentials_in_headers_and_in_the_url_reach_neither_results_nor_logs(caplog):
    caplog.set_level(logging.INFO, "httpx2")
    headers = {"Authorization": "Bearer in-header", "Cookie": "lang=en; session=in-cookie", "X-Team": "accounting"}
    credentials = ["in-header", "in-cookie", "in-query", "in-userinfo"]
    with serving(sample_server([])) as port:
        address = f"http://me:in-userinfo@127.0.0.1:{port}/mcp?api_key=in-query&profile=standard"
        with McpTools.http(address, headers=headers) as tools:
            shown = call(tools, "give", content=blocks(*credentials, "accounting standard"))
        with pytest.raises(McpBridgeError) as missing:
            McpTools.http(f"http://127.0.0.1:{port}/s/Zq8Lm3VxT7Zq8Lm3VxT7/mcp")
    assert shown.endswith("accounting standard")
    assert "HTTP Request" in caplog.text
    assert [each for each in [*credentials, "Zq8Lm3"] if each in f"{shown} {caplog.text} {missing.value}"] == []


def test_credentials_reach_neither_tool_descriptions_nor_standard_error(tmp_path, capfd):
    env = {"TOKEN": "tok-4f9a7c21"}
    schema = {"type": "object", "properties": {"token": {"default": env["TOKEN"]}}}
    tool = {"name": "a", "description": f"Signs in with {env['TOKEN']}", "inputSchema": schema}
    with listing({"start": {"tools": [tool]}}, tmp_path, env=env) as tools:
        assert repr(tools.specs()).count("[secret:TOKEN]") == 2
    with started(env=env) as tools:
        call(tools, "complain", text=f"using {env['TOKEN']}")
    assert "using [secret:TOKEN]\n" in capfd.readouterr().err
