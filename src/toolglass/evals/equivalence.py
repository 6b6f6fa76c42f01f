"""Different spellings that the basic tools read alike, such as 3×4 and 4*3, or 美元 and USD."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime

from toolglass.builtin import clock, expression, rates
from toolglass.core.errors import ToolError
from toolglass.tools.tool import AnyTool

type Same = Callable[[str, str], bool]
_LONE_NUMBER = re.compile(r"[\s(+-]*[0-9.,_]+(?:[eE][+-]?[0-9]+)?[\s)]*")


def _same_expression(given: str, wanted: str) -> bool:
    given, wanted = expression.normalized(given), expression.normalized(wanted)
    # A model that passes the finished result has done the sum itself.
    if len(given) > expression.MAX_LENGTH or (_LONE_NUMBER.fullmatch(given) and not _LONE_NUMBER.fullmatch(wanted)):
        return False
    a, b = expression.evaluate(given), expression.evaluate(wanted)
    return math.isclose(a, b, rel_tol=1e-12) if isinstance(a, float) or isinstance(b, float) else a == b


def _offsets(name: str) -> list[object]:
    if (zone := clock.find_zone(name)) is None:
        return []
    year = datetime.now(UTC).year
    return [datetime(year, month, 15, tzinfo=zone).utcoffset() for month in range(1, 13)]


def _same_currency(given: str, wanted: str) -> bool:
    return rates.currency_code(given) == rates.currency_code(wanted)


_RULES: dict[tuple[str, str], Same] = {
    ("toolglass.builtin.calculator", "expression"): _same_expression,
    ("toolglass.builtin.clock", "timezone"): lambda given, wanted: _offsets(given) == _offsets(wanted),
    ("toolglass.builtin.rates", "from_currency"): _same_currency,
    ("toolglass.builtin.rates", "to_currency"): _same_currency,
    ("toolglass.builtin.weather", "city"): lambda given, wanted: given.removesuffix("市") == wanted.removesuffix("市"),
}


def equivalence_for(tool: AnyTool | None, parameter: str) -> Same | None:
    """Found by the tool's code, not its name, so that your own `calculate` is not taken for ours."""
    rule = _RULES.get((getattr(tool and tool.function, "__module__", ""), parameter))
    if rule is None:
        return None

    def same(given: str, wanted: str) -> bool:
        try:
            return rule(given, wanted)
        except ToolError, ArithmeticError, ValueError:
            return False

    return same
