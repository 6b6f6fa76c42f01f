"""CPU time of the loop on an input and on one four times its size. Linear work gives a ratio near 4.

Replies are bytes in memory, put through the real request encoder and stream assembler.
"""

import json
import time

from toolglass import Agent, AssistantMessage, UserMessage, tool
from toolglass.core.jsonio import encode
from toolglass.models.assembly import Assembler
from toolglass.models.base import ChatModel
from toolglass.models.wire import wire_messages


class InMemory(ChatModel):
    name = "in-memory"

    def __init__(self, replies):
        self._replies = iter(replies)

    async def reply(self, request, listener):
        encode(wire_messages(request.setup, request.messages, request.note))
        assembler = Assembler(request, listener)
        for piece in next(self._replies):
            assembler.feed(piece)
        return assembler.finish()


@tool
async def save(text: str = "", numbers: list[int] | None = None) -> str:
    """Save something."""
    return "saved " * 20


def event(finish=None, **delta):
    return b"data: %b\n\n" % encode({"choices": [{"delta": delta, "finish_reason": finish}]})


def parts(whole, size=16):
    return [whole[at : at + size] for at in range(0, len(whole), size)]


def says(text):
    return [*(event(content=part) for part in parts(text)), event("stop")]


def calls(texts, size=16):
    pieces = []
    for index, text in enumerate(texts):
        pieces.append(event(tool_calls=[{"index": index, "id": f"c{index}", "function": {"name": "save"}}]))
        pieces += [event(tool_calls=[{"index": index, "function": {"arguments": part}}]) for part in parts(text, size)]
    return [*pieces, event("tool_calls")]


def with_text(text):
    return json.dumps({"text": text})


def many(count):
    return [with_text(str(n)) for n in range(count)]


async def allow(_):
    return True


def run_of(*replies, history=(), **options):
    script = [*replies, says("Done.")]
    return lambda: Agent(InMemory(script), [save], max_rounds=len(script), **options).run("Go.", history=history)


CASES = {
    "Characters of one argument, in 16-character deltas": (10**6, lambda n: run_of(calls([with_text("x" * n)]))),
    "The same, every delta ending in `}`": (10**6, lambda n: run_of(calls([with_text("}" * n)]))),
    "The same, in one line that arrives 64 bytes at a time": (
        10**6,
        lambda n: run_of(parts(b"".join(calls([with_text("x" * n)], 2 * n)), 64)),
    ),
    "The same, needing repair": (10**6, lambda n: run_of(calls([repr({"text": 'a" ' * (n // 3)})]))),
    "Numbers in one argument": (10**5, lambda n: run_of(calls([json.dumps({"numbers": [1] * n})]))),
    "Characters of an answer": (10**6, lambda n: run_of(says("A <b>\n" * (n // 6)))),
    "Calls in one reply": (500, lambda n: run_of(calls(many(n)))),
    "The same, each reviewed": (500, lambda n: run_of(calls(many(n)), review=allow)),
    "The same, written as text": (
        500,
        lambda n: run_of(
            says("".join(f'<tool_call>{{"name": "save", "arguments": {a}}}</tool_call>' for a in many(n)))
        ),
    ),
    "Turns of history": (
        200,
        lambda n: run_of(history=[UserMessage("Why? " * 80), AssistantMessage("So. " * 300)] * n),
    ),
    "Rounds in one run": (200, lambda n: run_of(*(calls([text]) for text in many(n)))),
}


def milliseconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        assert work().stop_reason == "answered"
        times.append(time.process_time() - start)
    return min(times) * 1000


if __name__ == "__main__":
    print("| Input | Size | CPU ms | At 4 times the size | Ratio |\n|---|---|---|---|---|")
    for title, (size, prepare) in CASES.items():
        small, large = milliseconds(prepare(size)), milliseconds(prepare(4 * size))
        print(f"| {title} | {size:,} | {small:.1f} | {large:.1f} | {large / small:.1f} |", flush=True)
