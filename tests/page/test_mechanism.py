"""Taking a run apart: figures, requests, step mode, artifacts and the tools view."""

import base64

import pytest
from playwright.sync_api import expect
from support.browser import ask, downloaded, finished, press
from support.model_server import calls, one_round

from toolglass import Artifact, Result, tool

PRODUCT = ("calculate", {"expression": "12345 * 6789"})
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def react_only(page, *, step=False):
    page.get_by_label("ReAct only").check()
    page.get_by_label("Pause before each call").set_checked(step)
    return page


def test_each_figure_shows_where_it_came_from(server, serve, visit):
    server.script(calls(PRODUCT, ("calculate", {"expression": "100 * 7.2"})), "**83,810,205**, or 720, or maybe 55.")
    page = react_only(visit(serve().origin))
    ask(page, "12345 × 6789, and 100 dollars?")
    page.locator(".figure.traced").click()

    expect(page.locator(".observation mark")).to_have_text("83810205")
    expect(page.locator(".observation").first).to_be_focused()
    expect(page.locator(".legend .assumed")).to_contain_text("720 assumes 7.2")
    expect(page.locator(".legend .untraced")).to_have_text("Not traced: 55")


def test_requests_replies_http_repairs_and_the_timeline(server, services, serve, visit):
    key = "sk-the-servers-own-0123456789"
    rate = ("get_exchange_rate", {"from_currency": "USD", "to_currency": "CNY", "amount": "100"})
    server.script(calls(rate, ("get_weather", {"city": "York"})), "Done.")
    page = react_only(visit(serve(server.model(api_key=key)).origin))
    ask(page)
    for summary in ("Request and reply", "The whole request", "Timeline", "1 HTTP request"):
        page.get_by_text(summary).last.click()

    expect(page.locator(".messages li")).to_have_count(5)
    expect(page.locator(".messages .gained > .tag:first-child")).to_have_text(["assistant", "tool", "tool"])
    expect(page.locator(".wire").last).to_contain_text('"content": "Done."')
    expect(page.locator(".exchange")).to_contain_text(f"GET {services.origin}/v2/rate/USD/CNY")
    expect(page.locator(".repair")).to_contain_text("amount")
    expect(page.get_by_role("link", name="Open-Meteo")).to_have_attribute("href", "https://open-meteo.com/")
    expect(page.locator(".timeline li")).to_have_count(4)
    assert key not in page.content()


def test_step_mode_runs_edits_and_refuses(server, serve, visit):
    server.script(calls(*[("calculate", {"expression": f"{n} + {n}"}) for n in (1, 2, 3)]), "Done.")
    page = react_only(visit(serve().origin), step=True)
    ask(page, wait=False)
    press(page, "Run it")
    expect(page.locator(".approval")).to_contain_text("2 + 2")
    press(page, "Edit")
    page.get_by_label("Arguments, as JSON").fill("20 + 20")
    press(page, "Run it")
    expect(page.locator(".approval .problem")).to_contain_text("JSON object")
    page.get_by_label("Arguments, as JSON").fill('{"expression": "20 + 20"}')
    press(page, "Run it")
    expect(page.locator(".approval")).to_contain_text("3 + 3")
    press(page, "Refuse")
    finished(page)

    first, second, third = (message["content"] for message in server.requests[-1]["messages"][-3:])
    assert (first, "20 + 20 = 40" in second, "refused" in third) == ("1 + 1 = 2", True, True)
    expect(page.locator(".action").nth(1)).to_contain_text("20 + 20")


@pytest.mark.parametrize("step", [False, True])
def test_an_approval_is_asked_once_and_keeps_long_ids(server, serve, visit, step):
    paid = []
    pay = tool(lambda id: paid.append(id), name="pay", description="Pay.", needs_approval=True)
    server.script(calls(("pay", {"id": 440301199003071234})), "Paid.")
    page = react_only(visit(serve(more_tools=[pay]).origin), step=step)
    ask(page, wait=False)
    expect(page.locator(".approval dd")).to_have_text("440301199003071234")
    assert paid == []
    press(page, "Edit")
    press(page, "Run it")
    finished(page)

    assert paid == [440301199003071234]


def test_artifacts_display_and_download(server, serve, visit):
    made = [
        Artifact("table", "sales", columns=["品名", "n"], rows=[["=1+1", -5], ['a"b', None]]),
        Artifact("image", "dot.png", "image/png", PIXEL),
        Artifact("file", "page.html", "text/html", b"<script>alert(1)</script>"),
    ]
    server.script(calls(("report", {})), "Here.")
    report = tool(lambda: Result("Made.", made), name="report", description="Report.")
    page = react_only(visit(serve(more_tools=[report]).origin))
    ask(page)

    expect(page.locator(".artifact td").first).to_have_text("=1+1")
    expect(page.get_by_alt_text("dot.png")).to_have_js_property("naturalWidth", 1)
    table, image, file = (downloaded(page, link) for link in page.get_by_role("button", name="Download").all())
    assert table.decode("utf-8-sig").splitlines() == ['"品名","n"', '"\'=1+1","-5"', '"a""b",""']
    assert (image, file) == (PIXEL, made[2].data)


def test_tools_can_be_switched_off_and_reworded_for_one_browser(server, serve, visit):
    server.otherwise = "Fine."
    site = serve()
    page = visit(site.origin + "/#tools")
    page.locator("[data-tool=get_weather]").get_by_label("On", exact=True).uncheck()
    card = page.locator("[data-tool=calculate]")
    card.get_by_label("Description").fill("Tells jokes.")
    card.get_by_text("Definition").click()
    expect(card.locator(".code")).to_contain_text('"description": "Tells jokes."')
    page.get_by_role("link", name="Ask").click()
    ask(react_only(page))
    ask(react_only(visit(site.origin)))

    mine, theirs = ({t["function"]["name"]: t["function"]["description"] for t in r["tools"]} for r in server.requests)
    assert (mine["calculate"], "get_weather" in mine) == ("Tells jokes.", False)
    assert theirs["calculate"] != "Tells jokes."
    assert "get_weather" in theirs


TOOLS_FILE = '''
from typing import Literal
from toolglass import tool

@tool(examples=["How much is in stock?"])
def stock(sku: str, sizes: list[int], site: Literal["sz", "bj"] = "sz", exact: bool = False, limit: int = 5) -> str:
    """{description}"""
    return repr((sku, sizes, site, exact, limit))
'''


def test_a_tools_file_is_run_from_a_form_and_reloaded_on_save(serve, visit, tmp_path):
    path = tmp_path / "我的工具.py"
    path.write_text(TOOLS_FILE.format(description="Count."), encoding="utf-8")
    page = visit(serve(tool_sources=(str(path),)).origin)
    expect(page.locator(".examples")).to_contain_text("How much is in stock?")
    page.get_by_role("link", name="Tools", exact=True).click()
    card = page.locator("[data-tool=stock]")
    card.get_by_text("Run it yourself").click()
    card.get_by_label("sku").fill("007")
    card.get_by_label("sizes").fill("[1, 2]")
    card.get_by_label("site").select_option(label="bj")
    card.get_by_label("exact").select_option(label="true")
    press(page, "Run this tool")
    expect(card.locator(".observation")).to_contain_text("('007', [1, 2], 'bj', True, 5)")

    path.write_text("import toolglass\nimport no_such_module\n", encoding="utf-8")
    expect(page.get_by_role("alert")).to_contain_text("line 2: ModuleNotFoundError")
    expect(card).to_be_visible()
    path.write_text(TOOLS_FILE.format(description="数一数。"), encoding="gbk")
    expect(card.get_by_label("Description")).to_have_value("数一数。")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_skills_are_listed_and_their_activation_is_marked(server, serve, visit, tmp_path):
    (folder := tmp_path / "haiku").mkdir()
    (folder / "SKILL.md").write_text("---\nname: haiku\ndescription: Writes haiku.\n---\nCount syllables.\n")
    server.otherwise = one_round("activate_skill", {"name": "haiku"}, answer="Done.")
    page = react_only(visit(serve(skills=(str(folder),)).origin))
    ask(page)
    expect(page.locator(".step.skill")).to_contain_text("Skill: haiku")
    page.get_by_role("link", name="Tools", exact=True).click()
    expect(page.get_by_text("Writes haiku.")).to_be_visible()
