"""The kits by name, as `--tools` and skills ask for them."""

from pathlib import Path

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.tools.toolkit import Toolkit

KIT_NAMES = ("basic",)


def basic() -> Toolkit:
    """Arithmetic, weather, exchange rates and the clock."""
    from toolglass.builtin.calculator import calculate
    from toolglass.builtin.clock import get_current_datetime
    from toolglass.builtin.rates import get_exchange_rate
    from toolglass.builtin.weather import get_weather

    return Toolkit([calculate, get_weather, get_exchange_rate, get_current_datetime], name="basic")


def load_kit(name: str, workspace: Path | None = None) -> Toolkit:
    if name not in KIT_NAMES:
        names = ", ".join(KIT_NAMES)
        raise ConfigError(
            say(f"There is no kit {name!r}. The kits are: {names}.", f"没有工具包 {name!r}。可用：{names}。")
        )
    return basic()
