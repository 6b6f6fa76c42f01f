"""The calculator's operations. Values are exact fractions for as long as they can be, and floats after that."""

import math
from collections.abc import Callable
from decimal import Context as DecimalContext
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from toolglass.core.errors import ToolError
from toolglass.core.language import say

type Number = Fraction | float
MAX_DIGITS = 4000
_MAX_BITS = int(MAX_DIGITS * math.log2(10))
_SIGNIFICANT = 15
_EXACT_PLACES = 100


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _rounded(value: Number) -> float:
    if (rounded := float(value)) == 0 and value != 0:
        raise OverflowError
    return rounded


def bounded(value: Number) -> Number:
    """Raises `OverflowError` for what neither a modest fraction nor a float can hold."""
    if isinstance(value, Fraction):
        return value if _bits(value) <= _MAX_BITS else _rounded(value)
    if not math.isfinite(value):
        raise OverflowError
    return value


def _whole(value: Number) -> int:
    if value != int(value):
        raise ToolError(say(f"{show(value)} is not a whole number.", f"{show(value)} 不是整数。"))
    return int(value)


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent.denominator == 1 and (_bits(base) - 1) * abs(exponent) <= _MAX_BITS:
            return bounded(base ** int(exponent))
        if 1 < exponent.denominator <= 100 and isinstance(root := _root(base, exponent.denominator), Fraction):
            return power(root, Fraction(exponent.numerator))
        if base < 0 and exponent.denominator % 2:
            return power(float(-base), exponent) * (-1) ** (exponent.numerator % 2)  # type: ignore[no-any-return]
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    if (result := math.pow(base, exponent)) == 0 and base != 0:
        raise OverflowError
    return result


def _whole_root(value: int, degree: int) -> int:
    guess = 1 << -(-value.bit_length() // degree)
    while guess and (better := ((degree - 1) * guess + value // guess ** (degree - 1)) // degree) < guess:
        guess = better
    return guess


def _root(value: Number, degree: int) -> Number:
    if value < 0 and degree % 2:
        return -_root(-value, degree)
    if isinstance(value, Fraction) and value >= 0:
        root = Fraction(_whole_root(value.numerator, degree), _whole_root(value.denominator, degree))
        if root**degree == value:
            return root
    return math.pow(_rounded(value), 1 / degree)


def _round(value: Number, places: Number = Fraction(0)) -> Number:
    """Halves go away from zero, as taught in school."""
    scale = Fraction(power(Fraction(10), Fraction(_whole(places))))
    exact = value if isinstance(value, Fraction) else Fraction(f"{value:.{_SIGNIFICANT}g}")
    return math.floor(abs(exact) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def _log(value: Number, base: Number = math.e) -> float:
    def natural(of: Number) -> float:
        huge = isinstance(of, Fraction) and _bits(of) > 1000
        return math.log(of.numerator) - math.log(of.denominator) if huge and isinstance(of, Fraction) else math.log(of)

    return natural(value) / natural(base)


def _wave(function: Callable[[float], float]) -> Callable[[Number], float]:
    """Pi is rounded, so sin(pi) would come out near 1e-16 rather than 0."""

    def clean(angle: Number) -> float:
        if (size := abs(float(angle))) > 1e12:
            raise OverflowError
        return 0.0 if abs(value := function(float(angle))) < 1e-15 * size else value

    return clean


def _tan(angle: Number) -> float:
    if (cosine := _wave(math.cos)(angle)) == 0:
        raise ValueError
    return _wave(math.sin)(angle) / cosine


def _counting(function: Callable[..., int], cost: Callable[..., int]) -> Callable[..., Fraction]:
    def count(*values: Number) -> Fraction:
        wholes = [_whole(value) for value in values]
        if cost(*wholes) > 2 * _MAX_BITS:
            raise OverflowError
        return Fraction(function(*wholes))

    return count


class Function(NamedTuple):
    apply: Callable[..., Number]
    least: int = 1
    most: float = 1


def _choices_cost(n: int, k: int) -> int:
    return (fewer := max(min(k, n - k), 0)) * (n // (fewer or 1)).bit_length()


CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "tau": math.tau}
FUNCTIONS = {
    "abs": Function(abs),
    "sqrt": Function(lambda value: _root(value, 2)),
    "cbrt": Function(lambda value: _root(value, 3)),
    "pow": Function(power, 2, 2),
    "exp": Function(lambda value: power(math.e, value)),
    "ln": Function(_log),
    "log": Function(_log, 1, 2),
    "log2": Function(lambda value: _log(value, 2.0)),
    "log10": Function(lambda value: _log(value, 10.0)),
    "lg": Function(lambda value: _log(value, 10.0)),
    "sin": Function(_wave(math.sin)),
    "cos": Function(_wave(math.cos)),
    "tan": Function(_tan),
    **{name: Function(getattr(math, name)) for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")},
    **{name: Function(getattr(math, name)) for name in ("degrees", "radians")},
    "atan2": Function(math.atan2, 2, 2),
    "hypot": Function(lambda *sides: _root(sum((side * side for side in sides), Fraction(0)), 2), 2, math.inf),
    "round": Function(_round, 1, 2),
    "floor": Function(lambda value: Fraction(math.floor(value))),
    "ceil": Function(lambda value: Fraction(math.ceil(value))),
    "trunc": Function(lambda value: Fraction(math.trunc(value))),
    "mod": Function(lambda value, divisor: value % divisor, 2, 2),
    "min": Function(lambda *values: min(values), 1, math.inf),
    "max": Function(lambda *values: max(values), 1, math.inf),
    "sum": Function(lambda *values: sum(values, Fraction(0)), 1, math.inf),
    "mean": Function(lambda *values: sum(values, Fraction(0)) / len(values), 1, math.inf),
    "gcd": Function(_counting(math.gcd, lambda *_: 0), 2, math.inf),
    "lcm": Function(_counting(math.lcm, lambda *wholes: sum(map(int.bit_length, wholes))), 2, math.inf),
    "factorial": Function(_counting(math.factorial, lambda n: max(n, 0) * n.bit_length())),
    "comb": Function(_counting(math.comb, _choices_cost), 2, 2),
    "perm": Function(_counting(math.perm, lambda n, k: min(k, n) * n.bit_length()), 2, 2),
}


def exact_text(value: Number) -> str | None:
    """The whole decimal expansion, where it ends soon enough to show."""
    if isinstance(value, float) or 10**_EXACT_PLACES % value.denominator:
        return None
    digits = DecimalContext(prec=MAX_DIGITS + 2 * _EXACT_PLACES)
    return f"{digits.divide(Decimal(value.numerator), Decimal(value.denominator)):f}"


def show(value: Number) -> str:
    if (exact := exact_text(value)) is not None:
        return exact
    ratio = Fraction(value)
    # An exact fraction keeps all of its whole part.
    whole_digits = len(str(abs(int(ratio)))) + 6 if isinstance(value, Fraction) else 0
    digits = DecimalContext(prec=max(_SIGNIFICANT, whole_digits))
    rounded = digits.normalize(digits.divide(Decimal(ratio.numerator), Decimal(ratio.denominator)))
    return f"{rounded:f}" if -10 < rounded.adjusted() < digits.prec else f"{rounded:e}"
