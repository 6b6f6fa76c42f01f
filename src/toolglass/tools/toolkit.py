"""A set of tools with distinct names."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolglass.core.errors import ToolDefinitionError
from toolglass.tools.decorator import as_tool
from toolglass.tools.tool import AnyTool

ToolSource = Any
"""A tool, a plain callable, or an iterable of these, such as another toolkit."""


class Toolkit:
    def __init__(self, tools: ToolSource = (), *, name: str = "") -> None:
        self.name = name
        self._tools: dict[str, AnyTool] = {}
        self._include(tools)

    def _include(self, source: ToolSource) -> None:
        # Pydantic objects, LangChain's tools among them, iterate over their fields.
        if isinstance(source, Iterable) and not isinstance(source, str) and not hasattr(source, "invoke"):
            for item in source:
                self._include(item)
        else:
            self.add(source)

    def add(self, source: ToolSource) -> AnyTool:
        """Register one tool and return it, so that this also works as a decorator."""
        added = as_tool(source)
        if self._tools.setdefault(added.name, added) is not added:
            raise ToolDefinitionError(
                f"Duplicate tool name {added.name!r}. Rename one of the two: tool({added.name}, name=...)."
            )
        return added

    register = add

    @property
    def names(self) -> list[str]:
        return list(self._tools)

    def get(self, name: str) -> AnyTool | None:
        return self._tools.get(name)

    def __getitem__(self, name: str) -> AnyTool:
        if name not in self._tools:
            raise KeyError(f"No tool named {name!r}. There are: {', '.join(self._tools)}")
        return self._tools[name]

    def __contains__(self, item: object) -> bool:
        return item in self._tools if isinstance(item, str) else item in self._tools.values()

    def __iter__(self) -> Iterator[AnyTool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __repr__(self) -> str:
        return f"Toolkit({', '.join(self._tools)})"
