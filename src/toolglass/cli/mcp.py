"""`mcp`: serve tools to other programs."""

import signal
import sys
from contextlib import redirect_stdout

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError
from toolglass.core.language import say


@click.command()
@click.option("--http", is_flag=True, help="Serve HTTP on 127.0.0.1, in place of stdio.")
@click.option("--port", type=click.IntRange(0, 65535), help="Implies --http. Default: 8765.")
@click.option("--read-only", is_flag=True, help="Serve only the tools that change nothing.")
@click.option("--allow-unapproved", is_flag=True, help="Serve tools that need approval. They will run without it.")
@shared_options
def mcp(http: bool, port: int | None, read_only: bool, allow_unapproved: bool, choices: Choices) -> None:
    """Serve tools over MCP: those of --tools, or else the four basic ones."""
    from toolglass.bridges.mcp import mcp_server, serve_http, serve_stdio

    with redirect_stdout(sys.stderr):  # stdout is the wire, and a user's file may print as it loads
        tools = [tool for tool in choices.tools(basic=False) if tool.read_only or not read_only]
    if not tools:
        raise ConfigError(say("There are no tools to serve.", "没有可提供的工具。"))
    server = mcp_server(tools, allow_unapproved=allow_unapproved)

    def announce(where: str) -> None:
        names = ", ".join(tool.name for tool in tools[:20]) + (", …" if len(tools) > 20 else "")
        console.out(say(f"Serving over MCP at {where}: {names}", f"正通过 MCP（{where}）提供：{names}"), err=True)

    if http or port is not None:
        serve_http(server, 8765 if port is None else port, announce)
    else:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the SDK's read of stdin cannot be cancelled
        announce("stdio")
        with redirect_stdout(sys.__stdout__):  # --json has moved it
            serve_stdio(server)
