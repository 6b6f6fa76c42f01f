"""The tools of MCP servers, as a toolkit."""

# Public signatures name types that only checkers import, and `inspect.signature` would evaluate them.
from __future__ import annotations

import asyncio
import atexit
import os
import threading
import warnings
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self

from toolglass.bridges.mcp.config import Source, read_servers
from toolglass.bridges.mcp.content import from_mcp
from toolglass.core.errors import ConfigError, ToolDefinitionError, ToolError, require_extra
from toolglass.core.language import say
from toolglass.tools.context import Context, Result
from toolglass.tools.foreign import foreign_tool
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit

if TYPE_CHECKING:
    from mcp import types

    from toolglass.bridges.mcp.connection import Connection

_CLOSING_SECONDS = 10.0
_WAKE_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits


def mcp_tools(source: Source, *, prefix: bool = True, timeout: float = 60.0) -> McpToolkit:
    """Connect to the servers of an `mcpServers` file, or of the same content as a mapping. This runs its commands.

    Each tool is named `SERVER_TOOL`, unless `prefix` is off. `timeout` is the time that a server has to start.
    """
    specs = read_servers(source)
    require_extra("mcp", "mcp")
    from toolglass.bridges.mcp.connection import Connection

    toolkit = McpToolkit([Connection(spec, timeout) for spec in specs])
    try:
        toolkit._discover(prefix)
    except BaseException:
        toolkit.close()
        raise
    return toolkit


class McpToolkit(Toolkit):
    """Its connections live on a thread of their own, so its tools work from any thread or event loop."""

    def __init__(self, connections: list[Connection]) -> None:
        super().__init__(name="mcp")
        self._connections = connections
        self._owner = os.getpid()
        self._closing = asyncio.Event()
        self._is_closed = False
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._work, name="toolglass-mcp", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def _work(self) -> None:
        async def until_closed() -> None:
            await self._closing.wait()
            await asyncio.gather(*(connection.close() for connection in self._connections))

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(until_closed())

    def _submit[T](self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if not self._is_closed and self._owner == os.getpid():
                return asyncio.run_coroutine_threadsafe(work, self._loop)
        work.close()
        raise ToolError(say("The MCP connection is closed in this process.", "MCP 连接在此进程中已关闭。"))

    def _discover(self, prefix: bool) -> None:
        async def list_all() -> list[list[types.Tool]]:
            return await asyncio.gather(*(connection.tools() for connection in self._connections))

        listing, done = self._submit(list_all()), threading.Event()
        listing.add_done_callback(lambda _: done.set())
        while not done.wait(_WAKE_SECONDS):
            pass
        try:
            listed = listing.result()
        except ToolError as error:
            raise ConfigError(str(error)) from None
        for connection, described in zip(self._connections, listed, strict=True):
            for remote in described:
                tool = self._tool(connection, remote, prefix)
                try:
                    tool.schema  # noqa: B018 - the user cannot mend a server, so one bad tool must not spoil the rest
                except ToolDefinitionError as error:
                    warnings.warn(say(f"Left out. {error}", f"已跳过。{error}"), stacklevel=3)
                else:
                    self.add(tool)

    def _tool(self, connection: Connection, remote: types.Tool, prefix: bool) -> AnyTool:
        async def call(arguments: dict[str, Any], context: Context[Any]) -> str | Result:
            return from_mcp(await asyncio.wrap_future(self._submit(connection.call(remote.name, arguments, context))))

        name = f"{connection.spec.name}_{remote.name}" if prefix else remote.name
        guarded = connection.spec.needs_approval
        if guarded is None:
            # A server's hints may add caution but never remove it, so its read-only hint is ignored.
            guarded = bool(remote.annotations and remote.annotations.destructive_hint)
        return foreign_tool(
            call,
            remote.input_schema,
            name=name,
            description=(remote.description or remote.title or "").strip(),
            label=remote.title or name,
            needs_approval=guarded if isinstance(guarded, bool) else remote.name in guarded or name in guarded,
        )

    def close(self) -> None:
        """Disconnect, and stop the servers that were started. This also happens at exit."""
        with self._lock:
            if self._is_closed or self._owner != os.getpid():
                return
            self._is_closed = True
        atexit.unregister(self.close)
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(_CLOSING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
