"""Who may come in, and what one student can learn of or do to another's work."""

import asyncio
import json

import pytest
from support.model_server import calls, one_round
from support.site import TEACHER, TOKEN, a_class, of_type

from toolglass import ConfigError, tool
from toolglass.web.api import asking, history
from toolglass.web.config import ClassConfig
from toolglass.web.hosting.door import Door, Visitor


def run_routes(id):
    """Taken from the routing table, so that a new route cannot go unchecked."""
    for route in (*asking.routes, *history.routes):
        if "{id}" in route.path:
            path = route.path.replace("{id}", id).replace("{side}", "react")
            for kind in ("json", "md", "html", "yaml") if "{kind" in path else [""]:
                yield route.method, path.partition("{kind")[0] + kind


@pytest.mark.parametrize("state", ["running", "ended", "handed in"])
def test_another_students_run_is_as_absent_as_one_that_never_was(room, state):
    site = room()
    reply = site.ann.ask("Ann's private question", step=state == "running")
    call = reply.events(until=of_type("approval"))[-1].get("call", {"id": ""})
    if state == "handed in":
        assert site.ann.post(f"/api/runs/{reply.id}/hand-in", {"name": "Ann"}).status == 200
    body = {"call_id": call["id"], "allow": True, "name": "Bo"}
    absent = site.bo.get("/api/runs/never").refusal()
    routes = list(run_routes(reply.id))
    assert len(routes) >= 11
    for method, path in routes:
        assert site.bo.request(method, path, body).refusal() == absent, path
        assert site.client().request(method, path, body).status == 401, path
    assert site.bo.ask(after=reply.id).refusal() == absent
    for query in ("", "?handed_in", "?search=private"):
        assert site.bo.get(f"/api/runs{query}").json() == {"runs": [], "live": []}
    if state == "running":
        assert site.ann.post(f"/api/runs/{reply.id}/decision", body).status == 200
        assert reply.runs()["react"]["stop_reason"] == "answered"
    assert site.ann.get(f"/api/runs/{reply.id}").json()["entry"]["handed_in_as"] == ("Ann" * (state == "handed in"))


def test_importing_anothers_export_does_not_touch_the_original(room):
    site = room()
    (reply := site.ann.ask()).runs()
    copy = site.bo.post("/api/import", site.ann.get(f"/api/runs/{reply.id}/export.json").read()).json()["id"]
    assert site.bo.request("DELETE", f"/api/runs/{copy}").status == 200
    assert len(site.ann.get(f"/api/runs/{reply.id}").json()["entry"]["runs"]) == 2


def test_the_teacher_sees_a_run_only_once_it_is_handed_in_and_students_never_see_the_teachers(room):
    site = room()
    (reply := site.ann.ask()).runs()
    (own := site.teacher.ask()).runs()
    assert site.ann.get(f"/api/runs/{own.id}").status == 404
    assert site.ann.get("/api/class").status == 403
    assert site.teacher.get(f"/api/runs/{reply.id}").status == 404
    assert site.ann.post(f"/api/runs/{reply.id}/hand-in", {"name": " "}).status == 400
    site.ann.post(f"/api/runs/{reply.id}/hand-in", {"name": "安娜"}).read()
    assert [run["handed_in_as"] for run in site.teacher.get("/api/runs?handed_in").json()["runs"]] == ["安娜"]
    assert b"83810205" in site.teacher.get(f"/api/runs/{reply.id}/export.md").read()


def test_a_tracebacks_paths_and_source_reach_only_the_teacher(server, room):
    @tool
    async def grade(wait: bool = False) -> int:
        """Grade."""
        await asyncio.sleep(0.05 * wait)  # so that the second call's result comes early, in an event of its own
        return {"the answer sheet": 1}["missing"]

    server.otherwise = lambda body: (
        "Sorry." if body["messages"][-1]["role"] == "tool" else calls(("grade", {"wait": True}), ("grade", {}))
    )
    site = room(more_tools=[grade])
    for client, is_told in ((site.ann, False), (site.teacher, True)):
        reply = client.ask(mode="react")
        shown = [reply.read(), client.post("/api/tools/call", {"name": "grade"}).read()]
        shown += [client.get(f"/api/runs/{reply.id}{end}").read() for end in ("", "/export.json", "/export.html")]
        for text in shown:
            assert b"KeyError" in text
            assert (b"test_separation.py" in text, b"answer sheet" in text) == (is_told, is_told)


def test_a_broken_tools_file_is_reported_only_to_the_teacher(room, tmp_path):
    (path := tmp_path / "mine.py").write_text("1 / 0", encoding="utf-8")
    site = room(tool_sources=(str(path),))
    assert [len(one.get("/api/state").json()["tool_errors"]) for one in (site.teacher, site.ann)] == [1, 0]


@pytest.fixture
def paying(server, room):
    paid = []

    @tool(needs_approval=lambda arguments: arguments["amount"] > 10)
    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "Paid."

    def start(amount, **options):
        server.otherwise = one_round("pay", {"amount": amount})
        site = room(more_tools=[pay])
        reply = site.ann.ask(mode="react", **options)
        call = reply.events(until=of_type("approval"))[-1]["call"]

        def decide(client, **verdict):
            return client.post(f"/api/runs/{reply.id}/decision", {"call_id": call["id"], "allow": True, **verdict})

        return site, reply, decide, paid

    return start


@pytest.mark.parametrize("allow", [True, False])
def test_the_teacher_decides_on_a_students_call(paying, allow):
    site, reply, decide, paid = paying(99)
    assert [decide(site.ann).status, decide(site.ann, arguments={"amount": 1}).status] == [403, 403]
    assert site.ann.post("/api/tools/call", {"name": "pay", "arguments": {"amount": 99}}).status == 403
    (waiting,) = site.teacher.get("/api/class").json()["approvals"]
    assert (waiting["student"], waiting["call"]["arguments"], paid) == ("Ann", {"amount": 99}, [])
    assert decide(site.teacher, allow=allow).status == 200
    reply.runs()
    assert paid == [99] * allow


@pytest.mark.parametrize(("amount", "verdict"), [(99, {}), (1, {"arguments": {"amount": 99}})])
def test_neither_step_mode_nor_an_edit_is_an_approval(paying, amount, verdict):
    site, reply, decide, paid = paying(amount, step=True)
    assert decide(site.ann, **verdict).status == 200
    assert reply.events(until=of_type("approval"))[-1]["required"]
    assert decide(site.ann).status == 403
    assert site.teacher.get("/api/class").json()["approvals"][0]["call"]["arguments"] == {"amount": 99}
    site.ann.post(f"/api/runs/{reply.id}/cancel").read()
    reply.runs()
    assert (paid, site.teacher.get("/api/class").json()["approvals"]) == ([], [])


def test_one_students_tool_changes_reach_no_other(server, room):
    site = room()
    site.ann.ask(mode="react", off=["get_weather"], descriptions={"calculate": "Sings."}).runs()
    assert ("Sings." in (sent := json.dumps(server.requests[-1])), "get_weather" in sent) == (True, False)
    site.bo.ask(mode="react").runs()
    assert "Sings." not in json.dumps(server.requests[-1])
    assert len(server.requests[-1]["tools"]) == 4


def test_the_code_is_taken_as_people_type_it(room):
    site = room()
    code = site.site.door.code
    for typed in (code.lower(), f" {code[:3]}-{code[3:]} ", "".join(chr(ord(letter) + 0xFEE0) for letter in code)):
        assert site.client(typed).get("/api/state").json()["role"] == "student"


def test_guessing_locks_out_the_guesser_but_no_link_and_no_other_address(room):
    site = room()

    def join(code, address="192.0.2.1"):
        return site.client().post("/api/join", {"code": code}, {"X-Forwarded-For": address})

    assert [join("000000").status for _ in range(11)] == [401] * 10 + [429]
    assert int(join(site.site.door.code).headers["Retry-After"]) > 0
    assert join(site.site.door.code, "192.0.2.7, 192.0.2.1").status == 429  # only the proxy's own hop counts
    assert site.client().get("/api/state", {"Authorization": "Bearer x", "X-Forwarded-For": "192.0.2.1"}).status == 429
    assert [join(TOKEN).status, join(TEACHER).status, join(site.site.door.code, "192.0.2.2").status] == [200] * 3


def test_guesses_from_many_addresses_are_limited_together():
    door, statuses = Door(a_class(), Visitor("")), []
    for number in range(301):
        with pytest.raises(Exception, match="code") as refused:
            door.admit("000000", f"address {number}", "")
        statuses.append(refused.value.status)
    assert statuses == [401] * 300 + [429]


def test_a_cookie_cannot_be_forged_from_another(room):
    site = room()
    (name, ann), (_, teacher) = (next(iter(one.cookies.items())) for one in (site.ann, site.teacher))
    identity = ann.value.partition(".")[0]
    for forged in (identity, f"{identity}.", f"{identity}.{teacher.value.partition('.')[2]}", "."):
        assert site.client().get("/api/state", {"Cookie": f"{name}={forged}"}).status == 401


def test_a_student_who_joins_a_restarted_class_is_the_same_student():
    old, new = (Door(ClassConfig(), Visitor("")) for _ in range(2))
    cookie = old.admit(old.code, "a", "")
    assert new.visitor(cookie, "a") is None
    assert new.visitor(new.admit(new.code, "a", cookie), "a").owner == old.visitor(cookie, "a").owner


@pytest.mark.parametrize("secret", [TOKEN, "teacher1"])
def test_a_weak_teachers_secret_is_refused(secret):
    with pytest.raises(ConfigError, match="teacher's secret"):
        Door(ClassConfig(TOKEN, secret), Visitor(""))
