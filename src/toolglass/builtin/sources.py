"""Tools from where `--tools` points: a kit's name, a Python file or a module."""

import importlib
import inspect
import sys
import traceback
import zlib
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from toolglass.builtin.kits import KIT_NAMES, basic, load_kit
from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.secrets import redact, rescan_environment
from toolglass.core.text import decode
from toolglass.tools.tool import Tool
from toolglass.tools.toolkit import Toolkit


def beside_basic(own: Toolkit) -> Toolkit:
    """The four basic tools and these. One of these replaces a basic tool of the same name."""
    return Toolkit([*(tool for tool in basic() if tool.name not in own), own])


def file_of(source: str) -> Path | None:
    return Path(source).expanduser().absolute() if source.endswith(".py") else None


def is_kit(source: str) -> bool:
    return source.partition(":")[0] in KIT_NAMES


def load_tools(source: str, workspace: Path | None = None) -> Toolkit:
    if is_kit(source):
        return load_kit(source, workspace)
    return load_from(source, _tools_in, say(f"Cannot load tools from {source}: ", f"无法从 {source} 加载工具："))


def load_from[T](source: str, take: Callable[[ModuleType], T], failure: str) -> T:
    """Run a user's file or module and take something from it. Any error in that becomes `failure` with its cause."""
    path = file_of(source)
    try:
        taken = take(_run_file(path) if path else _import(source))
    except (Exception, SystemExit) as error:
        rescan_environment()
        raise ConfigError(failure + redact(_describe(error, path))) from error
    rescan_environment()  # the file may have loaded its own keys
    return taken


def _describe(error: BaseException, path: Path | None) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    where = say(f"line {lines[-1]}: ", f"第 {lines[-1]} 行：") if lines else ""
    return where + (str(error) if isinstance(error, ConfigError) else f"{type(error).__name__}: {error}")


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a student's random.py cannot replace the real one


def _import(name: str) -> ModuleType:
    _look_in(Path.cwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
    kits = ", ".join(KIT_NAMES)
    raise ConfigError(
        say(f"it is not a .py file, a module or a kit ({kits}).", f"它不是 .py 文件、模块或工具包（{kits}）。")
    )


def _run_file(path: Path) -> ModuleType:
    """Compiled afresh each time: Python's own cache can miss two saves within one second."""
    if not path.is_file():
        raise ConfigError(say("there is no such file.", "文件不存在。"))
    _look_in(path.parent)
    spec = spec_from_file_location(f"toolglass_tools_{zlib.crc32(bytes(path)):08x}", path)
    assert spec
    module = module_from_spec(spec)
    sys.modules[module.__name__] = module  # dataclasses and Pydantic look a class's module up by name
    exec(compile(decode(path.read_bytes()), str(path), "exec", dont_inherit=True), vars(module))
    return module


def _is_declared(value: object) -> bool:
    return isinstance(value, Tool | Toolkit) or any(
        kind.__name__ == "BaseTool" and kind.__module__.startswith("langchain") for kind in type(value).__mro__
    )


def _tools_in(module: ModuleType) -> Toolkit:
    """Its tools and toolkits; failing those, the documented functions that it defines."""
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    values = list({id(value): value for value in (getattr(module, name) for name in names)}.values())
    found = [value for value in values if _is_declared(value)] or [
        value for value in values if inspect.isfunction(value) and value.__module__ == module.__name__ and value.__doc__
    ]
    if not found:
        raise ConfigError(say("it defines no tools. Put @tool above a function.", "其中没有工具。请在函数上加 @tool。"))
    for tool in (tools := Toolkit(found)):
        tool.schema  # noqa: B018 - so that a faulty signature is reported with its file
    return tools
