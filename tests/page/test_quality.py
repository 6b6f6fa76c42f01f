"""Markup stays text, and every view works for everyone."""

import pytest
from playwright.sync_api import expect
from support.browser import ask, downloaded, finished
from support.material import PROJECT
from support.model_server import calls, one_round

from toolglass import Link, Result, tool
from toolglass.web.config import ClassConfig

MARKUP = '</script><img src=x onerror="document.title=1"><b id=smuggled>bold</b>'
TEACHER = "the-teachers-own-secret"


def test_markup_stays_text_on_the_page_and_in_the_export(server, serve, visit, tmp_path):
    links = [Link(MARKUP, "javascript:alert(1)")]
    echo = tool(lambda text: Result(text, links=links), name="echo", description=MARKUP, label=MARKUP)
    answer = f"{MARKUP} ![x](http://127.0.0.1:9/pixel.png) [y](javascript:alert(1)) [z](/api/state) *really*"
    server.otherwise = one_round("echo", {"text": MARKUP}, bare=answer, answer=answer)
    page = visit(serve(more_tools=[echo]).origin)
    ask(page, MARKUP)
    (path := tmp_path / "run.html").write_bytes(downloaded(page, page.get_by_role("link", name="HTML")))

    for shown in (page, visit(path.as_uri())):
        for kind in ("input", "observation", "answer"):
            expect(shown.locator(f".react .{kind}")).to_contain_text(MARKUP)
        expect(shown.locator(".react .answer em")).to_have_text("really")
        expect(shown.locator("main img, #smuggled, .sides a:not([href^=http])")).to_have_count(0)


def test_a_question_can_be_asked_and_approved_by_keyboard_alone(server, serve, visit):
    server.otherwise = one_round("calculate", {"expression": "6 * 7"})
    page = visit(serve().origin)

    def tab_to(target, key="Tab"):
        expect(target).to_be_visible()
        for _ in range(30):
            page.keyboard.press(key)
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("the keyboard never reached it")

    tab_to(page.get_by_label("Pause before each call"))
    page.keyboard.press("Space")
    tab_to(page.get_by_label("Ask a question"), "Shift+Tab")
    page.keyboard.type("6 × 7?\n")
    expect(page.locator(".approval")).to_be_focused()
    tab_to(page.get_by_role("button", name="Run it"))
    page.keyboard.press("Enter")
    finished(page)
    tab_to(page.locator(".figure.traced"))
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("42")


@pytest.mark.parametrize(("scheme", "locale", "width"), [("light", "zh-CN", 1920), ("dark", "en-US", 360)])
def test_no_view_has_a_serious_axe_finding_or_overflows(server, services, serve, visit, scheme, locale, width):
    axe = PROJECT / ".ci" / "page" / "node_modules" / "axe-core" / "axe.min.js"
    if not axe.is_file():
        pytest.skip("axe-core is absent; run npm install in .ci/page")
    wanted = [("get_weather", {"city": "York"}), ("calculate", {"expression": "1/0"}), ("pay", {"to": "x" * 200})]

    def reply(body):
        first = "tools" in body and body["messages"][-1]["role"] == "user"
        return calls(*wanted) if first else "It is 27.4°C, not 12°C.\n\n| a | b |\n|-|-|\n| `c` | d |"

    server.otherwise = reply
    pay = tool(lambda to: "Paid.", name="pay", description="Pay.", needs_approval=True)
    site = serve(more_tools=[pay], hosting=ClassConfig(teacher_secret=TEACHER))
    page = visit(site.origin, color_scheme=scheme, locale=locale, viewport={"width": width, "height": 900})

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        page.evaluate(axe.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({preload: false})")["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        assert serious == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    check(".join")
    page.goto(f"{site.origin}/#join={TEACHER}")
    ask(page, wait=False)
    check(".approval")
    page.locator(".approval .primary").click()
    check(".turn-foot button")
    for view, ready in {"tools": ".tool-card", "history": ".runs", "class": ".join-code"}.items():
        page.locator(f"nav a[href='#{view}']").click()
        check(ready)


def test_the_newest_step_stays_in_sight(server, serve, visit):
    def reply(body):
        turns = len(body["messages"])
        return calls(("calculate", {"expression": f"{turns} + 1"})) if body.get("tools") and turns < 12 else "Done."

    server.otherwise = reply
    page = visit(serve().origin, viewport={"width": 1280, "height": 600})
    ask(page)
    expect(page.locator(".side.react .step.answer")).to_be_in_viewport()
