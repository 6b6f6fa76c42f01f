"""`serve`: the page, for one person or a class."""

import errno
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError, ToolglassError
from toolglass.core.language import chosen_lang, say
from toolglass.core.settings import setting

if TYPE_CHECKING:
    from toolglass.web.site import Site

_USUAL_PORT = 5173
_PORTS_TRIED = 20
_OPEN_FILES = 8192


def _listen(host: str, port: int | None) -> socket.socket:
    """With no port named, a busy one is passed over."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both = host == "::" and socket.has_dualstack_ipv6()  # the links that students get are IPv4
    for candidate in range(_USUAL_PORT, _USUAL_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family, dualstack_ipv6=both)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):  # Windows reserves whole ranges of ports
                raise ConfigError(say(f"Cannot listen on {host}: {error}", f"无法监听 {host}：{error}")) from None
    busy = port or _USUAL_PORT
    raise ToolglassError(
        say(
            f"Port {busy} is in use or reserved. Choose another with --port.",
            f"端口 {busy} 已被占用或保留，请用 --port 换一个。",
        )
    )


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # macOS starts at 256, which one class can use up
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES), hard)
            )


def _announce(site: Site, url: str) -> str:
    """Print how to get in, and return the host's own link."""
    from toolglass.web.hosting.invitation import joining_link, qr_text

    console.out(
        say(f"toolglass is at {url} (Ctrl-C stops it)", f"toolglass 已启动：{url}（按 Ctrl-C 停止）"), bold=True
    )
    for error in site.shelf.errors:
        console.error(error)
    if not (door := site.door):
        return url
    links = [joining_link(address, door.token) for address in site.class_urls]
    # Printed as they are: these are the secrets that `console` would mask.
    click.echo(say("Students' link: ", "学生链接：") + "\n  ".join(links))
    click.echo(
        say(f"Or open {site.class_urls[0]} and type the code: ", f"或打开 {site.class_urls[0]} 并输入加入码：")
        + door.code
    )
    click.echo(qr_text(links[0], sys.stdout.encoding))
    if site.class_urls[0].startswith("https:"):  # behind a proxy, the teacher may well sit at another machine
        url = site.class_urls[0]
    click.echo(
        say("Teacher's link (keep it off the projector): ", "教师链接（请勿投屏）：")
        + (own := joining_link(url, door.teacher_secret))
    )
    console.out(
        say(
            "If students cannot connect, let Python through the firewall, and check that all are on one network.",
            "如果学生连不上，请在防火墙中允许 Python，并确认大家在同一个网络。",
        )
    )
    return own


async def _serve(site: Site, listener: socket.socket, *, browser: bool) -> None:
    import asyncio
    import signal
    import webbrowser

    from toolglass.core.threads import in_thread
    from toolglass.web.app import serving

    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with serving(site, listener):
        link = _announce(site, f"http://{f'[{host}]' if ':' in host else host}:{port}")
        opening = asyncio.ensure_future(in_thread(lambda: browser and webbrowser.open(link)))
        await stop.wait()
        opening.cancel()


@click.command()
@click.option("--host", default="127.0.0.1", envvar="TOOLGLASS_HOST", help="0.0.0.0 hosts a class, with a token.")
@click.option("--port", type=click.IntRange(0, 65535), envvar="TOOLGLASS_PORT", help="Default: 5173, or the next free.")
@click.option("--no-browser", is_flag=True, envvar="TOOLGLASS_NO_BROWSER", help="Do not open a browser.")
@click.option(
    "--examples",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="TOOLGLASS_EXAMPLES",
    help="Your own questions, one a line.",
)
@click.option(
    "--public-url", default="", envvar="TOOLGLASS_PUBLIC_URL", help="Host a class behind a proxy at this address."
)
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    envvar="TOOLGLASS_CONCURRENCY",
    help="A class's requests to the model at once.",
)
@click.option(
    "--token-budget", type=click.IntRange(1), envvar="TOOLGLASS_TOKEN_BUDGET", help="The tokens that a class may spend."
)
@shared_options
def serve(
    host: str,
    port: int | None,
    no_browser: bool,
    examples: Path | None,
    public_url: str,
    concurrency: int | None,
    token_budget: int | None,
    choices: Choices,
) -> None:
    """Open the page: the bare model beside ReAct."""
    import asyncio
    import re

    from toolglass.core.http import is_loopback
    from toolglass.web.config import ClassConfig, Config
    from toolglass.web.examples import read_examples
    from toolglass.web.site import Site

    if public_url and not re.fullmatch(r"https?://[^/\s@?#]+/?", public_url):
        raise ConfigError(
            say(
                "--public-url must look like https://host, with no path.",
                "--public-url 应形如 https://host，不能带路径。",
            )
        )
    hosting = None
    if not is_loopback(host) or public_url or setting("TOKEN"):
        hosting = ClassConfig(
            setting("TOKEN"), setting("TEACHER_SECRET"), public_url.lower(), concurrency, token_budget
        )
        _allow_many_connections()
    elif concurrency or token_budget:
        raise ConfigError(
            say("These limits are for a class. Add --host 0.0.0.0.", "这些限制用于课堂模式，请加上 --host 0.0.0.0。")
        )
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        config = Config(
            choices.model(max_retries=0) if hosting else choices.model(),  # a class's queue does its own retrying
            choices.base_url,
            choices.protocol,
            choices.tool_sources,
            choices.mcp_tools(),
            choices.basic,
            lang=chosen_lang(),
            examples=read_examples(examples) if examples else None,
            hosting=hosting,
            **choices.skill_options(),
        )
        asyncio.run(_serve(Site(config), listener, browser=not no_browser))
