"""A hall of browsers against one real `toolglass serve`, all on loopback. Prints a Markdown section. Linux only.

python benchmarks/hall.py                  # everything, in about four minutes
python benchmarks/hall.py --browsers 300   # one hall, with the class-wide limit lifted
"""

import argparse
import asyncio
import json
import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import msgspec

from toolglass.runs import RunStore

TOKEN = "the-halls-own-token"
TOKENS_A_SECOND = 50
ANSWER_TOKENS = 75
RAMP = (300, 600, 1000, 1500)
LIFTED = 100_000
TARGET_SECONDS, TARGET_MB = 0.25, 300
MEMORY_RUNS, MEMORY_STUDENTS, MEMORY_AT_ONCE, MEMORY_ANSWER_TOKENS = 20_000, 1000, 40, 5
LONGEST_HALL_SECONDS = 120
DIGITS_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


def words(number: int, side: str, count: int) -> list[str]:
    """Every token names its question and side, so a crossed or lost event cannot pass for the right one."""
    prose = [f"{side[0]}{number}x{place} ".translate(DIGITS_AS_LETTERS) for place in range(count - 2)]
    return [*prose, f"{number} ", f"{number * 7 + (side == 'plain')} "]  # two figures, for tracing and pairing


def reply_pieces(request: bytes) -> list[bytes]:
    number, count = map(int, re.findall(rb"Question (\d+), in (\d+) words", request)[-1])
    side = "react" if b'"tools":' in request else "plain"
    if side == "plain" or f'= {number * 7}"'.encode() in request:
        deltas, finish = [f'{{"content":"{word}"}}' for word in words(number, side, count)], "stop"
    else:
        text = json.dumps({"expression": f"{number} * 7"})
        calls = [{"index": 0, "id": f"call_{number}", "function": {"name": "calculate", "arguments": ""}}]
        calls += [{"index": 0, "function": {"arguments": text[at : at + 4]}} for at in range(0, len(text), 4)]
        deltas, finish = [json.dumps({"tool_calls": [call]}) for call in calls], "tool_calls"
    head = '{"id":"chatcmpl-0","object":"chat.completion.chunk","created":1800000000,"model":"mock","choices":'
    events = [f'{head}[{{"index":0,"delta":{delta},"finish_reason":null}}]}}' for delta in deltas]
    events += [f'{head}[{{"index":0,"delta":{{}},"finish_reason":"{finish}"}}]}}', "[DONE]"]
    *pieces, last, finished, done = (f"{len(data) + 8:x}\r\ndata: {data}\n\n\r\n".encode() for data in events)
    return [*pieces, last + finished + done + b"0\r\n\r\n"]


async def serve_mock(paced: bool) -> None:
    loop = asyncio.get_running_loop()

    def play(writer: asyncio.StreamWriter, pieces: list[bytes], sent: int, began: float) -> None:
        due = max(sent + 1, int((loop.time() - began) * TOKENS_A_SECOND)) if paced else len(pieces)
        if not writer.is_closing():
            writer.write(b"".join(pieces[sent:due]))
            if due < len(pieces):
                loop.call_at(began + (due + 1) / TOKENS_A_SECOND, play, writer, pieces, due, began)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                body = await reader.readexactly(int(re.findall(rb"(?i)content-length: *(\d+)", head)[0]))
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n")
                writer.write(b"Transfer-Encoding: chunked\r\n\r\n")
                play(writer, reply_pieces(body), 0, loop.time())
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await asyncio.Event().wait()


@contextmanager
def process(*command: str, env: dict[str, str] | None = None) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """A child, and the address on its first line."""
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True, env=env) as child:
        assert child.stdout
        try:
            yield child, re.findall(r"http://127\.0\.0\.1:\d+", child.stdout.readline())[0]
        finally:
            child.terminate()


@dataclass
class Server:
    child: subprocess.Popen[str]
    url: str
    home: Path

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, kind: str) -> float:
        return int(re.findall(rf"{kind}:\s*(\d+)", Path(f"/proc/{self.child.pid}/status").read_text())[0]) / 1024

    def kill_and_count_saved(self, ids: list[str]) -> int:
        """Killed, so that only what was on the disk when its browser saw the end counts."""
        self.child.kill()
        self.child.wait()
        with RunStore(self.home / "runs.sqlite") as store:
            whole = {one.id: len(one.modes) for one in store.list(limit=len(ids) + 1) if one.stop_reason == "answered"}
        return sum(whole.get(id, 0) for id in ids)


@contextmanager
def hosting(concurrency: int | None, *, paced: bool = True) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as home, process(__file__, "--mock", "paced" if paced else "fast") as (_, mock):
        env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLGLASS_")}
        env |= {f"TOOLGLASS_{name}_URL": mock for name in ("GEOCODING", "FORECAST", "RATES")}
        env |= {"TOOLGLASS_HOME": home, "TOOLGLASS_TOKEN": TOKEN}
        options = ["--port", "0", "--no-browser", "--model", "mock", "--base-url", f"{mock}/v1", "--lang", "en"]
        options += ["--concurrency", str(concurrency)] if concurrency else []
        with process("-m", "toolglass", "serve", *options, env=env) as (child, url):
            yield Server(child, url, Path(home))


@dataclass
class Visit:
    number: int
    count: int
    status: int = 0
    id: str = ""
    first: float = 0.0
    word: float = 0.0
    last: float = 0.0
    body: list[bytes] = field(default_factory=list)
    trouble: str = ""

    async def make(self, session: aiohttp.ClientSession, cookie: str, due: float) -> None:
        """Times count from when the request was due, so a late start by this script is not forgiven."""
        await asyncio.sleep(due - time.monotonic())
        asked = {"question": f"Question {self.number}, in {self.count} words", "mode": "compare"}
        try:
            async with session.post("/api/runs", json=asked, headers={"Cookie": cookie}) as response:
                self.status, self.id = response.status, response.headers.get("X-Toolglass-Id", "")
                async for piece in response.content.iter_any():
                    self.first = self.first or time.monotonic() - due
                    if not self.word and b'"type":"text"' in piece:
                        self.word = time.monotonic() - due
                    self.body.append(piece)
                if self.status == 503 and "Retry-After" not in response.headers:
                    self.trouble = "a refusal without Retry-After"
        except (aiohttp.ClientError, TimeoutError) as error:
            self.trouble = type(error).__name__
        self.last = time.monotonic() - due

    def fault(self) -> str:
        body = b"".join(self.body)
        if self.trouble or (self.status == 503 and b"The server is full" in body):
            return self.trouble
        if self.status != 200:
            return f"HTTP {self.status}"
        events = [msgspec.json.decode(line[6:]) for line in body.split(b"\n\n") if line.startswith(b"data: ")]
        for side in ("plain", "react"):
            own = [event for event in events if event["side"] == side]
            if [event["seq"] for event in own] != list(range(len(own))) or not own or own[-1]["type"] != "finished":
                return "a lost event"
            run, wanted = own[-1]["run"], "".join(words(self.number, side, self.count))
            if run["stop_reason"] != "answered" or own[-1].get("unsaved"):
                return f"a failed run: {run['error'] or own[-1].get('unsaved')}"
            text = "".join(event["text"] for event in own if event["type"] == "text")
            same = text.split() == run["answer"].split() == wanted.split()
            if not same or any(event["run_id"] != run["id"] for event in own):
                return "a crossed event"
        return ""


def browsers(server: Server) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        server.url,
        connector=aiohttp.TCPConnector(limit=0, force_close=True),  # each question pays for a new connection
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=LONGEST_HALL_SECONDS),
    )


async def join(session: aiohttp.ClientSession) -> str:
    async with session.post("/api/join", json={"code": TOKEN}) as response:
        return response.headers["Set-Cookie"].partition(";")[0]


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


@dataclass
class Hall:
    size: int
    row: str
    misses: list[str]
    refused: int


async def hall(size: int, concurrency: int | None) -> Hall:
    with hosting(concurrency) as server:
        async with browsers(server) as session:
            cookies = [await join(session) for _ in range(size)]
            await asyncio.sleep(0.5)
            visits = [Visit(number + 1, ANSWER_TOKENS) for number in range(size)]
            cpu, start = server.cpu_seconds(), time.monotonic() + 0.1
            await asyncio.gather(*(v.make(session, cookies[at], start + at / size) for at, v in enumerate(visits)))
        cpu, peak = server.cpu_seconds() - cpu, server.megabytes("VmHWM")
        served = [visit for visit in visits if visit.status == 200]
        saved = server.kill_and_count_saved([visit.id for visit in served])
    faults = Counter(filter(None, (visit.fault() for visit in visits)))
    refused, firsts = sum(visit.status == 503 for visit in visits), [visit.first for visit in served]
    first = percentile(firsts, 0.95)
    checks = {
        ", ".join(f"{count} × {fault}" for fault, count in faults.items()): bool(faults),
        "runs were not saved": saved != 2 * len(served),
        "the first event is late": first > TARGET_SECONDS,
        "memory is too high": peak > TARGET_MB,
    }
    cells = [
        f"{size:,}",
        "lifted" if concurrency else "default",
        f"{faults.total()}; {refused}",
        f"{saved:,} of {2 * len(served):,}",
        f"{percentile(firsts, 0.5) * 1000:,.0f}; {first * 1000:,.0f} ms",
        f"{percentile([v.word for v in served], 0.95):.1f}; {percentile([v.last for v in served], 0.95):.1f} s",
        f"{cpu:.1f} s",
        f"{peak:.0f} MB",
    ]
    return Hall(size, f"| {' | '.join(cells)} |", [miss for miss, is_so in checks.items() if is_so], refused)


async def memory() -> str:
    faults, ids, sizes = 0, [], {}
    with hosting(LIFTED, paced=False) as server:
        async with browsers(server) as session:
            cookies = [await join(session) for _ in range(MEMORY_STUDENTS)]
            numbers, cpu = iter(range(1, MEMORY_RUNS // 2 + 1)), server.cpu_seconds()

            async def keep_asking() -> None:
                nonlocal faults
                for number in numbers:
                    visit = Visit(number, MEMORY_ANSWER_TOKENS)
                    await visit.make(session, cookies[number % len(cookies)], time.monotonic())
                    faults += bool(visit.fault()) or visit.status != 200
                    ids.append(visit.id)
                    if 2 * len(ids) % (MEMORY_RUNS // 5) == 0:
                        sizes[2 * len(ids)] = server.megabytes("VmRSS")

            await asyncio.gather(*(keep_asking() for _ in range(MEMORY_AT_ONCE)))
        cpu = server.cpu_seconds() - cpu
        saved = server.kill_and_count_saved(ids)
    return (
        f"| After this many runs | {' | '.join(f'{runs:,}' for runs in sizes)} |\n|{'---|' * (len(sizes) + 1)}\n"
        f"| Resident memory | {' | '.join(f'{size:.0f} MB' for size in sizes.values())} |\n\n"
        f"Here {MEMORY_STUDENTS:,} students ask, {MEMORY_AT_ONCE} at a time, of an unpaced mock with "
        f"{MEMORY_ANSWER_TOKENS}-token answers: {faults} errors,\n{saved:,} of {MEMORY_RUNS:,} runs saved, "
        f"{cpu / MEMORY_RUNS * 1000:.1f} ms of server CPU a run."
    )


HEADING = """\
| Browsers | Class-wide limit | Errors; refusals | Runs saved | First event: median; 95th | First word; end, 95th \
| Server CPU | Peak memory |
|---|---|---|---|---|---|---|---|"""


def verdict(usual: Hall, ramp: list[Hall]) -> str:
    lines = [f"With the default limit, {usual.size} browsers: {'; '.join(usual.misses) or 'every target is met'}."]
    lines += [f"Lifted, {one.size:,}: {'; '.join(one.misses) or 'every target is met'}." for one in ramp]
    if any(one.refused for one in ramp):
        lines += ["Refusals are HTTP 503 with a message and `Retry-After`, given while 1,000 questions are running."]
    return "\n".join(f"- {line}" for line in lines)


async def report() -> str:
    load = os.getloadavg()[0]
    usual = await hall(RAMP[0], None)
    ramp = [await hall(size, LIFTED) for size in RAMP]
    rows = "\n".join(one.row for one in (usual, *ramp))
    chip = "".join(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]) or platform.machine()
    return f"""## The hall

`python benchmarks/hall.py`

Browsers start a comparison within one second, on a new `toolglass serve` process. The model is a mock that writes
{TOKENS_A_SECOND} tokens a second: one call, and a {ANSWER_TOKENS}-token answer on each side. The targets for 300 \
browsers are no error, every run
saved, the first event within {TARGET_SECONDS * 1000:.0f} ms at the 95th percentile, and under {TARGET_MB} MB.

{HEADING}
{rows}

{verdict(usual, ramp)}

The first event is `started`. The model's first word waits its turn in the queue: under the default `--concurrency` of
16, or, with that lifted, for the processor. A browser here is an HTTP client with a cookie of its own, which checks
every event's order, run and text. The server is killed before saved runs are counted.

{await memory()}

One run of each, on {os.cpu_count()} cores of an {chip} shared by the server, the mock and the browsers; Python \
{platform.python_version()}.
The load average beforehand was {load:.1f}{": the machine was busy with other work" if load > 1 else ""}."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browsers", type=int, choices=range(1, 3001), metavar="1..3000", help="run only this hall")
    parser.add_argument("--memory", action="store_true", help="run only the long memory check")
    parser.add_argument("--mock", choices=["paced", "fast"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 16_384), hard))
    if options.mock:
        asyncio.run(serve_mock(options.mock == "paced"))
    elif options.browsers:
        one = asyncio.run(hall(options.browsers, LIFTED))
        print(HEADING, one.row, *one.misses, sep="\n")
    else:
        print(asyncio.run(memory() if options.memory else report()))


if __name__ == "__main__":
    main()
