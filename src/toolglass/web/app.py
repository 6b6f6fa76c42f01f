"""The application: routes, the page's files, and what happens at start and stop."""

import asyncio
import socket
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from toolglass.agent.toolbox import REACT_PROMPT
from toolglass.core.errors import ConfigError, ModelError
from toolglass.core.http import is_loopback
from toolglass.core.language import say
from toolglass.core.threads import in_thread
from toolglass.web.api import asking, history, state, tools
from toolglass.web.export import STATIC
from toolglass.web.guards import add_headers, guard
from toolglass.web.hosting.invitation import lan_addresses
from toolglass.web.markdown import markdown_parser
from toolglass.web.site import SITE, Site

# Not from `mimetypes`: the Windows registry often calls .js text/plain, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_BACKLOG = 2048


def create_app(site: Site) -> web.Application:
    # Held in memory: a hall that opens the page asks for thousands of files at once.
    files = {
        path.name: (body := path.read_bytes(), _MEDIA_TYPES[path.suffix], f'"{zlib.crc32(body):x}"')
        for path in STATIC.iterdir()
        if path.suffix in _MEDIA_TYPES
    }

    async def static(request: web.Request) -> web.StreamResponse:
        if not (found := files.get(request.match_info.get("name", "index.html"))):
            raise web.HTTPNotFound
        body, media_type, tag = found
        if tag in request.headers.get("If-None-Match", ""):
            return web.Response(status=304, headers={"ETag": tag})
        return web.Response(body=body, content_type=media_type, charset="utf-8", headers={"ETag": tag})

    app = web.Application(middlewares=[guard])
    app[SITE] = site
    app.add_routes([*asking.routes, *history.routes, *state.routes, *tools.routes])
    app.add_routes([web.get("/", static), web.get("/static/{name}", static)])
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(lambda _: site.close())
    return app


async def _warm(site: Site) -> None:
    await in_thread(markdown_parser)  # or the first answer would wait for its import, and hold up the other side
    with suppress(ModelError):  # the engine's status tells the page
        await site.config.model.warm(REACT_PROMPT, list(site.shelf.tools))


@asynccontextmanager
async def serving(site: Site, listener: socket.socket) -> AsyncIterator[None]:
    host, port = listener.getsockname()[:2]
    if hosting := site.config.hosting:
        public = hosting.public_url.rstrip("/")
        site.class_urls = [public] if public else [f"http://{address}:{port}" for address in lan_addresses(host)]
    elif not is_loopback(host):
        raise ConfigError(
            say("Off loopback, the server needs a class token.", "在本机以外提供服务时必须使用课堂令牌。")
        )
    runner = web.AppRunner(create_app(site), access_log=None, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    warming = asyncio.create_task(_warm(site))
    try:
        await web.SockSite(runner, listener, backlog=_BACKLOG).start()
        yield
    finally:
        warming.cancel()
        await runner.cleanup()
