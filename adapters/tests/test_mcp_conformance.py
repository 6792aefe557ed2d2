"""The kit's tool cases, with each tool behind a real MCP server."""

from contextlib import ExitStack

import mcp_types as types
import pytest
from harness import report_on, violations
from mcp.server import Server
from mcp.shared.exceptions import MCPError
from mcp_server import serving, text

from swarm_adapters.mcp import McpTools
from swarm_adapters.openai_chat.subject import build
from swarm_runtime import ToolError
from swarm_tck import GatewaySubject


@pytest.fixture
def subject():
    shelves = []  # each bridge's tools, which it picks by a header

    def shelf(context):
        return shelves[int(context.request.headers["x-shelf"])]

    async def list_tools(context, params):
        tools = [types.Tool(name=t.name, description=t.description, input_schema=t.parameters) for t in shelf(context)]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context, params):
        tool = next(tool for tool in shelf(context) if tool.name == params.name)
        try:
            result = tool.call(params.arguments, {})
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        return text(result.message, is_error=True) if isinstance(result, ToolError) else text(result)

    def bridge(tools):
        shelves.append(tools)
        headers = {"x-shelf": f"{len(shelves) - 1:08}"}
        return bridges.enter_context(McpTools.http(f"http://127.0.0.1:{port}/mcp", headers=headers))

    with serving(Server("kit", on_list_tools=list_tools, on_call_tool=call_tool)) as port, ExitStack() as bridges:
        yield GatewaySubject(
            name="mcp", dialect="openai-chat", build=build, tools=bridge, retries=0, allow=[f"127.0.0.1:{port}"]
        )


def test_the_bridge_meets_the_tool_requirements(subject):
    report = report_on(subject, "tool/*")
    assert violations(report) == []
    assert {case.verdict for case in report.cases if case.id.startswith("tool/")} == {"pass"}
    exercised = {requirement for case in report.cases for requirement in case.exercised}
    assert exercised >= {f"TOOL-0{number}" for number in range(1, 8)}
