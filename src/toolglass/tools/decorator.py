"""The ways to declare a tool, which all give a `Tool`."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol, Unpack, overload

from toolglass.core.errors import ToolDefinitionError
from toolglass.tools.langchain import from_langchain, is_langchain_tool
from toolglass.tools.tool import AnyTool, Tool, ToolOptions

linting = ContextVar("toolglass_linting", default=False)
"""Set by `tools check`, which reports a missing description beside the other faults."""


class _Decorator(Protocol):
    def __call__[**P, R](self, function: Callable[P, R], /) -> Tool[P, R]: ...


class _Foreign(Protocol):
    """Another library's tool."""

    @property
    def invoke(self) -> Callable[..., Any]: ...


def as_tool(source: object, **options: Unpack[ToolOptions]) -> AnyTool:
    """Like `tool`, but content with an empty description."""
    if is_langchain_tool(source):
        source = from_langchain(source)
    if isinstance(source, Tool):
        return source.with_options(**options) if options else source
    if not callable(source):
        raise ToolDefinitionError(f"A tool must be a function or another callable, not {source!r:.80}.")
    return Tool(source, **options)


@overload
def tool[**P, R](source: Callable[P, R], /, **options: Unpack[ToolOptions]) -> Tool[P, R]: ...
@overload
def tool(source: str | None = None, /, **options: Unpack[ToolOptions]) -> _Decorator: ...
@overload
def tool(source: _Foreign, /, **options: Unpack[ToolOptions]) -> AnyTool: ...
def tool(source: object = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Make a function into a tool, or copy a tool with other options. `@tool("name")` is short for `name=`."""
    if source is None or isinstance(source, str):
        if source:
            options["name"] = source
        return lambda function: tool(function, **options)
    made = as_tool(source, **options)
    if not made.description and not isinstance(source, Tool) and not linting.get():
        raise ToolDefinitionError(
            f"Tool {made.name} needs a docstring or description=: that is how a model knows when to call it."
        )
    return made


def tool_schema(source: object) -> dict[str, Any]:
    """The definition that a model would receive for a function or tool."""
    return as_tool(source).schema
