"""Every connection here goes to a loopback server that the test started."""

import asyncio
import gzip
import io
import re

import pytest
from aiohttp import web as http
from support.loopback import Loopback, closed_port
from support.model_server import calls

from toolglass import Agent, ToolError
from toolglass.builtin import web
from toolglass.tools.context import Context

PROSE = "Tea came to Europe by sea in the seventeenth century, and the trade changed both ends of the route. " * 4
ARTICLE = f"""<!doctype html><html><head><title>Tea &amp; trade</title><script>tracker()</script></head><body>
<nav><a href="/">Home</a> <a href="../about">About</a> <a href="javascript:go()">Menu</a></nav>
<article><h1>Tea</h1><p>{PROSE} See <a href="ships.html">the ships</a>.</p>
<table><tr><th>Year</th><th>Tons</th></tr><tr><td>1700</td><td>45</td></tr></table></article></body></html>"""


class Site(Loopback):
    def __init__(self):
        self.pages, self.seen = {}, []
        app = http.Application()
        app.router.add_get("/{path:.*}", self._answer)
        super().__init__(app)

    def put(self, path, body="", kind="text/html", status=200, **headers):
        self.pages[path] = body.encode() if isinstance(body, str) else body, status, {"Content-Type": kind, **headers}
        return self.origin + path

    async def _answer(self, request):
        self.seen.append(request)
        if request.path == "/silent":
            await asyncio.Event().wait()
        body, status, headers = self.pages.get(request.path, (b"", 404, {}))
        return http.Response(body=body, status=status, headers=headers)


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def read(site):
    (tool,), context = web(allow=[site.origin]), Context(None)

    async def text(url, page=1):
        return (await tool(url, context, page)).text

    return text


async def test_an_article_with_its_table_and_links(site, read):
    text = await read(site.put("/history/tea/", ARTICLE))

    assert text.startswith(f"Tea & trade\n{site.origin}/history/tea/\n\n# Tea")
    assert text.count(f"[the ships]({site.origin}/history/tea/ships.html)") == 1
    assert f"[About]({site.origin}/history/about)" in text
    assert "| 1700 | 45 |" in text
    assert "tracker" not in text and "javascript" not in text


@pytest.mark.parametrize(
    ("encoding", "kind", "meta"),
    [
        ("gbk", "text/html; charset=gb2312", ""),
        ("gbk", "text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">'),
        ("gbk", "text/html", ""),
        ("utf-8-sig", "text/html; charset=nonsense", ""),
        ("utf-8-sig", "text/html; charset=gbk", ""),
        ("utf-8", "text/html; charset=punycode", ""),
        ("utf-8", "text/html; charset=utf-8", '<meta charset="gbk">'),
        ("big5", "text/html", '<meta charset="big5">'),
        ("gbk", "text/plain", ""),
    ],
)
async def test_chinese_pages_as_they_are_served(site, read, encoding, kind, meta):
    words = "明天上午九點上課" if encoding == "big5" else "明天上午九点在镕园上课，请同学们准时到场。"
    body = f"<html><head>{meta}</head><body><p>{words}</p></body></html>".encode(encoding)
    assert words in await read(site.put("/", body, kind))


@pytest.mark.parametrize(
    ("body", "facts"),
    [
        (
            f"<main><h1>Kettle</h1><div><span>$</span><span>39.90</span></div><article><p>{PROSE}</p></article>"
            "<aside>Warranty 2 years</aside></main><footer>Phone 555 0100</footer>",
            ["Kettle", "$39.90", "Warranty 2 years", "Phone 555 0100", PROSE.strip()],
        ),
        ("<ul><li><a href='n1.htm'><h3>放假通知</h3></a><span>2026-01-05</span></li></ul>", ["/n1.htm)"]),
        ("<p>start</p>" + "<font><div>x" * 400 + "<p>The end</p>", ["The end"]),
        (f"<html><body><p>{PROSE}</p></body></html><p>Added afterwards</p>", ["Added afterwards"]),
        ('<meta http-equiv="Refresh" content="0; URL=\'main/index.htm\'">', ["/main/index.htm)"]),
        ("No markup &amp; little text", ["No markup & little text"]),
    ],
    ids=["shop", "list", "unclosed tags", "after the end", "forwarded", "bare"],
)
async def test_what_is_not_an_article_is_kept_too(site, read, body, facts):
    text = await read(site.put("/", body))
    assert [text.count(fact) for fact in facts] == [1] * len(facts)


async def test_a_long_article_with_wrapped_lines_is_not_repeated(site, read, monkeypatch):
    monkeypatch.setattr("toolglass.builtin.web_kit.markup._SEARCH_BUDGET", 0)
    paragraphs = "".join(f"<p>Paragraph {number} begins here\nand <em>ends</em> here.</p>" for number in range(100))
    assert (await read(site.put("/", f"<html><body><article>{paragraphs}</article>"))).count("Paragraph") == 100


async def test_a_long_header(site, read):
    assert (await read(site.put("/", "Words", **{"Content-Security-Policy": "x" * 20_000}))).endswith("Words")


async def test_a_long_text_comes_in_pages_from_one_download(site, read):
    url = site.put("/log", "".join(f"line {number}\n" for number in range(3000)), "text/plain")
    pages = [await read(url, page) for page in (1, 2, 3)]

    assert re.findall(r"line (\d+)", "".join(pages)) == [str(number) for number in range(3000)]
    assert "page=2" in pages[0] and len(site.seen) == 1
    with pytest.raises(ToolError, match="from 1 to 3"):
        await read(url, 4)


async def test_a_pdf_whatever_its_declared_type(site, read):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(data := io.BytesIO()) as document:
        for words in ("Opening words", "Closing words"):
            (figure := Figure()).text(0.1, 0.5, words)
            document.savefig(figure)
    url = site.put("/paper", data.getvalue(), "application/octet-stream")

    assert "[Page 1 of 2]\nOpening words" in await read(url)
    assert (await read(url, 2)).endswith("[Page 2 of 2]\nClosing words")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_loopback_is_refused_by_default(site, host):
    with pytest.raises(ToolError, match=r"private or local.*TOOLGLASS_WEB_ALLOW"):
        await web()["fetch_page"].ainvoke({"url": f"http://{host}:{site.port}/"})
    assert not site.seen


async def test_a_redirect_is_checked_like_the_first_address(site, read):
    with Site() as other:
        with pytest.raises(ToolError, match="private or local"):
            await read(site.put("/away", status=302, Location=other.put("/", "secret")))
        assert not other.seen


@pytest.fixture
def lookups(monkeypatch):
    asked = []

    async def look_up(host, _port):
        asked.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr("toolglass.builtin.web_kit.guard.look_up", look_up)
    return asked


async def test_the_connection_goes_to_the_address_that_was_checked(site, lookups, monkeypatch):
    monkeypatch.setattr("toolglass.builtin.web_kit.download.proxy_for", lambda _: None)
    monkeypatch.setenv("TOOLGLASS_WEB_ALLOW", "site.localhost")
    site.put("/", "here", "text/plain")
    await web()["fetch_page"].ainvoke({"url": f"http://site.localhost:{site.port}/"})
    assert lookups == ["site.localhost"] and site.seen[0].host == f"site.localhost:{site.port}"


async def test_a_proxy_is_given_the_checked_address(site, lookups, monkeypatch):
    monkeypatch.setattr("toolglass.builtin.web_kit.download.proxy_for", lambda _: site.origin)
    site.put("/x", "here", "text/plain")
    await web("site.localhost")["fetch_page"].ainvoke({"url": "http://site.localhost/x"})
    assert (site.seen[0].raw_path, site.seen[0].headers["Host"]) == ("http://127.0.0.1/x", "site.localhost")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"status": 302, "Location": "/"}, "redirects too many"),
        ({"status": 302, "Location": "file:///notes.txt"}, "not an http"),
        ({"body": b"\x89PNG", "kind": "image/png"}, "image/png"),
        ({"body": "<html><body><div id=app></div><script>go()</script></body></html>"}, "JavaScript"),
        ({"body": b"%PDF-1.7 cut"}, "damaged"),
        ({"body": "<p>x" * 200_001}, "elements"),
        ({"body": "<div>x" * 5000}, "nested too deeply"),
        ({"body": gzip.compress(bytes(21_000_000), 1), "Content-Encoding": "gzip"}, "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read(site, read, page, cause):
    with pytest.raises(ToolError, match=cause):
        await read(site.put("/", **page))


async def test_a_silent_server_and_an_absent_one(site, read, monkeypatch):
    with pytest.raises(ToolError, match="Cannot reach"):
        await web("127.0.0.1")["fetch_page"].ainvoke({"url": f"http://127.0.0.1:{closed_port()}"})
    monkeypatch.setattr("toolglass.builtin.web_kit.download.SECONDS", 0.1)
    with pytest.raises(ToolError, match="in time"):
        await read(f"{site.origin}/silent")


def test_each_hop_shows_on_the_observation(site, server):
    final = site.put("/new", '{"城市": "苏州"}', "application/json")
    server.script(calls(("fetch_page", {"url": site.put("/old", status=301, Location="new#top")})), "苏州")

    run = Agent(server.model(), tools=web(site.origin)).run("?")

    seen = next(step for step in run.steps if step.kind == "observation")
    assert [request.status for request in seen.http] == [301, 200]
    assert (seen.text, seen.links[0].url) == (f'{final}\n\n{{"城市": "苏州"}}', final)
