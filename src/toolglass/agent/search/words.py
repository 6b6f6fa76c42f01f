"""Text as search terms: English stems, and pairs of characters for scripts that are written without spaces."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]+")
_NUMBER = re.compile(r"\d+")
# A sum is often asked for in symbols alone. Dates and ranges use - and /, so those count only between spaces.
_ARITHMETIC = re.compile(r"[\d)] ?(?:[+*×÷^]|\*\*| [-/] |[加减乘除][以上去]?) ?[\d(]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_LONGEST_GLOSSED = 5
_BEGINNING = 5
_SYNONYMS = {
    **dict.fromkeys(("retriev", "fetch", "obtain", "provid", "giv", "show"), "get"),
    **dict.fromkeys(("comput", "determin"), "calcul"),
    **dict.fromkeys(("inform", "detail"), "info"),
    **dict.fromkeys(("look", "lookup"), "find"),
}
_COMMON = frozenset(
    re.findall(
        r"\S+",
        """a about after all also am an and any are as at be been both but by can could did do does each eg etc for from
        had has have he her his how i if in into is it its like lastly m me much my need now of on once one or our
        please s she should so some such t tell than that the their them then there these they this those to too two us
        ve want was we were what when where which while who whose why will with would you your
        additionally another assume assuming considering curious d few finally firstly hello help hi imagine interested
        just know let ll re really secondly suppose thanks thirdly trying wondering
        的 了 吗 呢 吧 啊 我 你 请 帮 是 在 和 把 一 下 个 些 这 那 什 么 怎 样 一下 帮我 请问 什么 怎么 么样 一个""",
    )
)
_ENDINGS = re.compile(
    r"(?:i[sz]ation|ication|ational|ation|ition|ically|ical|ility|ment|ness|ence|ance|ency|ancy|ator|ated|ating"
    r"|ing|ion|ity|ive|ous|ial|ate|ize|ise|ent|ant|ed|er|or|al|ic|ly|y|e)$"
)


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """Crude, but the same for a question and a description, which is all that matching needs."""
    if word.endswith("ies") and len(word) > 4:
        word = word[:-3] + "y"
    elif word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if ending := _ENDINGS.search(word, 3 if word.endswith(("ing", "ed", "e")) else 4):
        word = word[: ending.start()]
    word = word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
    return _SYNONYMS.get(word, word)


def _words(text: str) -> list[str]:
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return _WORD.findall(_HUMP.sub(" ", plain).lower())


def terms(text: str) -> list[str]:
    found = []
    for word in _words(text):
        if _IS_UNSPACED(word):
            found += [pair for at in range(max(len(word) - 1, 1)) if (pair := word[at : at + 2]) not in _COMMON]
            found += _in_english(word)
        elif word not in _COMMON:
            found.append(stem(word))
    return found


def numbers(text: str) -> list[str]:
    return _NUMBER.findall(text)


def implied(query: str, found: list[str]) -> list[str]:
    """A question names things, such as yen or Mars, where a description names their kind."""
    kinds = [kind for term in found for kind in _kinds().get(term, ())]
    return kinds + (terms("calculate arithmetic expression 计算") if _ARITHMETIC.search(query) else [])


def beginnings(found: list[str]) -> list[str]:
    """A weak sign of kinship that stems miss: `convert` and `conversion` begin alike."""
    return [f"{term[:_BEGINNING]}…" for term in found if len(term) >= _BEGINNING]


def characters(text: str) -> list[str]:
    """Single Chinese characters, a weak sign of kinship: 气温 and 温度 share no pair."""
    return [] if text.isascii() else [each for each in text if _IS_UNSPACED(each) and each not in _COMMON]


def _in_english(run: str) -> list[str]:
    """Most tools are described in English, so everyday Chinese words also count as their English ones."""
    glossary, at = _glossary(), 0
    found: list[str] = []
    while at < len(run):
        word = next((w for size in range(_LONGEST_GLOSSED, 0, -1) if (w := run[at : at + size]) in glossary), "")
        found += glossary.get(word, ())
        at += len(word) or 1
    return found


def _word_list(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def _kinds() -> dict[str, list[str]]:
    lines = (line.split(":") for line in _word_list("kinds.txt").splitlines())
    return {member: terms(kind) for kind, members in lines for member in terms(members)}


@cache
def _glossary() -> dict[str, list[str]]:
    glossary: dict[str, list[str]] = {}
    for entry in re.split(r"[;\n]", _word_list("glossary.txt")):
        words = entry.split()
        for word in words:
            if not word.isascii():
                glossary.setdefault(word, []).extend(stem(english) for english in words if english.isascii())
    return glossary
