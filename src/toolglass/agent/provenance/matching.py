"""When one mention supports another."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from toolglass.agent.provenance.mention import EXACT, Key, Mention
from toolglass.agent.provenance.units import units_fit

_HALF = Decimal("0.5")
_LOOSEST = Decimal("0.06")  # "about 100" may be 96, but not 140


class Span(NamedTuple):
    """The values that a figure could have been rounded from."""

    low: Decimal
    value: Decimal
    high: Decimal
    shift: int = 0
    """The power of ten between the figure and these, where one is a percentage and the other a fraction."""


def significant_digits(figure: Mention) -> int:
    return len(EXACT.normalize(figure.value).as_tuple().digits)


def _span(figure: Mention) -> Span:
    value, digits = figure.value, significant_digits(figure)
    last, last_nonzero = int(value.as_tuple().exponent), int(EXACT.normalize(value).as_tuple().exponent)
    step = EXACT.scaleb(1, last)
    below = above = EXACT.multiply(step, _HALF)
    if last >= 0 and value and (figure.hedge or (digits >= 3 and last_nonzero >= last + 2)):
        step = EXACT.scaleb(1, last_nonzero)  # the zeros only fill places
        below = above = max(below, min(EXACT.multiply(step, _HALF), EXACT.multiply(value, _LOOSEST)))
    if figure.hedge == "over":
        above = min(step, EXACT.multiply(value, _HALF))
    elif last and digits >= 3:  # cut off rather than rounded
        above = EXACT.multiply(step, Decimal("0.999"))
    return Span(EXACT.subtract(value, below), value, EXACT.add(value, above))


def spans(figure: Mention) -> Iterator[Span]:
    if figure.kind != "number":
        return
    yield (span := _span(figure))
    if figure.unit == "percent" or (not figure.unit and figure.value != figure.value.to_integral_value()):
        shift = -2 if figure.unit else 2
        low, value, high = (EXACT.scaleb(edge, shift) for edge in span[:3])
        yield Span(low, value, high, shift)


def keys(figure: Mention) -> tuple[Key, ...]:
    if figure.kind == "time" and figure.hedge:  # "around 3 pm"
        return (*figure.readings, *(("hour", key[1]) for key in figure.readings if key[2:] == (0,)))
    return figure.readings


def is_within(figure: Mention, span: Span, found: Mention) -> bool:
    """Whether `found` gives the figure's size and unit. Its sign is another matter."""
    if found.kind != "number" or not span.low <= found.value <= span.high:
        return False
    if span.shift > 0:
        return found.unit == "percent"
    if span.shift < 0:
        return not found.unit and int(found.value.as_tuple().exponent) < 0
    if not units_fit(figure.unit, found.unit):
        return False
    if found.value == span.value:
        return True
    # A lone digit is the rounding of too many things, and nobody rounds to a count or a year.
    alike = bool(figure.unit and found.unit)
    is_slight = figure.value < 10 and len(figure.value.as_tuple().digits) == 1
    is_whole = figure.unit == "count" and figure.value < 100
    return bool(figure.hedge or alike or not (is_slight or is_whole or figure.readings))


def signs_agree(figure: Mention, found: Mention) -> bool:
    return figure.negative == found.negative or not figure.value or (found if figure.negative else figure).falling


def supports(found: Mention, figure: Mention) -> bool:
    if not set(keys(figure)).isdisjoint(found.implies):
        return True
    return signs_agree(figure, found) and any(is_within(figure, span, found) for span in spans(figure))
