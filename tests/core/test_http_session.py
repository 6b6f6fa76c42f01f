"""The shared session and the choice of proxy."""

import asyncio
import threading

import pytest
from aiohttp import web
from support.loopback import Loopback
from support.model_server import Reply, chunk, ending, raw

from toolglass import Model
from toolglass.core import http


@pytest.fixture
def proxy_variables(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    http._proxy_for.cache_clear()
    yield monkeypatch.setenv
    http._proxy_for.cache_clear()


@pytest.mark.parametrize(
    ("url", "proxied"),
    [
        ("https://model.test/v1", True),
        ("https://inside.test/v1", False),
        ("https://localhost/v1", False),
        ("https://127.0.0.2/v1", False),
        ("https://[::1]:8000/v1", False),
    ],
)
def test_the_systems_proxy_applies_except_to_loopback(proxy_variables, url, proxied):
    proxy_variables("https_proxy", "proxy.test:8080")
    proxy_variables("no_proxy", "inside.test")
    assert http.proxy_for(url) == ("http://proxy.test:8080" if proxied else None)


async def test_more_than_a_hundred_requests_are_open_at_once(server):
    all_in = threading.Event()

    def reply(_):
        if len(server.requests) == 120:
            all_in.set()
        return raw(all_in, chunk(content="Hi"), *ending())

    server.otherwise, model = reply, server.model(timeout=10, max_retries=0)
    assert len(await asyncio.gather(*(model.ainvoke("?") for _ in range(120)))) == 120


def test_cookies_are_not_kept(server):
    server.otherwise = Reply([chunk("stop", content="Hi")], headers={"Set-Cookie": "visitor=1"})
    model = Model("m", base_url=server.url.replace("127.0.0.1", "localhost"))
    model.invoke("?"), model.invoke("?")
    assert "Cookie" not in server.headers[1]


def test_blocking_calls_reuse_one_connection():
    async def tell_port(request):
        await request.read()
        return web.Response(body=chunk("stop", content=str(request.transport.get_extra_info("peername")[1])))

    app = web.Application()
    app.router.add_post("/chat/completions", tell_port)
    with Loopback(app) as running:
        assert len({Model("m", base_url=running.origin).invoke("?").content for _ in range(3)}) == 1
