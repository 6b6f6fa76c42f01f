from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass import ToolError
from toolglass.builtin import calculate
from toolglass.builtin.expression import evaluate
from toolglass.core.language import speaking

RESULTS = """
12345 * 6789 = 83810205
0.1 + 0.2 = 0.3
１２３４５×６７８９ = 83810205
（1＋2）÷4 = 0.75
2^10 = 1024
2**3**2 = 512
-2^2 = -4
2^-2 = 0.25
2³ + 10⁻¹ = 8.1
2^100 = 1267650600228229401496703205376
123456789.123456789 * 1000000000 = 123456789123456789
1,234,567 + 1 = 1234568
1，234.5 * 2 = 2469
sqrt(1,000,000) = 1000
max(100,200) = 200
max(1,000, 999) = 1000
round(1,234.567, 2) = 1234.57
1.5e3 + 2E-1 = 1500.2
007 + 1 = 8
10 % 3 = 1
10%3 = 1
10 % -3 = -2
17 mod 5 = 2
7 // 2 = 3
200 * 15% = 30
15% * 200 = 30
1 - 20% - 30% = 0.5
1.5万 * 2 = 30000
2(3 + 4) = 14
3 x 4 = 12
5! = 120
LCM(4, 6) = 12
round(2.71828, 2) = 2.72
round(2.5) = 3
round(-2.675, 2) = -2.68
round(1250, -2) = 1300
math.sqrt(144) = 12
√16 + 1 = 5
27^(2/3) = 9
(-8)^(1/3) = -2
comb(52, 5) = 2598960
1/3 * 3 = 1
1/3 ≈ 0.333333333333333
10^20 / 3 ≈ 33333333333333333333.333333
sqrt(2) ≈ 1.4142135623731
2pi ≈ 6.28318530717959
sin(pi) ≈ 0
sin(30°) ≈ 0.5
log10(1000) ≈ 3
log(8, 2) ≈ 3
ln(10^1000) ≈ 2302.58509299405
"""


@pytest.mark.parametrize("line", RESULTS.strip().splitlines())
def test_results(line):
    expression, sign, value = line.rsplit(" ", 2)
    assert calculate(expression).endswith(f" {sign} {value}")


def test_a_trailing_question_is_ignored():
    assert calculate("6 × 7 = ？") == "6 * 7 = 42"


def test_long_compounding_falls_back_to_an_approximation():
    assert calculate("1.0001^100000").startswith("1.0001^100000 ≈ 22015.456048")


@pytest.mark.parametrize(
    ("expression", "why"),
    [
        *[(text, "divide by zero") for text in ("1/0", "5 % 0", "0^-1", "1/(0.3 - 0.1 - 0.2)")],
        *[(text, "not arithmetic") for text in ("len('abc')", "(1).real", "__import__('os')", "", "2 3", "1 +", "1,5")],
        *[(text, "not arithmetic") for text in ("(1", "1)", "5!!", "sqrt(1, 2)", "1 < 2", "1½", "1.2.3")],
        ("price * 2", "price is not a number"),
        *[(text, "too large") for text in ("9^9^9", "1e999999999", "99999999!", "2^2^2^2^2^2", "10^3000 * 10^3000")],
        *[(text, "too large") for text in ("0.1^999999", "exp(1000)", "comb(10^9, 10^8)", "round(1, 10^9)")],
        *[(text, "undefined") for text in ("sqrt(-1)", "log(0)", "tan(pi/2)", "(-1)!", "(-4)^0.5")],
        ("2.5!", "not a whole number"),
        ("max(100,200, 300)", "one number or several"),
        ("(" * 5000 + "1" + ")" * 5000, "deep"),
        ("1+" * 20_000 + "1", "characters"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(expression, why):
    with pytest.raises(ToolError, match=why):
        calculate(expression)


def test_refusals_follow_the_language():
    with speaking("zh"), pytest.raises(ToolError, match="除数不能为零"):
        calculate("1/0")


def _combined(parts):
    (left, a), sign, (right, b) = parts
    sign = "+" if sign == "/" and b == 0 else sign
    value = a + b if sign == "+" else a - b if sign == "-" else a * b if sign == "*" else a / b
    return f"({left} {sign} {right})", value


numbers = st.decimals(-(10**9), 10**9, places=3).map(lambda value: (f"{value:,}", Fraction(value)))


@given(st.recursive(numbers, lambda inner: st.tuples(inner, st.sampled_from("+-*/"), inner).map(_combined)))
def test_arithmetic_is_exact(case):
    assert evaluate(case[0]) == case[1]


@given(st.lists(st.sampled_from([*"0129.,+-*/^%()!e √°万", "sqrt(", "log(", "max(", "round(", "pi", "perm("])))
def test_any_text_gives_a_result_or_a_plain_message(pieces):
    try:
        assert {"=", "≈"} & set(calculate("".join(pieces)))
    except ToolError as error:
        assert str(error)
