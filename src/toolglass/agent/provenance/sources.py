"""The texts that may support a figure: the user's words and the results of calls that succeeded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from toolglass.agent.provenance.mention import EXACT, Key, Mention
from toolglass.agent.provenance.reading import narrowed, read
from toolglass.core.run import Run
from toolglass.core.steps import Observation

QUESTION = "question"
_NAME_LENGTHS = range(2, 61)
# These say how much to fetch or how to show it. No result is calculated from them.
_SETTING = re.compile(
    r"(?:^|_)(?:limit|offset|page|top|timeout|precision|decimals|digits|lines?|rows|results|chars)(?:_|$)|^k$"
)
_SETTING_IN_CODE = re.compile(
    r"\b(?:limit|offset|top|(?:group|order) by) \d+|(?<=, )\d\)|(?<=,)\d\)|:,?\.\d+f", re.IGNORECASE
)
_FETCHES = re.compile("weather|forecast|search|news|history")
_MAX_INPUTS = 50_000


def _leaves(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each name and value, however deep."""
    left: list[tuple[str, Any]] = list(reversed(list(arguments.items())))
    while left:
        name, value = left.pop()
        if isinstance(value, Mapping):
            left += [pair for key, item in reversed(list(value.items())) for pair in ((key, item), (name, key))]
        elif isinstance(value, list | tuple):
            left += [(name, item) for item in reversed(value)]
        elif value is not None and not isinstance(value, bool):
            yield str(name), narrowed(str(value))


@dataclass(eq=False)
class Source:
    id: str
    text: str
    turn: int
    """Questions and their calls share a number, which grows with each question."""
    place: int
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    edited: set[Decimal] = field(default_factory=set)
    """Numbers in the arguments that a person put there, not the model."""
    writers: list[Source] = field(default_factory=list)
    """Earlier calls that may have put the model's own numbers where this one reads."""

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        return list(_leaves(self.arguments))

    @cached_property
    def names(self) -> set[str]:
        """What the call was about, such as a city or a file."""
        return {text for _, text in self.values if len(text) in _NAME_LENGTHS and any(map(str.isalpha, text))}

    def _is_edited(self, mention: Mention) -> bool:
        return mention.kind == "number" and mention.value in self.edited

    def _is_setting(self, name: str) -> bool:
        return bool(_SETTING.search(name) or (name in ("days", "count", "n") and _FETCHES.search(self.tool)))

    @cached_property
    def inputs(self) -> list[tuple[str, Mention]]:
        """The numbers that the result may rest on, with their wording."""
        texts = [text for name, text in self.values if not self._is_setting(name)]
        texts = [
            _SETTING_IN_CODE.sub("", text) if re.search("(?i)round|select|print", text) else text for text in texts
        ]
        found = ((text[mention.start : mention.end], mention) for text in texts for mention in read(text))
        found = (pair for pair in found if not self._is_edited(pair[1]))
        return list(islice(found, _MAX_INPUTS))

    @cached_property
    def _given(self) -> tuple[set[Decimal | Key], set[Decimal]]:
        """What the model put in, in each form in which it might come back; and apart from that, its settings."""
        given: set[Decimal | Key] = set()
        settings: set[Decimal] = set()
        for name, text in (pair for source in (self, *self.writers) for pair in source.values):
            for mention in read(text, generous=True):
                given.update(mention.implies, mention.readings)
                if mention.kind == "number":
                    (settings.update if self._is_setting(name) else given.update)(_forms(mention))
        return given, settings

    def echoes(self, found: Mention) -> bool:
        """Whether this part of the result only repeats an argument."""
        if not self.arguments or self._is_edited(found):
            return False
        given, settings = self._given
        if found.kind != "number":
            return not given.isdisjoint(found.readings)
        if found.value == 1 and found.unit.startswith("money"):  # the 1 of "1 USD = 7.1 CNY" belongs to the rate
            return False
        value = _signed(found)
        if value in settings and found.unit in ("", "count", "days"):
            return True
        return value in given or (found.unit == "percent" and EXACT.scaleb(value, -2) in given)


def _signed(mention: Mention) -> Decimal:
    return mention.value.copy_negate() if mention.negative else mention.value


def _forms(mention: Mention) -> Iterator[Decimal]:
    yield (value := _signed(mention))
    if mention.unit == "percent":
        yield EXACT.scaleb(value, -2)
    for places in range(1, min(-int(value.as_tuple().exponent), 16)):  # a tool may print it shorter
        yield EXACT.quantize(value, EXACT.scaleb(1, -places))


def _numbers_in(arguments: Mapping[str, Any]) -> set[Decimal]:
    return {found.value for _, text in _leaves(arguments) for found in read(text, generous=True)}


def _link_writers(sources: list[Source]) -> None:
    """A number that the model wrote to a file is no better for being read back."""
    latest: dict[str, list[Source]] = {}
    for source in sources:
        for name, text in source.values:
            if name in ("path", "file", "filename", "key"):
                earlier = latest.setdefault(text, [])
                source.writers += earlier[-20:]
                if any(name in ("content", "text", "value", "new", "new_text") for name in source.arguments):
                    earlier.append(source)


def sources_of(run: Run) -> list[Source]:
    """In the order in which the model saw them."""
    observed = {step.call_id: step for step in run.steps if isinstance(step, Observation)}
    used = {action.call_id: action for action in run.actions}
    calls = {call.id: call for message in run.messages if message.role == "assistant" for call in message.tool_calls}
    sources: list[Source] = []
    turn = 0

    def add(id: str, text: str) -> None:
        call, action = calls.get(id), used.get(id)
        asked = call.arguments if call else action.arguments if action else {}
        arguments = action.arguments if action else asked
        edited = set() if arguments == asked else _numbers_in(arguments) - _numbers_in(asked)
        if str(arguments.get("call_id")) not in observed:  # reading on in a result that is here in full
            tool = action.tool if action else call.name if call else ""
            sources.append(Source(id, text, turn, len(sources), tool, arguments, edited))

    for message in run.messages:
        if message.role == "user":
            turn += 1
            sources.append(Source(QUESTION, message.content, turn, len(sources)))
        elif message.role == "tool" and message.ok and message.tool_call_id not in observed:
            add(message.tool_call_id, message.content)
    if not turn:
        sources.append(Source(QUESTION, run.question, turn, len(sources)))
    for step in observed.values():
        if step.ok:
            add(step.call_id, step.text)
    _link_writers(sources)
    return sources
