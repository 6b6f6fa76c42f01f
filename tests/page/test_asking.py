"""The first screen, in a real browser."""

import threading

import pytest
from playwright.sync_api import expect
from support.browser import ask, finished, press
from support.model_server import DROP, calls, chunk, ending, fails, one_round, raw

from toolglass import Model
from toolglass.models.embedded.engine import Status

PRODUCT = ("calculate", {"expression": "12345 * 6789"})


def test_the_bare_model_guesses_and_react_calculates(server, serve, visit):
    server.otherwise = one_round(*PRODUCT, bare="结果是 83,810,105。", answer="结果是 83810205。")
    page = visit(serve().origin, locale="zh-CN")
    expect(page.locator(".tool-names")).to_have_text("工具：数学计算、查询天气、汇率换算、获取时间")
    expect(page.locator(".examples li").last).to_contain_text("无需工具")
    press(page, "请计算 12345 × 6789 等于多少？ 需要工具")
    press(page, "运行演示")
    finished(page)

    left, right = page.locator(".side.plain"), page.locator(".side.react")
    expect(left).to_contain_text("没有循环")
    expect(left.locator(".answer")).to_contain_text("83,810,105")
    expect(right.locator(".summary")).to_contain_text("1 次工具调用 · 2 轮推理")
    expect(right.locator(".step-head strong")).to_have_text(["问题", "思考", "行动", "观察", "思考", "回答"])
    expect(right.locator(".thought").first).to_contain_text("由 toolglass 生成")
    expect(right.locator(".action")).to_contain_text("数学计算")
    expect(page.locator(".pair.differ strong")).to_have_text(["83,810,105", "83810205"])


def test_text_streams_and_stop_really_cancels(server, serve, visit):
    server.script(raw(chunk(content="Let me th"), threading.Event()))
    page = visit(serve().origin)
    page.get_by_label("ReAct only").check()
    ask(page, wait=False)
    expect(page.locator(".draft")).to_contain_text("Let me th")
    expect(page.locator(".side")).to_have_count(1)
    press(page, "Stop")

    expect(page.locator(".stopped")).to_have_text("Stopped")
    assert server.hung_up.wait(20)


def test_a_retry_withdraws_its_text(server, serve, visit):
    drop = threading.Event()
    server.script(raw(chunk(content="Half an ans"), drop, DROP), "The whole answer.")
    page = visit(serve().origin)
    page.get_by_label("ReAct only").check()
    ask(page, wait=False)
    expect(page.locator(".draft")).to_contain_text("Half an")
    drop.set()
    finished(page)

    expect(page.locator(".retry")).to_contain_text("Retried")
    expect(page.locator(".side")).not_to_contain_text("Half an")


def test_an_empty_question_says_what_to_do(serve, visit):
    page = visit(serve().origin)
    ask(page, "  ", wait=False)
    expect(page.get_by_role("alert")).to_have_text("The question is empty. Type one first.")


def test_a_missing_key_opens_the_place_to_enter_it(serve, visit):
    page = visit(serve(Model("qwen-plus")).origin)
    expect(page.get_by_label("API key")).to_be_visible()
    ask(page)
    expect(page.locator(".react .problem")).to_contain_text("needs an API key")


def test_a_typed_key_goes_to_the_provider_and_is_shown_nowhere(server, serve, visit):
    key = "sk-typed-in-the-page-0123"
    server.otherwise = lambda body: fails(401, f"Incorrect API key {key}") if "tools" in body else "Fine."
    page = visit(serve().origin)
    page.locator(".model summary").click()
    page.get_by_label("API key").fill(key)
    page.get_by_label("Model").first.fill("another-model")
    page.get_by_label("Base URL").fill(server.url)
    ask(page)

    assert (server.headers[0]["Authorization"], server.requests[0]["model"]) == (f"Bearer {key}", "another-model")
    expect(page.locator(".react .problem")).to_contain_text("key")
    expect(page.locator(".plain .answer")).to_contain_text("Fine.")
    assert key not in page.locator("body").inner_text() + page.evaluate("JSON.stringify(localStorage)")


def test_the_embedded_models_progress_is_shown(serve, visit):
    model = Model("local")
    model.engine.status = Status("downloading", "Tiny", 250_000_000, 1_000_000_000)
    page = visit(serve(model).origin)
    expect(page.locator(".loading")).to_contain_text("Downloading Tiny (first time only) 250 / 1000 MB")
    model.engine.status = Status("failed", detail="Set HF_ENDPOINT.")
    expect(page.locator(".loading .problem")).to_have_text("Set HF_ENDPOINT.")


def test_a_follow_up_continues_each_sides_own_conversation(server, serve, visit):
    server.otherwise = one_round(*PRODUCT, bare="Many.")
    page = visit(serve().origin)
    ask(page)
    page.get_by_label("Ask a follow-up").fill("Is it even?")
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(2)
    finished(page)

    bare = [request for request in server.requests if "tools" not in request][-1]
    assert [message["content"] for message in bare["messages"]] == ["12345 × 6789?", "Many.", "Is it even?"]
    assert [m["role"] for m in server.requests[-1]["messages"]].count("tool") == 2
    page.reload()
    expect(page.locator(".turn")).to_have_count(2)


@pytest.mark.parametrize("how", ["reload", "drop"])
def test_a_running_question_is_rejoined(server, serve, visit, how):
    go_on = threading.Event()
    server.script(calls(PRODUCT), raw(chunk(content="It is "), go_on, chunk(content="large."), *ending()))
    site = serve()
    page = visit(site.origin)
    page.get_by_label("ReAct only").check()
    ask(page, wait=False)
    expect(page.locator(".draft")).to_contain_text("It is")
    if how == "reload":
        page.reload()
    else:
        with page.expect_request("**/events?react=*"):
            site.drop_connections()
    expect(page.locator(".draft .text")).to_have_text("It is")
    go_on.set()
    finished(page)

    expect(page.locator(".answer .prose")).to_have_text("It is large.")
    expect(page.locator(".observation")).to_have_count(1)
    assert len(server.requests) == 2


def test_enter_during_chinese_input_does_not_submit(server, serve, visit):
    server.otherwise = "好。"
    page = visit(serve().origin)
    page.locator(".composer textarea").focus()
    keys = page.context.new_cdp_session(page)
    keys.send("Input.imeSetComposition", {"text": "shenzhen", "selectionStart": 8, "selectionEnd": 8})
    keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keys.send("Input.insertText", {"text": "深圳"})
    page.keyboard.press("Enter")
    finished(page)

    assert {request["messages"][-1]["content"] for request in server.requests} == {"深圳"}


def test_the_language_switch_is_remembered(serve, visit):
    page = visit(serve().origin)
    press(page, "中文")
    expect(page.get_by_role("button", name="运行演示")).to_be_visible()
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
