import asyncio
import sys
from contextlib import suppress

import psutil
import pytest
from support.model_server import calls

from toolglass import Agent, ToolError
from toolglass.builtin import shell
from toolglass.builtin.output import Output
from toolglass.core.secrets import Secret

PYTHON = f'"{sys.executable}"'
# A child in the same group, and one in a session of its own. Both would end by themselves within a minute.
FAMILY = """
import os, subprocess, sys, time
nap = [sys.executable, "-c", "import time; time.sleep(60)"]
children = [subprocess.Popen(nap), subprocess.Popen(nap, start_new_session=True)]
print("started")
with open("draft", "w") as file:
    print(os.getpid(), *(child.pid for child in children), file=file)
os.rename("draft", "pids")
time.sleep(60)
"""


@pytest.fixture
def run(tmp_path):
    def script(code, **options):
        (tmp_path / "script.py").write_text(code, encoding="utf-8")
        return shell(tmp_path)["run_command"](f"{PYTHON} script.py", **options)

    return script


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.02)


def gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


async def test_output_errors_and_exit_code(run):
    code = "import os, sys; print('\\x1b[31m你好\\x1b[0m', os.listdir(), repr(sys.stdin.read())); sys.exit('bad')"
    assert await run(code) == "Exit code 1\n你好 ['script.py'] ''\nbad"


async def test_no_key_is_inherited_whatever_its_name(run, monkeypatch):
    hidden = ["DASHSCOPE_API_KEY", "MYSQL_PWD", "myKey", "TOOLGLASS_SQL_URL", "HTTPS_PROXY", "PIP_INDEX_URL"]
    for name in hidden:
        monkeypatch.setenv(name, "http://li:hunter2@127.0.0.1:9")
    monkeypatch.setenv("JAVA_HOME", "jdk")

    shown = await run(f"import os; print([name for name in {[*hidden, 'JAVA_HOME']} if name in os.environ])")

    assert shown == "Exit code 0\n['JAVA_HOME']"


async def test_the_host_can_add_variables(tmp_path):
    command = f"{PYTHON} -c \"import os; print(os.environ['STAGE'])\""
    assert await shell(tmp_path, env={"STAGE": "test"})["run_command"](command) == "Exit code 0\ntest"


async def test_the_whole_tree_dies_at_the_timeout(run, tmp_path):
    with pytest.raises(ToolError, match=r"(?s)timed out after 2 s.*started"):
        await run(FAMILY, timeout=2)
    await until(lambda: all(map(gone, (tmp_path / "pids").read_text().split())))


async def test_and_on_cancel(run, tmp_path):
    task = asyncio.create_task(run(FAMILY))
    await until((tmp_path / "pids").exists)
    task.cancel()
    await until(lambda: all(map(gone, (tmp_path / "pids").read_text().split())))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("own_group", ["", "set -m; "])
async def test_a_background_job_neither_holds_the_call_nor_outlives_it(tmp_path, own_group):
    shown = await shell(tmp_path)["run_command"](f"{own_group}sleep 60 & echo $!")
    await until(lambda: gone(shown.split()[-1]))


async def test_long_output_keeps_both_ends(run):
    shown = await run("print('first', '中' * 3_000_000, 'last')")
    assert shown.startswith("Exit code 0\nfirst 中") and shown.endswith("中 last")
    assert len(shown) < 13_000 and "\ufffd" not in shown


def test_no_part_of_a_secret_survives_a_cut():
    secret, output = Secret("sk-ZZZZZZZZZZZZZZZZ"), Output()
    output.add("." * 5990 + secret.value + "." * 99_999 + secret.value + "." * 5990)
    assert "Z" not in output.text()


async def test_an_edit_is_seen_at_once(run, tmp_path):
    for value in "12":
        (tmp_path / "module.py").write_text(f"value = {value}")
        assert (await run("import module; print(module.value)")).endswith(value)


@pytest.mark.parametrize("arguments", [{"command": " "}, {"command": "a\0"}, {"command": "echo", "timeout": 601}])
async def test_bad_input(tmp_path, arguments):
    with pytest.raises(ToolError, match=r"Give a command|at most 600"):
        await shell(tmp_path)["run_command"].ainvoke(arguments)


def test_every_call_is_approved_first(server, tmp_path):
    both = calls(("run_command", {"command": "echo 1 > yes"}), ("run_command", {"command": "echo 1 > no"}))
    server.script(both, "Done.")
    Agent(server.model(), tools=shell(tmp_path)).run("?")
    assert not list(tmp_path.iterdir())

    server.script(both, "Done.")
    Agent(server.model(), tools=shell(tmp_path), approve=lambda call: "yes" in call.arguments["command"]).run("?")
    assert [path.name for path in tmp_path.iterdir()] == ["yes"]
