"""The link to one MCP server. Importing this imports the SDK."""

import asyncio
import math
import os
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from typing import IO, Any, TextIO, cast
from urllib.parse import urlsplit

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from toolglass.bridges.mcp.config import ServerSpec
from toolglass.core.errors import ToolError
from toolglass.core.http import is_loopback, origin_of
from toolglass.core.language import say
from toolglass.core.secrets import clean_text
from toolglass.tools.context import Context

MAX_PAGES = 1000
_MAX_EVENT_BYTES = 64 << 20  # the SDK's 1 MB is less than one screenshot
_LOG_BYTES = 8000
_LOG_SHOWN = 600


class _Session:
    """One life of the server. The SDK must be entered and left by the same task, so a task holds it open."""

    def __init__(self, spec: ServerSpec, timeout: float) -> None:
        self._spec, self._timeout = spec, timeout
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + timeout)
        self._settled = asyncio.Event()
        self._client: Client | None = None
        self._status = 0
        self.cause = ""
        """Why it ended."""
        self.task = asyncio.create_task(self._hold())

    async def client(self) -> Client | None:
        await self._settled.wait()
        return self._client

    async def end(self) -> None:
        self._scope.cancel()
        await asyncio.wait([self.task])

    async def _hold(self) -> None:
        # The server's log would garble a terminal and may hold keys, but it is what explains a failure.
        with tempfile.TemporaryFile() as log:
            try:
                with self._scope:
                    async with AsyncExitStack() as stack:
                        self._client = await stack.enter_async_context(Client(self._transport(stack, log), cache=None))
                        self._scope.deadline = math.inf
                        self._settled.set()
                        await anyio.sleep_forever()
                if self._client is None:
                    self.cause = say(f"no answer in {self._timeout:g} s", f"{self._timeout:g} 秒内没有响应")
            except Exception as error:
                self.cause = self._explain(error)
            finally:
                log.seek(max(log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
                tail = clean_text(log.read().decode(errors="replace")).strip()[-_LOG_SHOWN:]
                self.cause = "\n".join(filter(None, [clean_text(self.cause), tail]))
                self._client = None
                self._settled.set()

    def _transport(self, stack: AsyncExitStack, log: IO[bytes]) -> Any:
        spec = self._spec
        if spec.command:
            # The SDK passes on only a few variables, such as PATH and HOME, beside those in `env`.
            started = StdioServerParameters(command=spec.command, args=spec.args, env=spec.env, cwd=spec.cwd)
            return stdio_client(started, cast("TextIO", log))
        if spec.is_sse:
            return sse_client(spec.url, httpx_client_factory=self._http, max_sse_event_size=_MAX_EVENT_BYTES)
        stack.push_async_callback((http := self._http()).aclose)
        return streamable_http_client(spec.url, http_client=http, max_sse_event_size=_MAX_EVENT_BYTES)

    def _http(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        async def note_status(response: httpx2.Response) -> None:
            self._status = response.status_code

        return httpx2.AsyncClient(
            headers=self._spec.headers,
            timeout=httpx2.Timeout(self._timeout, read=None),
            trust_env=not is_loopback(urlsplit(self._spec.url).hostname or ""),
            event_hooks={"response": [note_status]},
        )

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        spec = self._spec
        if spec.url:
            why = f"HTTP {self._status}" if self._status >= 400 else str(error) or type(error).__name__
            return f"{origin_of(spec.url)}: {why}"
        if isinstance(error, OSError):
            return f"{error.filename or spec.command}: {error.strerror or error}"
        if isinstance(error, ConnectionClosedError):
            return say(f"{spec.command} exited", f"{spec.command} 已退出")
        return str(error) or type(error).__name__


class Connection:
    """Connects when needed, so a server that was lost is started again by the next call. No call is sent twice."""

    def __init__(self, spec: ServerSpec, timeout: float) -> None:
        self.spec, self._timeout = spec, timeout
        self._session: _Session | None = None

    async def _connected(self) -> tuple[_Session, Client]:
        if self._session is None or self._session.task.done():
            self._session = _Session(self.spec, self._timeout)
        session, name = self._session, self.spec.name
        if (client := await session.client()) is None:
            raise ToolError(
                say(
                    f"Cannot connect to the MCP server {name!r}: {session.cause}",
                    f"无法连接 MCP 服务器 {name!r}：{session.cause}",
                )
            )
        return session, client

    async def tools(self) -> list[types.Tool]:
        _, client = await self._connected()
        found: dict[str, types.Tool] = {}
        cursor = None
        try:
            async with asyncio.timeout(self._timeout):
                for _page in range(MAX_PAGES if client.server_capabilities.tools else 0):
                    listed = await client.list_tools(cursor=cursor)
                    found |= {tool.name: tool for tool in listed.tools}
                    if (cursor := listed.next_cursor) is None:  # an empty string is a cursor too
                        break
            why = "" if cursor is None else say("the list has no end", "列表没有尽头")
        except (MCPError, ValueError, TimeoutError) as error:
            why = clean_text(str(error) or type(error).__name__)
        if why:
            name = self.spec.name
            raise ToolError(
                say(
                    f"The MCP server {name!r} did not list its tools: {why}", f"MCP 服务器 {name!r} 未能列出工具：{why}"
                )
            )
        return list(found.values())

    async def call(self, tool: str, arguments: dict[str, Any], context: Context[Any]) -> types.CallToolResult:
        session, client = await self._connected()
        try:
            return await client.call_tool(tool, arguments, progress_callback=partial(_report, context))
        except ConnectionClosedError, SessionNotFoundError:
            await session.end()
            name = self.spec.name
            lost = say(
                f"The MCP server {name!r} stopped or closed the connection, so the outcome of this call is unknown. "
                "The next call connects afresh.",
                f"MCP 服务器 {name!r} 已停止或断开连接，此调用的结果未知。下一次调用将重新连接。",
            )
            raise ToolError(f"{lost}\n{session.cause}".strip()) from None
        except MCPError as error:
            raise ToolError(clean_text(error.error.message)) from None

    async def close(self) -> None:
        if self._session:
            await self._session.end()


async def _report(context: Context[Any], progress: float, total: float | None, message: str | None) -> None:
    context.progress(message or (f"{progress:g}/{total:g}" if total else f"{progress:g}"))
