"""Numbers that are written in words, or with words among their digits."""

import re
from decimal import Decimal

from toolglass.agent.provenance.mention import EXACT

DIGITS = {
    character: value for row in ("零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖") for value, character in enumerate(row)
} | {"两": 2}
POWERS = {"十": 1, "拾": 1, "百": 2, "佰": 2, "千": 3, "仟": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
SCALES = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "mn": 6, "m": 6, "billion": 9, "bn": 9, "b": 9}
SCALES |= {"trillion": 12, "tn": 12, "t": 12}
_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: value for value, word in enumerate(_UP_TO_NINETEEN.split())} | {"dozen": 12}
WORDS |= {word: 10 * place for place, word in enumerate(_TENS.split(), 2)}
_PIECE = re.compile(r"[0-9.]+|\S")


def _sum(terms: list[Decimal]) -> Decimal:
    total = terms[0] if terms else Decimal(0)
    for term in terms[1:]:
        total = EXACT.add(total, term)
    return total


def _multiply_lower_terms(terms: list[tuple[int, Decimal]], power: int) -> None:
    """In 三千二百万, 万 applies to all that is smaller before it."""
    lower = []
    while terms and terms[-1][0] < power:
        lower.append(terms.pop()[1])
    terms.append((power, EXACT.scaleb(_sum(lower or [Decimal(1)]), power)))


def chinese_number(text: str) -> Decimal:
    """Reads 三百零五, 两万五, 三点五亿 and 1亿2000万."""
    plain = "".join(str(DIGITS.get(character, character)) for character in text.replace("点", "."))
    terms: list[tuple[int, Decimal]] = []
    for piece in _PIECE.findall(plain):
        if piece in POWERS:
            _multiply_lower_terms(terms, POWERS[piece])
        else:
            terms.append((0, Decimal(piece)))
    if len(terms) > 1 and text[-1] in DIGITS and text[-2] in POWERS:  # 两万五 leaves out the last 千
        terms[-1] = (0, EXACT.scaleb(terms[-1][1], POWERS[text[-2]] - 1))
    return _sum([value for _, value in terms])


def english_number(text: str) -> Decimal:
    terms: list[tuple[int, Decimal]] = []
    for word in re.findall("[a-z]+", text.lower()):
        if word in SCALES:
            _multiply_lower_terms(terms, SCALES[word])
        elif word == "half":
            terms.append((0, Decimal("0.5")))
        elif word == "dozen" and terms:
            terms[-1] = (0, terms[-1][1] * 12)
        elif word in WORDS:
            terms.append((0, Decimal(WORDS[word])))
    return _sum([value for _, value in terms])
