"""GET an address that a model or a page chose. Each hop has a session of its own, tied to checked addresses."""

import asyncio
import re
import socket
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from toolglass.builtin.web_kit.guard import Guard
from toolglass.core.errors import ToolError
from toolglass.core.fetch import MAX_BYTES, exchange
from toolglass.core.http import explain_failure, proxy_for
from toolglass.core.language import say

SECONDS = 20.0
_CONNECT_SECONDS = 6.0
_MAX_REDIRECTS = 10
_MAX_URL = 8000
_MAX_HEADER = 65_536  # large sites' security policies pass aiohttp's 8 KB
_SHOWN_BYTES = 8000
_REDIRECTS = (301, 302, 303, 307, 308)
_URL_PUNCTUATION = "%/?:@!$&'()*+,;=[]"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)


class Download(NamedTuple):
    url: str
    media_type: str
    charset: str | None
    body: bytes


class _Pinned(AbstractResolver):
    def __init__(self, addresses: list[str]) -> None:
        self._addresses = addresses

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        """There is nothing to release."""


def web_address(text: str, base: URL | None = None) -> URL:
    """An http(s) address without its fragment. People leave out the scheme, so that means https."""
    text = text.strip()
    try:
        whole = urljoin(str(base), text) if base else text if _SCHEME.match(text) else f"https://{text.lstrip('/')}"
        parts = urlsplit(whole)
        site = URL(f"{parts.scheme}://{parts.netloc}")
        has_host = re.fullmatch(rb"[\w.:-]+", (site.raw_host or "").encode("idna"))
        if site.scheme in ("http", "https") and has_host and site.port and len(text) <= _MAX_URL:
            # Escapes stay as they were written: normalising them breaks a signed link.
            rest = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            return URL(str(site) + quote(rest, _URL_PUNCTUATION, errors="surrogateescape"), encoded=True)
    except ValueError:
        pass
    raise ToolError(
        say(f"{text[:200]!r} is not an http or https address.", f"{text[:200]!r} 不是 http 或 https 网址。")
    )


async def download(url: URL, guard: Guard) -> Download:
    """Follow redirects to a successful response. Anything else raises `ToolError`."""
    cookies = aiohttp.CookieJar()  # some sites redirect to set one; they go when this download ends
    try:
        async with asyncio.timeout(SECONDS):
            for _ in range(_MAX_REDIRECTS + 1):
                reached = await _hop(url, guard, cookies)
                if isinstance(reached, Download):
                    return reached
                url = reached
    except (aiohttp.ClientError, OSError) as error:
        raise ToolError(explain_failure(error, str(url))[1]) from None
    raise ToolError(say(f"{url} redirects too many times.", f"{url} 重定向次数过多。"))


async def _hop(url: URL, guard: Guard, cookies: aiohttp.CookieJar) -> Download | URL:
    assert url.raw_host and url.port
    addresses = await guard.addresses(url.raw_host, url.port)
    proxy, target = proxy_for(str(url)), url
    headers = {"User-Agent": "Mozilla/5.0 (compatible; toolglass)", "Accept-Language": say("en", "zh-CN,zh")}
    if proxy and url.scheme == "http":
        # A proxy would look the name up again, so it gets the checked address. For https, the certificate binds it.
        target, headers["Host"] = url.with_host(addresses[0]), url.host_port_subcomponent or ""
    connector = aiohttp.TCPConnector(resolver=None if proxy else _Pinned(addresses))
    timeout = aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS)
    async with aiohttp.ClientSession(
        connector=connector, cookie_jar=cookies, timeout=timeout, max_line_size=_MAX_HEADER, max_field_size=_MAX_HEADER
    ) as session:
        with exchange("GET", str(url)) as noted:
            async with session.get(target, headers=headers, proxy=proxy, allow_redirects=False) as response:
                noted.status = response.status
                if response.status in _REDIRECTS and "Location" in response.headers:
                    return web_address(response.headers["Location"], url)
                if not 200 <= response.status < 300:
                    status = f"HTTP {response.status} {response.reason or ''}".strip()[:100]
                    raise ToolError(say(f"{url} answered {status}.", f"{url} 返回 {status}。"))
                body = await _body(response, url)
                if response.content_type.startswith("text/") or response.content_type.endswith(("json", "xml")):
                    noted.body = body[:_SHOWN_BYTES].decode(errors="replace")
                return Download(str(url), response.content_type, response.charset, body)


async def _body(response: aiohttp.ClientResponse, url: URL) -> bytes:
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if max(len(body), response.content_length or 0) > MAX_BYTES:
            limit = MAX_BYTES // 1_000_000
            raise ToolError(say(f"{url} is larger than {limit} MB.", f"{url} 的内容超过 {limit} MB。"))
    return bytes(body)
