"""The tools and instructions of one run. They can grow while it goes on."""

from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit

REACT_PROMPT = (
    "Use tools for exact arithmetic and for live facts. Never invent a tool's result; if a tool fails, say so. "
    "Answer in the language of the question."
)


class Toolbox:
    def __init__(self, tools: Toolkit, system: str) -> None:
        self._given = tools
        self._added: dict[str, AnyTool] = {}
        self._system = system
        self.version = 0
        """Changes whenever `offered` or `system` does."""

    @property
    def offered(self) -> list[AnyTool]:
        """The tools whose definitions go to the model."""
        return [*self._given, *self._added.values()]

    @property
    def system(self) -> str:
        return "\n\n".join(filter(None, [REACT_PROMPT if self._given else "", self._system]))

    def get(self, name: str) -> AnyTool | None:
        return self._given.get(name) or self._added.get(name)

    def add(self, tool: AnyTool) -> None:
        self._added[tool.name] = tool
        self.version += 1

    def free_name(self, wanted: str) -> str:
        """A name for one of our own tools. No name is reserved, so ours yields."""
        return self.free_name(f"{wanted}_") if self.get(wanted) else wanted
