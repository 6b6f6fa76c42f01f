import pytest

from toolglass import ToolError
from toolglass.builtin import get_exchange_rate
from toolglass.core.language import speaking


def convert(base, quote, amount=1):
    return get_exchange_rate.invoke({"from_currency": base, "to_currency": quote, "amount": amount})


@pytest.mark.parametrize(
    "given", [("USD", "CNY", 100), ("usd", "rmb", "100"), ("美元", "人民币", 100.0), ("dollars", "ＣＮＹ", 100)]
)
def test_the_date_the_rate_and_the_amount(services, given):
    assert convert(*given) == "100 USD = 678.19 CNY (rate on 2026-06-08: 1 USD = 6.7819 CNY; source: Frankfurter)"


def test_in_chinese(services):
    with speaking("zh"):
        assert "（2026-06-08 参考汇率：1 USD = 6.7819 CNY" in convert("USD", "CNY")


@pytest.mark.parametrize(
    ("given", "start"),
    [
        (("VND", "USD", 1), "1 VND = 0.000038 USD (rate on 2026-06-08: 1 VND = 0.0000380011 USD"),
        (("VND", "USD", 5_000_000), "5000000 VND = 190.01 USD"),
        (("IRR", "USD", 1), "1 IRR = 0.0000002381 USD"),  # the service itself rounds this rate to 0
        (("USD", "VND", 1e9), "1000000000 USD = 26315000000000.00 VND"),
        (("USD", "CNY", 0), "0 USD = 0 CNY"),
    ],
)
def test_very_small_and_very_large_figures(services, given, start):
    assert convert(*given).startswith(start)


def test_equal_currencies_need_no_service():
    assert convert("rmb", "CNY", 12.5).startswith("12.5 CNY = 12.5 CNY")


@pytest.mark.parametrize(
    ("currency", "why"), [("XYZ", "invalid currency: XYZ"), ("../x", "three-letter"), ("¥", "three")]
)
def test_an_unknown_currency_is_explained(services, currency, why):
    with pytest.raises(ToolError, match=why):
        convert("USD", currency)


def test_without_a_network_it_fails_with_the_cause():
    with pytest.raises(ToolError, match="Cannot reach"):
        convert("USD", "CNY")
