"""Choosing each figure's source, and finding what that source took on trust."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from toolglass.agent.provenance.figures import figures_in
from toolglass.agent.provenance.index import Hit, Index
from toolglass.agent.provenance.matching import is_within, keys, significant_digits, signs_agree, spans
from toolglass.agent.provenance.mention import EXACT, Mention
from toolglass.agent.provenance.reading import add_context
from toolglass.agent.provenance.sources import QUESTION, Source, sources_of
from toolglass.core.run import Figure, Run

_MAX_ASSUMED = 20
_ENOUGH_FROM_LARGE_SOURCES = 4
_SUBJECT_REACH = 200
_HUNDRED = re.compile(r"(?<![\d.])100(?![\d.])")


def subject_at(text: str, position: int, names: Iterable[str]) -> tuple[int, str]:
    """The last of these names before a position, with its distance."""
    before = text[max(position - _SUBJECT_REACH, 0) : position].lower()
    found = [(len(before) - at - len(name), name) for name in names if (at := before.rfind(name.lower())) >= 0]
    return min(found, default=(_SUBJECT_REACH, ""))


def _times_hundred(call: Source) -> bool:
    """Whether the call's only 100 is a last factor, which turns a share into a percentage."""
    texts = [text.replace(" ", "") for _, text in call.values if "100" in text]
    return len(texts) == 1 and texts[0].endswith(("*100", "×100")) and len(_HUNDRED.findall(texts[0])) == 1


class _Tracer:
    def __init__(self, run: Run) -> None:
        self._answer, self._sources = run.answer, sources_of(run)
        self._index = Index(self._sources)
        self._assumed: dict[Source, list[str]] = {}
        self._finalists: dict[object, list[tuple[Hit, bool]]] = {}

    def _candidates(self, figure: Mention) -> Iterator[tuple[Hit, bool]]:
        """Each mention that fits, and whether it does so without rounding."""
        for span in spans(figure):
            for hit in self._index.near(span):
                found = hit.mention
                if not is_within(figure, span, found):
                    continue
                is_exact = found.value == span.value
                # Among thousands of numbers, one always rounds to two given digits.
                if hit.passage.is_skimmed and not (is_exact or found.unit or significant_digits(figure) > 2):
                    continue
                if figure.negative and not found.negative:
                    add_context(found, hit.passage.text)
                if signs_agree(figure, found):
                    yield hit, is_exact
        for key in keys(figure):
            yield from ((hit, figure.kind != "number") for hit in self._index.implying(key))

    def _support(self, figure: Mention, before: int) -> list[tuple[Hit, bool]]:
        support, skimmed = [], 0
        for hit, is_exact in self._candidates(figure):
            if hit.passage.source.place < before and not hit.passage.source.echoes(hit.mention):
                support.append((hit, is_exact))
                skimmed += hit.passage.is_skimmed
                if skimmed == _ENOUGH_FROM_LARGE_SOURCES:
                    break
        return support

    def _origins(self, given: Mention, call: Source) -> set[Source]:
        """Where an argument may have come from."""
        given = replace(given, falling=True)  # a sign in an expression is often an operator
        forms = [given, replace(given, negative=False)] if given.negative else [given]
        if given.kind == "number" and 0 < given.value < 2:  # 1.05 and 0.95 are both "5%"
            change = EXACT.scaleb(EXACT.subtract(given.value, 1).copy_abs(), 2)
            forms.append(replace(given, value=change, unit="percent", negative=False))
        return {hit.passage.source for form in forms for hit, _ in self._support(form, call.place)}

    def _assumed_by(self, call: Source) -> list[str]:
        # Without recursion, since a chain of calculations can be as long as the run.
        origins: dict[Source, dict[str, set[Source]]] = {}
        left = [call]
        while left:
            if (source := left.pop()) not in self._assumed and source not in origins:
                inputs = {text: given for text, given in source.inputs if given.kind != "number" or given.value != 0}
                origins[source] = {
                    text: self._origins(given, source) for text, given in inputs.items() if given.value != 1
                }
                left += {origin for found in origins[source].values() for origin in found}
        for source in sorted(origins, key=lambda source: source.place):
            assumed: list[str] = []
            for text, found in origins[source].items():
                best = min(found, key=lambda origin: (len(self._assumed[origin]), origin.place), default=None)
                assumed += self._assumed[best] if best else [text]
            self._assumed[source] = list(dict.fromkeys(assumed))[:_MAX_ASSUMED]
        return self._assumed[call]

    def _rank(self, figure: Mention, hit: Hit, is_exact: bool) -> tuple[int, ...]:
        source = hit.passage.source
        return (
            not is_exact,
            bool(self._assumed_by(source)),
            -source.turn if source.id != QUESTION else -len(self._sources) - source.turn,
            not (figure.unit and hit.mention.unit),
            subject_at(self._answer, figure.start, source.names)[0],
            source.place,
        )

    def _best_of_each_source(self, figure: Mention) -> list[tuple[Hit, bool]]:
        claim = str(figure.value), figure.negative, figure.unit, figure.hedge, figure.falling, figure.readings
        if claim not in self._finalists:  # a table repeats its figures, and so does the source behind it
            support = self._support(figure, len(self._sources))
            support.sort(key=lambda found: (not found[1], not (figure.unit and found[0].mention.unit)))
            self._finalists[claim] = list({found[0].passage.source: found for found in reversed(support)}.values())
        return self._finalists[claim]

    def trace(self, figure: Mention) -> Figure:
        text = self._answer[figure.start : figure.end]
        support = self._best_of_each_source(figure)
        if not support:
            return Figure(text, None, figure.start, figure.end)
        hit = min(support, key=lambda found: self._rank(figure, *found))[0] if len(support) > 1 else support[0][0]
        source = hit.passage.source
        assumed = list(self._assumed_by(source))
        if figure.unit == "percent" and "100" in assumed and _times_hundred(source):
            assumed.remove("100")
        return Figure(text, source.id, figure.start, figure.end, hit.evidence, assumed)


def trace(run: Run) -> list[Figure]:
    """The figures of the run's answer, each with the question or call that supports it, if any does."""
    if not (figures := figures_in(run.answer)):
        return []
    return list(map(_Tracer(run).trace, figures))
