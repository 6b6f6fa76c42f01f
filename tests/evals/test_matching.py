import pytest

from toolglass import tool
from toolglass.builtin import calculate, get_current_datetime, get_exchange_rate, get_weather
from toolglass.evals.intervals import difference, mean, rate, sign_test
from toolglass.evals.matching import accepts, mentions, mismatch
from toolglass.evals.suite import Pattern


@pytest.mark.parametrize(
    ("wanted", "value", "verdict"),
    [
        ("Paris", " paris ", True),
        (["北京", "Beijing"], "Beijing", True),
        ("010", "010", True),
        ("010", "10", False),
        ("010", 10, True),
        ("010", 8, False),
        ("1.10", "1.1", False),
        ("1.10", 1.1, True),
        (100, 100.0, True),
        (5012, "5012", True),
        (1, True, False),
        (True, 1, False),
        ("no", False, True),
        ("no", "false", False),
        ([None, "local"], None, True),
        ("null", None, False),
        (["a", "b"], ["a", "b"], True),
        (["a", "b"], ["a"], False),
        (["a", "b"], ["b", "a"], False),
        ([["a", "b"], ["b", "a"]], ["b", "a"], True),
        ({"k": [1, 2]}, {"k": 2}, True),
        ({"k": 1}, {"k": 1, "more": 2}, False),
        ({"min": 1, "max": 3}, 3, True),
        ({"min": 1, "max": 3}, 4, False),
        ({"min": 1, "max": 3}, {"min": 1, "max": 3}, True),
        ({"contains": ["rain", "paris"]}, "Rain in Paris", True),
        ({"contains": "a"}, ["b", "A"], True),
        ({"matches": "^A[0-9]+$"}, "A17", True),
        ({"equals": "Paris"}, "paris", False),
        ({"equals": 1}, True, False),
    ],
)
def test_values(wanted, value, verdict):
    assert accepts(wanted, value) is verdict


@pytest.mark.parametrize(
    ("used", "name", "wanted", "value", "verdict"),
    [
        (calculate, "expression", "12345*6789", "6789 × 12,345", True),
        (calculate, "expression", "2384*0.175", "17.5% * 2384", True),
        (calculate, "expression", "sqrt(2)", "2^0.5", True),
        (calculate, "expression", "12345*6789", "83810205", False),
        (calculate, "expression", "2^100", "2^100+1", False),
        (calculate, "expression", "1+1", "1/0", False),
        (calculate, "expression", "1+1", "two", False),
        (get_exchange_rate, "to_currency", "CNY", "人民币", True),
        (get_exchange_rate, "to_currency", "CNY", "日元", False),
        (get_current_datetime, "timezone", "Asia/Shanghai", "UTC+8", True),
        (get_current_datetime, "timezone", "America/New_York", "纽约", True),
        (get_current_datetime, "timezone", "Europe/London", "UTC", False),
        (get_current_datetime, "timezone", "Asia/Tokyo", "local", False),
        (get_weather, "city", "北京", "北京市", True),
    ],
)
def test_equivalent_spellings(used, name, wanted, value, verdict):
    assert (not mismatch(Pattern(used.name, {name: wanted}), {name: value}, used)) is verdict


def test_a_namesake_gets_no_equivalences():
    @tool(description="Another calculator.")
    def calculate(expression: str) -> str: ...

    assert mismatch(Pattern("calculate", {"expression": "2*3"}), {"expression": "3*2"}, calculate)


def test_an_omitted_argument_counts_as_its_default():
    assert not mismatch(Pattern("", {"amount": 1}), {}, get_exchange_rate)
    assert mismatch(Pattern("", {"amount": 100}), {}, get_exchange_rate) == "amount is 1, but expected 100"


@pytest.mark.parametrize(
    ("answer", "wanted", "verdict"),
    [
        ("It is 83,810,205.", "83810205", True),
        ("结果是８３８１０２０５。", "83810205", True),
        ("150 or 1.5 or 15.2", "15", False),
        ("106,730.00 yen", "106730", True),
        ("1.41421", "1.414", True),
        ("1.41", "1.414", False),
        ("It is −6°C", "-6", True),
        ("It is -6°C", "6", False),
        ("2026-03-18", "18", True),
        ("2026-03-18", "2026-03-18", True),
        ("room 10", "010", False),
        ("I know", "no", False),
        ("No.", "no", True),
        ("首都是Paris。", "paris", True),
        ("at 19:53", "9:53", False),
    ],
)
def test_answers(answer, wanted, verdict):
    assert mentions(answer, wanted) is verdict


def test_intervals_agree_with_the_textbook():
    assert (rate(8, 10, 10).low, rate(8, 10, 10).high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert (rate(0, 20, 20).low, rate(0, 20, 20).high) == pytest.approx((0, 0.1611), abs=1e-4)
    assert rate(80, 100, 10).low == rate(8, 10, 10).low  # repeats add no certainty
    assert mean([n] for n in range(1, 11)).high == pytest.approx(7.666, abs=0.005)
    assert (sign_test(8, 0), sign_test(9, 1), sign_test(0, 0)) == (2 / 256, 22 / 1024, 1)
    assert difference([0.0] * 8).low < -0.1
