"""What every contender is asked to do, and what counts as right. Standard library only."""

import time
from itertools import cycle, islice
from typing import NamedTuple
from urllib.parse import urlencode

MODEL = "mock"
API_KEY = "sk-only-for-the-loopback-mock"
MAX_ROUNDS = 1000
FIRST_CALL_SECONDS, LATER_CALL_SECONDS = 1.5, 0.1
_LETTERS = str.maketrans("0123456789", "abcdefghij")
_OPENING = "It is 21 °C with 64% humidity, and the wind blows at 11.5 km/h."
_PROSE = "The sky should stay clear until the evening, so a light jacket is all that you need for a walk by the river."


class Script(NamedTuple):
    """What the mock model does. It travels inside the question, so the mock keeps no state."""

    turns: int = 1
    """Replies with tool calls, before the reply with the answer."""
    calls: int = 1
    """Calls in each of those replies."""
    call_seconds: float = 0.0
    """How long such a reply takes to write. Above zero, the tools are slow too."""
    padding: int = 0
    """Characters added to each call's argument."""
    chunks: int = 200
    chunk_seconds: float = 0.0

    @property
    def question(self) -> str:
        unusual = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return f"What is the weather? script={urlencode(unusual)};"

    def cities(self, turn: int) -> list[str]:
        """A new name for each call, in letters as a city's is."""
        kind = "far" if self.call_seconds else "near"
        return [f"{kind}-{turn}-{place}".translate(_LETTERS) for place in range(self.calls)]

    def answer_pieces(self) -> list[str]:
        words = [*_OPENING.split(), *islice(cycle(_PROSE.split()), self.chunks)][: self.chunks]
        return [words[0], *(f" {word}" for word in words[1:])]


calls_made: list[tuple[str, float]] = []
"""Each city that was asked for, with the process's CPU time at that moment."""


def get_weather(city: str) -> str:
    """Get the current weather in a city.

    Args:
        city: The name of the city.
    """
    city = city.rstrip()
    calls_made.append((city, time.process_time()))
    if city.startswith("far"):
        time.sleep(FIRST_CALL_SECONDS if city.endswith("-a") else LATER_CALL_SECONDS)
    return f"Sunny in {city}: 21 C, humidity 64%, wind 11.5 km/h"


# The other three are never called. They give each request the size that it has in use.
def calculate(expression: str) -> str:
    """Work out an arithmetic expression.

    Args:
        expression: Such as 2 * (3 + 4).
    """
    raise NotImplementedError


def get_exchange_rate(from_currency: str, to_currency: str, amount: float = 1.0) -> str:
    """Convert an amount between two currencies.

    Args:
        from_currency: The code of the currency that you have.
        to_currency: The code of the currency that you want.
        amount: How much to convert.
    """
    raise NotImplementedError


def get_current_datetime(timezone: str = "UTC") -> str:
    """Get the current date and time.

    Args:
        timezone: An IANA time zone.
    """
    raise NotImplementedError


TOOLS = [get_weather, calculate, get_exchange_rate, get_current_datetime]
