"""HTTP for tools: bounded in time and size, failing with the cause, and shown on the call's observation."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec

from toolglass.core.errors import ToolError
from toolglass.core.http import explain_failure, origin_of, proxy_for, session
from toolglass.core.language import say
from toolglass.core.secrets import redact
from toolglass.core.steps import Exchange

MAX_BYTES = 20_000_000
_CONNECT_SECONDS = 4.0
_SHOWN_BYTES = 4000
_CACHE_ENTRIES = 512

_recorder: ContextVar[tuple[list[Exchange], float] | None] = ContextVar("toolglass_exchanges", default=None)


class Response(NamedTuple):
    url: str
    status: int
    body: bytes

    def json[T](self, shape: type[T]) -> T:
        """The body, checked against a type. Anything else is a failure, never data."""
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            _cache.pop(self.url, None)  # a Wi-Fi login page also comes with status 200
            where = origin_of(self.url)
            raise ToolError(
                say(
                    f"{where} sent an unexpected reply (HTTP {self.status}): {error}",
                    f"{where} 返回了无法识别的内容（HTTP {self.status}）：{error}",
                )
            ) from None


_cache: dict[str, tuple[float, Response]] = {}
_under_way: dict[tuple[asyncio.AbstractEventLoop, str], asyncio.Task[Response | Exception]] = {}


@contextmanager
def recording(exchanges: list[Exchange]) -> Iterator[None]:
    """Collect the requests made inside the block."""
    token = _recorder.set((exchanges, time.monotonic()))
    try:
        yield
    finally:
        _recorder.reset(token)


@contextmanager
def exchange(method: str, url: str) -> Iterator[Exchange]:
    """Time one request for the current observation. The caller fills in `status` and `body`."""
    noted, began = Exchange(method, redact(url)), time.monotonic()
    if recorder := _recorder.get():
        recorder[0].append(noted)
        noted.started = began - recorder[1]
    try:
        yield noted
    except Exception as error:
        noted.body = str(error)
        raise
    finally:
        noted.duration, noted.body = time.monotonic() - began, redact(noted.body)[:_SHOWN_BYTES]


async def fetch(
    url: str,
    params: Mapping[str, Any] | None = None,
    *,
    json: Any = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = 10.0,
    cache_for: float = 0.0,
) -> Response:
    """GET a URL, or POST `json` to it. Raises `ToolError` when no response comes; any status is returned.

    Simultaneous identical plain GETs share one request, and a 200 is reused for `cache_for` seconds.
    """
    if params:
        url = f"{url}{'&' if '?' in url else '?'}{urlencode(params, safe=',')}"
    with exchange("GET" if json is None else "POST", url) as noted:
        if json is None and not headers:
            outcome = await _shared_get(url, timeout, cache_for, noted)
        else:
            outcome = await _send(url, json, headers, timeout)
        if isinstance(outcome, ToolError):
            raise outcome
        if isinstance(outcome, Exception):
            raise ToolError(explain_failure(outcome, url)[1])
        noted.status, noted.body = outcome.status, outcome.body[: 2 * _SHOWN_BYTES].decode(errors="replace")
        return outcome


async def _shared_get(url: str, timeout: float, cache_for: float, noted: Exchange) -> Response | Exception:
    cached = _cache.get(url)
    if cached and time.monotonic() - cached[0] < cache_for:
        noted.shared = True
        return cached[1]
    key = asyncio.get_running_loop(), url
    noted.shared = key in _under_way
    if not noted.shared:
        _under_way[key] = asyncio.create_task(_send(url, None, None, timeout))
        _under_way[key].add_done_callback(lambda _: _under_way.pop(key))
    outcome = await asyncio.shield(_under_way[key])  # one caller's cancel must not fail the others
    if cache_for and isinstance(outcome, Response) and outcome.status == 200:
        _cache[url] = time.monotonic(), outcome
        if len(_cache) > _CACHE_ENTRIES:
            _cache.pop(next(iter(_cache)), None)
    return outcome


async def _send(url: str, json: Any, headers: Mapping[str, str] | None, timeout: float) -> Response | Exception:
    """A failure is returned, so that each caller who shares the request explains it in their own language."""
    import aiohttp

    try:
        async with (await session()).request(
            "GET" if json is None else "POST",
            url,
            json=json,
            headers=headers,
            proxy=proxy_for(url),
            allow_redirects=not headers,  # headers may hold a key, which must not follow a redirect
            timeout=aiohttp.ClientTimeout(total=timeout, connect=_CONNECT_SECONDS),
        ) as response:
            body = bytearray()
            async for piece in response.content.iter_any():
                body += piece
                if len(body) > MAX_BYTES:
                    where, limit = origin_of(url), MAX_BYTES // 1_000_000
                    return ToolError(say(f"{where} sent more than {limit} MB.", f"{where} 返回的内容超过 {limit} MB。"))
            return Response(url, response.status, bytes(body))
    except (aiohttp.ClientError, OSError) as error:
        return error
