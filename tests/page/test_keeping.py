"""History, export, import and replay."""

from playwright.sync_api import expect
from support.browser import ask, downloaded, press
from support.model_server import calls, one_round

from toolglass import Agent, Run
from toolglass.builtin import calculate
from toolglass.core.events import Started, StepAdded
from toolglass.core.steps import Input
from toolglass.runs import RunStore

PRODUCT = ("calculate", {"expression": "12345 * 6789"})


def test_history_is_searched_opened_and_deleted(server, serve, visit):
    server.otherwise = one_round(*PRODUCT)
    page = visit(serve().origin)
    ask(page, "深圳的乘法题")
    ask(page, "Another question")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".runs a")).to_have_text(["Another question", "深圳的乘法题"])
    page.get_by_role("searchbox").fill("乘法")
    expect(page.locator(".runs a")).to_have_count(1)
    page.locator(".runs a").click()
    expect(page.locator(".react .input")).to_contain_text("深圳的乘法题")
    expect(page.locator(".banner")).to_contain_text("Saved run")

    page.get_by_role("link", name="History").click()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.locator(".runs a")).to_have_count(1)
    page.reload()
    expect(page.locator(".runs a")).to_have_text(["Another question"])


def test_a_run_that_never_ended_shows_as_interrupted(serve, visit):
    with RunStore() as store:
        store.record(Started("Cut short?", "react", "m", "en", 1.0, run_id="r"), "e")
        store.record(StepAdded(Input(round=0, text="Cut short?"), run_id="r", seq=1), "e")
    page = visit(serve().origin + "/#history")
    expect(page.locator(".runs li")).to_contain_text("Interrupted")
    page.locator(".runs a").click()
    expect(page.locator(".stopped")).to_have_text("Interrupted")


def test_an_export_is_imported_elsewhere_and_replayed_without_a_model(server, serve, visit, monkeypatch, tmp_path):
    server.otherwise = one_round(*PRODUCT)
    page = visit(serve().origin)
    ask(page)
    exported = downloaded(page, page.get_by_role("link", name="JSON"))
    assert b"83810205" in downloaded(page, page.get_by_role("link", name="Markdown"))
    assert b"calculate" in downloaded(page, page.get_by_role("link", name="Test case"))
    asked = len(server.requests)

    monkeypatch.setenv("TOOLGLASS_HOME", str(tmp_path))
    page = visit(serve().origin + "/#history")
    page.locator("[type=file]").set_input_files({"name": "x.json", "mimeType": "text/plain", "buffer": b"{}"})
    expect(page.get_by_role("alert")).to_be_visible()
    page.locator("[type=file]").set_input_files({"name": "x.json", "mimeType": "text/plain", "buffer": exported})
    expect(page.locator(".banner")).to_contain_text("Imported")
    press(page, "Step by step")
    expect(page.locator(".replaying")).to_contain_text("Replay of a saved run")
    for shown in range(1, 8):
        expect(page.locator(".step")).to_have_count(shown)
        page.keyboard.press("Enter")
    expect(page.locator(".react .answer .figure.traced")).to_have_text("83810205")
    press(page, "Replay")
    expect(page.get_by_role("button", name="Again")).to_be_visible()
    expect(page.locator(".step")).to_have_count(8)
    assert len(server.requests) == asked


def test_the_html_export_stands_alone(server, serve, visit, tmp_path):
    server.otherwise = one_round(*PRODUCT)
    site = serve()
    page = visit(site.origin)
    ask(page)
    drawn = page.locator(".sides").inner_text()
    (path := tmp_path / "run.html").write_bytes(downloaded(page, page.get_by_role("link", name="HTML")))
    page.close()
    site.close()

    page = visit(path.as_uri())
    expect(page.locator(".sides")).to_have_text(drawn, use_inner_text=True)
    page.get_by_text("Request and reply").last.click()
    expect(page.locator(".gained")).to_have_count(2)
    press(page, "Step by step")
    expect(page.locator(".step")).to_have_count(1)


def test_a_long_history_loads_a_page_at_a_time_and_a_long_run_opens(server, serve, visit):
    server.script(*(calls(("calculate", {"expression": f"{n} + 1"})) for n in range(49)), "Done.")
    with RunStore() as store:
        for n in range(120):
            store.save(Run(id=f"r{n}", question=f"Question {n}", mode="react", model="m", lang="en", started_at=n))
        store.save(Agent(server.model(), [calculate], max_rounds=50).run("Count up"))
    page = visit(serve().origin + "/#history")
    expect(page.locator(".runs li")).to_have_count(50)
    press(page, "Show more")
    expect(page.locator(".runs li")).to_have_count(100)
    page.get_by_role("link", name="Count up").click()
    expect(page.locator(".round")).to_have_count(50)
    page.get_by_text("Request and reply").last.click()
    expect(page.locator(".messages li")).to_have_count(100)
