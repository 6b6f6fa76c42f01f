"""Looking figures up among sources of any size."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from toolglass.agent.provenance.matching import Span
from toolglass.agent.provenance.mention import Key, Mention
from toolglass.agent.provenance.moments import FIRST_CHARACTERS, MOMENT
from toolglass.agent.provenance.reading import narrowed, read
from toolglass.agent.provenance.sources import QUESTION, Source

_READ_IN_FULL = 40_000  # characters in all; the rest is skimmed, and read only where a figure might be
_PASSAGE = re.compile(r"(?s).{1,240}\n|.{1,240}(?:[。，；]|[,;] |\Z)|.{1,240}(?:\D |,(?!\d{3}\b))|.{1,240}+[\d.]*+")
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})++(?![0-9])(?:\.[0-9]+)?")
_MAY_BE_GROUPED = re.compile(r",[0-9]{3}(?![0-9])")
_SCALED = re.compile(r"[万亿千萬億]|illion|thousand|[0-9](?:[kKMB]\b|[eE][+-]?[0-9]| ?bn| ?× ?10)")
_MOMENTS = re.compile(  # the lookahead spares plain numbers a trial of every form
    rf"(?<!\d)(?=\d{{1,4}}+(?:[-/: 年月日点时A-Za-z]|\.\d++\.)|[{FIRST_CHARACTERS}])(?:{MOMENT}|\d++(?:\.\d++){{2,}}+)",
    re.ASCII,
)
_MAY_BE_MOMENT = re.compile(r"\d(?:[-/:]\d|\.\d+\.\d| ?[年月日点时]| ?[AaPp]\.?[Mm])|[JFMASONDUG][a-zTM]{2}", re.ASCII)
# Ample for telling calls apart, and they keep a lookup's cost from growing with the sources.
_MAX_HITS, _MAX_PASSAGES = 200, 50


class Hit(NamedTuple):
    passage: Passage
    mention: Mention

    @property
    def evidence(self) -> str:
        start = self.passage.start
        return self.passage.source.text[start + self.mention.start : start + self.mention.end]


@dataclass(eq=False)
class Passage:
    source: Source
    start: int
    text: str
    is_skimmed: bool = False

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(read(self.text, generous=True))

    def hits(self) -> Iterator[Hit]:
        return (Hit(self, mention) for mention in self.mentions)


class _ByValue[T]:
    def __init__(self) -> None:
        self.items: defaultdict[float, list[T]] = defaultdict(list)

    @cached_property
    def _values(self) -> list[float]:
        return sorted(self.items)

    def near(self, span: Span) -> Iterator[T]:
        """Those with the very value first."""
        value, values = float(span.value), self._values
        yield from self.items.get(value, ())
        for place in range(bisect_left(values, float(span.low)), bisect_right(values, float(span.high))):
            if values[place] != value:
                yield from self.items[values[place]]


class Index:
    def __init__(self, sources: list[Source]) -> None:
        self._hits, self._passages = _ByValue[Hit](), _ByValue[Passage]()
        self._hits_by_key: defaultdict[Key, list[Hit]] = defaultdict(list)
        self._skimmed: list[Passage] = []
        room = _READ_IN_FULL
        for source in sorted(sources, key=lambda source: (source.id != QUESTION, -source.turn)):
            text = narrowed(source.text)
            if len(text) <= room:
                room -= len(text)
                self._read(Passage(source, 0, text))
            else:
                for found in _PASSAGE.finditer(text):
                    self._skim(Passage(source, found.start(), found[0], is_skimmed=True))

    def _read(self, passage: Passage) -> None:
        for hit in passage.hits():
            if hit.mention.kind == "number":
                self._hits.items[float(hit.mention.value)].append(hit)
            for key in hit.mention.implies:
                self._hits_by_key[key].append(hit)

    def _skim(self, passage: Passage) -> None:
        text, items = passage.text, self._passages.items
        if not (written := _DIGITS.findall(text)):
            return
        self._skimmed.append(passage)
        values = set(map(float, written))
        if _MAY_BE_GROUPED.search(text):
            values.update(float(number.replace(",", "")) for number in _THOUSANDS.findall(text))
        if _SCALED.search(text):
            values.update(float(mention.value) for mention in read(text))
        for value in values:
            items[value].append(passage)

    @cached_property
    def _passages_by_key(self) -> dict[Key, list[Passage]]:
        by_wording: defaultdict[str, list[Passage]] = defaultdict(list)
        for passage in self._skimmed:
            if _MAY_BE_MOMENT.search(passage.text):
                for found in _MOMENTS.finditer(passage.text):
                    by_wording[found[0]].append(passage)
        by_key: defaultdict[Key, list[Passage]] = defaultdict(list)
        for wording, passages in by_wording.items():
            for key in (key for mention in read(wording) for key in mention.implies):
                if len(by_key[key]) < _MAX_PASSAGES:
                    by_key[key] += passages[:_MAX_PASSAGES]
        return by_key

    def near(self, span: Span) -> Iterator[Hit]:
        """Mentions that may lie within the span."""
        return _some(self._hits.near(span), self._passages.near(span))

    def implying(self, key: Key) -> Iterator[Hit]:
        hits = _some(self._hits_by_key.get(key, ()), self._passages_by_key.get(key, ()))
        return (hit for hit in hits if key in hit.mention.implies)


def _some(hits: Iterable[Hit], passages: Iterable[Passage]) -> Iterator[Hit]:
    return chain(islice(hits, _MAX_HITS), chain.from_iterable(map(Passage.hits, islice(passages, _MAX_PASSAGES))))
