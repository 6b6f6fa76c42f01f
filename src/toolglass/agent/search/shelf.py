"""Tools too many to send: a run is offered a relevant few, and a tool for finding more."""

from collections.abc import Iterable

from toolglass.core.language import say
from toolglass.tools.tool import AnyTool, Tool

FIND = "find_tools"
_AT_A_TIME = 10
_SUMMARY = 160


class Shelf:
    def __init__(self, room: int) -> None:
        self._room = room
        self._tools: tuple[AnyTool, ...] = ()
        self.taken: dict[str, AnyTool] = {}
        """Those on offer, oldest first."""

    def __len__(self) -> int:
        return len(self._tools)

    def stock(self, tools: Iterable[AnyTool]) -> None:
        self._tools = (*self._tools, *tools)

    def take(self, tools: list[AnyTool]) -> None:
        """Put these on offer. Once the room is used up, the oldest others go back."""
        wanted = {tool.name: tool for tool in tools}
        self.taken |= wanted
        others = [name for name in self.taken if name not in wanted]
        for name in others[: max(len(self.taken) - self._room, 0)]:
            del self.taken[name]

    def find(self, query: str) -> list[AnyTool]:
        from toolglass.agent.search.index import index_of  # most agents never need it

        self.take(found := index_of(self._tools).search(query, min(_AT_A_TIME, self._room)))
        return found

    def finder(self, name: str) -> AnyTool:
        async def find_tools(query: str) -> str:
            """Search for more tools. Only a few are shown to you; those found become callable.

            Args:
                query: Keywords for one thing that you need to do. English usually matches best.
            """
            if found := self.find(query):
                lines = [f"- {tool.schema['function']['name']}: {_summary(tool)}" for tool in found]
                return "\n".join([say("You can now call:", "现在可以调用："), *lines])
            return say(
                "No tool matches. Try other keywords, in English or Chinese.",
                "没有匹配的工具。请换用其他关键词（英文或中文）。",
            )

        return Tool(
            find_tools,
            name=name,
            read_only=True,
            sequential=True,  # it changes the offer, so it must not start during a reply that may yet be withdrawn
            label={"en": "Find tools", "zh": "查找工具"},
            reason={
                "en": "There are too many tools to show the model at once, so it searches among them.",
                "zh": "工具太多，无法一次全部交给模型，所以它先搜索需要的工具。",
            },
        )


def _summary(tool: AnyTool) -> str:
    return tool.description.partition("\n")[0][:_SUMMARY]
