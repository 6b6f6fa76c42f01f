"""Arithmetic as people and models write it. Only what this grammar lists is understood; nothing is passed to eval."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

from toolglass.builtin.arithmetic import CONSTANTS, FUNCTIONS, MAX_DIGITS, Function, Number, bounded, power
from toolglass.core.errors import ToolError
from toolglass.core.language import say

MAX_LENGTH = 20_000
_MAX_DEPTH = 100
_SUPERSCRIPTS = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SIGNS = str.maketrans("×✕✖·⋅∗÷∕−–[]{}", "******//--()()")
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_GROUPED = re.compile(rf"[1-9][0-9]{{0,2}}(?:,[0-9]{{3}}(?![0-9]))+(?:\.[0-9]+)?{_EXPONENT}")
_NUMBER = re.compile(rf"(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}")
_NAME = re.compile(r"(?:math\.)?([^\W\d]\w*)")
_SPACE = re.compile(r"\s*")
_TIMES = re.compile(r"[xX](?=\s*[0-9(.])")
_MOD = re.compile(r"mod\b", re.IGNORECASE)
# 10 % 3 and 10 % -3 are remainders; in 200 * 15% and 15% - 3 the sign is a percentage.
_PERCENT = re.compile(r"%(?!\s*[\w(.√])(?!(?<=\s%)\s*-\S)")
_SUFFIXES: dict[str, Callable[[Number], Number]] = {
    "!": FUNCTIONS["factorial"].apply,
    "°": math.radians,
    "万": lambda value: value * 10_000,
    "亿": lambda value: value * 100_000_000,
}
_PRODUCTS = {"//": lambda a, b: Fraction(a // b), "*": operator.mul, "/": operator.truediv, "%": operator.mod}


def normalized(text: str) -> str:
    text = _SUPERSCRIPTS.sub(lambda raised: f"^({raised[0]})", text)  # NFKC alone would read 2³ as 23
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).strip().rstrip("=? ")


def evaluate(text: str) -> Number:
    """The value of normalized text. Raises `ToolError`, or an arithmetic error for the caller to word."""
    return _Parser(text).whole()


def _not_arithmetic(why: str) -> ToolError:
    return ToolError(say(f"This is not arithmetic: {why}.", f"这不是有效的算式：{why}。"))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._depth = 0
        self._list: tuple[Function, bool] | None = None
        """Where commas separate arguments: the function, and whether any of its commas has a space after it."""

    def _skip(self) -> int:
        self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
        return self._at

    def _take(self, *signs: str) -> str:
        at = self._skip()
        sign = next((sign for sign in signs if self._text.startswith(sign, at)), "")
        self._at += len(sign)
        return sign

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._skip()):
            self._at = found.end()
        return found

    def _unexpected(self) -> ToolError:
        if rest := self._text[self._skip() :][:20]:
            return _not_arithmetic(say(f"unexpected {rest!r}", f"无法识别 {rest!r}"))
        return _not_arithmetic(say("it ends too soon", "算式不完整"))

    def whole(self) -> Number:
        value = self._sum()
        if self._skip() < len(self._text):
            raise self._unexpected()
        return value

    def _sum(self) -> Number:
        value = self._product()
        while sign := self._take("+", "-"):
            value = bounded(value + self._product() if sign == "+" else value - self._product())
        return value

    def _product(self) -> Number:
        value = self._signed()
        while True:
            sign = self._take(*_PRODUCTS) or ("*" if self._match(_TIMES) else "%" if self._match(_MOD) else "")
            if not sign and not (self._text.startswith(("(", "√"), self._at) or _NAME.match(self._text, self._at)):
                return value
            value = bounded(_PRODUCTS[sign or "*"](value, self._signed()))

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ToolError(say(f"Nested more than {_MAX_DEPTH} deep.", f"嵌套超过 {_MAX_DEPTH} 层。"))
        if sign := self._take("+", "-", "√"):
            value = self._signed()
            value = FUNCTIONS["sqrt"].apply(value) if sign == "√" else -value if sign == "-" else value
        else:
            value = self._suffixed()
            if self._take("^", "**"):
                value = bounded(power(value, self._signed()))
        self._depth -= 1
        return value

    def _suffixed(self) -> Number:
        value = self._operand()
        while True:
            if self._text.startswith("!!", self._skip()):
                raise self._unexpected()
            if suffix := self._take(*_SUFFIXES):
                value = bounded(_SUFFIXES[suffix](value))
            elif self._match(_PERCENT):
                value /= 100
            else:
                return value

    def _operand(self) -> Number:
        if self._take("("):
            return self._enclosed(None)[0]
        if number := self._grouped_number() or self._match(_NUMBER):
            digits, _, exponent = number[0].replace(",", "").lower().partition("e")
            if len(digits) > MAX_DIGITS or len(exponent) > 6:
                raise OverflowError
            return bounded(Fraction(digits) * power(Fraction(10), Fraction(exponent or 0)))
        if not (word := self._match(_NAME)):
            raise self._unexpected()
        name = word[1].lower()
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name not in FUNCTIONS:
            shown = word[1][:40]
            if self._take("("):
                known = ", ".join(FUNCTIONS)
                raise _not_arithmetic(say(f"{shown} is not one of {known}", f"{shown} 不在可用函数之列：{known}"))
            raise _not_arithmetic(say(f"{shown} is not a number", f"{shown} 不是数字"))
        function = FUNCTIONS[name]
        if not self._take("("):
            raise _not_arithmetic(say(f"write {name}(…)", f"请写成 {name}(…)"))
        values = self._enclosed(function if function.most > 1 else None)
        if not function.least <= len(values) <= function.most:
            raise _not_arithmetic(
                say(f"{name} cannot take {len(values)} values", f"{name} 不能接受 {len(values)} 个参数")
            )
        return bounded(function.apply(*values))

    def _enclosed(self, function: Function | None) -> list[Number]:
        outer, self._list = self._list, (function, self._has_spaced_comma()) if function else None
        values = [self._sum()]
        while function and self._take(","):
            values.append(self._sum())
        if not self._take(")"):
            raise self._unexpected()
        self._list = outer
        return values

    def _has_spaced_comma(self) -> bool:
        depth = 0
        for mark in re.compile(r"[()]|, ").finditer(self._text, self._at):
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
            if depth < 0 or (depth == 0 and mark[0] == ", "):
                return depth == 0
        return False

    def _grouped_number(self) -> re.Match[str] | None:
        """1,234 is one number, except where a comma may as well separate two arguments."""
        found = _GROUPED.match(self._text, self._skip())
        if found and self._list:
            function, spaced = self._list
            if not spaced and ",0" not in found[0]:
                return None
            if not spaced or (function.most > 2 and ",0" not in found[0]):
                raise ToolError(
                    say(
                        f"{found[0]} could be one number or several. Leave out thousands separators here.",
                        f"{found[0]} 可能是一个数，也可能是几个数。这里请不要使用千位分隔符。",
                    )
                )
        return self._match(_GROUPED)
