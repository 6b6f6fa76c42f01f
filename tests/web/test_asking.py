"""The contract of POST /api/runs: events, rejoining and cancelling."""

import json

import pytest
from support.site import TOKEN, a_class, eventually, of_type

from toolglass.core.events import event_from_json
from toolglass.web import journal


@pytest.mark.parametrize(
    ("mode", "sides"), [("compare", {"plain", "react"}), ("react", {"react"}), ("plain", {"plain"})]
)
def test_each_side_streams_its_events_in_order_and_is_saved(serve, mode, sides):
    client = serve().client()
    reply = client.ask(mode=mode)
    assert reply.headers["Content-Type"].startswith("text/event-stream")
    events = reply.events()
    assert {event["side"] for event in events} == sides
    for side in sides:
        own = [event_from_json(json.dumps(event)) for event in events if event["side"] == side]
        assert [event.seq for event in own] == list(range(len(own)))
        assert (own[0].type, own[-1].type) == ("started", "finished")
        assert {event.run_id for event in own} == {own[-1].run.id}
        assert ("83810205" in own[-1].run.answer) == (side == "react")
    saved = client.get(f"/api/runs/{reply.id}").json()["entry"]["runs"]
    assert {run["mode"]: run["stop_reason"] for run in saved} == dict.fromkeys(sides, "answered")


@pytest.mark.parametrize("ends_meanwhile", [False, True])
def test_a_dropped_browser_rejoins_with_nothing_lost_or_repeated(server, serve, held, gate, ends_meanwhile):
    server.script(held)
    site = serve()
    client = site.client()
    reply = client.ask(mode="plain")
    events = reply.events(until=of_type("text"))
    site.drop_connections()
    if ends_meanwhile:
        gate.set()
        eventually(lambda: not site.site.live)
    again = client.get(f"/api/runs/{reply.id}/events?plain={events[-1]['seq']}")
    gate.set()
    events += again.events()
    assert [event["seq"] for event in events] == list(range(len(events)))
    assert "".join(event["text"] for event in events if event["type"] == "text") == "First half. Second half."


def test_rejoining_a_question_long_ended_gives_the_whole_runs(serve, monkeypatch):
    monkeypatch.setattr(journal, "_KEPT_BYTES", 0)
    client = serve().client()
    runs = (reply := client.ask()).runs()
    events = client.get(f"/api/runs/{reply.id}/events?react=2").events()
    assert {event["side"]: event["run"] for event in events} == runs


def test_a_deleted_question_cannot_be_rejoined(server, serve, held):
    site = serve()
    client = site.client()
    (ended := client.ask()).runs()
    server.script(held)
    (running := client.ask(mode="plain")).events(until=of_type("text"))
    for reply in (ended, running):
        assert client.request("DELETE", f"/api/runs/{reply.id}").status == 200
        eventually(lambda reply=reply: reply.id not in site.site.live)
        assert client.get(f"/api/runs/{reply.id}/events").status == 404


def test_cancelling_stops_both_sides_and_hangs_up_on_the_model(server, serve, held):
    server.otherwise = held
    client = serve().client()
    (reply := client.ask()).events(until=of_type("text"))
    assert client.post(f"/api/runs/{reply.id}/cancel").status == 200
    assert [run["stop_reason"] for run in reply.runs().values()] == ["cancelled"] * 2
    assert server.hung_up.wait(30)


def test_only_a_run_that_nobody_watches_is_cancelled(server, serve, held, gate):
    server.otherwise = held
    site = serve(unwatched_seconds=0.3)
    client = site.client()
    watched, left = client.ask(mode="plain"), client.ask(mode="plain")
    left.close()
    eventually(lambda: left.id not in site.site.live)
    gate.set()
    assert watched.runs()["plain"]["stop_reason"] == "answered"
    assert client.get(f"/api/runs/{left.id}/events").runs()["plain"]["stop_reason"] == "cancelled"


def test_a_quiet_stream_is_kept_open(server, serve, held, monkeypatch):
    monkeypatch.setattr(journal, "_PING_SECONDS", 0.01)
    server.script(held)
    reply = serve().client().ask(mode="plain")
    assert b": waiting\n" in reply._response


def test_a_follow_up_continues_each_side_from_its_own_answer(server, serve):
    client = serve().client()
    (first := client.ask()).runs()
    runs = client.ask("And again?", after=first.id).runs()
    assert "83810205" not in json.dumps(runs["plain"]["messages"])
    assert [m["content"] for m in runs["react"]["messages"] if m["role"] == "user"] == ["12345 × 6789?", "And again?"]


def test_a_bearer_token_starts_a_new_visitor_and_health_needs_none(serve):
    site = serve(hosting=a_class())
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert site.client().get("/api/health").status == 200
    assert site.client().ask().status == 401
    assert site.client().ask(headers={"Authorization": "Bearer wrong"}).status == 401
    client = site.client()
    assert len((reply := client.ask(headers=bearer)).runs()) == 2
    assert "HttpOnly; SameSite=Strict" in reply.headers["Set-Cookie"]
    assert client.get(f"/api/runs/{reply.id}").status == 200
    assert site.client().get(f"/api/runs/{reply.id}", bearer).status == 404


def test_the_pages_files_are_typed_and_revalidated(serve):
    client = serve().client()
    script = client.get("/static/main.js")
    assert script.headers["Content-Type"] == "text/javascript; charset=utf-8"
    assert "default-src 'none'" in script.headers["Content-Security-Policy"]
    assert client.get("/static/main.js", {"If-None-Match": script.headers["ETag"]}).status == 304
    assert client.get("/static/..%2Fapp.py").status == 404
