"""An MCP server's tools as a bridge, on the official `mcp` SDK."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

import httpx2
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult

from swarm_adapters.mcp.connection import Connection, McpBridgeError, Server
from swarm_adapters.mcp.translation import legal_names, text_of
from swarm_runtime import Context, InvalidInputError, ToolError, ToolSpec

__all__ = ["DisabledTools", "McpBridgeError", "McpTools"]

_SHORTEST_ENV_SECRET = 8  # hiding the value of DEBUG=1 would garble every error


class McpTools:
    """Make one with `stdio` or `http`. Threads and event loops may share it."""

    def __init__(self, server: Server, *, timeout: float, connect_timeout: float) -> None:
        self._connection = Connection(server, timeout, connect_timeout)
        try:
            listed = {tool.name: tool for tool in self._connection.list_tools()}
            self._tools = {legal: listed[name] for name, legal in legal_names(listed).items()}
            self._specs = [self._spec(name) for name in self._tools]
        except BaseException:
            self.close()
            raise

    @classmethod
    def stdio(
        cls,
        command: str,
        args: Sequence[str] = (),
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
        timeout: float = 60,
        connect_timeout: float = 30,
    ) -> Self:
        """Start the server. It gets `env` and a few variables such as PATH, not this process's whole environment."""
        if isinstance(args, str):
            raise InvalidInputError("args must be a list of arguments, not one string")
        env = _strings("env", env)
        parameters = StdioServerParameters(command=command, args=list(args), env=env, cwd=cwd)
        secrets = {key: value for key, value in env.items() if len(value) >= _SHORTEST_ENV_SECRET}
        server = Server(command, lambda: stdio_client(parameters), secrets, is_remote=False)
        return cls(server, timeout=timeout, connect_timeout=connect_timeout)

    @classmethod
    def http(
        cls, url: str, *, headers: Mapping[str, str] | None = None, timeout: float = 60, connect_timeout: float = 30
    ) -> Self:
        """Connect over streamable HTTP."""
        headers = _strings("headers", headers)

        @asynccontextmanager
        async def transport() -> AsyncIterator[Any]:
            async with (
                httpx2.AsyncClient(headers=headers, timeout=None) as client,  # a call is timed as a whole
                streamable_http_client(
                    url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
                ) as streams,
            ):
                yield streams

        name = str(httpx2.URL(url).copy_with(userinfo=b"", query=None, fragment=None))
        # A server may quote a token without its scheme.
        tokens = {f"{key} token": value.split()[-1] for key, value in headers.items() if " " in value.strip()}
        server = Server(name, transport, headers | tokens, is_remote=True)
        return cls(server, timeout=timeout, connect_timeout=connect_timeout)

    def specs(self) -> Sequence[ToolSpec]:
        return tuple(self._specs)

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> str | ToolError:
        return self._read(self._start(name, arguments, context).result())

    async def acall(self, name: str, arguments: dict[str, Any], context: Context) -> str | ToolError:
        return self._read(await asyncio.wrap_future(self._start(name, arguments, context)))

    def disabled(self) -> "DisabledTools":
        return DisabledTools()

    def close(self) -> None:
        """Fail the calls under way, and wait for the server's process to end."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _spec(self, name: str) -> ToolSpec:
        tool = self._tools[name]
        try:
            return ToolSpec(name, tool.description or "", tool.input_schema)
        except InvalidInputError as error:
            problem = str(error)
        raise self._connection.error(problem)

    def _start(self, name: str, arguments: dict[str, Any], context: Context) -> Future[CallToolResult]:
        if name not in self._tools:
            raise self._connection.error(f"it has no tool {name!r}")
        return self._connection.call(self._tools[name].name, arguments, context.secrets)

    def _read(self, result: CallToolResult) -> str | ToolError:
        return ToolError(self._connection.hide(text_of(result))) if result.is_error else text_of(result)


class DisabledTools:
    """Offers nothing and refuses every call. It holds no connection, so it can't reach a server."""

    def specs(self) -> Sequence[ToolSpec]:
        return ()

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> str | ToolError:
        raise McpBridgeError(f"tools are disabled: {name!r} was not called")

    async def acall(self, name: str, arguments: dict[str, Any], context: Context) -> str | ToolError:
        return self.call(name, arguments, context)


def _strings(what: str, values: Mapping[str, str] | None) -> dict[str, str]:
    """The libraries' own checks would print the value."""
    for key, value in (values or {}).items():
        if not isinstance(value, str):
            raise InvalidInputError(f"{what}[{key!r}] must be a str, not {type(value).__name__}")
    return dict(values or {})
