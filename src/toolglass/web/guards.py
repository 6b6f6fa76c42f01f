"""What every request must pass, and the headers that every response gets."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast
from urllib.parse import urlsplit

from aiohttp import web

from toolglass.core.errors import ConfigError, ToolglassError
from toolglass.core.http import is_loopback
from toolglass.core.jsonio import encode, from_json, is_deeper_than
from toolglass.core.language import Lang, speaking
from toolglass.core.secrets import redact
from toolglass.runs import StoreError
from toolglass.web.hosting.discretion import store_trouble
from toolglass.web.hosting.door import Door, Visitor
from toolglass.web.refusal import Refusal
from toolglass.web.site import SITE, VISITOR, Site

type Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
_OPEN_PATHS = ("/api/health", "/api/join")
_HOST_BODY_BYTES = 16 << 20
_STRANGER_BODY_BYTES = 4096
_BODY_SECONDS = 120.0
_DEEPEST_JSON = 64
_PROXY_HEADERS = ("X-Forwarded-For", "X-Real-IP", "Forwarded")
_COOKIE_SECONDS = 180 * 86_400
_NEW_COOKIE = web.RequestKey("cookie", str)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def json_response(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=encode(value), status=status, content_type="application/json", charset="utf-8")


async def read_bytes(request: web.Request, host_limit: int = _HOST_BODY_BYTES) -> bytes:
    visitor = request.get(VISITOR)
    limit = _STRANGER_BODY_BYTES if visitor is None else visitor.limits.body_bytes if visitor.limits else host_limit
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return await _body(request, limit)
    except TimeoutError, web.RequestPayloadError:
        raise Refusal(400, "The request's body is cut short or garbled.", "请求正文不完整或已损坏。") from None


async def _body(request: web.Request, limit: int) -> bytes:
    body = bytearray()
    while (request.content_length or len(body)) <= limit:
        if not (piece := await request.content.readany()):
            return bytes(body)
        body += piece
        if len(body) > limit:  # a compressed body can outgrow its stated length
            break
    raise Refusal(413, f"The request is larger than {limit >> 10:,} KB.", f"请求超过了 {limit >> 10:,} KB。")


async def read_json[T](request: web.Request, shape: type[T]) -> T:
    body = await read_bytes(request)
    value = from_json(body, shape)
    brackets = body.count(b"[") + body.count(b"{")
    if brackets > _DEEPEST_JSON and is_deeper_than(_DEEPEST_JSON, from_json(body, cast("Any", Any))):
        raise Refusal(400, f"The JSON is nested over {_DEEPEST_JSON} deep.", f"JSON 嵌套超过了 {_DEEPEST_JSON} 层。")
    return value


def _hostname(request: web.Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    except ValueError:
        return ""


def _is_our_name(name: str, site: Site) -> bool:
    """A stranger's domain that resolves to this machine must not count as this site."""
    if is_loopback(name) or not (hosting := site.config.hosting):
        return is_loopback(name)
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        own = socket.gethostname().lower()
        return name in (own, f"{own}.local", urlsplit(hosting.public_url).hostname)


def _check_source(request: web.Request, site: Site) -> None:
    # With no class there is no token, so a proxy would make everyone who reaches it the host.
    relayed = site.door is None and any(name in request.headers for name in _PROXY_HEADERS)
    if relayed or not _is_our_name(_hostname(request), site):
        raise Refusal(
            403,
            "This server does not answer to that host name. Behind a proxy, start it with --public-url.",
            "服务器不接受此主机名。如果前面有代理，请在启动时加上 --public-url。",
        )
    if not request.path.startswith("/api/"):
        return
    public = urlsplit(site.config.hosting.public_url) if site.config.hosting else None
    ours = [f"{scheme}://{request.host}" for scheme in ("http", "https")]
    ours += [f"{public.scheme}://{public.netloc}"] if public and public.netloc else []
    if request.headers.get("Origin", ours[0]) not in ours or request.headers.get("Sec-Fetch-Site") == "cross-site":
        raise Refusal(403, "Requests from other sites are refused.", "拒绝来自其他网站的请求。")
    if request.method == "POST" and request.content_type != "application/json":
        raise Refusal(415, "The content type must be application/json.", "内容类型必须是 application/json。")


def _is_from_this_machine(request: web.Request) -> bool:
    return is_loopback(request.remote or "")


def address_of(request: web.Request) -> str:
    """Only a proxy on this machine is believed, and only about the hop that it saw itself."""
    if (forwarded := request.headers.get("X-Forwarded-For")) and _is_from_this_machine(request):
        with suppress(ValueError):
            return str(ipaddress.ip_address(forwarded.rpartition(",")[2].strip().partition("%")[0]))
        return "unknown"
    return request.remote or ""


def _is_encrypted(request: web.Request) -> bool:
    return request.secure or (_is_from_this_machine(request) and request.headers.get("X-Forwarded-Proto") == "https")


def is_private(request: web.Request) -> bool:
    """Whether a key can travel on this connection unseen."""
    if _is_encrypted(request):
        return True
    hosting = request.app[SITE].config.hosting
    if hosting and hosting.public_url and not request[VISITOR].is_host:
        return False  # a proxy that adds no headers makes every student look local
    return is_loopback(address_of(request)) and is_loopback(_hostname(request))


def _cookie_name(request: web.Request) -> str:
    # Cookies ignore ports, and two servers may share a machine.
    port = re.search(r":([0-9]{1,5})$", request.host)
    return f"toolglass_{port[1] if port else ''}"


def admit(request: web.Request, door: Door, given: str) -> Visitor | None:
    address = address_of(request)
    request[_NEW_COOKIE] = door.admit(given, address, request.cookies.get(_cookie_name(request), ""))
    return door.visitor(request[_NEW_COOKIE], address)


def _identify(request: web.Request, site: Site) -> Visitor:
    if site.door is None:
        return site.host
    visitor = site.door.visitor(request.cookies.get(_cookie_name(request), ""), address_of(request))
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if visitor is None and scheme.lower() == "bearer":
        visitor = admit(request, site.door, token.strip())
    if visitor is None:
        raise Refusal(401, "Join with the class's link or code first.", "请先通过课堂链接或加入码加入。")
    visitor.count(visitor.requests)
    return visitor


def asked_lang(request: web.Request) -> Lang | None:
    return {"zh": "zh", "en": "en"}.get(request.headers.get("X-Toolglass-Lang", ""))  # type: ignore[return-value]


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    site = request.app[SITE]
    with speaking(asked_lang(request) or site.config.lang):
        try:
            _check_source(request, site)
            if request.path.startswith("/api/") and request.path not in _OPEN_PATHS:
                request[VISITOR] = _identify(request, site)
            return await handler(request)
        except ToolglassError as error:
            unfit = isinstance(error, ConfigError) and not isinstance(error, StoreError)
            status = error.status if isinstance(error, Refusal) else 400 if unfit else 500
            private = isinstance(error, StoreError) and not request[VISITOR].is_host
            response = json_response({"error": store_trouble() if private else redact(str(error))}, status)
            if isinstance(error, Refusal) and error.retry_after:
                response.headers["Retry-After"] = str(error.retry_after)
            return response


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers["Cache-Control"] = "no-store" if request.path.startswith("/api/") else "no-cache"
    if cookie := request.get(_NEW_COOKIE):
        attributes = (
            f"Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict{'; Secure' * _is_encrypted(request)}"
        )
        response.headers.add("Set-Cookie", f"{_cookie_name(request)}={cookie}; {attributes}")
