"""Finding the numbers, dates and times in a text."""

import re
from collections.abc import Iterator
from decimal import Decimal

from toolglass.agent.provenance.mention import EXACT, Mention
from toolglass.agent.provenance.moments import FIRST_CHARACTERS, MOMENT, read_moment
from toolglass.agent.provenance.numerals import DIGITS, POWERS, SCALES, WORDS, chinese_number, english_number
from toolglass.agent.provenance.units import unit_around

# One character for one, so that offsets hold.
_NARROW = dict(zip("０１２３４５６７８９．％＋－−：／～", "0123456789.%+--:/~", strict=True))
_WIDE = re.compile(f"[{''.join(_NARROW)}]|(?<=[０-９])，(?=[０-９]{{3}}(?![０-９]))")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_HAN_DIGIT, _HAN_POWER = f"[{''.join(DIGITS)}]", f"[{''.join(POWERS)}]"
_HAN = f"[{''.join([*DIGITS, *POWERS])}]"

GROUPED = r"(?<!\d,)[1-9]\d{0,2}(?:(?:[,'\u00a0\u2009\u202f]|\{,\}|\\,)\d{3})++(?!\d)(?:\.\d++)?+(?!,\d)"
_DIGITS = rf"{GROUPED}|(?<!\d )[1-9]\d{{0,2}}(?: \d{{3}}){{2,}}+(?! ?\d|\.\d)|\d++(?:\.\d++)?+|(?<![\w.)])\.\d++"
_EXPONENT = r"[eE][+-]?\d{1,4}(?![\dA-Za-z])| ?(?:[×x*]|\\times) ?10(?:\^\{?[+-]?\d{1,4}(?!\d)\}?|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,4})"
_SCALE = (
    r" ?(?:[十百千]?[万萬][亿億]?|[十百千]?[亿億]|千(?![米克瓦卡焦帕])|百(?![分帕]))"
    r"| ?(?i:thousand|million|billion|trillion|bn|mn|tn)(?![A-Za-z])|[kKMB](?![A-Za-z])"
)
_TOKEN = re.compile(
    rf"(?=[\d.+\-hw百{FIRST_CHARACTERS}{_HAN[1:-1]}])(?<!\d(?=\d))(?:"
    r"(?P<address>(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]++)"
    rf"|{MOMENT}"
    r"|(?P<code>\d++(?:\.\d++){2,}+(?!,\d\d ?(?:€|EUR)))"
    r"|(?P<compound>(?:\d{1,4}[亿万]){1,2}\d{1,4}(?:[千万]|(?<=\d{3}))(?![\d.年]))"
    r"|(?P<continental>(?<![\d,])\d{1,3}(?:\.\d{3}){0,6},\d\d(?= ?(?:€|EUR)))"
    rf"|(?P<number>(?P<digits>{_DIGITS})(?P<exponent>{_EXPONENT})?(?:[多余](?=[万亿]))?(?P<scale>{_SCALE})?)"
    rf"|(?P<chinese>(?!百分之|零下)(?:{_HAN_DIGIT}|[十拾]){_HAN}{{0,24}}+(?:点{_HAN_DIGIT}{{1,12}}+{_HAN_POWER}{{0,2}})?"
    r"|(?<=百分之)百(?!分之)))",
    re.ASCII,
)
_WORD = "|".join([*WORDS, "hundred", "thousand", "million", "billion"])
_IN_WORDS = re.compile(
    rf"\b(?:half a )?(?:{_WORD})\b(?:(?:[ -]|(?<=hundred) and )(?:{_WORD})\b){{0,12}}", re.IGNORECASE | re.ASCII
)
_PERCENT = re.compile(r" ?(?:\\?%|per ?cent(?![a-z]))|(?P<per_mille>‰)|(?P<tenths> ?[折成](?![本交功员立绩]))")
_SIGN = re.compile(r"(?:(?<![\dA-Za-z)%°℃-])[-–]|零下 ?|负|(?<!\d )\b(?i:minus|negative) )[$¥￥€£]?\Z")
_NAME_BEFORE = re.compile(r"(?:[A-Za-z]|[A-Za-z0-9]_|[A-Z][A-Za-z]*-(?:\d+-)*)$")
_NO_NAME_BEFORE = re.compile(r"(?:USD|RMB|CNY|EUR|GBP|JPY|HKD|[\d ]x|\\(?:[nrt]|[a-z]{2,})|\d ?[a-z]{1,2}-|°[CF]-)$")
_HEXADECIMAL = re.compile(r"[a-f]{1,8}\d")
_HEDGE_BEFORE = re.compile(
    r"(?:(?P<over>over|more than|above|超过|逾|超)|about|around|roughly|approx\w*\.?|nearly|almost|close to|some|under"
    r"|约[为合有是]?|约等于|大概[是有]?|近|差不多|[≈~])[ *$¥￥€£]*\Z",
    re.IGNORECASE,
)
_HEDGE_AFTER = re.compile(r"(?P<over>[多余+])|[^\d,，。;；\n]{0,5}(?:左右|上下| or so)")
_FALLING = re.compile(
    r"\b(?:f[ae]ll|drop|down|decreas|declin|los[st]|lower|less|below|behind|deficit|shr[aiu]nk|short|owe|overdra|cheaper"
    r"|colder|cooler|fewer|reduc|slip|slid|s[au]nk|dip|plung|tumbl|shed|spent|debit|withdr)"
    r"|[降跌减亏少低负慢欠扣]|下[滑挫调]|回落|收?缩|[透支][支出]|赤字|逆差|[南西][纬经]|°\s?[SW]\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,，。;；\n]|\. ")
_RANGE = re.compile(r"(?:°[CF]?|℃|度|元)? ?(?:[-–—~至到]|to) ?[$¥€£]?")
_VAGUE = re.compile(rf"{_HAN_POWER}?{_HAN_DIGIT}{{2}}{_HAN_POWER}*")  # 两三天 is not 23 days
_SPELLED_OUT = re.compile(rf"{_HAN_DIGIT}[百千万亿]{_HAN}")  # too long to be part of a word, unlike 十万火急
_MONEY_SCALE = re.compile(r"[Tmb](?![A-Za-z])")  # without a currency sign, 2T is a disk and 3m a length
_NEARBY = 24


def narrowed(text: str) -> str:
    return text if text.isascii() else _WIDE.sub(lambda found: _NARROW.get(found[0], ","), text)


def _value(found: re.Match[str]) -> Decimal:
    value, power = Decimal(re.sub(r"[^\d.]", "", found["digits"])), 0
    if exponent := found["exponent"]:
        written = exponent[1:] if exponent[0] in "eE" else exponent.partition("10")[2]
        power = int(written.strip("^{}").translate(_RAISED))
    if scale := (found["scale"] or "").strip():
        power += SCALES.get(scale.lower()) or sum(POWERS[character] for character in scale)
    return EXACT.scaleb(value, power) if power else value


def _hedge(mention: Mention, text: str) -> None:
    before = text[max(mention.start - _NEARBY, 0) : mention.start]
    if found := _HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(text, mention.end):
        mention.hedge = "over" if found["over"] else "about"
    elif text[mention.end - 2 : mention.end - 1] in ("多", "余"):
        mention.hedge = "over"


def _number(text: str, start: int, end: int, value: Decimal) -> Mention:
    mention = Mention(start, end, value=value)
    if share := _PERCENT.match(text, end):
        mention.end, mention.unit = share.end(), "percent"
        if share["per_mille"] or (share["tenths"] and value < 10):  # 8折 is 80%, and 85折 is 85%
            mention.value = EXACT.scaleb(value, -1 if share["per_mille"] else 1)
    elif text.endswith("百分之", 0, start):
        mention.start, mention.unit = start - 3, "percent"
    else:
        mention.unit = unit_around(text, start, end)
    if sign := _SIGN.search(text, max(mention.start - 10, 0), mention.start):
        mention.start, mention.negative = sign.start(), True
    if end - start == 4 and text[start:end].isdigit() and 1000 <= value < 3000 and not mention.negative:
        year = (("date", int(value), None, None),)
        mention.readings = year if mention.unit in ("", "years", "count") else ()
    elif text.startswith(("st", "nd", "rd", "th", "号"), end) and end - start <= 2:
        mention.readings = (("date", None, None, int(value)),)
    return mention


def add_context(mention: Mention, text: str) -> None:
    """Only a few mentions ever need this, and it costs more than finding them."""
    _hedge(mention, text)
    before = _CLAUSE_END.split(text[max(mention.start - 2 * _NEARBY, 0) : mention.start])[-1]
    after = _CLAUSE_END.split(text[mention.end : mention.end + _NEARBY])[0]
    mention.falling = _FALLING.search(f"{before} {after}") is not None


def _is_in_name(text: str, start: int) -> bool:
    """As in A1, PM2.5, GPT-4 or SO-2026-0087."""
    if not (start and (text[start - 1] in "-_" or (text[start - 1].isascii() and text[start - 1].isalpha()))):
        return False
    near = max(start - _NEARBY, 0)
    return bool(_NAME_BEFORE.search(text, near, start)) and not _NO_NAME_BEFORE.search(text, near, start)


def _in_digits(found: re.Match[str], *, generous: bool) -> Iterator[Mention]:
    text, (start, end), digits = found.string, found.span(), found["digits"]
    before, after = text[max(start - 2, 0) : start], text[end : end + 1]
    # 100,200 may be two cells of a row or two items of a list.
    is_list = "," in digits and (before.endswith("[") or (before.endswith("(") and before[0].isalpha()))
    is_row = before[-1:] in ("", "\n", ",") and (after in ("", "\r", "\n", ",") or before.endswith(","))
    if before.endswith(tuple("$¥￥€£")) and (scale := _MONEY_SCALE.match(text, end)):
        yield _number(text, start, scale.end(), EXACT.scaleb(_value(found), SCALES[scale[0].lower()]))
    elif generous or not is_list:
        yield _number(text, start, end, _value(found))
    if is_list or (generous and (" " in digits or (is_row and "," in digits))):
        for cell in re.finditer(r"[\d.]+", digits):
            yield _number(text, start + cell.start(), start + cell.end(), Decimal(cell[0]))


def _in_chinese(found: re.Match[str], *, generous: bool) -> Iterator[Mention]:
    text, written = found.string, found[0]
    is_vague = _VAGUE.fullmatch(written) and not text.startswith("折", found.end())  # 八五折 is 85%
    if is_vague or text.endswith(("星期", "周", "礼拜", "第"), 0, found.start()):
        return
    mention = _number(text, *found.span(), chinese_number(written))
    # Most numerals in prose are parts of words: 一般, 十分, 三亚.
    is_measure = mention.unit not in ("", "count") or _SPELLED_OUT.search(written) is not None
    if (mention.unit or written != "一") if generous else (is_measure and mention.end - mention.start > 1):
        yield mention


def _mentions(text: str, *, generous: bool) -> Iterator[Mention]:
    for found in _TOKEN.finditer(text):
        form = found.lastgroup
        if form == "number":
            if not (_is_in_name(text, found.start()) or _HEXADECIMAL.match(text, found.end())):
                yield from _in_digits(found, generous=generous)
        elif form == "chinese":
            yield from _in_chinese(found, generous=generous)
        elif form == "compound":
            yield _number(text, *found.span(), chinese_number(found[0]))
        elif form == "continental":
            yield _number(text, *found.span(), Decimal(found[0].replace(".", "").replace(",", ".")))
        elif form == "code":
            yield Mention(*found.span(), "code", readings=(("code", found[0]),), implies=(("code", found[0]),))
        elif form != "address":
            yield read_moment(found)


def _join_range(low: Mention, high: Mention, text: str) -> None:
    """In 3-5万 and 20 to 25°C, the first number shares what follows the second."""
    if not (low.kind == high.kind == "number" and high.start - low.end < 10):
        return
    if high.negative and text[high.start] in "-–" and _RANGE.fullmatch(text, low.end, high.start + 1):
        if text[high.start - 1] == " ":  # columns, as in "3 -4"
            return
        high.start, high.negative = high.start + 1, False
    if _RANGE.fullmatch(text, low.end, high.start) and (high.unit or low.value < high.value):
        low.in_range = high.in_range = True
        if not low.unit and text[low.end - 1].isdigit():
            low.unit = high.unit
            found = _TOKEN.match(text, high.start)
            if found and found["scale"] and low.value < (bare := Decimal(re.sub(r"[^\d.]", "", found["digits"]))):
                low.value = EXACT.scaleb(low.value, high.value.adjusted() - bare.adjusted())


def read(text: str, *, generous: bool = False) -> Iterator[Mention]:
    """The mentions of a `narrowed` text, in order.

    A source is read `generous`ly: with each reading of an unclear number, and then the numbers spelled out in words.
    """
    previous: Mention | None = None
    for mention in _mentions(text, generous=generous):
        if previous:
            _join_range(previous, mention, text)
            yield previous
        previous = mention
    if previous:
        yield previous
    if generous:
        for found in _IN_WORDS.finditer(text):
            if not text[max(found.start() - 2, 0) : found.start()].rstrip().isdigit():  # as in "3 million"
                yield _number(text, *found.span(), english_number(found[0]))
