"""Wikipedia: the search and the articles' openings, in one request."""

from urllib.parse import quote

import msgspec

from toolglass.builtin.search_kit.hits import Hit, require_success
from toolglass.core.errors import ToolError
from toolglass.core.fetch import fetch
from toolglass.core.language import say
from toolglass.core.settings import setting


class _Page(msgspec.Struct):
    title: str
    fullurl: str
    index: int = 0
    extract: str = ""


class _Query(msgspec.Struct):
    pages: list[_Page] = []


class _Problem(msgspec.Struct):
    code: str = ""
    info: str = ""


class _Reply(msgspec.Struct):
    batchcomplete: bool | str = False
    query: _Query | None = None
    error: _Problem | None = None


def _user_agent() -> str:
    from importlib.metadata import version

    import aiohttp

    # Wikimedia allows far more requests to a client that names its operator.
    contact = quote(setting("CONTACT"), safe="@:/;+~?=&# ")
    return f"toolglass/{version('toolglass')} {f'({contact}) ' if contact else ''}aiohttp/{aiohttp.__version__}"


async def ask_wikipedia(query: str, language: str, count: int) -> list[Hit]:
    origin = setting("WIKIPEDIA_URL", "https://{lang}.wikipedia.org").replace("{lang}", language).rstrip("/")
    params = {"action": "query", "format": "json", "formatversion": 2}
    params |= {"generator": "search", "gsrsearch": query, "gsrlimit": count}
    params |= {"prop": "extracts|info", "inprop": "url", "exintro": 1, "explaintext": 1, "exlimit": count}
    if language == "zh":
        params["variant"] = "zh-cn"  # articles mix both scripts
    response = await fetch(f"{origin}/w/api.php", params, headers={"User-Agent": _user_agent()})
    throttled = say(
        "Too many requests. Wait a minute; setting TOOLGLASS_CONTACT to your email address raises the limit.",
        "请求过于频繁，请稍等一分钟；把 TOOLGLASS_CONTACT 设为你的邮箱可以提高限额。",
    )
    require_success(response, {429: throttled})
    reply = response.json(_Reply)
    if reply.error:
        raise ToolError(f"{reply.error.code}: {reply.error.info}"[:300])
    if reply.query is None and reply.batchcomplete is False:
        raise ToolError(say("The reply is not a search result.", "返回的内容不是搜索结果。"))
    pages = sorted(reply.query.pages if reply.query else [], key=lambda page: page.index)
    return [Hit(page.title, page.fullurl, page.extract) for page in pages]
