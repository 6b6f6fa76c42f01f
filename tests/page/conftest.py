import pytest
from playwright.sync_api import expect
from support.browser import chromium

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, serve):  # needs `serve` so that browsers close before servers do
    """Opens an address in a browser of its own. Any script error, or request to another origin, fails the test."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(context := browser.new_context(**{"locale": "en-US", **options}))
        page, origin = context.new_page(), "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda told: "Content Security" in told.text and faults.append(told.text))
        page.on("request", lambda sent: sent.url.startswith((origin, "data:", "blob:")) or faults.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
