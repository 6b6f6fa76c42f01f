"""A chat-completions server on loopback that follows the `Script` in the question. It prints its base URL.

Replies are encoded once and replayed, so the server takes little CPU from the contender beside it.
"""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from .work import MODEL, Script

ROOT = Path(__file__).resolve().parents[2]
Timeline = list[tuple[float, bytes]]
"""What to send, and how many seconds after the request."""

_SCRIPT = re.compile(rb"script=([^;]*);")
_RESULT = re.compile(rb"Sunny in ([a-z-]+):")
_STREAM = re.compile(rb'"stream": ?true')
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_USAGE = {"prompt_tokens": 300, "completion_tokens": 200, "total_tokens": 500}
_ARGUMENT_PIECE = 8


def _document(kind: str, turn: int, choices: list[dict[str, Any]], **more: Any) -> str:
    head = {"id": f"reply-{turn}", "object": kind, "created": 1_800_000_000, "model": MODEL}
    return json.dumps({**head, "choices": choices, **more})


def _response(status: str, body: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def _event(data: str) -> bytes:
    """One server-sent event in an HTTP chunk of its own, as hosted models send it."""
    return f"{len(data) + 8:x}\r\ndata: {data}\n\n\r\n".encode()


def _calls(script: Script, turn: int, answers_by_tool: bool) -> list[tuple[str, list[str]]]:
    """Each call's name, and its arguments in the pieces in which they stream."""
    if turn == script.turns:
        return [("final_answer", ['{"answer": "', *script.answer_pieces(), '"}'])] if answers_by_tool else []
    texts = [json.dumps({"city": city + " " * script.padding}) for city in script.cities(turn)]
    return [("get_weather", [t[at : at + _ARGUMENT_PIECE] for at in range(0, len(t), _ARGUMENT_PIECE)]) for t in texts]


@cache
def _timeline(script: Script, turn: int, streamed: bool, answers_by_tool: bool) -> Timeline:
    calls = _calls(script, turn, answers_by_tool)
    seconds = script.call_seconds if turn < script.turns else script.chunks * script.chunk_seconds
    finish = "tool_calls" if calls else "stop"

    def call(place: int, name: str, arguments: str) -> dict[str, Any]:
        return {"id": f"call_{turn}_{place}", "type": "function", "function": {"name": name, "arguments": arguments}}

    def chunk(delta: dict[str, Any], reason: str | None = None) -> bytes:
        return _event(_document("chat.completion.chunk", turn, [{"index": 0, "delta": delta, "finish_reason": reason}]))

    if not streamed:
        whole = [call(place, name, "".join(pieces)) for place, (name, pieces) in enumerate(calls)]
        said = {"content": None, "tool_calls": whole} if calls else {"content": "".join(script.answer_pieces())}
        choice = {"index": 0, "message": {"role": "assistant", **said}, "finish_reason": finish}
        return [(seconds, _response("200 OK", _document("chat.completion", turn, [choice], usage=_USAGE)))]

    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
    frames = [head + chunk({"role": "assistant", "content": ""})]
    for place, (name, pieces) in enumerate(calls):
        frames.append(chunk({"tool_calls": [{"index": place, **call(place, name, "")}]}))
        frames += [chunk({"tool_calls": [{"index": place, "function": {"arguments": piece}}]}) for piece in pieces]
    if not calls:
        frames += [chunk({"content": piece}) for piece in script.answer_pieces()]
    counts = _event(_document("chat.completion.chunk", turn, [], usage=_USAGE))
    frames[-1] += chunk({}, finish) + counts + _event("[DONE]") + b"0\r\n\r\n"
    if not seconds:
        return [(0.0, b"".join(frames))]
    return [(seconds * place / (len(frames) - 1), frame) for place, frame in enumerate(frames)]


def _reply_to(body: bytes) -> Timeline:
    """The turn is read from the tool results that came back, so a contender that loses one gets no answer."""
    asked = body.rfind(b"script=")
    if not (found := _SCRIPT.match(body, max(asked, 0))):
        return [(0.0, _response("400 Bad Request", '{"error": {"message": "The question holds no script."}}'))]
    script = Script(**{name: json.loads(value) for name, value in parse_qsl(found[1].decode())})
    turn, unanswered = divmod(len(set(_RESULT.findall(body, asked))), script.calls)
    if unanswered or turn > script.turns:
        return [(0.0, _response("400 Bad Request", '{"error": {"message": "The results do not match the calls."}}'))]
    if b'"tools":' not in body:  # the bare side of a comparison
        turn = script.turns
    # smolagents takes an answer only as a call of its own final_answer tool.
    return _timeline(script, turn, bool(_STREAM.search(body)), b'"final_answer"' in body)


async def _serve() -> None:
    loop = asyncio.get_running_loop()
    connections = 0

    def play(writer: asyncio.StreamWriter, timeline: Timeline, place: int, began: float) -> None:
        if not writer.is_closing():
            writer.write(timeline[place][1])
            if place + 1 < len(timeline):
                loop.call_at(began + timeline[place + 1][0], play, writer, timeline, place + 1, began)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal connections
        connections += 1
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if length := _LENGTH.search(head):
                    timeline = _reply_to(await reader.readexactly(int(length[1])))
                    loop.call_later(timeline[0][0], play, writer, timeline, 0, loop.time())
                else:  # a GET asks how many connections there have been, its own included
                    writer.write(_response("200 OK", str(connections)))
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await asyncio.to_thread(sys.stdin.read)  # ends with the process that started it


@contextmanager
def serving() -> Iterator[str]:
    """The base URL of a mock in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.peers.mock_model"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


if __name__ == "__main__":
    asyncio.run(_serve())
