"""Response bytes put through the assembler, with no server."""

from support.model_server import chunk, ending
from toolglass.core.run import Setup
from toolglass.models.assembly import Assembler
from toolglass.models.base import Listener, Request


class Heard(Listener):
    def __init__(self):
        self.texts, self.thoughts, self.calls, self.waits = [], [], [], []

    def text(self, text):
        self.texts.append(text)

    def reasoning(self, text):
        self.thoughts.append(text)

    def call(self, call):
        self.calls.append(call)

    def retry(self, reason, wait):
        self.waits.append(wait)


def assemble(pieces, *, tools=("get_weather", "now"), protocol="native", heard=None):
    setup = Setup("https://model.test", protocol, "", {}, {name: name for name in tools})
    assembler = Assembler(Request(setup, []), heard or Listener())
    for piece in pieces:
        assembler.feed(piece)
    return assembler.finish()


def split(whole, size):
    return [whole[at : at + size] for at in range(0, len(whole), size)]


def written(text, size=1, finish="stop"):
    return [*(chunk(content=part) for part in split(text, size)), *ending(finish)]


def made(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]
