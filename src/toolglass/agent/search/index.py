"""BM25 over a tool's name, description and parameters. It needs no schema, since building one is slow."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from toolglass.agent.search.words import beginnings, characters, implied, numbers, terms
from toolglass.tools import signature
from toolglass.tools.tool import AnyTool

MAX_QUERY = 4000
_MAX_SENTENCES = 40
_SATURATION, _LENGTH_EFFECT = 1.5, 0.8
_FIELD_WEIGHTS = (2.0, 1.2, 0.9, 0.2)  # names, description, parameters, single Chinese characters and numbers
_INDIRECT = 0.5  # the weight of a term that the query only suggests
_SENTENCE_SHARE = 0.3
_SENTENCE_END = re.compile(r"[.?!;]\s+|[。？！；\n]|,? (?:and )?(?:then|also) |, and |，?(?:然后|另外|并且|顺便)|，再")


def _texts_in(schema: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(schema, Mapping) and depth < 4:
        yield str(schema.get("description", ""))
        if isinstance(choices := schema.get("enum"), list):
            yield from map(str, choices[:50])
        yield from _texts_in(schema.get("items"), depth + 1)
        for name, child in properties.items() if isinstance(properties := schema.get("properties"), Mapping) else ():
            yield name
            yield from _texts_in(child, depth + 1)


def _about_parameters(tool: AnyTool) -> str:
    given = tool.options.get("args_schema")
    if isinstance(given, Mapping):
        return " ".join(_texts_in(given))
    if given:
        fields = getattr(given, "model_fields", {})
        return " ".join(f"{name} {field.description or ''}" for name, field in fields.items())
    written = signature.docstring_of(tool.function).removeprefix(tool.description)
    return " ".join([*signature.open_parameters(tool.function), written])


def _in_every_language(tool: AnyTool, option: str) -> list[str]:
    text: Any = tool.options.get(option, "")
    return [text] if isinstance(text, str) else list(text.values())


def _fields(tool: AnyTool) -> list[list[str]]:
    names = " ".join(dict.fromkeys([tool.name, *_in_every_language(tool, "label")]))
    details = " ".join([_about_parameters(tool), *tool.examples, *_in_every_language(tool, "reason")])
    worded = [found + beginnings(found) for found in map(terms, (names, tool.description, details))]
    return [*worded, [*characters(names + tool.description), *numbers(names)]]


class ToolIndex:
    def __init__(self, tools: tuple[AnyTool, ...]) -> None:
        self._tools = tools
        self._by_name = {tool.name: tool for tool in tools}
        described = [_fields(tool) for tool in tools]
        usual = [sum(map(len, field)) / max(sum(map(bool, field)), 1) for field in zip(*described, strict=True)]
        counts: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for number, fields in enumerate(described):
            for field, weight, length in zip(fields, _FIELD_WEIGHTS, usual, strict=True):
                for term in field:
                    share = weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(field) / length)
                    counts[term][number] = counts[term].get(number, 0.0) + share
        self._postings: dict[str, list[tuple[int, float]]] = {}
        for term, found in counts.items():
            rarity = math.log(1 + (len(tools) - len(found) + 0.5) / (len(found) + 0.5))
            self._postings[term] = [(number, rarity * n / (n + _SATURATION)) for number, n in found.items()]

    def _scores(self, text: str) -> dict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        found = terms(text)
        stresses = dict.fromkeys([*implied(text, found), *beginnings(found)], _INDIRECT)
        counted = Counter([*found, *characters(text), *numbers(text)])
        stresses |= {term: 2 * times / (times + 1) for term, times in counted.items()}
        for term, stress in stresses.items():
            for number, score in self._postings.get(term, ()):
                scores[number] += score * stress
        return scores

    def search(self, query: str, limit: int) -> list[AnyTool]:
        """The best matches, best first. A tool that shares no word with the query is never among them."""
        if len(query) > MAX_QUERY:  # a request stands before or after what is pasted with it
            query = f"{query[: MAX_QUERY // 2]}\n{query[-MAX_QUERY // 2 :]}"
        whole = self._scores(query)
        best = max(whole.values(), default=1.0)
        ranks = {number: score / best for number, score in whole.items()}
        # A question may ask for several things, and the wordiest must not crowd out the others.
        sentences = _SENTENCE_END.split(query)
        for sentence in sentences[:_MAX_SENTENCES] if len(sentences) > 1 else ():
            for place, (number, _) in enumerate(_top(self._scores(sentence), 3)):
                share = whole.get(number, 0.0) / best
                ranks[number] = max(ranks.get(number, 0.0), share + _SENTENCE_SHARE / (place + 1) ** 2)
        named = [
            self._by_name[word] for word in re.findall(r"[\w.-]*\w", query, re.ASCII) if self._is_name(word, query)
        ]
        return list(dict.fromkeys([*named, *(self._tools[number] for number, _ in _top(ranks, limit))]))[:limit]

    def _is_name(self, word: str, query: str) -> bool:
        """Whether the query spells out a tool's name. An everyday word, such as `search`, counts only alone."""
        return word in self._by_name and (word == query or not word.isalpha())


def _top(scores: Mapping[int, float], limit: int) -> list[tuple[int, float]]:
    return heapq.nlargest(limit, scores.items(), key=lambda item: (item[1], -item[0]))


@lru_cache(maxsize=8)
def index_of(tools: tuple[AnyTool, ...]) -> ToolIndex:
    """Kept, so that agents built again and again from the same tools share one index."""
    return ToolIndex(tools)
