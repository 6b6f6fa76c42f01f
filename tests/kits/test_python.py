from datetime import datetime

import pytest
from support.model_server import calls

from toolglass import Agent, ToolError
from toolglass.builtin import python
from toolglass.builtin.python_kit import MODULES
from toolglass.tools.context import Context


@pytest.fixture
def run():
    (tool,), context = python(memory_mb=50), Context(None)
    return lambda code: tool(code, context)


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("print('你好')\n2 ** 100", f"你好\n{2**100}"),
        ("名 = '李'; (名,\r\n 1)  # last", "('李', 1)"),
        ("class P:\n    def __repr__(self): return 'a point'\nP()", "a point"),
        ("from decimal import Decimal\nDecimal('0.1') * 3", "Decimal('0.3')"),
        ("d = {'a': 1}\nf'{d['a']}'", "'1'"),
        ("x = 1", "The code ran and printed nothing."),
        ("", "The code ran and printed nothing."),
        (f"import {', '.join(MODULES.split())}\n0", "0"),
    ],
)
async def test_output_and_last_value(run, code, shown):
    assert await run(code) == shown


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print('before')\n1 / 0", r"(?s)line 2.*ZeroDivisionError.*before"),
        ("x = (", "SyntaxError"),
        ("open('notes.txt').read()", "no files here"),
        ("import os\nos.getenv('HOME')", "not supported"),
        ("import socket", "The modules here are: asyncio"),
        ("def f(): f()\nf()", "RecursionError"),
        ("'a' * 10 ** 9", "50 MB"),
        ("#" * 100_001, "100000 characters"),
    ],
    ids=lambda value: value[:20],
)
async def test_errors_name_their_cause(run, code, cause):
    with pytest.raises(ToolError, match=cause):
        await run(code)


async def test_variables_survive_an_error(run):
    with pytest.raises(ToolError):
        await run("def double(n): return 2 * n\nx = 21\nmissing")
    assert await run("double(x)") == "42"


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ({"seconds": 0.5}, "while True: x += 1"),
        ({"seconds": 0.5}, "import time\nx = 2\ntime.sleep(5)"),
        ({"memory_mb": 20}, "x = []\nwhile True: x.append('a' * 9999 + str(len(x)))"),
    ],
)
async def test_a_limit_stops_the_code_and_restores_the_variables(limits, code):
    (tool,), context = python(**limits), Context(None)
    await tool("x = 1", context)
    with pytest.raises(ToolError, match="The limits are"):
        await tool(code, context)
    assert await tool("x", context) == "1"


async def test_long_output_keeps_both_ends(run):
    shown = await run("for i in range(50000): print(i)")
    assert shown.startswith("0\n1\n") and shown.endswith("49999") and "left out" in shown and len(shown) < 13_000


async def test_the_clock_is_local(run):
    shown = await run("import datetime\nprint(datetime.datetime.now().astimezone().utcoffset())")
    assert shown == str(datetime.now().astimezone().utcoffset())


def test_state_lasts_for_one_run(server):
    agent = Agent(server.model(), tools=python())
    server.script(calls(("run_python", {"code": "x = 6"}), ("run_python", {"code": "x * 7"})), "42")
    first = agent.run("?")
    server.script(calls(("run_python", {"code": "x"})), "Gone.")
    second = agent.run("?")

    assert first.messages[-2].content == "42"
    assert "NameError" in second.messages[-2].content
