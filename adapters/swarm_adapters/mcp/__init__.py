"""An MCP server's tools as a bridge, on the official `mcp` SDK."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self, TypeAlias

import httpx2
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult, Tool

from swarm_adapters.mcp.connection import Connection, McpBridgeError, Server
from swarm_adapters.mcp.credentials import Secrets, named_arguments
from swarm_adapters.mcp.logs import redacted_stderr
from swarm_adapters.mcp.translation import MALFORMED, content_of, legal_names
from swarm_runtime import Context, InvalidInputError, Media, ToolError, ToolSpec

__all__ = ["DisabledTools", "McpBridgeError", "McpTools"]

_log = logging.getLogger(__name__)

Result: TypeAlias = str | ToolError | list[str | Media]


class McpTools:
    """Make one with `stdio` or `http`. Threads and event loops may share it.

    With `media=False`, a note takes the place of each image or other file in a result, for a model that takes none.
    """

    def __init__(self, server: Server, *, timeout: float, connect_timeout: float, media: bool = True) -> None:
        self.left_out: dict[str, str] = {}
        """The server's tools that are not offered, each with the reason."""
        self._server, self._with_media = server, media
        self._names_on_server: dict[str, str] = {}
        self._specs: list[ToolSpec] = []
        self._connection = Connection(server, timeout, connect_timeout)
        try:
            listed = {tool.name: tool for tool in self._connection.list_tools()}
            for name, legal_name in legal_names(listed).items():
                self._offer(legal_name, listed[name])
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
        media: bool = True,
    ) -> Self:
        """Start the server. It gets `env` and a few variables such as PATH, not this process's whole environment."""
        if isinstance(args, str):
            raise InvalidInputError("args must be a list of arguments, not one string")
        env = _strings("env", env)
        parameters = StdioServerParameters(command=command, args=list(args), env=env, cwd=cwd)
        secrets = Secrets([*env.items(), *named_arguments(parameters.args)], unlogged=env)

        @asynccontextmanager
        async def transport() -> AsyncIterator[Any]:
            with redacted_stderr(secrets.hide_in_error) as stderr:
                async with stdio_client(parameters, errlog=stderr) as streams:
                    yield streams

        server = Server(command, transport, secrets, is_remote=False)
        return cls(server, timeout=timeout, connect_timeout=connect_timeout, media=media)

    @classmethod
    def http(
        cls,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
        connect_timeout: float = 30,
        media: bool = True,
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
        secrets = Secrets([*headers.items(), ("url", url)], unlogged=headers | tokens)
        server = Server(name, transport, secrets, is_remote=True)
        return cls(server, timeout=timeout, connect_timeout=connect_timeout, media=media)

    def specs(self) -> Sequence[ToolSpec]:
        return tuple(self._specs)

    def call(self, name: str, arguments: dict[str, Any], context: Context) -> Result:
        return self._read(self._start(name, arguments, context).result())

    async def acall(self, name: str, arguments: dict[str, Any], context: Context) -> Result:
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

    def _offer(self, name: str, tool: Tool) -> None:
        """A schema that can't be compiled costs only its tool. A provider might refuse every request that had it."""
        if MALFORMED in tool.input_schema:
            self._leave_out(tool.name, "its schema is not a valid schema of an object")
            return
        secrets = self._server.secrets
        description = secrets.hide_in_result(tool.description or "")
        try:
            self._specs.append(ToolSpec(name, description, secrets.hide_in_schema(tool.input_schema)))
            self._names_on_server[name] = tool.name
        except InvalidInputError as error:
            self._leave_out(tool.name, str(error))

    def _leave_out(self, name: str, reason: str) -> None:
        self.left_out[name] = self._server.secrets.hide_in_error(reason)
        _log.warning("%s", self._connection.error(f"the tool {name!r} is left out: {reason}"))

    def _start(self, name: str, arguments: dict[str, Any], context: Context) -> Future[CallToolResult]:
        if name not in self._names_on_server:
            raise self._connection.error(f"it has no tool {name!r}")
        return self._connection.call(self._names_on_server[name], arguments, context.secrets)

    def _read(self, result: CallToolResult) -> Result:
        content = content_of(result, with_media=self._with_media and not result.is_error)
        if any(isinstance(item, Media) for item in content):
            return [self._without_secrets(item) for item in content]
        text = "".join(map(str, content))
        if not result.is_error:
            return self._server.secrets.hide_in_result(text)
        if not text.strip():
            # An empty error tells the model nothing, and Anthropic refuses it.
            return ToolError("The tool failed and gave no reason.")
        return ToolError(self._server.secrets.hide_in_error(text))

    def _without_secrets(self, item: str | Media) -> str | Media:
        hide = self._server.secrets.hide_in_result
        if isinstance(item, str):
            return hide(item)
        as_text = (item.data or b"").decode(errors="replace")
        return item if hide(as_text) == as_text else f"[left out: {item.media_type}, because it holds a secret]"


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
