"""Search services are loopback stand-ins, and the ddgs client is replaced: nothing here leaves the computer."""

import pytest
from aiohttp import web
from ddgs.exceptions import DDGSException, TimeoutException
from support.loopback import Loopback, closed_port
from support.model_server import calls

from toolglass import Agent, ConfigError, ToolError
from toolglass.builtin import search
from toolglass.core.language import speaking

KEY = "tvly-0123456789abcdef"
PAGE = {"title": "Tu Youyou", "url": "https://example.org/tu", "content": "A  chemist.\nNobel 2015."}


class Service(Loopback):
    def __init__(self):
        self.reply, self.status, self.seen = {}, 200, []
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._answer)
        super().__init__(app)

    async def _answer(self, request):
        sent = await request.json() if request.method == "POST" else dict(request.query)
        self.seen.append((request.path, sent, request.headers))
        if isinstance(self.reply, str):
            return web.Response(text=self.reply, status=self.status)
        return web.json_response(self.reply, status=self.status)


@pytest.fixture(autouse=True)
def scraper(monkeypatch):
    class Client:
        outcome, asked = AssertionError("ddgs was not expected"), []

        def __init__(self, **_):
            pass

        def text(self, query, **options):
            self.asked.append((query, options))
            if isinstance(self.outcome, Exception):
                raise self.outcome
            return self.outcome

    monkeypatch.setattr("ddgs.DDGS", Client)
    return Client


@pytest.fixture
def service(monkeypatch):
    with Service() as running:
        for name in ("SEARXNG", "TAVILY", "BOCHA"):
            monkeypatch.setenv(f"TOOLGLASS_{name}_URL", running.origin)
        monkeypatch.setenv("TOOLGLASS_WIKIPEDIA_URL", running.origin + "/{lang}")
        monkeypatch.setenv("TAVILY_API_KEY", KEY)
        monkeypatch.setenv("BOCHA_API_KEY", KEY)
        yield running


def article(title, index):
    return {"title": title, "index": index, "extract": f"About {title}.", "fullurl": f"https://example.org/{index}"}


async def test_wikipedia_is_ranked_linked_and_asked_in_the_querys_language(service, monkeypatch):
    monkeypatch.setenv("TOOLGLASS_CONTACT", "teacher@example.org")
    service.reply = {"batchcomplete": True, "query": {"pages": [article("青蒿素", 2), article("屠呦呦", 1)]}}

    result = await search()["search_wikipedia"]("屠呦呦 & 诺贝尔奖")

    assert result.text.startswith("1. 屠呦呦\nhttps://example.org/1\nAbout 屠呦呦.\n\n2. 青蒿素")
    assert [link.title for link in result.links] == ["屠呦呦", "青蒿素"]
    path, sent, headers = service.seen[0]
    assert (path, sent["gsrsearch"], sent["variant"]) == ("/zh/w/api.php", "屠呦呦 & 诺贝尔奖", "zh-cn")
    assert "(teacher@example.org)" in headers["User-Agent"]


async def test_wikipedia_without_hits_says_so(service):
    service.reply = {"batchcomplete": True}
    assert "found nothing" in (await search()["search_wikipedia"]("qqq")).text
    assert service.seen[0][0] == "/en/w/api.php"


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (200, {"error": {"code": "search-busy", "info": "Too busy"}}, "Too busy"),
        (429, "<html>slow down</html>", "TOOLGLASS_CONTACT"),
        (200, "<html>Log in to the Wi-Fi</html>", "unexpected reply"),
        (200, {"status": "blocked"}, "not a search result"),
    ],
)
async def test_a_wikipedia_failure_is_a_failure(service, status, reply, cause):
    service.status, service.reply = status, reply
    with pytest.raises(ToolError, match=f"(?s){cause}.*search_web"):
        await search()["search_wikipedia"]("Tu Youyou")


BOCHA = {"code": 200, "data": {"webPages": {"value": [{"name": "Tu Youyou", "url": PAGE["url"]}]}}}
BOCHA["data"]["webPages"]["value"][0] |= {"snippet": PAGE["content"], "summary": None, "datePublished": None}


@pytest.mark.parametrize(
    ("provider", "reply", "path", "period"),
    [
        ("searxng", {"results": [{"title": "x", "url": None}, PAGE, PAGE]}, "/search", ("time_range", "week")),
        ("tavily", {"results": [{"url": "javascript:void(0)"}, PAGE]}, "/search", ("time_range", "week")),
        ("bocha", BOCHA, "/v1/web-search", ("freshness", "oneWeek")),
    ],
)
async def test_each_provider(service, provider, reply, path, period):
    service.reply = reply
    result = await search(provider)["search_web"]("Tu Youyou", within="week")

    assert result.text.startswith("1. Tu Youyou\nhttps://example.org/tu\nA chemist. Nobel 2015.\n\nSource: ")
    asked, sent, headers = service.seen[0]
    assert (asked, sent[period[0]]) == (path, period[1])
    assert headers.get("Authorization") == (None if provider == "searxng" else f"Bearer {KEY}")


@pytest.mark.parametrize(
    ("provider", "status", "reply", "cause"),
    [
        ("searxng", 403, "<html>", "search.formats"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["baidu", "CAPTCHA"]]}, "baidu: CAPTCHA"),
        ("searxng", 200, {}, "unexpected reply"),
        ("tavily", 401, {"detail": f"bad key {KEY}"}, "TAVILY_API_KEY"),
        ("tavily", 500, "", "HTTP 500"),
        ("bocha", 200, {"code": "403", "msg": "no balance"}, "no balance"),
        ("bocha", 200, {}, "no data"),
    ],
)
async def test_a_failure_is_never_nothing_found(service, provider, status, reply, cause):
    service.status, service.reply = status, reply
    with pytest.raises(ToolError, match=cause) as caught:
        await search(provider)["search_web"]("x")
    assert KEY not in str(caught.value)


async def test_a_true_absence_is_a_result(service):
    service.reply = {"results": []}
    with speaking("zh"):
        assert "没有找到" in (await search()["search_web"]("x")).text


async def test_an_unreachable_service_names_the_others(monkeypatch):
    monkeypatch.setenv("TOOLGLASS_SEARXNG_URL", f"http://127.0.0.1:{closed_port()}")
    with pytest.raises(ToolError, match=r"(?s)Cannot reach.*search_wikipedia.*TAVILY_API_KEY.*BOCHA_API_KEY.*ddgs"):
        await search()["search_web"]("x")


async def test_ddgs_serves_when_nothing_is_configured(scraper, monkeypatch):
    monkeypatch.delenv("TOOLGLASS_SEARXNG_URL", raising=False)
    scraper.outcome = [{"title": "新闻", "href": "https://example.org/n", "body": "摘要"}]

    assert "1. 新闻\nhttps://example.org/n\n摘要" in (await search()["search_web"]("航天", 3, "day")).text
    assert scraper.asked == [("航天", {"region": "cn-zh", "max_results": 50, "timelimit": "d"})]


@pytest.mark.parametrize(
    ("error", "cause"), [(DDGSException("No results found."), "may still exist"), (TimeoutException("late"), "late")]
)
async def test_ddgs_cannot_vouch_for_an_absence(scraper, error, cause):
    scraper.outcome = error
    with pytest.raises(ToolError, match=cause):
        await search("ddgs")["search_web"]("x")


@pytest.mark.parametrize("arguments", [{"query": " "}, {"query": "x" * 301}, {"query": "x", "count": 11}])
async def test_bad_input_sends_nothing(service, arguments):
    with pytest.raises(ToolError, match="1 to"):
        await search()["search_web"].ainvoke(arguments)
    assert not service.seen


@pytest.mark.parametrize(("provider", "advice"), [("tavily", "TAVILY_API_KEY"), ("bing", "searxng, tavily")])
def test_a_provider_that_cannot_be_used(provider, advice):
    with pytest.raises(ConfigError, match=advice):
        search(provider)


def test_the_request_shows_on_the_observation_without_its_key(service, server):
    service.reply = {"results": [PAGE], "echo": KEY}
    server.script(calls(("search_web", {"query": "Tu Youyou"})), "A chemist.")

    run = Agent(server.model(), tools=search("tavily")).run("Who?")

    (request,) = next(step for step in run.steps if step.kind == "observation").http
    assert (request.method, request.status) == ("POST", 200)
    assert KEY not in repr(run.steps)
