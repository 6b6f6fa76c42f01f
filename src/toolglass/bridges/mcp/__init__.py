"""The Model Context Protocol, both ways, through the official SDK. The SDK loads on first use."""

from toolglass.bridges.mcp.client import McpToolkit, mcp_tools
from toolglass.bridges.mcp.server import mcp_server, serve_http, serve_stdio

__all__ = ["McpToolkit", "mcp_server", "mcp_tools", "serve_http", "serve_stdio"]
