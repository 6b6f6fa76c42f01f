"""Search Wikipedia and the web. A service that fails is never reported as having found nothing."""

import asyncio
from collections.abc import Awaitable
from typing import Literal

from toolglass.builtin.search_kit.hits import Hit, listed
from toolglass.builtin.search_kit.providers import Period, alternatives_to, choose_provider
from toolglass.builtin.search_kit.wikipedia import ask_wikipedia
from toolglass.core.errors import ToolError
from toolglass.core.language import has_chinese, say
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_MAX_QUERY = 300  # Wikipedia's own limit, and the lowest
_MAX_HITS = 10
_ARTICLES = 3
_DEADLINE_SECONDS = 16.0


def _checked(query: str) -> str:
    query = " ".join(query.split())
    if not 0 < len(query) <= _MAX_QUERY:
        raise ToolError(
            say(f"Give a query of 1 to {_MAX_QUERY} characters.", f"请提供 1 至 {_MAX_QUERY} 个字符的搜索词。")
        )
    return query


async def _answer_of(source: str, asking: Awaitable[list[Hit]], instead: str) -> list[Hit]:
    try:
        return await asyncio.wait_for(asking, _DEADLINE_SECONDS)
    except TimeoutError:
        why = say("It did not answer in time.", "响应超时。")
    except ToolError as error:
        why = str(error)
    raise ToolError(say(f"The search on {source} failed. {why}\n{instead}", f"{source} 搜索失败。{why}\n{instead}"))


@tool(
    read_only=True,
    label={"en": "Wikipedia", "zh": "查询维基百科"},
    reason={
        "en": "An encyclopedia gives facts that can be checked and cited.",
        "zh": "百科提供的事实可以核对，也可以注明出处。",
    },
    examples=["在维基百科上查一下屠呦呦的主要成就。", "What does Wikipedia say about the Antikythera mechanism?"],
)
async def search_wikipedia(query: str, language: Literal["zh", "en"] | None = None) -> Result:
    """Search Wikipedia (维基百科) and get the opening of the best articles.

    Args:
        query: A name or a few keywords.
        language: Default: that of the query.
    """
    query = _checked(query)
    asking = ask_wikipedia(query, language or ("zh" if has_chinese(query) else "en"), _ARTICLES)
    hits = await _answer_of("Wikipedia", asking, say("Try search_web instead.", "可改用 search_web。"))
    return listed(hits, _ARTICLES, query, "Wikipedia (CC BY-SA)")


def search(provider: str | None = None) -> Toolkit:
    """Wikipedia, and the web through `provider`: searxng, tavily, bocha or ddgs. Default: the first configured."""
    service = choose_provider(provider)

    @tool(
        read_only=True,
        label={"en": "Web search", "zh": "搜索网页"},
        reason={
            "en": "The web holds what is too recent or too local for training data.",
            "zh": "最新的消息和本地信息不在训练数据里，需要上网搜索。",
        },
        examples=["这周有哪些航天新闻？", "What is the latest stable release of Python?"],
    )
    async def search_web(query: str, count: int = 5, within: Period | None = None) -> Result:
        """Search the web (搜索, 新闻) and get titles, addresses and summaries.

        Args:
            query: A few keywords.
            count: 1 to 10.
            within: Only pages this recent.
        """
        query = _checked(query)
        if not 1 <= count <= _MAX_HITS:
            raise ToolError(say(f"count must be from 1 to {_MAX_HITS}.", f"count 应在 1 至 {_MAX_HITS} 之间。"))
        others = alternatives_to(service)
        instead = say(
            f"Try search_wikipedia, or ask the user to set up another service: {others}.",
            f"可改用 search_wikipedia，或请用户配置其他搜索服务：{others}。",
        )
        hits = await _answer_of(service.title, service.ask(query, count, within), instead)
        return listed(hits, count, query, service.title)

    return Toolkit([search_wikipedia, search_web], name="search")
