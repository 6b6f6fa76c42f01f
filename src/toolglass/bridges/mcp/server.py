"""Our tools, served to any MCP client."""

# Public signatures name types that only checkers import, and `inspect.signature` would evaluate them.
from __future__ import annotations

import asyncio
import itertools
import socket
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from toolglass.agent.call import Call
from toolglass.agent.toolbox import Toolbox
from toolglass.bridges.export import exportable
from toolglass.bridges.mcp.content import to_mcp
from toolglass.core.errors import ConfigError, require_extra
from toolglass.core.language import say
from toolglass.core.messages import ToolCall
from toolglass.core.secrets import clean_text
from toolglass.models.calls import new_call_id
from toolglass.tools.context import Context
from toolglass.tools.outcome import Outcome
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit, ToolSource

if TYPE_CHECKING:
    from mcp import types
    from mcp.server.context import ServerRequestContext
    from mcp.server.lowlevel import Server

_LOOPBACK = "127.0.0.1"


def mcp_server(
    tools: ToolSource,
    *,
    name: str = "toolglass",
    context: Any = None,
    tool_timeout: float | None = 30.0,
    allow_unapproved: bool = False,
) -> Server[Any]:
    """The SDK's server for these tools, with the argument checks and time limits of a run."""
    exported = exportable(tools, allow_unapproved)
    require_extra("mcp", "mcp")
    from mcp import types
    from mcp.server.lowlevel import Server

    listed = [_described(outside, tool) for outside, tool in exported.items()]
    toolbox = Toolbox(Toolkit(tool.with_options(name=n) if n != tool.name else tool for n, tool in exported.items()))
    in_turn = asyncio.Lock()
    kept_state: dict[Any, Any] = {}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(request: ServerRequestContext[Any], asked: types.CallToolRequestParams) -> types.CallToolResult:
        wanted = ToolCall(new_call_id(), asked.name, asked.arguments or {})
        # Over stdio there is one client. Over HTTP there are many, which must not see each other's state.
        state = kept_state if request.request is None else {}
        tool = toolbox.get(asked.name)
        async with in_turn if tool and tool.sequential else nullcontext():
            given = Context(context, wanted.id, state=state, on_progress=_reporter(request))
            return to_mcp(await _outcome(wanted, toolbox, given, tool_timeout))

    return Server(name, version=version("toolglass"), on_list_tools=list_tools, on_call_tool=call_tool)


def _described(name: str, tool: AnyTool) -> types.Tool:
    from mcp import types

    hints = types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=bool(tool.needs_approval) or None)
    return types.Tool(
        name=name,
        title=tool.label,
        description=tool.description,
        input_schema=tool.parameters.schema,
        annotations=hints,
    )


def _reporter(request: ServerRequestContext[Any]) -> Callable[[str], None]:
    loop, count = asyncio.get_running_loop(), itertools.count(1)

    def report(text: str) -> None:
        sending = request.session.report_progress(next(count), message=clean_text(str(text)))
        asyncio.run_coroutine_threadsafe(sending, loop)

    return report


async def _outcome(wanted: ToolCall, toolbox: Toolbox, context: Context[Any], timeout: float | None) -> Outcome:
    settled = asyncio.Event()
    call = Call(wanted, time.monotonic, lambda _: settled.set())
    call.look_up(toolbox)
    if call.problem:
        return call.problem
    call.start(context, timeout)
    try:
        await settled.wait()
    finally:
        call.give_up("")  # stops the tool if the client has cancelled
    assert call.outcome
    return call.outcome


def serve_stdio(server: Server[Any]) -> None:
    """Serve the client that started this process, until it leaves."""
    from mcp.server.stdio import stdio_server

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            # What a tool prints would otherwise wait in Python's buffer and reach the wire at exit.
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serve())


def serve_http(server: Server[Any], port: int = 8765, on_ready: Callable[[str], object] | None = None) -> None:
    """Serve Streamable HTTP to this machine only, since it has no login. `on_ready` is given the address."""
    import uvicorn

    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        why = error.strerror
        raise ConfigError(say(f"Cannot listen on port {port}: {why}", f"无法监听端口 {port}：{why}")) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = server.streamable_http_app(host=_LOOPBACK)
        if on_ready:
            on_ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
