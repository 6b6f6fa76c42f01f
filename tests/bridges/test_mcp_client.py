"""Our client against servers made with the SDK."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from starlette.responses import PlainTextResponse
from support import mcp_server as sample
from support.asgi import serving
from support.loopback import closed_port
from support.model_server import calls

from toolglass import Agent, ArgumentError, ConfigError, ToolError, tool
from toolglass.bridges.mcp import mcp_tools
from toolglass.bridges.mcp.config import read_servers
from toolglass.bridges.mcp.content import from_mcp
from toolglass.core.secrets import redact
from toolglass.testing import ScriptedModel, call

STDIO = {"command": sys.executable, "args": [sample.__file__]}
KEY = "sk-0123456789abcdef0123"


@pytest.fixture(scope="module", params=["stdio", "http", "sse"])
def tools(request):
    if request.param == "stdio":
        with mcp_tools({"mcpServers": {"s": STDIO}}) as toolkit:
            yield toolkit
        return
    app, path = (
        (sample.server.streamable_http_app(), "/mcp") if request.param == "http" else (sample.server.sse_app(), "/sse")
    )
    with serving(app) as origin, mcp_tools({"s": {"url": origin + path}}) as toolkit:
        yield toolkit


def observations(run):
    return [step for step in run.steps if step.kind == "observation"]


def is_running(pid):
    if sys.platform == "win32":
        return str(pid) in subprocess.run(["tasklist", "/FI", f"PID eq {pid}"], capture_output=True, text=True).stdout
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_an_agent_uses_a_servers_tools(tools, server):
    wanted = [("s_add", {"a": "2", "b": 3}), ("s_text_repeat", {"text": "苏州", "times": 2}), ("s_refuse", {})]
    server.script(calls(*wanted, ("s_picture", {})), "Done.")
    added, repeated, refused, pictured = observations(Agent(server.model(), tools).run("Go"))

    assert (added.text, repeated.text, repeated.tool) == ("5", "苏州苏州", "s_text.repeat")
    assert not refused.ok and "没有库存" in refused.text
    [image] = pictured.artifacts
    assert (image.kind, image.media_type, image.data) == ("image", "image/png", b"\x89PNG-bytes")
    assert "image-1.png" in pictured.text and "PNG-bytes" not in pictured.text


def test_a_misspelt_argument_is_refused_before_it_is_sent(tools):
    with pytest.raises(ArgumentError, match="bb"):
        tools["s_add"].invoke({"a": 1, "bb": 5})


def test_hints_add_caution_and_never_remove_it(tools):
    assert tools["s_crash"].needs_approval
    assert not tools["s_add"].read_only and not tools["s_add"].needs_approval


def test_tools_work_from_any_thread_and_loop(tools):
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda n: asyncio.run(tools["s_add"].ainvoke({"a": n})), range(8))
    assert list(sums) == [str(n + 1) for n in range(8)]


def test_a_result_of_several_megabytes_arrives_whole(tools):
    assert tools["s_text.repeat"].invoke({"text": "ab", "times": 1_000_000}) == "ab" * 1_000_000


async def test_progress_arrives_and_cancelling_leaves_the_connection_usable(tools):
    async with Agent(ScriptedModel(call("s_work", seconds=600)), tools).stream("Go") as events:
        async for event in events:
            if event.type == "progress":
                assert event.text == "half way"
                events.cancel()
    assert events.run.stop_reason == "cancelled"
    assert await tools["s_add"].ainvoke({"a": 1}) == "2"


def test_the_life_of_a_child(monkeypatch, tmp_path):
    """One test, because each start of the SDK takes a second."""
    monkeypatch.setenv("DASHSCOPE_API_KEY", KEY)
    monkeypatch.setenv("GREETING", "你好")
    entry = {**STDIO, "env": {"SAID": "${GREETING}", "OWN_TOKEN": "tok-1234567890"}, "needsApproval": ["add"]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"s": entry}}), encoding="utf-8-sig")

    with mcp_tools(tmp_path / "mcp.json", prefix=False) as tools:
        assert [each.name for each in tools if each.needs_approval] == ["add"]
        assert tools["variable"].invoke({"name": "DASHSCOPE_API_KEY"}) == "unset"
        assert tools["variable"].invoke({"name": "SAID"}) == "你好"
        assert tools["variable"].invoke(call("variable", name="OWN_TOKEN")).content == "[hidden]"
        first = tools["pid"].invoke({})
        with pytest.raises(ToolError, match=r"(?s)'s' stopped.*outcome.*unknown.*out of memory"):
            tools["crash"].invoke({})
        second = tools["pid"].invoke({})
        assert second != first and is_running(int(second))

    assert not is_running(int(second))
    with pytest.raises(ToolError, match="closed"):
        tools["pid"].invoke({})


def test_a_toolkit_left_open_is_closed_at_exit():
    code = f"from toolglass.bridges.mcp import mcp_tools; print(mcp_tools({{'s': {STDIO!r}}})['s_pid'].invoke({{}}))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert not is_running(int(done.stdout))


@pytest.mark.parametrize(
    ("entry", "timeout", "cause"),
    [
        ({"command": "no-such-program-here"}, 30, "no-such-program-here"),
        ({"command": sys.executable, "args": ["-c", "import absent_module"]}, 30, "No module named 'absent_module'"),
        ({"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}, 0.3, "no answer in 0.3 s"),
        ({"url": f"http://127.0.0.1:{closed_port()}/mcp?key={KEY}"}, 30, r"http://127\.0\.0\.1:\d+: "),
    ],
)
def test_a_server_that_does_not_start_is_named_with_the_cause(entry, timeout, cause):
    with pytest.raises(ConfigError, match=f"(?s)'bad'.*{cause}") as raised:
        mcp_tools({"bad": entry}, timeout=timeout)
    assert KEY not in str(raised.value)


def paged_app():
    async def list_tools(_, asked):
        cursor = asked.cursor if asked else None
        name, following = {None: ("first", ""), "": ("broken", "last"), "last": ("third", None)}[cursor]
        schema = (
            {"type": "object", "properties": {"x": {"type": "nonsense"}}} if name == "broken" else {"type": "object"}
        )
        return types.ListToolsResult(tools=[types.Tool(name=name, input_schema=schema)], next_cursor=following)

    async def call_tool(_, asked):
        raise MCPError(-32602, f"no good: {asked.arguments}")

    inner = Server("paged", on_list_tools=list_tools, on_call_tool=call_tool).streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", f"Bearer {KEY}".encode()) in scope["headers"]
        await (inner if allowed else PlainTextResponse("no", 401))(scope, receive, send)

    return guarded


def test_headers_pages_faulty_schemas_and_protocol_errors():
    with serving(paged_app()) as origin:
        with pytest.raises(ConfigError, match="HTTP 401"):
            mcp_tools({"p": {"url": f"{origin}/mcp"}})
        with pytest.warns(UserWarning, match="p_broken"):
            tools = mcp_tools({"p": {"url": f"{origin}/mcp", "headers": {"Authorization": f"Bearer {KEY}"}}})
        with tools:
            assert tools.names == ["p_first", "p_third"]
            assert redact(KEY) == "[hidden]"
            with pytest.raises(ToolError, match=r"no good: \{'any': 1\}"):
                tool(tools["p_first"], name="renamed").invoke({"any": 1})


def test_an_http_server_that_goes_away_gives_a_clear_error():
    with serving(sample.server.streamable_http_app()) as origin:
        tools = mcp_tools({"s": {"url": f"{origin}/mcp"}})
    with tools:
        for _ in range(2):
            with pytest.raises(ToolError, match=r"(?s)MCP server 's'.*127\.0\.0\.1"):
                tools["s_add"].invoke({"a": 1})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"mcpServers": {\n"a": {,}}}', "line 2"),
        ("[]", 'no "mcpServers"'),
        ('{"mcpServers": {"a": {}}}', "'a'.*either"),
        ('{"mcpServers": {"a": {"command": "x", "args": "y"}}}', "'a'.*args"),
        ('{"mcpServers": {"a": {"url": "localhost:80"}}}', "'a'.*http://"),
        ('{"mcpServers": {"a": {"command": "${ABSENT_VARIABLE}"}}}', "ABSENT_VARIABLE is not set"),
    ],
)
def test_a_faulty_file_is_reported_with_its_path(tmp_path, text, cause):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(ConfigError, match=f"mcp.json.*{cause}"):
        mcp_tools(tmp_path / "mcp.json")


def test_a_file_as_people_write_it(tmp_path):
    servers = {
        "文件": {"command": "x", "args": ["${ABSENT:-默认目录}", 8080], "cwd": "sub", "autoApprove": []},
        "off": {"command": "${ABSENT}", "disabled": True},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}, ensure_ascii=False), encoding="gbk")
    [spec] = read_servers(tmp_path / "mcp.json")
    assert (spec.name, spec.args, spec.cwd) == ("文件", ["默认目录", "8080"], tmp_path / "sub")


def test_each_kind_of_content():
    assert from_mcp(types.CallToolResult(content=[], structured_content={"城市": [1]})) == '{"城市":[1]}'
    blocks = [
        types.ResourceLink(name="page", uri="https://example.com/a"),
        types.EmbeddedResource(resource=types.TextResourceContents(uri="file:///a.txt", text="inside")),
        types.EmbeddedResource(resource=types.BlobResourceContents(uri="file:///x/b.bin", blob="AAE=")),
    ]
    result = from_mcp(types.CallToolResult(content=blocks))
    assert result.text.startswith("page: https://example.com/a\ninside\n")
    assert [(a.name, a.data) for a in result.artifacts] == [("b.bin", b"\0\1")]
    assert [link.url for link in result.links] == ["https://example.com/a"]
