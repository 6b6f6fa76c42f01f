"""Our tools as LangChain's. The other direction needs no call: pass a LangChain tool wherever a tool goes."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, overload

from toolglass.bridges.export import exportable
from toolglass.core.errors import require_extra

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


@overload
def to_langchain(tools: Callable[..., Any], *, context: Any = None, allow_unapproved: bool = False) -> BaseTool: ...
@overload
def to_langchain(tools: Iterable[Any], *, context: Any = None, allow_unapproved: bool = False) -> list[BaseTool]: ...
def to_langchain(tools: Any, *, context: Any = None, allow_unapproved: bool = False) -> Any:
    """One `BaseTool` for a tool or function; a list of them for a list or toolkit.

    A tool's `Context` holds `context`, or else the `configurable` mapping of LangChain's config.
    """
    require_extra("langchain", "langchain_core")
    from toolglass.bridges.langchain_tool import ExportedTool

    made = [ExportedTool.of(tool, name, context) for name, tool in exportable(tools, allow_unapproved).items()]
    return made[0] if callable(tools) or hasattr(tools, "invoke") else made
