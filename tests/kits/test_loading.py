import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.docs import run_examples
from support.material import PROJECT

from toolglass import ConfigError
from toolglass.builtin.kits import KIT_NAMES, WORKSPACE_KITS, load_kit


@pytest.fixture
def configured(monkeypatch, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("create table items (name)")
    settings = {"SQL_URL": tmp_path / "shop.db", "SMTP_HOST": "127.0.0.1", "SMTP_USER": "me@example.com"}
    for name, value in (settings | {"IMAGE_URL": "http://127.0.0.1:9/v1"}).items():
        monkeypatch.setenv(f"TOOLGLASS_{name}", str(value))
    return tmp_path


def test_all_kits_load_together_and_introduce_their_tools(configured):
    kits = [load_kit(name, configured) for name in KIT_NAMES]
    tools = [tool for kit in kits for tool in kit]

    assert [kit.name for kit in kits] == list(KIT_NAMES)
    assert len({tool.schema["function"]["name"] for tool in tools}) == len(tools)
    for tool in tools:
        assert set(tool.options["label"]) == {"en", "zh"}, tool
        assert tool.read_only != tool.sequential, tool


@pytest.mark.parametrize("name", ["search", "maps", "web", "python", "shell", "email", "image"])
def test_each_tool_has_a_reason_and_examples(configured, name):
    for tool in load_kit(name, configured):
        assert set(tool.options["reason"]) == {"en", "zh"} and tool.examples, tool


def test_the_database_can_follow_the_name(configured, monkeypatch):
    monkeypatch.delenv("TOOLGLASS_SQL_URL")
    assert load_kit(f"sql:{configured / 'shop.db'}").name == "sql"


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        *[(name, "--workspace") for name in WORKSPACE_KITS],
        ("sql", "sql:PATH_OR_URL"),
        ("sql:", "TOOLGLASS_SQL_URL"),
        ("email", "TOOLGLASS_SMTP_HOST"),
        ("mail", "The kits are: basic, search"),
        ("sq:postgresql://li:hunter2@db/shop", "no kit 'sq'"),
        ("web:10.0.0.0/8", "takes nothing after"),
    ],
)
def test_what_is_missing_is_named(name, advice):
    with pytest.raises(ConfigError, match=advice):
        load_kit(name)


@pytest.mark.parametrize("name", ["web", "python", "shell", "email", "image"])
def test_a_missing_extra_gives_the_command(name, configured, monkeypatch):
    monkeypatch.setattr("toolglass.core.errors.find_spec", lambda _: None)
    with pytest.raises(ConfigError, match=rf"pip install .*\[{name}\]"):
        load_kit(name, configured)


def test_opening_a_kit_loads_no_heavy_library(configured):
    names = ("search", "maps", "web", "python", "shell", "email", "image")
    code = f"import sys; from toolglass.builtin.kits import *; [load_kit(n, '.') for n in {names}]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"aiohttp", "ddgs", "trafilatura", "lxml", "pydantic_monty", "rapidocr", "numpy"} & set(loaded)


def test_the_manual(server, monkeypatch, capsys):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.origin)
    run_examples("docs/kits.md")
    distance, saved = capsys.readouterr().out.splitlines()

    manual = (PROJECT / "docs/kits.md").read_text(encoding="utf-8")
    assert f"# {distance}" in manual and saved.startswith("Saved small.png: 400×300")
    assert all(f"`{name}`" in manual for name in KIT_NAMES)
