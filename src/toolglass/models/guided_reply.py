"""Reading a guided reply: lines of calls, or the choice of no tool and then the answer."""

from toolglass.core.messages import AssistantMessage, ToolCall
from toolglass.core.run import Setup
from toolglass.models.arguments import read_call
from toolglass.models.base import Listener
from toolglass.models.calls import new_call_id
from toolglass.models.guided import ANSWER, CHINESE_ANSWER, CHOICE, NO_TOOL


def _opening_of(written: str) -> str:
    """The opening that a reply which begins like this has, if it is an answer."""
    return next((opening for opening in (ANSWER, CHINESE_ANSWER) if written[:1] == opening[0]), NO_TOOL)


class AnswerOnly(Listener):
    """Passes on the answer as it is written, without the choice that precedes it."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._opening = ""

    def text(self, text: str) -> None:
        wanted = _opening_of(self._opening or text)
        missing = len(wanted) - len(self._opening)
        self._opening += text[:missing]
        if self._opening == wanted and text[missing:]:
            self._listener.text(text[missing:])

    def retry(self, reason: str, wait: float) -> None:
        self._opening = ""
        self._listener.retry(reason, wait)


def read_guided(reply: AssistantMessage, setup: Setup) -> AssistantMessage:
    written = reply.content if reply.raw is None else reply.raw
    reply.raw, reply.content, reply.tool_calls = written, "", []
    if written.startswith(NO_TOOL) or not written.startswith(CHOICE):
        reply.content = written.removeprefix(_opening_of(written))
        return reply
    real_names = {wire: name for name, wire in setup.names.items()}
    lines = written.split("\n")
    calls: dict[str, ToolCall] = {}  # by their text: a small model's second copy of a call is a stutter
    for line in lines:
        name, _, arguments = line.removeprefix(CHOICE).partition(" ")
        if line.startswith(CHOICE) and arguments:
            cut_off = reply.finish_reason == "length" and line is lines[-1]
            calls[line] = read_call(new_call_id(), real_names.get(name, name), arguments, cut_off=cut_off)
    reply.tool_calls = list(calls.values())
    return reply
