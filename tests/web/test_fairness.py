"""Per-student limits, the queue and the budget."""

import asyncio

import pytest
from support.model_server import fails
from support.site import TOKEN, a_class, eventually, of_type

from toolglass.web.config import Limits
from toolglass.web.hosting import turns
from toolglass.web.hosting.turns import Queue


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(turns, "_TELL_SECONDS", 0.01)


def test_a_students_limits_refuse_clearly_and_touch_nobody_else(server, room, held, gate):
    server.otherwise = held
    site = room(hosting=a_class(limits=Limits(questions_a_minute=3)))
    assert site.ann.ask("字" * 4001).refusal() == (413, "问题最多 4000 个字符。")
    running = [site.ann.ask("字" * 4000), site.ann.ask()]
    assert site.ann.ask().refusal() == (429, "You already have 2 questions running. Wait for one, or stop it.")
    gate.set()
    assert [len(reply.runs()) for reply in running] == [2, 2]
    assert len(site.ann.ask().runs()) == 2
    refused = site.ann.ask()
    assert (refused.status, 0 < int(refused.headers["Retry-After"]) <= 61) == (429, True)
    assert site.ann.post("/api/tools/call", {"name": "calculate"}).status == 429
    assert [len(client.ask().runs()) for client in (site.bo, *[site.teacher] * 4)] == [2] * 5


def test_requests_of_any_kind_are_limited(room):
    ann = room(hosting=a_class(limits=Limits(requests_a_minute=3))).ann
    assert [ann.get("/api/state").status for _ in range(4)] == [200, 200, 200, 429]


def test_one_run_cannot_hold_any_number_of_connections(server, room, held):
    server.script(held)
    ann = room().ann
    reply = ann.ask(mode="plain")
    watchers = [ann.get(f"/api/runs/{reply.id}/events") for _ in range(16)]
    assert [watcher.status for watcher in watchers] == [200] * 15 + [429]


def test_a_full_server_refuses_and_recovers(server, room, held, gate):
    server.script(held)
    site = room(max_live_questions=1)
    reply = site.ann.ask(mode="plain")
    refused = site.bo.ask()
    assert (refused.status, refused.headers["Retry-After"]) == (503, "5")
    gate.set()
    reply.runs()
    assert len(site.bo.ask().runs()) == 2


def test_students_take_turns_see_their_place_and_the_teacher_goes_first(server, room, held, gate):
    server.otherwise = held
    site = room(hosting=a_class(concurrency=1))
    (first := site.client(TOKEN).ask("first", mode="plain")).events(until=of_type("text"))
    replies = [first, site.ann.ask("Ann"), site.ann.ask("Ann"), site.bo.ask("Bo", mode="plain", lang="zh")]
    assert replies[-1].events(until=lambda event: event.get("text") == "正在排队：第 2 位")[-1]["type"] == "loading"
    replies.append(site.teacher.ask("teacher", mode="plain"))
    eventually(lambda: site.teacher.get("/api/class").json()["queue"] == {"running": 1, "waiting": 6, "limit": 1})
    gate.set()
    assert {run["stop_reason"] for reply in replies for run in reply.runs().values()} == {"answered"}
    asked = [request["messages"][-1]["content"] for request in server.requests]
    assert asked == ["first", "teacher", "Ann", "Bo", "Ann", "Ann", "Ann"]


def test_leaving_the_queue_frees_the_place(server, room, held):
    server.script(held)
    site = room(hosting=a_class(concurrency=1))
    (running := site.ann.ask(mode="plain")).events(until=of_type("text"))
    (waiting := site.bo.ask()).events(until=of_type("loading"))
    for client, reply in ((site.bo, waiting), (site.ann, running)):
        client.post(f"/api/runs/{reply.id}/cancel").read()
        reply.runs()
    view = site.teacher.get("/api/class").json()
    assert (view["queue"], len(server.requests)) == ({"running": 0, "waiting": 0, "limit": 1}, 1)
    assert [student["tokens"] > 0 for student in view["students"]] == [True, False]  # stopping is not free


def test_the_budget_stops_students_even_in_mid_run_but_not_the_teacher(room):
    site = room(hosting=a_class(token_budget=30))
    site.ann.ask(mode="plain").runs()
    assert "budget is spent" in site.bo.ask(mode="react").runs()["react"]["error"]
    assert site.ann.ask().refusal() == (429, "The class's token budget is spent. Tell your teacher.")
    view = site.teacher.get("/api/class").json()
    assert view["tokens"] == {"spent": 30, "budget": 30}
    assert [(one["name"], one["asked"], one["tokens"]) for one in view["students"]] == [("Ann", 1, 15), ("Bo", 1, 15)]
    assert site.teacher.ask().runs()["react"]["stop_reason"] == "answered"


def test_a_429_slows_the_queue_and_fails_no_run(server, room):
    limits = []

    def throttled(_):
        limits.append(site.site.queue.limit)
        return fails(429, "Slow down.", headers={"Retry-After": "0.02"})

    server.script(*[throttled] * 12)  # far more than any run's retries
    site = room(server.model(max_retries=0))
    replies = [site.ann.ask(), site.bo.ask()]
    assert [run["stop_reason"] for reply in replies for run in reply.runs().values()] == ["answered"] * 4
    assert (limits[0], limits[-1]) == (16, 1)
    assert site.site.queue.limit > 1


async def test_a_crowd_all_gets_in_with_the_limit_kept():
    queue, most = Queue(50, None), 0
    full = asyncio.Event()

    async def visit(number):
        nonlocal most
        await queue.enter(str(number % 70), lambda _: None)
        if (most := max(most, queue.running)) == 50:
            full.set()
        try:
            await full.wait()
        finally:
            queue.leave()

    crowd = [asyncio.create_task(visit(number)) for number in range(300)]
    await asyncio.sleep(0)
    for task in crowd[::3]:
        task.cancel()
    ends = await asyncio.gather(*crowd, return_exceptions=True)
    assert (ends.count(None), most, queue.running, queue.waiting) == (200, 50, 0, 0)
