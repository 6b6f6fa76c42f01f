"""The kits by name, as `--tools` and skills ask for them."""

import os
from importlib import import_module

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.settings import setting
from toolglass.tools.toolkit import Toolkit

KIT_NAMES = ("basic", "search", "maps", "web", "files", "sql", "data", "python", "shell", "email", "image")
WORKSPACE_KITS = ("files", "data", "shell", "image")
"""The kits that cannot do without a workspace."""


def basic() -> Toolkit:
    """Arithmetic, weather, exchange rates and the clock."""
    from toolglass.builtin.calculator import calculate
    from toolglass.builtin.clock import get_current_datetime
    from toolglass.builtin.rates import get_exchange_rate
    from toolglass.builtin.weather import get_weather

    return Toolkit([calculate, get_weather, get_exchange_rate, get_current_datetime], name="basic")


def load_kit(name: str, workspace: str | os.PathLike[str] | None = None) -> Toolkit:
    """`sql:PATH_OR_URL` names the database too. Raises `ConfigError`, saying what to do, if something is missing."""
    name, _, database = name.partition(":")
    if name not in KIT_NAMES:
        names = ", ".join(KIT_NAMES)
        raise ConfigError(
            say(f"There is no kit {name!r}. The kits are: {names}.", f"没有工具包 {name!r}。可用：{names}。")
        )
    if database and name != "sql":
        raise ConfigError(
            say(f"The {name} kit takes nothing after a colon.", f"{name} 工具包的名称后不能跟冒号和参数。")
        )
    if name in WORKSPACE_KITS and workspace is None:
        raise ConfigError(
            say(
                f"The {name} kit needs a workspace, the folder that it works in. "
                "Add --workspace FOLDER, or set TOOLGLASS_WORKSPACE.",
                f"{name} 工具包需要工作区，即它可以使用的文件夹。"
                "请加上 --workspace 文件夹，或设置 TOOLGLASS_WORKSPACE。",
            )
        )
    if name == "sql" and not (database := database.strip() or setting("SQL_URL")):
        raise ConfigError(
            say(
                "The sql kit needs a database. Use --tools sql:PATH_OR_URL, or set TOOLGLASS_SQL_URL.",
                "sql 工具包需要数据库。请使用 --tools sql:路径或URL，或设置 TOOLGLASS_SQL_URL。",
            )
        )
    arguments = [database] if name == "sql" else [workspace] if name in (*WORKSPACE_KITS, "email") else []
    kit: Toolkit = getattr(import_module("toolglass.builtin"), name)(*arguments)
    return kit
