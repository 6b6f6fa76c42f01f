import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.model_server import calls

from toolglass import Agent, Artifact, ConfigError, Link, Result, request_body
from toolglass.agent.provenance import pair_figures
from toolglass.core.secrets import Secret
from toolglass.runs import RunStore, exchange, export_json, export_markdown, import_json

SAMPLES = Path(__file__).parent / "format_1"
"""Written by the release that introduced the format. Never regenerate these: later releases must open them."""


def sample():
    return json.loads((SAMPLES / "export.json").read_bytes())


def test_the_first_format_of_export_still_opens():
    entry = import_json((SAMPLES / "export.json").read_bytes())
    assert (entry.question, entry.runs[1].answer) == ("12345 × 6789 等于多少？", "结果：12345*6789 = 83810205")


def test_the_first_format_of_database_still_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as db:
        db.executescript((SAMPLES / "runs.sql").read_text(encoding="utf-8"))
    with RunStore(tmp_path / "old") as store:
        cut, whole = store.list()
        assert (cut.stop_reason, cut.tool_calls, whole.handed_in_as) == ("interrupted", 1, "李雷")
        assert [step.kind for step in store.get(cut.id).runs[0].steps] == ["input", "thought", "action"]
        assert store.get(whole.id, owner="visitor").runs[1].provenance[-1].text == "83810205"
        assert store.get(store.save(import_json(export_json(store.get(whole.id))))).imported


def test_an_export_comes_back_with_a_fresh_id_and_nothing_local(store, agent):
    id = store.save(agent.compare("12345 × 6789?"), owner="visitor-77")
    store.hand_in(id, "Ann", owner="visitor-77")
    text = export_json(entry := store.get(id))
    back = import_json(text)
    assert "visitor-77" not in text
    assert (back.runs, back.imported, back.handed_in_as) == (entry.runs, True, "") and back.id != id


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_redirected_output_of_ask_and_compare(agent, encoding):
    both = agent.compare("等于多少？")
    assert import_json(f"{both.to_json()}\r\n".encode(encoding)).runs == [both.plain, both.react]
    assert import_json(both.react.to_json().encode(encoding)).runs == [both.react]
    assert import_json(f"\ufeff{both.react.to_json()}").runs == [both.react]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "JSON"),
        ("[]", "JSON"),
        ("\ud800", "JSON"),
        ('{"a": 1}', "not a toolglass run"),
        ('{"format": "toolglass-run", "version": 2}', "newer"),
        pytest.param('{"steps":' + "[" * 100_000, "JSON", id="deep"),
        ('{"q": "中文"}'.encode("gbk"), "not a toolglass run"),
    ],
)
def test_other_files_are_refused(text, message):
    with pytest.raises(ConfigError, match=message):
        import_json(text)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(exchange, "MAX_IMPORT_BYTES", 100)
    with pytest.raises(ConfigError, match="larger"):
        import_json(json.dumps(sample()))


def changed(path, value):
    parent = data = sample()
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return json.dumps(data)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("rounds", 0, "setup"), 9),
        (("rounds", 0, "reply"), 0),
        (("rounds", 0, "sent"), [[0, 2], [0, 2]]),
        (("steps", 3, "call_id"), "other"),
        (("steps", 1, "round"), 9),
        (("started_at",), 1e300),
        (("mode",), "plain"),
        (("output",), json.loads("[" * 300 + "]" * 300)),
    ],
)
def test_broken_references_are_refused(path, value):
    with pytest.raises(ConfigError, match="damaged"):
        import_json(changed(("entry", "runs", 1, *path), value))


def test_a_files_own_provenance_is_not_believed():
    run = import_json(changed(("entry", "runs", 0, "provenance", 0, "source"), "question")).runs[0]
    assert run.provenance[0].source is None


def paths(value, at=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*at, key)
        yield from paths(item, (*at, key))


@given(st.data(), st.sampled_from([-1, 0, 2, 10**30, 1e300, "", "text", "\0", None, [], {}, [[1]]]))
def test_whatever_imports_can_be_read(data, value):
    try:
        entry = import_json(changed(data.draw(st.sampled_from(list(paths(sample())))), value))
    except ConfigError:
        return
    assert all(request_body(run, round) for run in entry.runs for round in run.rounds)
    assert export_markdown(entry) and import_json(export_json(entry)).runs == entry.runs
    assert len(pair_figures(*entry.runs)) <= 1


def test_markup_stays_text_in_markdown(server):
    markup = "<img src=x> ![a](http://b.test/c) [d](e) *f* | www.g.test\n```\n# h\r````\n<script>\x1b[2J 5"

    def page():
        """Read."""
        table = Artifact("table", markup, columns=[markup], rows=[[markup]])
        return Result(markup, artifacts=[table], links=[Link(markup, "http://b.test/")])

    server.script(calls(("page", {}), text=markup), markup)
    run = Agent(server.model(), [page]).run(markup)
    run.model = run.error = markup
    text = export_markdown(run)
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    assert {child.type for block in blocks for child in block.children or ()} == {"text"}
    assert [block.type for block in blocks].count("fence") == 7  # the question, five steps and the error
    assert sum(block.tag == "h1" for block in blocks) == 2 and "html_block" not in [block.type for block in blocks]
    assert "\x1b" not in text


def test_exports_hold_no_key(agent):
    run = agent.run("my key is sk-0123456789")
    secret = Secret("sk-0123456789")
    assert secret.value not in export_json(run) + export_markdown(run)
