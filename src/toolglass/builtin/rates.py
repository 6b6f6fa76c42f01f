"""Exchange rates, from Frankfurter."""

import re
import unicodedata
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from decimal import Context as DecimalContext

import msgspec

from toolglass.core.errors import ToolError
from toolglass.core.fetch import fetch
from toolglass.core.language import say
from toolglass.core.settings import setting
from toolglass.tools.decorator import tool

_MAX_AMOUNT = 1e18
_COARSE_BELOW = Decimal("0.1")  # the service rounds to fixed places, which leaves a small rate few digits
_NAMES = {
    "CNY": "rmb|yuan|renminbi|chinese yuan|人民币|人民幣|元|人民币元",
    "USD": "$|us$|dollar|us dollar|美元|美金",
    "EUR": "€|euro|欧元|歐元",
    "GBP": "£|pound|sterling|pound sterling|british pound|英镑|英鎊",
    "JPY": "yen|japanese yen|日元|日币|日圆|円",
    "HKD": "hk$|hong kong dollar|港币|港元|港幣",
    "TWD": "ntd|nt$|new taiwan dollar|新台币|台币|新台幣",
    "MOP": "pataca|澳门元|澳门币",
    "KRW": "₩|won|korean won|韩元|韩币",
    "AUD": "australian dollar|澳元|澳币|澳大利亚元",
    "CAD": "canadian dollar|加元|加币|加拿大元",
    "NZD": "new zealand dollar|新西兰元|纽币",
    "SGD": "singapore dollar|新加坡元|新币",
    "CHF": "swiss franc|瑞士法郎|瑞郎",
    "RUB": "₽|ruble|rouble|卢布|俄罗斯卢布",
    "INR": "₹|indian rupee|印度卢比",
    "IDR": "rupiah|印尼盾|印尼卢比",
    "THB": "฿|baht|thai baht|泰铢",
    "VND": "₫|dong|越南盾",
    "MYR": "ringgit|林吉特|马币",
    "PHP": "philippine peso|菲律宾比索",
    "MXN": "mexican peso|墨西哥比索",
    "BRL": "brazilian real|巴西雷亚尔|雷亚尔",
    "ZAR": "rand|南非兰特|兰特",
    "TRY": "turkish lira|土耳其里拉",
    "SEK": "swedish krona|瑞典克朗",
    "NOK": "norwegian krone|挪威克朗",
    "DKK": "danish krone|丹麦克朗",
    "AED": "uae dirham|阿联酋迪拉姆",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split("|")}


class _Rate(msgspec.Struct):
    date: str
    rate: Decimal


def currency_code(currency: str) -> str:
    name = unicodedata.normalize("NFKC", currency).strip().lower()
    if code := _CODES.get(name) or _CODES.get(name.removesuffix("s")):
        return code
    if re.fullmatch("[a-z]{3}", name):
        return name.upper()
    raise ToolError(
        say(
            f"Unknown currency {currency[:40]!r}. Use a three-letter code such as USD or CNY.",
            f"无法识别货币“{currency[:40]}”。请使用三个字母的代码，例如 USD、CNY。",
        )
    )


async def _ask(base: str, quote: str) -> _Rate:
    response = await fetch(f"{setting('RATES_URL', 'https://api.frankfurter.dev').rstrip('/')}/v2/rate/{base}/{quote}")
    if response.status == 200:
        return response.json(_Rate)
    if response.status in (404, 422):
        why = response.json(dict[str, object]).get("message", "")
        raise ToolError(
            say(
                f"Frankfurter has no rate for {base} to {quote} ({why}).",
                f"Frankfurter 没有 {base} 兑 {quote} 的汇率（{why}）。",
            )
        )
    raise ToolError(
        say(f"Frankfurter failed (HTTP {response.status}).", f"Frankfurter 出错（HTTP {response.status}）。")
    )


def _digits(value: Decimal, significant: int) -> Decimal:
    return DecimalContext(prec=significant, rounding=ROUND_HALF_UP).normalize(value)


async def _rate(base: str, quote: str) -> _Rate:
    found = await _ask(base, quote)
    if found.rate.is_finite() and found.rate < _COARSE_BELOW:
        with suppress(ToolError):  # the coarse rate is still a true one
            if (reverse := await _ask(quote, base)).rate.is_finite() and reverse.rate > 1:
                return _Rate(reverse.date, _digits(1 / reverse.rate, 6))
    if not (found.rate.is_finite() and found.rate > 0):
        raise ToolError(
            say(f"Frankfurter gave the unusable rate {found.rate}.", f"Frankfurter 给出的汇率 {found.rate} 不可用。")
        )
    return found


@tool(
    read_only=True,
    label={"en": "Exchange rate", "zh": "汇率换算"},
    reason={
        "en": "Rates move every day, so any that the model remembers is out of date.",
        "zh": "汇率每天都在变，模型记住的早已过时。",
    },
)
async def get_exchange_rate(from_currency: str, to_currency: str, amount: float = 1) -> str:
    """Convert an amount between currencies at the latest rate (汇率, 美元, 欧元, 换成人民币).

    Args:
        from_currency: What the amount is in: a name or code, such as 泰铢 or CHF.
        to_currency: What it becomes.
        amount: How much to convert.
    """
    if not abs(amount) < _MAX_AMOUNT:
        raise ToolError(say("The amount is too large.", "金额太大。"))
    base, quote, given = currency_code(from_currency), currency_code(to_currency), Decimal(str(amount)).normalize()
    if base == quote:
        return f"{given:f} {base} = {given:f} {quote}" + say(
            " (the same currency, so the rate is 1)", "（同一种货币，汇率为 1）"
        )
    found = await _rate(base, quote)
    total = given * found.rate
    total = _digits(total, 4) if abs(total) < 1 else total.quantize(Decimal("0.01"), ROUND_HALF_UP)
    rate = f"1 {base} = {found.rate.normalize():f} {quote}"
    return f"{given:f} {base} = {total:f} {quote}" + say(
        f" (rate on {found.date}: {rate}; source: Frankfurter)", f"（{found.date} 参考汇率：{rate}；来源：Frankfurter）"
    )
