"""A number, date or time as it was read from a text."""

from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Literal

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
"""The default context rounds to 28 digits, and a calculator's result may be wrong only in its 40th."""

type Key = tuple[str | int | None, ...]


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    kind: Literal["number", "date", "time", "code"] = "number"
    value: Decimal = Decimal(0)
    """Without its sign. Its exponent is that of the last digit written: 1.2万 is 12E+3."""
    negative: bool = False
    unit: str = ""
    hedge: Literal["", "about", "over"] = ""
    falling: bool = False
    """Words nearby carry a minus sign, as in "fell by 3"."""
    in_range: bool = False
    readings: tuple[Key, ...] = ()
    """What a date, time or code may mean."""
    implies: tuple[Key, ...] = ()
    """The less precise statements that it also supports."""
