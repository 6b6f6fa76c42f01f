"""Figures with 95% confidence intervals. Repeats of a case are not independent, so the sample size is the cases."""

import math
import statistics
from collections.abc import Iterable

from toolglass.core.jsonio import Record

_Z = 1.96


class Measure(Record):
    value: float
    low: float
    high: float
    count: float
    """The sum of what was measured: for a rate, how often it happened."""
    of: int


def rate(count: int, of: int, cases: int) -> Measure:
    """Wilson's interval, which holds up at 0%, 100% and in small samples."""
    share, pull = count / of, _Z**2 / cases
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Measure(share, max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach)), count, of)


def mean(by_case: Iterable[list[float]]) -> Measure:
    """The mean of the cases' means, with Student's interval. One case alone gives no spread."""
    groups = list(by_case)
    means = [statistics.fmean(values) for values in groups]
    middle, size = statistics.fmean(means), len(means)
    reach = _student(size - 1) * statistics.stdev(means) / math.sqrt(size) if size > 1 else 0.0
    return Measure(middle, max(0.0, middle - reach), middle + reach, sum(map(sum, groups)), sum(map(len, groups)))


def _student(freedom: int) -> float:
    return (12.706, 4.303, 3.182, 2.776)[freedom - 1] if freedom < 5 else _Z + 2.37 / freedom + 3.4 / freedom**2


def difference(changes: list[float]) -> Measure:
    """The mean of paired changes from -1 to 1, with Agresti and Min's interval, which has width even if all agree."""
    total, size = sum(changes), len(changes) + 2
    value, middle = total / len(changes), total / size
    reach = _Z * math.sqrt(((sum(change**2 for change in changes) + 1) / size - middle**2) / size)
    low, high = min(value, middle - reach), max(value, middle + reach)
    return Measure(value, max(-1.0, low), min(1.0, high), total, len(changes))


def sign_test(wins: int, losses: int) -> float:
    """The chance of a split this uneven, or more so, between two equally good sides."""
    flips, ways, tail = wins + losses, 1, 0
    for heads in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (flips - heads) // (heads + 1)
    return min(1.0, 2 * tail / (1 << flips))
