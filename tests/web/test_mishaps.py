"""What goes wrong harms only the runs concerned."""

import socket

from support.model_server import DROP, chunk, ending, raw
from support.site import eventually, of_type

from toolglass.core.settings import home
from toolglass.web.api import asking
from toolglass.web.hosting import turns


def test_a_reader_that_takes_nothing_is_dropped_and_holds_up_nobody(server, room, monkeypatch):
    monkeypatch.setattr(asking, "_STALLED_SECONDS", 0.2)
    server.script(raw(chunk(content="a" * 3_000_000), *ending()))
    site = room()
    cookie = site.ann.cookies.output(attrs=[], header="Cookie:")
    body = '{"question": "Long?", "mode": "plain"}'
    head = f"POST /api/runs HTTP/1.1\r\nHost: 127.0.0.1:{site.port}\r\n{cookie}\r\nContent-Type: application/json"
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", site.port))
        stalled.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        journal = eventually(lambda: list(site.site.live.values()))[0].journal
        eventually(lambda: server.requests)
        assert site.bo.ask().runs()["react"]["stop_reason"] == "answered"
        eventually(lambda: journal.is_closed and not journal.watchers)
    monkeypatch.setattr(asking, "_STALLED_SECONDS", 30)
    assert len(site.ann.get(f"/api/runs/{journal.id}/events").runs()["plain"]["answer"]) == 3_000_000


def test_a_full_disk_is_told_and_costs_only_the_runs_that_do_not_fit(server, room):
    site = room()
    (earlier := site.ann.ask()).runs()
    disk = site.site.store._db
    disk.execute(f"PRAGMA max_page_count = {disk.execute('PRAGMA page_count').fetchone()[0]}")
    usual, server.otherwise = server.otherwise, raw(chunk(content="a" * 100_000), *ending())
    last = site.bo.ask(mode="plain").events()[-1]
    assert (last["run"]["stop_reason"], "Tell your teacher" in last["unsaved"]) == ("answered", True)
    assert str(home()) not in last["unsaved"]
    assert "is full" in site.teacher.get("/api/class").json()["unsaved"]
    export = site.ann.get(f"/api/runs/{earlier.id}/export.json").read().replace(b"I would guess", b"a" * 100_000)
    status, why = site.ann.post("/api/import", export).refusal()
    assert (status, "Tell your teacher" in why, str(home()) in why) == (500, True, False)

    disk.execute("PRAGMA max_page_count = 1000000")
    server.otherwise = usual
    assert site.bo.ask(mode="plain").events()[-1]["unsaved"] is None
    assert site.teacher.get("/api/class").json()["unsaved"] == ""


def test_a_reply_that_breaks_off_is_withdrawn_and_asked_for_again(server, room):
    server.script(raw(chunk(content="Half a th"), 0.02, DROP), "Whole.")
    events = room(server.model(max_retries=0)).ann.ask(mode="plain").events()
    assert ("reset" in [event["type"] for event in events], events[-1]["run"]["answer"]) == (True, "Whole.")


def test_a_model_server_that_dies_fails_its_runs_and_nothing_else(server, room, held, monkeypatch):
    monkeypatch.setattr(turns, "_RETRIES", 1)
    site = room(server.model(max_retries=0))
    (earlier := site.bo.ask()).runs()
    server.otherwise = held
    (reply := site.ann.ask()).events(until=of_type("text"))
    server.close()
    assert [("Cannot reach" in run["error"]) for run in reply.runs().values()] == [True, True]
    assert site.teacher.get("/api/class").json()["queue"]["running"] == 0
    assert site.ann.get("/api/runs").json()["runs"][0]["stop_reason"] == "error"
    assert site.bo.get(f"/api/runs/{earlier.id}").status == 200
