"""Our server against the SDK's client."""

import asyncio
import base64
import os
import re
import signal
import subprocess
import sys
import threading

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from toolglass import Artifact, ConfigError, Context, Result, tool
from toolglass.bridges.mcp import mcp_server
from toolglass.builtin import calculate

COMMAND = [sys.executable, "-c", "from toolglass.cli import main; main()", "mcp"]
TOOLS_FILE = '''
from toolglass import Context, tool
print("loading")

@tool(read_only=True)
def count(word: str, context: Context) -> str:
    """Count calls."""
    print("noise")
    context.state["n"] = context.state.get("n", 0) + 1
    return f"{word} {context.state['n']}"

@tool(needs_approval=True)
def wipe() -> str:
    """Erase."""
    return "wiped"
'''


@pytest.fixture
def tools_file(tmp_path):
    (tmp_path / "mine.py").write_text(TOOLS_FILE)
    return str(tmp_path / "mine.py")


async def test_the_command_serves_stdio_whatever_a_tool_prints(tools_file):
    strays = []

    async def note(message):
        strays.append(message)

    arguments = [*COMMAND[1:], "--tools", tools_file, "--allow-unapproved"]
    started = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    async with Client(started, message_handler=note) as client:
        count, wipe = (await client.list_tools()).tools
        said = [(await client.call_tool("count", {"word": "第"})).content[0].text for _ in range(2)]
    assert (count.annotations.read_only_hint, wipe.annotations.destructive_hint) == (True, True)
    assert (said, strays) == (["第 1", "第 2"], [])


async def test_the_command_serves_http_to_old_and_new_clients_who_share_no_state(tools_file):
    arguments = [*COMMAND, "--tools", tools_file, "--read-only", "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as child:
        try:
            url = next(found[0] for line in child.stderr if (found := re.search(r"http://\S+/mcp", line)))
            for mode in ("auto", "legacy"):
                async with Client(url, mode=mode) as client:
                    assert [each.name for each in (await client.list_tools()).tools] == ["count"]
                    assert (await client.call_tool("count", {"word": "a"})).content[0].text == "a 1"
            async with httpx2.AsyncClient(trust_env=False) as browser:
                assert (await browser.post(url, json={}, headers={"Origin": "http://example.com"})).status_code == 403
        finally:
            child.terminate()


def test_the_command_refuses_a_tool_that_needs_approval(tools_file):
    done = subprocess.run([*COMMAND, "--tools", tools_file], capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "wipe" in done.stderr and "--allow-unapproved" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_a_stdio_server_that_waits_for_input():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=child.stdin, flush=True)
        assert child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(20) == -signal.SIGINT


def test_approval_that_depends_on_arguments_is_refused_too():
    with pytest.raises(ConfigError, match="calculate"):
        mcp_server([tool(calculate, needs_approval=lambda arguments: False)])


async def test_results_failures_and_time_limits():
    @tool(name="画图")
    def draw(context: Context) -> Result:
        """Draw."""
        context.progress("drawing")
        return Result(f"for {context.value}", [Artifact("image", "a.png", "image/png", b"png")])

    @tool(timeout=0.05)
    def hang() -> None:
        """Never return."""
        release.wait()

    async def on_progress(done, total, message):
        heard.put_nowait(message)

    release, heard = threading.Event(), asyncio.Queue()
    async with Client(mcp_server([calculate, draw, hang], context="Li")) as client:
        listed = (await client.list_tools()).tools
        assert listed[0].input_schema == calculate.schema["function"]["parameters"]
        assert listed[1].title == "画图"
        text, image = (await client.call_tool(listed[1].name, {}, progress_callback=on_progress)).content
        assert (text.text, base64.b64decode(image.data), await heard.get()) == ("for Li", b"png", "drawing")
        for name, arguments, cause in [
            ("calculate", {"expresion": "1"}, "expression"),
            ("calculate", {"expression": "1/0"}, "zero"),
            ("absent", {}, "Unknown tool"),
            ("hang", {}, "timed out"),
        ]:
            reply = await client.call_tool(name, arguments)
            assert reply.is_error and cause in reply.content[0].text
    release.set()


async def test_sequential_tools_take_turns():
    order = []

    @tool(sequential=True)
    async def step() -> None:
        """Work."""
        order.append("in")
        await asyncio.sleep(0.01)
        order.append("out")

    async with Client(mcp_server([step])) as client:
        await asyncio.gather(*(client.call_tool("step", {}) for _ in range(3)))
    assert order == ["in", "out"] * 3
