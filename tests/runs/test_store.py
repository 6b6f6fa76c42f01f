import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from support.model_server import calls

from toolglass import Agent, request_body
from toolglass.core.secrets import Secret
from toolglass.runs import RunStore, StoreError, database, export_json, import_json


def record(store, events, id, **options):
    for event in events:
        store.record(event, id, **options)


def variant(run, id, **changes):
    return replace(run, id=id, **changes)


def test_a_recorded_run_comes_back_whole(store, events):
    seen = events()
    record(store, seen, "e", owner="ann", after="d")
    entry = store.get("e")
    assert (entry.runs, entry.after, entry.question) == ([seen[-1].run], "d", "12345 × 6789?")
    [line] = store.list()
    assert (line.modes, line.stop_reason, line.tool_calls, line.model) == (["react"], "answered", 1, "test-model")


def test_after_every_event_the_run_so_far_is_sound(store, events, server):
    seen = events()
    for count, event in enumerate(seen[:-1], 1):
        store.record(event, "e")
        [run] = store.get("e").runs
        assert run.stop_reason == store.list()[0].stop_reason == "interrupted"
        assert run.steps == [event.step for event in seen[:count] if event.type == "step"]
        assert store.list()[0].tool_calls == len(run.actions)
        assert [request_body(run, round) for round in run.rounds] == server.requests[: len(run.rounds)]
        assert import_json(export_json(run)).runs[0].steps == run.steps


def test_saving_again_updates(store, agent):
    both = agent.compare("12345 × 6789?")
    id = store.save(both)
    both.plain.stop_reason = "error"
    assert store.save(both) == id
    assert store.get(id).runs == [both.plain, both.react]
    assert [(line.modes, line.stop_reason) for line in store.list()] == [(["plain", "react"], "error")]


def test_owners_are_kept_apart(store, events):
    seen = events()
    record(store, seen, "e", owner="ann")
    record(store, events("another"), "e", owner="bob")
    assert store.get("e", owner="bob") is store.get("e", owner="") is None
    assert not store.list(owner="bob") and not store.delete("e", owner="bob")
    assert not store.hand_in("e", "Bob", owner="bob")
    assert store.save(store.get("e"), owner="bob") != "e"
    assert store.get("e", owner="ann").runs == [seen[-1].run]


def test_handing_in(store, agent):
    id = store.save(agent.run("a"), owner="ann")
    store.save(agent.run("b"), owner="ann")
    assert store.hand_in(id, " 李雷 É\n", owner="ann")
    assert [(line.id, line.handed_in_as) for line in store.list(handed_in=True)] == [(id, "李雷 É")]
    assert [line.id for line in store.list(search="李雷 É")] == [id]
    assert store.hand_in(id, "", owner="ann") and not store.list(handed_in=True)


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("天", "a"),
        ("深圳 多云", "a"),
        ("ＵＳＤ", "b"),
        ("école", "b"),
        ("%", "b"),
        ("_", ""),
        ("' OR 1 --", ""),
        ("\ud800", ""),
    ],
)
def test_search(store, agent, search, expected):
    run = agent.run("q")
    store.save(variant(run, "a", question="深圳天气", answer="多云"))
    store.save(variant(run, "b", question="x" * 9000 + "5% of 100 usd", answer="ÉCOLE"))
    assert "".join(line.id for line in store.list(search=search)) == expected


def test_paging_skips_nothing_when_times_are_equal(store, agent):
    run = agent.run("q")
    for number in range(20):
        store.save(variant(run, f"r{number}", started_at=float(number // 3)))
    ids, before = [], None
    while page := store.list(before=before, limit=4):
        ids, before = ids + [line.id for line in page], page[-1].started_at
    assert ids == [f"r{number}" for number in reversed(range(20))]


def test_a_run_deleted_midway_stays_deleted(store, events):
    seen = events("a private matter")
    record(store, seen[:4], "e")
    assert store.delete("e") and not store.delete("e")
    record(store, seen[4:], "e")
    assert store.get("e") is None and store.list() == []
    store.close()
    assert b"private matter" not in store.path.read_bytes()


def test_keys_are_not_saved(store, agent):
    run = agent.run("q")
    run.answer, run.actions[0].arguments["key"] = 'sk-"late"-secret, then 83810205', 'sk-"late"-secret'
    secret = Secret('sk-"late"-secret')
    [saved] = store.get(store.save(run)).runs
    store.close()
    assert b"late" not in store.path.read_bytes().replace(b"calculate", b"")
    assert [saved.answer[f.start : f.end] for f in saved.provenance] == ["83810205"]
    assert secret.value in run.answer


def test_many_threads_at_once(store, events):
    seen = events()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: record(store, seen, f"e{number}"), range(600)))
    assert [line.stop_reason for line in store.list(limit=1000)] == ["answered"] * 600
    assert not (store._begun or store._waiting or store._failures)


def test_processes_create_and_share_one_file_and_write_before_they_exit(tmp_path, events):
    (tmp_path / "events").write_text("\n".join(event.to_json() for event in events()), encoding="utf-8")
    code = """
import sys
from toolglass import event_from_json
from toolglass.runs import RunStore
store = RunStore()
for line in open(sys.argv[1], "rb"):
    for number in range(30):
        store.record(event_from_json(line), f"{sys.argv[2]}{number}")
"""
    children = [subprocess.Popen([sys.executable, "-c", code, tmp_path / "events", name]) for name in "abc"]
    assert [child.wait() for child in children] == [0, 0, 0]
    with RunStore() as store:
        assert [line.stop_reason for line in store.list(limit=100)] == ["answered"] * 90


def test_a_kill_leaves_the_steps_so_far(server, agent):
    with RunStore() as store:
        earlier = store.save(agent.run("earlier"))
    server.script(calls(("hang", {}), ("quick", {})))
    code = """
import asyncio, sys
from toolglass import Agent, Model
from toolglass.runs import RunStore
async def hang():
    "Hang."
    await asyncio.sleep(60)
async def quick():
    "Return."
    return 7
async def main():
    store = RunStore()
    async for event in Agent(Model("m", base_url=sys.argv[1]), [hang, quick]).stream("killed"):
        store.record(event, "e")
        if event.type == "result":
            store.flush()
            print(flush=True)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", code, server.url], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.kill()
    with RunStore() as store:
        [run] = store.get("e").runs
        assert run.stop_reason == "interrupted"
        assert [step.kind for step in run.steps] == ["input", "thought", "action", "action", "observation"]
        assert store.get(earlier).runs[0].stop_reason == "answered"
    assert Agent(server.model()).run("next", history=run.messages).answer


def limit_size(store, spare_pages):
    pages = store._db.execute("PRAGMA page_count").fetchone()[0]
    store._db.execute(f"PRAGMA max_page_count = {pages + spare_pages}")


def test_a_full_disk_harms_only_what_does_not_fit(store, events):
    small, large = events(), events("大" * 30_000)
    limit_size(store, 10)
    with store._db_lock:  # one batch
        record(store, large[:-1], "large")
        record(store, small, "small")
    assert store.get("small").runs == [small[-1].run] and store.failure("small") is None
    assert store.get("large") is None and "full" in store.failure("large")
    with pytest.raises(StoreError, match="full"):
        store.save(large[-1].run)
    limit_size(store, 10_000)
    store.record(large[-1], "large")
    assert store.get("large").runs == [large[-1].run] and store.failure("large") is None


def test_a_lock_held_elsewhere_only_delays(monkeypatch, events):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    seen = events()
    with RunStore() as store, closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        record(store, seen, "e")
        store.flush()
        assert "locked" in store.failure("e")
        other.rollback()
        assert store.get("e").runs == [seen[-1].run] and store.failure("e") is None


def test_recording_never_raises(store, events):
    seen = events()
    seen[-1].run.output = seen[-1].run
    store.record(seen[-1], "circular")
    store.record(seen[0], "\ud800")
    store.record(seen[0], "fine")
    store.close()
    store.record(seen[0], "late")
    assert [bool(store.failure(id)) for id in ("circular", "\ud800", "late", "fine")] == [True, True, True, False]
    with pytest.raises(StoreError, match="closed"):
        store.list()


def run_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (run_sql("PRAGMA user_version = 2"), "newer toolglass"),
        (run_sql("PRAGMA application_id = 0"), "another program"),
        (lambda path: path.write_bytes(b"my notes\n" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8192] + b"\xff" * 8192), "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(store, agent, spoil, message):
    store.save(agent.run("q"))
    store.close()
    spoil(store.path)
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match=message):
        RunStore()
    assert store.path.read_bytes() == before


def test_one_damaged_run_leaves_the_others_readable(store, agent):
    bad = store.save(agent.run("bad"))
    store._db.execute("UPDATE parts SET event = x'7b'")
    good = store.save(agent.run("good"))
    with pytest.raises(StoreError, match="damaged"):
        store.get(bad)
    assert store.get(good) and len(store.list()) == 2 and store.delete(bad)


def test_a_newer_file_keeps_its_unmerged_log(store, tmp_path):
    store._db.execute("PRAGMA user_version = 2")
    copies = {tmp_path / f"记录 #1%20{end}": end for end in ("", "-wal")}
    for copy, end in copies.items():
        copy.write_bytes(store.path.with_name(store.path.name + end).read_bytes())
    before = [copy.read_bytes() for copy in copies]
    with pytest.raises(StoreError, match="newer"):
        RunStore(next(iter(copies)))
    assert [copy.read_bytes() for copy in copies] == before
