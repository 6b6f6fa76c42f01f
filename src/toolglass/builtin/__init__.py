"""Ready-made tools. Each is loaded on first use."""

from typing import TYPE_CHECKING

from toolglass.core.lazy import lazy_exports

if TYPE_CHECKING:
    from toolglass.builtin.calculator import calculate as calculate
    from toolglass.builtin.clock import get_current_datetime as get_current_datetime
    from toolglass.builtin.kits import basic as basic
    from toolglass.builtin.rates import get_exchange_rate as get_exchange_rate
    from toolglass.builtin.weather import get_weather as get_weather
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "calculator": "calculate",
            "clock": "get_current_datetime",
            "kits": "basic",
            "rates": "get_exchange_rate",
            "weather": "get_weather",
        },
    )
