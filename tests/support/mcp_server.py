"""A server made with the MCP SDK alone. Run as a script, it serves stdio."""

import asyncio
import os
import sys

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("sample")


@server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@server.tool(name="text.repeat")
def repeat(text: str, times: int) -> str:
    """Repeat a text."""
    return text * times


@server.tool()
def refuse() -> str:
    """Fail."""
    raise ToolError("没有库存")


@server.tool()
def picture() -> Image:
    """Give an image."""
    return Image(data=b"\x89PNG-bytes", format="png")


@server.tool()
def variable(name: str) -> str:
    """Read an environment variable."""
    return os.environ.get(name, "unset")


@server.tool()
def pid() -> int:
    """The process id."""
    return os.getpid()


@server.tool()
async def work(context: Context, seconds: float = 0) -> str:
    """Report progress, then wait."""
    await context.report_progress(1, 2, "half way")
    await asyncio.sleep(seconds)
    return "done"


@server.tool(annotations=types.ToolAnnotations(destructive_hint=True))
def crash() -> str:
    """Exit at once."""
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(3)


if __name__ == "__main__":
    server.run()
