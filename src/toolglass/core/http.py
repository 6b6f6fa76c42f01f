"""The shared HTTP session: one for each event loop, with the system's proxies."""

import asyncio
import ipaddress
import time
from collections.abc import AsyncGenerator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from toolglass.core.language import say

if TYPE_CHECKING:
    import aiohttp

_KEEPALIVE_SECONDS = 90
_PROXY_RECHECK_SECONDS = 10
_sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, AsyncGenerator[None]]] = {}


async def _close_with_loop(loop: asyncio.AbstractEventLoop, opened: aiohttp.ClientSession) -> AsyncGenerator[None]:
    # A loop closes its async generators when it shuts down, which spares users a close() call.
    try:
        yield
    finally:
        del _sessions[loop]
        await opened.close()


async def session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        import aiohttp

        opened = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEPALIVE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            headers={"User-Agent": "toolglass"},
        )
        closer = _close_with_loop(loop, opened)
        _sessions[loop] = opened, closer
        await anext(closer)
    return _sessions[loop][0]


def origin_of(url: str) -> str:
    """Scheme, host and any unusual port: the unit to which a key belongs."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    port = "" if parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def proxy_for(url: str) -> str | None:
    # Rechecked now and then, since people switch a VPN on or off to cure an error.
    return _proxy_for(url.partition("?")[0], int(time.monotonic() // _PROXY_RECHECK_SECONDS))


@lru_cache(maxsize=64)
def _proxy_for(url: str, _period: int) -> str | None:
    parts = urlsplit(url)
    if is_loopback(parts.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.hostname or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def explain_failure(error: BaseException, url: str) -> tuple[Literal["tls", "timeout", "network"], str]:
    """Say why a request got no response, and what to do about it."""
    import ssl

    import aiohttp

    where = origin_of(url)
    if isinstance(error, ssl.SSLError | aiohttp.ClientSSLError):
        detail = getattr(error, "certificate_error", None) or getattr(error, "os_error", error)
        return "tls", say(
            f"The secure connection (TLS) to {where} failed: {detail}. A VPN, proxy or antivirus program often causes "
            "this: turn it off, or set SSL_CERT_FILE to your network's certificate.",
            f"与 {where} 的安全连接（TLS）失败：{detail}。这通常由 VPN、代理或杀毒软件引起："
            "请将其关闭，或把 SSL_CERT_FILE 设为所在网络的证书。",
        )
    if isinstance(error, TimeoutError):
        return "timeout", say(f"{where} did not answer in time. Check the network.", f"{where} 响应超时，请检查网络。")
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return "network", say(
            f"Cannot reach {where} through the system's proxy. Start the proxy or VPN, or unset HTTPS_PROXY.",
            f"无法通过系统代理连接 {where}。请启动代理或 VPN，或取消 HTTPS_PROXY 设置。",
        )
    cause = getattr(error, "os_error", error)
    reason = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
    return "network", say(
        f"Cannot reach {where}: {reason}. Check the address and the network.",
        f"无法连接 {where}：{reason}。请检查地址和网络。",
    )
