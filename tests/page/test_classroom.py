"""A teacher and two students, on a plain-HTTP origin as in a real room."""

import re
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.browser import INSECURE_HOST, ask, downloaded, finished, press
from support.model_server import chunk, ending, fails, one_round, raw
from support.site import TEACHER, TOKEN, a_class

from toolglass import Artifact, Result, tool
from toolglass.web.config import ClassConfig, Limits
from toolglass.web.examples import Example
from toolglass.web.hosting.door import Door

KEY = "sk-the-teachers-key-0123456789"
PRODUCT = ("calculate", {"expression": "12345 * 6789"})


@pytest.fixture
def room(server, serve, visit):
    def open_room(more_tools=(), examples=None, **hosting):
        model = server.model(api_key=KEY, max_retries=0)
        hosting = a_class(public_url=f"http://{INSECURE_HOST}", **hosting)
        site = serve(model, hosting=hosting, more_tools=more_tools, examples=examples)
        url = f"http://{INSECURE_HOST}:{site.port}"
        ann, bo = (visit(f"{url}/#join={TOKEN}") for _ in range(2))
        for page, name in ((ann, "Ann"), (bo, "Bo")):
            page.get_by_label("Name, for the teacher").fill(name)
            with page.expect_response("**/api/name"):
                page.keyboard.press("Tab")
        teacher = visit(f"{site.origin}/#join={TEACHER}")
        teacher.get_by_role("link", name="Class").click()
        return SimpleNamespace(site=site.site, url=url, teacher=teacher, ann=ann, bo=bo)

    server.otherwise = one_round(*PRODUCT)
    return open_room


def total(teacher, name):
    return teacher.locator(".totals > div", has_text=name).locator("dd")


def test_students_join_by_link_or_code_and_get_the_teachers_examples(room, visit):
    here = room(examples=[Example("Our own question?", True)])
    assert here.ann.evaluate("isSecureContext") is False
    assert (TOKEN in here.ann.url, TEACHER in here.teacher.url + here.teacher.content()) == (False, False)
    expect(here.ann.locator(".examples li")).to_have_text([re.compile("Our own question")])
    expect(here.ann.locator("nav a")).to_have_text(["Ask", "Tools", "History"])
    expect(here.teacher.locator(".invitation img")).not_to_have_js_property("naturalWidth", 0)

    late = visit(here.url, locale="zh-CN")
    late.get_by_label("加入码").fill("000000")
    press(late, "加入")
    expect(late.locator(".problem")).to_contain_text("加入码不正确")
    late.get_by_label("加入码").fill(here.teacher.locator(".join-code").inner_text().lower())
    late.get_by_label("你的姓名").fill("<b>小陈</b>")
    press(late, "加入")
    ask(late)
    expect(late.locator(".react .answer")).to_contain_text("83810205")
    expect(here.teacher.locator("tbody td:first-child")).to_have_text(["<b>小陈</b>", "Ann", "Bo"])
    expect(total(here.teacher, "Tokens spent")).to_have_text("45")

    here.site.door = Door(ClassConfig(), here.site.host)  # as after a restart
    expect(here.ann.get_by_role("heading", name="Join the class")).to_be_visible()


def test_a_run_and_its_artifact_are_private_until_handed_in(server, room):
    notes = Artifact("file", "notes.txt", "text/plain", b"Ann's notes")
    server.otherwise = one_round("write", {})
    here = room([tool(lambda: Result("Written.", [notes]), name="write", description="Write.")])
    ask(here.ann, "Ann's question")
    assert downloaded(here.ann, here.ann.locator(".artifact button")) == b"Ann's notes"
    here.bo.goto(here.ann.url)
    expect(here.bo.locator(".conversation")).to_have_text("There is no such run.")
    here.bo.get_by_role("link", name="History").click()
    expect(here.bo.get_by_text("No runs here.")).to_be_visible()
    expect(here.teacher.get_by_text("No runs here.")).to_be_visible()

    press(here.ann, "Hand in")
    press(here.ann, "Hand in")
    here.teacher.get_by_role("link", name="Ann's question").click()
    expect(here.teacher.locator(".banner")).to_contain_text("Handed in by Ann")
    assert b"Written." in downloaded(here.teacher, here.teacher.get_by_role("link", name="Markdown"))


def test_students_use_the_key_but_cannot_see_it_or_enter_one_in_the_clear(server, room):
    server.otherwise = f"My key is {KEY}."
    here = room()
    ask(here.ann)
    here.ann.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    expect(here.ann.locator(".wire .messages")).to_have_count(2)
    assert (server.headers[0]["Authorization"], KEY in here.ann.content()) == (f"Bearer {KEY}", False)
    expect(here.ann.locator(".model")).to_contain_text("not encrypted")
    expect(here.ann.locator(".model input")).to_have_count(0)
    expect(here.teacher.locator(".model input")).to_have_count(3)


def test_the_teacher_allows_one_students_call_and_refuses_the_others(server, room):
    server.otherwise = one_round("pay", {"to": "the shop"})
    here = room([tool(lambda to: "Paid.", name="pay", description="Pay.", needs_approval=True)])
    here.ann.get_by_label("Pause before each call").check()
    ask(here.ann, wait=False)
    press(here.ann, "Run it")
    ask(here.bo, wait=False)
    for student in (here.ann, here.bo):
        expect(student.get_by_text("Waiting for the teacher's approval")).to_be_visible()
        expect(student.locator(".approval")).to_have_count(0)
    here.teacher.get_by_role("group", name="Ann: pay").get_by_role("button", name="Run it").click()
    here.teacher.get_by_role("group", name="Bo: pay").get_by_role("button", name="Refuse").click()
    expect(here.ann.locator(".observation")).to_contain_text("Paid.")
    expect(here.bo.locator(".observation")).to_contain_text("refused")
    expect(here.teacher.get_by_text("No call is waiting.")).to_be_visible()


def test_a_student_sees_their_place_and_outlasts_a_429_while_another_stops(server, room):
    server.script(raw(chunk(content="Thinking"), threading.Event(), *ending()))
    server.script(fails(429, "Slow down.", headers={"Retry-After": "0.1"}))
    here = room(concurrency=1)
    here.ann.get_by_text("ReAct only").click()
    ask(here.ann, wait=False)
    expect(here.ann.locator(".draft")).to_contain_text("Thinking")
    ask(here.bo, wait=False)
    expect(here.bo.locator(".side .status")).to_contain_text(["place 1 in the queue", "place 2 in the queue"])
    expect(total(here.teacher, "In the queue")).to_have_text("2")
    press(here.ann, "Stop")
    expect(here.ann.locator(".stopped")).to_have_text("Stopped")
    finished(here.bo)
    expect(here.bo.locator(".retry")).to_contain_text("limiting requests")
    expect(here.bo.locator(".answer")).to_contain_text(["I would guess", "83810205"])


def test_limits_and_the_budget_refuse_in_words(room):
    here = room(token_budget=46, limits=Limits(questions_a_minute=1))
    ask(here.ann, "x" * 4001, wait=False)
    expect(here.ann.locator(".composer .problem")).to_contain_text("at most 4000 characters")
    ask(here.ann)
    ask(here.ann, wait=False)
    expect(here.ann.locator(".composer .problem")).to_contain_text("too many in one minute")
    ask(here.bo)
    expect(here.bo.locator(".react .problem")).to_contain_text("budget is spent")
    expect(total(here.teacher, "Tokens spent")).to_have_text(re.compile(r"\d+ / 46"))
