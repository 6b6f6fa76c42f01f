"""Every feature through the library, the command and the page, at a usual size and at ten times that.

    python benchmarks/wide.py [WORD ...]        only the cases whose names hold one of these words

It needs the `test` extra. The model and every outside service are mocks on loopback. Each result is checked.
"""

import argparse
import asyncio
import json
import os
import shutil
import socket
import sqlite3
import ssl
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp
from aiohttp import web
from peers.mock_model import ROOT, serving
from peers.report import figure
from peers.work import API_KEY, MAX_ROUNDS, MODEL, Script, get_weather

from toolglass import Agent, Model, tool
from toolglass.builtin.kits import load_kit
from toolglass.runs import export_json, export_markdown, import_json

STEEP, STALL_MS, COMMAND_MS = 20, 100, 300
Work = Callable[[], Awaitable[object]]


class Bench:
    """What one case works with. All that it opens is closed after it."""

    def __init__(self, folder: Path, base_url: str, site: Site, opened: AsyncExitStack) -> None:
        self.folder, self.base_url, self.site, self.opened = folder, base_url, site, opened
        self.probe: Work = lambda: asyncio.sleep(0)
        """A trip through the event loop that must stay free: this process's, or the server's."""

    def agent(self, *more: Any) -> Agent:
        model = Model(MODEL, base_url=self.base_url, api_key=API_KEY)
        return Agent(model, [tool(get_weather, read_only=True), *more], max_rounds=MAX_ROUNDS)

    def tools(self, spare: int = 0) -> list[str]:
        """The options that give a command the mock's tool, and spare ones."""
        path = self.folder / f"tools_{spare}.py"
        head = "from peers import work\nfrom toolglass import tool\nget_weather = tool(work.get_weather)\n"
        path.write_text(head + _spare_tools(spare, "@tool\n"), encoding="utf-8")
        return ["--no-basic", "--tools", str(path)]

    async def page(self, spare: int = 0) -> aiohttp.ClientSession:
        client = await self.opened.enter_async_context(_page(self.tools(spare)))
        self.probe = lambda: _get(client, "/api/health")
        return client

    async def tab(self) -> Any:
        """The page in the system's Chromium, or else in Playwright's."""
        from playwright.async_api import async_playwright

        client, playwright = await self.page(), await self.opened.enter_async_context(async_playwright())
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        self.opened.push_async_callback(browser.close)
        async with client.get("/api/health") as response:
            return await browser.new_page(base_url=str(response.url.origin()))


class Case(NamedTuple):
    name: str
    size: int | None
    prepare: Callable[[Bench, int], Awaitable[Work]]
    limit_ms: int | None = None


CASES: list[Case] = []


def case(name: str, size: int | None, limit_ms: int | None = None) -> Callable[[Any], None]:
    """The function prepares for a size, and returns the work to be timed. `n` in the name is that size."""
    return lambda prepare: CASES.append(Case(name, size, prepare, limit_ms))


def _spare_tools(count: int, decorator: str = "") -> str:
    doc = '"""Count the units in warehouse {}.\n\n    Args:\n        sku: Product code.\n    """'
    return "".join(
        f"{decorator}def stock_{n}(sku: str, least_{n}: int = 0) -> int:\n    {doc.format(n)}\n" for n in range(count)
    )


def _check(run: dict[str, Any], script: Script) -> None:
    assert run["answer"] == "".join(script.answer_pieces()), run["error"] or run["answer"][:200]
    results = [step["ok"] for step in run["steps"] if step["kind"] == "observation"]
    assert results == [True] * (script.turns * script.calls if run["mode"] == "react" else 0), results


# The library


async def _stream(agent: Agent, script: Script, **options: Any) -> None:
    async with agent.stream(script.question, **options) as events:
        text = "".join([event.text async for event in events if event.type == "text"])
    assert text == events.run.answer == "".join(script.answer_pieces()), events.run.error
    assert len(events.run.actions) == script.turns * script.calls


async def _command(*words: str, stdin: str = "") -> str:
    pipe = asyncio.subprocess.PIPE
    command = [sys.executable, "-m", "toolglass", *words]
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe)
    out, errors = await process.communicate(stdin.encode())
    assert process.returncode == 0, errors.decode()[-500:]
    return out.decode()


def _everywhere(name: str, size: int, script_for: Callable[[int], Script]) -> None:
    @case(f"library: {name}", size)
    async def _(bench: Bench, n: int) -> Work:
        agent = bench.agent()
        return lambda: _stream(agent, script_for(n))

    @case(f"command: ask, {name}", size)
    async def _(bench: Bench, n: int) -> Work:
        async def work() -> None:
            shown = await _command("ask", script_for(n).question, *bench.tools())
            assert "".join(script_for(n).answer_pieces()[-3:]) in " ".join(shown.split())

        return work

    @case(f"page: compare, {name}", size)
    async def _(bench: Bench, n: int) -> Work:
        client = await bench.page()
        return lambda: _ask(client, script_for(n))

    @case(f"browser: compare, {name}", size)
    async def _(bench: Bench, n: int) -> Work:
        tab = await bench.tab()

        async def work() -> None:
            await tab.goto("/")
            await tab.locator("textarea").first.fill(script_for(n).question)
            await tab.keyboard.press("Enter")
            for side in ("plain", "react"):
                shown = await tab.locator(f".side.{side} .prose").last.text_content()
                assert shown == "".join(script_for(n).answer_pieces())

        return work


_everywhere("an answer of n chunks", 2000, lambda n: Script(chunks=n))
_everywhere("an argument of n bytes, in pieces of 8", 100_000, lambda n: Script(padding=n))
_everywhere("n calls in one reply", 20, lambda n: Script(calls=n))


@case("library: n blocking `run()` calls, on one connection", 20)
async def _(bench: Bench, n: int) -> Work:
    agent, client = bench.agent(), await bench.opened.enter_async_context(aiohttp.ClientSession())
    answer = (await asyncio.to_thread(agent.run, Script().question)).answer

    async def work() -> None:
        connections = await _get(client, bench.base_url)
        answers = await asyncio.to_thread(lambda: {agent.run(Script().question).answer for _ in range(n)})
        assert answers == {answer} and await _get(client, bench.base_url) == connections

    return work


@case("library: a run of n rounds", 20)
async def _(bench: Bench, n: int) -> Work:
    agent = bench.agent()
    return lambda: _stream(agent, Script(turns=n))


@case("library: a question after n turns of history", 200)
async def _(bench: Bench, n: int) -> Work:
    agent = bench.agent()
    history = [message for _ in range(n) for message in (await agent.arun(Script(chunks=40).question)).messages]
    return lambda: _stream(agent, Script(), history=history)


def _spare_functions(count: int) -> list[Any]:
    made: dict[str, Any] = {}
    exec(_spare_tools(count), {}, made)
    return list(made.values())


@case("library: define n tools and an agent", 100)
async def _(bench: Bench, n: int) -> Work:
    functions = _spare_functions(n)
    return lambda: asyncio.to_thread(bench.agent, *functions)


@case("library: a run with n tools", 100)
async def _(bench: Bench, n: int) -> Work:
    agent = bench.agent(*_spare_functions(n))
    return lambda: _stream(agent, Script())


@case("library: export and import a run of n rounds", 20)
async def _(bench: Bench, n: int) -> Work:
    run = await bench.agent().arun(Script(turns=n).question)

    def work() -> None:
        assert import_json(export_json(run)).runs[0].steps == run.steps
        assert Script().cities(n - 1)[0] in export_markdown(run)

    return lambda: asyncio.to_thread(work)


# The command


def _short_command(words: str, shown: str) -> None:
    @case(f"command: `toolglass {words}`", None, COMMAND_MS)
    async def _(bench: Bench, n: int) -> Work:
        async def work() -> None:
            assert shown in await _command(*words.split())

        return work


_short_command("--help", "compare")
_short_command("tools list", "get_weather")
_short_command("tools call calculate expression=12345*6789", "83810205")
_short_command("tools call get_weather city=Shenzhen", "27.4")


@case("command: `tools list`, n tools", 100)
async def _(bench: Bench, n: int) -> Work:
    options = bench.tools(n)

    async def work() -> None:
        assert len(json.loads(await _command("tools", "list", "--json", *options))) == n + 1

    return work


@case("command: a `chat` of n turns", 20)
async def _(bench: Bench, n: int) -> Work:
    async def work() -> None:
        runs = await _command("chat", "--json", *bench.tools(), stdin=f"{Script(chunks=40).question}\n" * n)
        assert len(runs.splitlines()) == n
        _check(json.loads(runs.splitlines()[-1]), Script(chunks=40))

    return work


# The page's server


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def _page(options: list[str]) -> AsyncIterator[aiohttp.ClientSession]:
    port = _free_port()
    command = [sys.executable, "-m", "toolglass", "serve", "--no-browser", "--port", str(port), *options]
    server = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        assert server.stdout and await server.stdout.readline(), "The server did not start."
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", raise_for_status=True) as client:
            yield client
    finally:
        if server.returncode is None:
            server.terminate()
        await server.wait()


async def _get(client: aiohttp.ClientSession, path: str) -> bytes:
    async with client.get(path) as response:
        return await response.read()


async def _ask(client: aiohttp.ClientSession, script: Script, after: str | None = None) -> str:
    async with client.post("/api/runs", json={"question": script.question, "after": after}) as response:
        lines = (await response.read()).split(b"\n")
    ends = [json.loads(line[6:]) for line in lines if line.startswith(b'data: {"type":"finished"')]
    assert len(ends) == 2
    for end in ends:
        _check(end["run"], script)
    return response.headers["X-Toolglass-Id"]


@case("page: start, and serve the page", None)
async def _(bench: Bench, n: int) -> Work:
    async def work() -> None:
        async with _page([]) as client:
            assert b"<html" in await _get(client, "/")

    return work


@case("page: list n tools, then compare", 100)
async def _(bench: Bench, n: int) -> Work:
    client = await bench.page(n)

    async def work() -> None:
        assert len(json.loads(await _get(client, "/api/tools"))["tools"]) == n + 1
        await _ask(client, Script())

    return work


@case("page: a follow-up after n turns", 20)
async def _(bench: Bench, n: int) -> Work:
    client, after = await bench.page(), None
    for _ in range(n):
        after = await _ask(client, Script(chunks=40), after)
    return lambda: _ask(client, Script(), after)


@case("page: open and export (JSON, Markdown, HTML) a run of n calls", 20)
async def _(bench: Bench, n: int) -> Work:
    client = await bench.page()
    saved = await _ask(client, Script(calls=n))

    async def work() -> None:
        for part in ("", "/wire/react", "/export.json", "/export.md", "/export.html"):
            assert Script(calls=n).cities(0)[-1].encode() in await _get(client, f"/api/runs/{saved}{part}")

    return work


# The kits


class Site:
    """A search service and long pages. It notes each connection."""

    def __init__(self) -> None:
        self.clients: set[object] = set()
        self.origin = ""
        self.app = web.Application()
        self.app.add_routes([web.get("/search", self._search), web.get("/page/{size}", self._page)])

    async def _search(self, request: web.Request) -> web.Response:
        self.clients.add(request.transport and request.transport.get_extra_info("peername"))
        hits = [{"title": request.query["q"], "url": f"{self.origin}/page/{n}", "content": "Text."} for n in range(10)]
        return web.json_response({"results": hits})

    async def _page(self, request: web.Request) -> web.Response:
        size = int(request.match_info["size"])
        body = "".join(f"<p>Paragraph {n} tells of the river, the town and its weather.</p>" for n in range(size))
        return web.Response(text=f"<html><body><article>{body}</article></body></html>", content_type="text/html")


def _calling(bench: Bench, kit: str, name: str, arguments: dict[str, Any], shown: str, times: int = 1) -> Work:
    chosen = load_kit(kit, bench.folder)[name]

    async def work() -> None:
        for _ in range(times):
            assert shown in (text := str(await chosen.ainvoke(arguments))), text[:300]

    return work


def _kit(name: str, size: int, call: Callable[[Bench, int], tuple[Any, ...]]) -> None:
    @case(f"kit: {name}", size)
    async def _(bench: Bench, n: int) -> Work:
        return _calling(bench, *call(bench, n))


def _table(bench: Bench, rows: int) -> str:
    lines = (f"town {row % 7},{row}\n" for row in range(rows))
    (bench.folder / "sales.csv").write_text("town,amount\n" + "".join(lines), encoding="utf-8")
    return "sales.csv"


def _database(bench: Bench, rows: int) -> str:
    with closing(sqlite3.connect(path := bench.folder / "sales.db")) as database, database:
        database.execute("create table sales (amount)")
        database.executemany("insert into sales values (?)", zip(range(rows)))
    return f"sql:{path}"


def _picture(bench: Bench, pixels: int) -> str:
    from PIL import Image

    Image.effect_noise((2000, pixels // 2000), 20).convert("RGB").save(bench.folder / "photo.jpg")
    return "photo.jpg"


_SUM = "select sum(amount) from sales"
_RATE = {"from_currency": "USD", "to_currency": "CNY", "amount": 100}
_WAY = {"origin": "Shenzhen", "destination": "Shanghai"}
_kit("calculate, n terms", 10, lambda _, n: ("basic", "calculate", {"expression": "+".join("7" * n)}, f"= {7 * n}"))
_kit("weather, n calls", 10, lambda _, n: ("basic", "get_weather", {"city": "Shenzhen"}, "27.4", n))
_kit("exchange rate, n calls", 10, lambda _, n: ("basic", "get_exchange_rate", _RATE, "678.19", n))
_kit("clock, n calls", 10, lambda _, n: ("basic", "get_current_datetime", {"timezone": "Asia/Shanghai"}, "+08:00", n))
_kit("maps, n distances", 10, lambda _, n: ("maps", "measure_distance", _WAY, "km", n))
_kit(
    "web, a page of n paragraphs",
    500,
    lambda bench, n: ("web", "fetch_page", {"url": f"{bench.site.origin}/page/{n}"}, "Paragraph 3 tells"),
)
_kit("files, read n rows", 10_000, lambda bench, n: ("files", "read_file", {"path": _table(bench, n)}, "town 3"))
_kit(
    "sql, sum n rows",
    100_000,
    lambda bench, n: (_database(bench, n), "query_database", {"sql": _SUM}, str(sum(range(n)))),
)
_kit(
    "data, sum n rows",
    10_000,
    lambda bench, n: ("data", "query_data", {"sql": _SUM.replace("sales", repr(_table(bench, n)))}, str(sum(range(n)))),
)
_kit(
    "python, a loop of n steps",
    100_000,
    lambda _, n: ("python", "run_python", {"code": f"print(sum([k for k in range({n})]))"}, str(sum(range(n)))),
)
_kit("shell, n commands", 2, lambda _, n: ("shell", "run_command", {"command": "echo done"}, "done", n))


@case("kit: image, shrink n pixels", 1_000_000)
async def _(bench: Bench, n: int) -> Work:
    shrink = _calling(
        bench, "image", "edit_image", {"path": _picture(bench, n), "output": "a.jpg", "width": 200}, "200"
    )

    async def work() -> None:
        await shrink()
        (bench.folder / "a.jpg").unlink()

    return work


@case("kit: search, n queries on one connection", 10)
async def _(bench: Bench, n: int) -> Work:
    search = _calling(bench, "search", "search_web", {"query": "river"}, "river", n)

    async def work() -> None:
        bench.site.clients.clear()
        await search()
        assert len(bench.site.clients) == 1

    return work


@case("kit: email, an attachment of n bytes", 500_000)
async def _(bench: Bench, n: int) -> Work:
    import trustme
    from aiosmtpd.controller import Controller
    from aiosmtpd.handlers import Sink

    authority, context, port = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), _free_port()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bench.folder / "ca.pem")
    server = Controller(Sink(), "127.0.0.1", port, tls_context=context, server_hostname="localhost")
    server.start()
    bench.opened.callback(server.stop)
    settings = {"HOST": "127.0.0.1", "PORT": port, "FROM": "a@example.com", "CA_FILE": bench.folder / "ca.pem"}
    os.environ.update({f"TOOLGLASS_SMTP_{name}": str(value) for name, value in settings.items()})
    (bench.folder / "data.bin").write_bytes(os.urandom(n))
    message = {"to": ["b@example.com"], "subject": "Data", "body": "Attached.", "attachments": ["data.bin"]}
    return _calling(bench, "email", "send_email", message, "accepted")


# Timing


async def _time(chosen: Case, size: int, home: Path, base_url: str, site: Site) -> tuple[float, float]:
    """In ms: the best of three turns after a first, and the longest stall, in the best of three more."""
    async with AsyncExitStack() as opened:
        bench = Bench(Path(tempfile.mkdtemp(dir=home)), base_url, site, opened)
        work = await chosen.prepare(bench, size)
        times, stalls = [], []
        for _ in range(4):
            began = time.perf_counter()
            await work()
            times.append(time.perf_counter() - began)
        for _ in range(0 if chosen.name.startswith("command") else 3):
            working, longest = asyncio.ensure_future(work()), 0.0
            while not working.done():
                began = time.perf_counter()
                await asyncio.sleep(0.001)
                await bench.probe()
                longest = max(longest, time.perf_counter() - began - 0.001)
            await working
            stalls.append(longest)
    return 1000 * min(times[1:]), 1000 * min(stalls, default=0.0)


async def _row(chosen: Case, *setting: Any) -> tuple[list[str], list[str]]:
    """Its cells, and what is wrong with them."""
    small, stall = await _time(chosen, chosen.size or 0, *setting)
    cells, faults = ["", figure(small), "", ""], []
    if chosen.size:
        large, stall = await _time(chosen, 10 * chosen.size, *setting)
        cells = [f"{chosen.size:,}", figure(small), figure(large), f"{large / small:.1f}×"]
        faults += ["steep"] if large > STEEP * small else []
    faults += ["stalls"] if stall > STALL_MS else []
    faults += ["slow"] if chosen.limit_ms and small > chosen.limit_ms else []
    return [*cells, f"{stall:.0f}" if stall else ""], faults


async def _report(cases: list[Case], *setting: Any) -> int:
    print("| Case | n | At n (ms) | At 10 n (ms) | Growth | Longest stall (ms) | Verdict |")
    print("|---|--:|--:|--:|--:|--:|---|")
    failures = 0
    for chosen in cases:
        try:
            cells, faults = await _row(chosen, *setting)
        except Exception as error:
            cells, faults = [""] * 5, [f"failed: {error!r:.300}"]
        failures += bool(faults)
        print(f"| {' | '.join([chosen.name, *cells, ', '.join(faults) or 'ok'])} |", flush=True)
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    words = parser.parse_args().words or [""]
    if not (cases := [each for each in CASES if any(word in each.name for word in words)]):
        parser.error("no case has such a name")
    cases.sort(key=lambda each: ["library", "command", "page", "browser", "kit"].index(each.name.partition(":")[0]))

    sys.path.append(str(ROOT / "tests"))
    from support.loopback import Loopback
    from support.services import Services

    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        base_url, site = stack.enter_context(serving()), Site()
        site.origin = stack.enter_context(Loopback(site.app)).origin
        for name in [name for name in os.environ if name.startswith("TOOLGLASS_")]:
            del os.environ[name]
        settings = {"HOME": str(home), "LANG": "en", "MODEL": MODEL, "BASE_URL": base_url, "API_KEY": API_KEY}
        settings |= {"SEARCH_PROVIDER": "searxng", "WEB_ALLOW": site.origin.removeprefix("http://")}
        settings |= dict.fromkeys(["SEARXNG_URL", "WIKIPEDIA_URL", "IMAGE_URL"], site.origin)
        os.environ.update({f"TOOLGLASS_{name}": value for name, value in settings.items()})
        os.environ.update(stack.enter_context(Services()).environment)
        os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).resolve().parent), *sys.path[1:]])
        return asyncio.run(_report(cases, home, base_url, site))


if __name__ == "__main__":
    sys.exit(main())
