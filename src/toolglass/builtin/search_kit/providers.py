"""The web search services, and which of them the settings choose."""

import os
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

import msgspec

from toolglass.builtin.search_kit.hits import Hit, require_success
from toolglass.core.errors import ConfigError, ToolError, require_extra
from toolglass.core.fetch import Response, fetch
from toolglass.core.http import proxy_for
from toolglass.core.language import has_chinese, say
from toolglass.core.secrets import Secret
from toolglass.core.settings import setting
from toolglass.core.threads import in_thread

Period = Literal["day", "week", "month", "year"]
_SECONDS = 15.0
_DDGS_SECONDS = 4
_DDGS_RESULTS = 50  # for this many, ddgs asks its engines together, so unreachable ones cost one wait in all


class Provider(NamedTuple):
    title: str
    variable: str
    """The environment variable that turns it on."""
    ask: Callable[[str, int, Period | None], Awaitable[list[Hit]]]


class _Found(msgspec.Struct):
    title: str | None = None
    url: str | None = None
    content: str | None = None


class _Results(msgspec.Struct):
    results: list[_Found]
    unresponsive_engines: list[list[Any]] = []

    @property
    def hits(self) -> list[Hit]:
        return [Hit(found.title, found.url, found.content) for found in self.results]


async def _searxng(query: str, _count: int, within: Period | None) -> list[Hit]:
    url = setting("SEARXNG_URL").rstrip("/").removesuffix("/search") + "/search"
    params = {"q": query, "format": "json"} | ({"time_range": within} if within else {})
    response = await fetch(url, params, timeout=_SECONDS)
    json_is_off = say(
        "Add json to search.formats in the instance's settings.yml.",
        "请在该实例 settings.yml 的 search.formats 中加入 json。",
    )
    require_success(response, {403: json_is_off})
    reply = response.json(_Results)
    if reply.unresponsive_engines and not any(hit.url for hit in reply.hits):
        silent = "; ".join(": ".join(map(str, engine)) for engine in reply.unresponsive_engines)[:300]
        raise ToolError(say(f"Its engines did not answer ({silent}).", f"它的搜索引擎没有响应（{silent}）。"))
    return reply.hits


async def _post_with_key(url: str, body: dict[str, Any], variable: str) -> Response:
    key = Secret(os.environ.get(variable, "").strip())
    check = say(f"Check {variable} and the account's balance.", f"请检查 {variable} 和账户余额。")
    if not (key.value.isascii() and key.value.isprintable()):
        raise ToolError(say(f"{variable} holds characters that no key has.", f"{variable} 含有密钥中不应出现的字符。"))
    response = await fetch(url, json=body, headers={"Authorization": f"Bearer {key.value}"}, timeout=_SECONDS)
    require_success(response, dict.fromkeys([401, 403, 432, 433], check))
    return response


async def _tavily(query: str, count: int, within: Period | None) -> list[Hit]:
    url = setting("TAVILY_URL", "https://api.tavily.com").rstrip("/") + "/search"
    body = {"query": query, "max_results": count} | ({"time_range": within} if within else {})
    return (await _post_with_key(url, body, "TAVILY_API_KEY")).json(_Results).hits


class _BochaPage(msgspec.Struct, rename="camel"):
    name: str | None = None
    url: str | None = None
    snippet: str | None = None
    summary: str | None = None
    date_published: str | None = None


class _BochaPages(msgspec.Struct):
    value: list[_BochaPage] | None = None


class _BochaData(msgspec.Struct, rename="camel"):
    web_pages: _BochaPages | None = None


class _BochaReply(msgspec.Struct):
    code: int | str = 200
    msg: str | None = None
    data: _BochaData | None = None


async def _bocha(query: str, count: int, within: Period | None) -> list[Hit]:
    url = setting("BOCHA_URL", "https://api.bochaai.com").rstrip("/") + "/v1/web-search"
    freshness = f"one{within.title()}" if within else "noLimit"
    body = {"query": query, "count": count, "summary": True, "freshness": freshness}
    reply = (await _post_with_key(url, body, "BOCHA_API_KEY")).json(_BochaReply)
    if str(reply.code) != "200" or reply.data is None:
        raise ToolError(f"{reply.code}: {reply.msg or say('no data in the reply', '返回的内容没有数据')}"[:300])
    pages = reply.data.web_pages.value or [] if reply.data.web_pages else []
    return [Hit(page.name, page.url, page.summary or page.snippet, page.date_published) for page in pages]


def _scrape(query: str, within: Period | None) -> list[Hit]:
    try:
        require_extra("search", "ddgs")
    except ConfigError as error:
        raise ToolError(str(error)) from None
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    client = DDGS(proxy=proxy_for("https://duckduckgo.com/"), timeout=_DDGS_SECONDS)
    region = "cn-zh" if has_chinese(query) else "us-en"
    try:
        found = client.text(query, region=region, max_results=_DDGS_RESULTS, timelimit=within[0] if within else None)
    except DDGSException as error:
        # ddgs says "No results found." also when every engine turned it away, so that proves nothing.
        if str(error).startswith("No results"):
            raise ToolError(
                say(
                    "No engine gave results. They may have refused the request, so matches may still exist.",
                    "各引擎都没有给出结果。请求可能被拒绝，因此不能断定没有相关内容。",
                )
            ) from None
        raise ToolError(str(error)[:300]) from None
    return [Hit(item.get("title"), item.get("href"), item.get("body")) for item in found]


async def _ddgs(query: str, _count: int, within: Period | None) -> list[Hit]:
    return await in_thread(lambda: _scrape(query, within))


PROVIDERS = {
    "searxng": Provider("SearXNG", "TOOLGLASS_SEARXNG_URL", _searxng),
    "tavily": Provider("Tavily", "TAVILY_API_KEY", _tavily),
    "bocha": Provider("Bocha", "BOCHA_API_KEY", _bocha),
    "ddgs": Provider("ddgs", "", _ddgs),
}


def _is_ready(provider: Provider) -> bool:
    return not provider.variable or bool(os.environ.get(provider.variable, "").strip())


def choose_provider(name: str | None) -> Provider:
    """The one named, else the first that is configured."""
    name = (name or setting("SEARCH_PROVIDER")).lower()
    if not name:
        return next(filter(_is_ready, PROVIDERS.values()))
    if name not in PROVIDERS:
        names = ", ".join(PROVIDERS)
        raise ConfigError(
            say(
                f"There is no search provider {name!r}. Choose from: {names}.",
                f"没有搜索服务 {name!r}。可选：{names}。",
            )
        )
    provider = PROVIDERS[name]
    if not _is_ready(provider):
        raise ConfigError(
            say(
                f"To search with {provider.title}, set {provider.variable}.",
                f"要用 {provider.title} 搜索，请设置 {provider.variable}。",
            )
        )
    return provider


def alternatives_to(failed: Provider) -> str:
    """The other services, each with the setting that would choose it."""
    return ", ".join(
        f"{other.title} ({f'TOOLGLASS_SEARCH_PROVIDER={name}' if _is_ready(other) else other.variable})"
        for name, other in PROVIDERS.items()
        if other is not failed
    )
