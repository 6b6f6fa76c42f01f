import json

import pytest
from click.testing import CliRunner

from toolglass import ConfigError
from toolglass.cli.runs import runs


def command(*words, **options):
    return CliRunner().invoke(runs, [str(word) for word in words], catch_exceptions=False, **options)


@pytest.fixture
def id(store, agent):
    return store.save(agent.compare("12345 × 6789 \x1b[2J?"))


def test_list_and_show(id):
    assert id in command("list", "6789").stdout and command("list", "天气").stdout == ""
    assert [line["id"] for line in json.loads(command("list", "--json").stdout)] == [id]
    shown = command("show", id[:6]).stdout
    assert "83810205" in shown and "83,810,105" in shown and shown == command("show", "last").stdout
    assert "\x1b" not in command("show", id, color=False).stdout + command("list").stdout


@pytest.mark.parametrize(("name", "beginning"), [("a.json", "{"), ("a.md", "# 12345"), ("a.html", "<!doctype")])
def test_export_goes_by_the_files_name(id, tmp_path, name, beginning):
    command("export", id, "-o", tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8").lower().startswith(beginning)


def test_import_is_all_or_nothing(id, store, tmp_path):
    (tmp_path / "good.json").write_text(command("export", id).stdout, encoding="utf-16")
    (tmp_path / "bad.json").write_text("{}")
    with pytest.raises(ConfigError, match=r"bad\.json"):
        command("import", tmp_path / "good.json", tmp_path / "bad.json")
    assert len(store.list()) == 1
    assert store.get(command("import", tmp_path / "good.json").stdout.strip()).runs == store.get(id).runs
    assert "83810205" in command("show", tmp_path / "good.json").stdout


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_import_as_powershell_saves(store, agent, tmp_path, encoding):
    saved = store.save(agent.run("12345 × 6789 等于多少？"))
    (tmp_path / "run.json").write_text(command("export", saved).stdout, encoding=encoding, newline="\r\n")
    assert store.get(command("import", tmp_path / "run.json").stdout.strip()).runs == store.get(saved).runs


def test_export_makes_the_folder_and_errors_name_the_file(id, tmp_path):
    command("export", id, "-o", tmp_path / "week 1" / "a.md")
    with pytest.raises(ConfigError, match=r"a\.md: .*JSON"):
        command("show", tmp_path / "week 1" / "a.md")
    with pytest.raises(ConfigError, match=r"no file .*absent\.json"):
        command("replay", tmp_path / "absent.json")


def test_replay_is_labelled_and_keeps_the_pace(store, agent, server, monkeypatch):
    run, waits = agent.run("12345 × 6789?"), []
    run.steps[-1].started, run.steps[-1].duration = 7.0, 1.0
    store.save(run)
    server.requests.clear()
    monkeypatch.setattr("toolglass.cli.runs.time.sleep", waits.append)
    shown = command("replay", "last", "--speed", "2").stdout
    assert shown.startswith("Replay of") and "83810205" in shown and sum(waits) == pytest.approx(4)
    waits.clear()
    assert command("replay", "last", "--step", input="\n" * 9).stdout == shown
    assert not waits and not server.requests


def test_check_reports_the_difference(store, agent):
    run = agent.run("12345 × 6789?")
    assert command("replay", store.save(run), "--check").exit_code == 0
    run.steps[3].text = "= 1"
    result = command("replay", store.save(run), "--check", "--json")
    assert (result.exit_code, json.loads(result.stdout)["difference"]["expected"]) == (1, "= 1")


def test_delete_never_guesses(id, store):
    for names in ([id, "unknown"], [""], [id[0]]):
        with pytest.raises(ConfigError):
            command("delete", *names)
    assert store.get(id)
    assert id in command("delete", id).stdout and store.get(id) is None
