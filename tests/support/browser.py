"""Headless Chromium, kept from every network but loopback."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

INSECURE_HOST = "classroom.test"
"""Resolves to loopback, but is no secure context to the browser, just like a teacher's LAN address."""
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    names = [os.environ.get("TOOLGLASS_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome", "msedge"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on the PATH; install it or set TOOLGLASS_TEST_BROWSER")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        yield browser
        browser.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def ask(page, question="12345 × 6789?", *, wait=True):
    page.locator(".composer textarea").fill(question)
    with page.expect_response("**/api/runs"):
        page.locator(".composer .question button").click()
    if wait:
        finished(page)


def finished(page):
    expect(page.locator(".follow-up")).to_be_visible()
    expect(page.locator(".turn").last.locator(".turn-foot button").first).to_be_visible()


def downloaded(page, click):
    with page.expect_download() as waiting:
        click.click()
    return waiting.value.path().read_bytes()
