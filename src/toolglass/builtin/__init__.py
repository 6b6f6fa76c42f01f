"""Ready-made tools. Each is loaded on first use."""

from typing import TYPE_CHECKING

from toolglass.core.lazy import lazy_exports

if TYPE_CHECKING:
    from toolglass.builtin.calculator import calculate as calculate
    from toolglass.builtin.clock import get_current_datetime as get_current_datetime
    from toolglass.builtin.data_kit import data as data
    from toolglass.builtin.email_kit import email as email
    from toolglass.builtin.files_kit import files as files
    from toolglass.builtin.image_kit import image as image
    from toolglass.builtin.kits import basic as basic
    from toolglass.builtin.maps_kit import maps as maps
    from toolglass.builtin.python_kit import python as python
    from toolglass.builtin.rates import get_exchange_rate as get_exchange_rate
    from toolglass.builtin.search_kit import search as search
    from toolglass.builtin.shell_kit import shell as shell
    from toolglass.builtin.sql_kit import sql as sql
    from toolglass.builtin.weather import get_weather as get_weather
    from toolglass.builtin.web_kit import web as web
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "calculator": "calculate",
            "clock": "get_current_datetime",
            "data_kit": "data",
            "email_kit": "email",
            "files_kit": "files",
            "image_kit": "image",
            "kits": "basic",
            "maps_kit": "maps",
            "python_kit": "python",
            "rates": "get_exchange_rate",
            "search_kit": "search",
            "shell_kit": "shell",
            "sql_kit": "sql",
            "weather": "get_weather",
            "web_kit": "web",
        },
    )
