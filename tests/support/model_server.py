"""A scripted chat-completions server. Like DashScope, it refuses a history that breaks the rules.

A reply is text, one of `says`, `calls`, `fails` and `raw`, or a function from the request body to a reply.
"""

import asyncio
import itertools
import json
import re
import threading
from dataclasses import dataclass, field

from aiohttp import web

from support.loopback import Loopback
from toolglass import Model

DROP = object()
"""Among `raw` pieces: close the socket here."""
_ids = itertools.count(1)


@dataclass
class Reply:
    pieces: list
    """Bytes to send, seconds to wait, `threading.Event`s to wait for, or `DROP`."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def chunk(finish=None, **delta):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})


def event(payload):
    return f"data: {json.dumps(payload, ensure_ascii=False)}\n\n".encode()


def ending(finish="stop"):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return [chunk(finish), event({"choices": [], "usage": usage}), b"data: [DONE]\n\n"]


def raw(*pieces):
    return Reply(list(pieces))


def _parts(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def says(text, *, reasoning="", finish="stop", delay=0.0):
    deltas = [chunk(reasoning_content=part) for part in _parts(reasoning, 6)]
    deltas += [chunk(content=part) for part in _parts(text, 6)]
    return Reply([*(piece for delta in deltas for piece in (delta, delay)), *ending(finish)])


def call_chunks(index, name, arguments, id=None):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    opening = {"index": index, "id": f"call_{next(_ids)}" if id is None else id, "type": "function"}
    return [
        chunk(tool_calls=[{**opening, "function": {"name": name, "arguments": ""}}]),
        *(chunk(tool_calls=[{"index": index, "id": "", "function": {"arguments": part}}]) for part in _parts(text, 9)),
    ]


def calls(*wanted, text="", reasoning="", finish="tool_calls"):
    """Each of `wanted` is `(name, arguments)` or `(name, arguments, id)`. Arguments may be raw text."""
    pieces = says(text, reasoning=reasoning).pieces[:-3]
    for index, call in enumerate(wanted):
        pieces += call_chunks(index, *call)
    return Reply([*pieces, *ending(finish)])


def fails(status, message="failed", *, code=None, headers=None):
    body = json.dumps({"error": {"message": message, "code": code}}).encode()
    return Reply([body], status, {"Content-Type": "application/json", **(headers or {})})


def broken_rule(body):
    waiting = []
    for place, message in enumerate(body["messages"]):
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool message answers no open call"
            waiting.remove(message["tool_call_id"])
            continue
        if waiting:
            return "a call has no result"
        if message["role"] == "system" and place:
            return "a system message is not first"
        for call in message.get("tool_calls", ()):
            if not isinstance(json.loads(call["function"]["arguments"]), dict):
                return "arguments are not a JSON object"
            waiting.append(call["id"])
    if not all(re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"], re.ASCII) for tool in body.get("tools", ())):
        return "a tool name is not legal"
    return "a call has no result" if waiting else None


class ModelServer(Loopback):
    def __init__(self):
        self.requests, self.headers, self._script = [], [], []
        self.otherwise = fails(400, "the script has run out")
        self.hung_up = threading.Event()
        """Set when a client leaves in the middle of a reply."""
        app = web.Application(client_max_size=1 << 28)
        app.router.add_post("/v1/chat/completions", self._answer)
        super().__init__(app)
        self.url = f"{self.origin}/v1"

    def script(self, *replies):
        self._script += replies
        return self

    def model(self, name="test-model", **options):
        return Model(name, base_url=self.url, **options)

    async def _answer(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        if rule := broken_rule(body):
            reply = fails(400, rule, code="invalid_parameter_error")
        else:
            reply = self._script.pop(0) if self._script else self.otherwise
        reply = reply(body) if callable(reply) else reply
        reply = says(reply) if isinstance(reply, str) else reply
        response = web.StreamResponse(
            status=reply.status, headers={"Content-Type": "text/event-stream", **reply.headers}
        )
        try:
            await response.prepare(request)
            for piece in reply.pieces:
                if piece is DROP:
                    request.transport.close()
                    break
                if isinstance(piece, bytes):
                    await response.write(piece)
                elif isinstance(piece, threading.Event):
                    while not piece.is_set():
                        await asyncio.sleep(0.005)
                elif piece:
                    await asyncio.sleep(piece)
        except asyncio.CancelledError, ConnectionError:
            self.hung_up.set()
        return response


def one_round(name, arguments, *, bare="I would guess 42.", answer="The result: {}"):
    """A stateless script for any number of runs: without tools say `bare`; else make one call, then quote it."""

    def reply(body):
        last = body["messages"][-1]
        if not body.get("tools"):
            return bare
        return answer.format(last["content"]) if last["role"] == "tool" else calls((name, arguments))

    return reply
