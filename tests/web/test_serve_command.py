"""The real `toolglass serve` process."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from urllib.parse import urlsplit

import pytest
import segno
from support.site import TOKEN, Client, eventually, of_type

from toolglass import ConfigError
from toolglass.core.settings import home
from toolglass.web.app import serving
from toolglass.web.config import Config
from toolglass.web.examples import read_examples
from toolglass.web.hosting.invitation import qr_text
from toolglass.web.site import Site


@pytest.fixture
def start(server):
    with ExitStack() as running:

        def launch(*options, encoding="utf-8", **variables):
            command = [sys.executable, "-m", "toolglass", "serve", "--no-browser", "--port", "0"]
            command += ["--model", "test-model", "--base-url", server.url, *options]
            env = os.environ | {"PYTHONIOENCODING": encoding, "TOOLGLASS_LANG": "en"} | variables
            pipe = subprocess.PIPE
            child = running.enter_context(
                subprocess.Popen(command, stdout=pipe, stderr=pipe, env=env, encoding=encoding)
            )
            running.callback(child.kill)
            return child

        yield launch


def banner(child, last):
    text = ""
    while last not in text:
        line = child.stdout.readline()
        assert line, child.stderr.read()
        text += line
    return text, Client(int(re.search(r"127\.0\.0\.1:(\d+)", text)[1]))


def test_the_banner_lets_students_and_the_teacher_in_on_a_chinese_windows_pipe(start, tmp_path):
    (examples := tmp_path / "问题.txt").write_bytes("# 第一课\r\n+ 深圳天气？\r\n\r\n- 你好\r\n其他".encode("gbk"))
    child = start("--host", "0.0.0.0", "--lang", "zh", "--examples", str(examples), encoding="cp936")
    text, client = banner(child, "防火墙")
    links = re.findall(r"http://\S+#join=\S+", text)
    assert "?" not in text
    assert qr_text(links[0], "cp936") in text
    assert client.get("/api/tools").status == 401
    secrets = [re.search(r"加入码：(\w+)", text)[1], *(urlsplit(link).fragment[5:] for link in (links[0], links[-1]))]
    for secret, role in zip(secrets, ("student", "student", "teacher"), strict=True):
        client.post("/api/join", {"code": secret}).read()
        assert client.get("/api/state").json()["role"] == role
    offered = [(one["question"], one["needs_tool"]) for one in client.get("/api/tools").json()["examples"]]
    assert offered == [("深圳天气？", True), ("你好", False), ("其他", None)]


@pytest.mark.parametrize(("encoding", "light"), [("cp936", "█"), ("cp1252", "##")])
def test_the_qr_code_is_whole_in_any_encoding(encoding, light):
    link = "http://192.168.1.9:5173/#join=abc"
    rows = qr_text(link, encoding).splitlines()
    drawn = [[int(row[at : at + len(light)] != light) for at in range(0, len(row), len(light))] for row in rows]
    assert drawn == [list(row) for row in segno.make(link, micro=False).matrix_iter(border=2)]
    assert "▀" in qr_text(link, "utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_quietly_and_saves_what_was_running(server, start, held):
    server.script(held)
    child = start()
    text, client = banner(child, "Ctrl-C")
    (reply := client.ask(mode="plain")).events(until=of_type("text"))
    child.send_signal(signal.SIGINT)
    assert reply.runs()["plain"]["stop_reason"] == "cancelled"
    assert (child.communicate(timeout=30), child.returncode, "join" in text) == (("", ""), 0, False)
    with closing(sqlite3.connect(home() / "runs.sqlite")) as db:
        assert db.execute("SELECT stop_reason FROM runs").fetchall() == [("cancelled",)]


def test_a_skill_is_pinned_and_gets_the_kits_that_were_named(server, start, tmp_path):
    manifest = "---\nname: notes\ndescription: Notes.\nmetadata:\n  kits: python\n---\nWrite in rhyme."
    (folder := tmp_path / "notes").mkdir()
    (folder / "SKILL.md").write_text(manifest, encoding="utf-8")
    _, client = banner(start("--skills", str(folder), "--pin-skills", "--tools", "python"), "Ctrl-C")
    client.ask(mode="react").runs()
    told = server.requests[0]["messages"][0]["content"]
    assert ("Write in rhyme." in told, "was not given" in told) == (True, False)


def test_a_busy_port_is_named(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        child = start("--port", port := str(taken.getsockname()[1]))
        assert f"Port {port} is in use" in child.communicate(timeout=60)[1]
    assert child.returncode == 1


def test_a_server_killed_while_it_writes_keeps_every_run_whose_end_was_seen(server, start, held):
    options, variables = ("--public-url", "https://class.test"), {"TOOLGLASS_TEACHER_SECRET": TOKEN}
    child = start(*options, **variables)
    text, client = banner(child, "firewall")
    assert f"https://class.test/#join={TOKEN}" in text
    bearer, ended = {"Authorization": f"Bearer {TOKEN}"}, []
    server.script(held)
    (cut := client.ask("Cut short?", bearer, mode="plain")).events(until=of_type("text"))

    def keep_asking():
        with suppress(OSError, HTTPException, ValueError):
            while len((reply := Client(client.port).ask(headers=bearer)).runs()) == 2:
                ended.append(reply.id)

    askers = [threading.Thread(target=keep_asking) for _ in range(4)]
    for asker in askers:
        asker.start()
    eventually(lambda: len(ended) >= 12)
    child.kill()
    for asker in askers:
        asker.join()

    _, client = banner(start(*options, **variables), "firewall")
    for id in ended:
        runs = client.get(f"/api/runs/{id}", bearer).json()["entry"]["runs"]
        assert [run["stop_reason"] for run in runs] == ["answered"] * 2
    assert client.get(f"/api/runs/{cut.id}/events").runs()["plain"]["stop_reason"] == "interrupted"


async def test_the_library_refuses_to_serve_off_loopback_without_a_token(server):
    site = Site(Config(server.model()))
    with socket.socket() as unbound, pytest.raises(ConfigError, match="token"):
        unbound.bind(("0.0.0.0", 0))
        async with serving(site, unbound):
            pass
    await site.close()


def test_an_examples_file_without_questions_is_named(tmp_path):
    (path := tmp_path / "empty.txt").write_text("# nothing\n", encoding="utf-8-sig")
    with pytest.raises(ConfigError, match=r"empty\.txt holds no questions"):
        read_examples(path)
