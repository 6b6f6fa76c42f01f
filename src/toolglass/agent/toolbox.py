"""The tools and instructions of one run. They can grow while it goes on."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from toolglass.agent.search.shelf import FIND, Shelf
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, Message, ToolCall, ToolMessage
from toolglass.skills.activation import ACTIVATE, READ_FILE, activator, briefed_in, briefing, catalog, file_reader
from toolglass.skills.skill import Skill
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit

REACT_PROMPT = (
    "Use tools for exact arithmetic and for live facts. Never invent a tool's result; if a tool fails, say so. "
    "Answer in the language of the question."
)
_RECALLED_CALLS = 20


class Toolbox:
    def __init__(
        self, tools: Toolkit, system: str = "", skills: Sequence[Skill] = (), max_tools: int | None = None
    ) -> None:
        """With more than `max_tools` tools, only a relevant few are offered. Any of them can still be called."""
        self._system, self._max_tools = system, max_tools
        self._skills = {skill.name: skill for skill in skills}
        self._reserved = {tool.name for skill in skills for toolkit in skill.toolkits for tool in toolkit}
        self._active: dict[str, Skill] = {}
        self._callable: dict[str, AnyTool] = {}
        self._always: dict[str, AnyTool] = {}
        self._shelf = Shelf(max_tools or 0)
        self._question = ""
        self._changes = 0
        self._bring(tools)
        self._activator, self._reader, self._finder = map(self.free_name, (ACTIVATE, READ_FILE, FIND))
        self._unpinned = [skill for skill in skills if not skill.pinned]
        if self._unpinned:
            self.add(activator(self._activator, list(self._skills), self._activate))
        for skill in skills:
            if skill.pinned:
                self._switch_on(skill)
        self._offer_finder()

    @property
    def version(self) -> object:
        """Changes whenever `offered` or `system` does."""
        return self._changes, *self._shelf.taken

    @property
    def offered(self) -> list[AnyTool]:
        """The tools whose definitions go to the model."""
        return list((self._always | self._shelf.taken).values())

    @property
    def system(self) -> str:
        parts = [REACT_PROMPT if self._callable else "", self._system]
        parts += [briefing(skill, self._reader) for skill in self._skills.values() if skill.pinned]
        if self._unpinned:
            parts.append(catalog(self._unpinned, self._activator))
        if self._shelf:
            parts.append(f"You see only some of {len(self._shelf)} tools. If none fits, call {self._finder}.")
        return "\n\n".join(filter(None, parts))

    def get(self, name: str) -> AnyTool | None:
        return self._callable.get(name)

    def add(self, tool: AnyTool) -> None:
        """Offer this tool for the rest of the run, however many others there are."""
        self._always[tool.name] = self._callable[tool.name] = tool
        self._changes += 1

    def free_name(self, wanted: str) -> str:
        """A name for one of our own tools. No name is reserved, so ours yields."""
        return self.free_name(f"{wanted}_") if wanted in self._callable or wanted in self._reserved else wanted

    def _bring(self, tools: Iterable[AnyTool]) -> None:
        """A name keeps its first meaning, so no skill can replace a tool of the host's."""
        new: dict[str, AnyTool] = {}
        for tool in tools:
            if tool.name not in self._callable:
                new.setdefault(tool.name, tool)
        self._callable |= new
        if self._max_tools is None or len(new) <= self._max_tools:
            self._always |= new
        else:
            self._shelf.stock(new.values())
        self._changes += 1

    def _offer_finder(self) -> None:
        if self._shelf and self._finder not in self._callable:
            self.add(self._shelf.finder(self._finder))

    def _switch_on(self, skill: Skill) -> None:
        self._active[skill.name] = skill
        shelved = len(self._shelf)
        self._bring(tool for toolkit in skill.toolkits for tool in toolkit)
        if len(self._shelf) > shelved:
            self._offer_finder()
            self._shelf.find(self._question)
        if skill.files and self._reader not in self._callable:
            self.add(file_reader(self._reader, self._active))

    def _activate(self, name: str) -> str:
        if name in self._active:
            return say(f"{name} is already active. Follow its instructions.", f"{name} 已经启用，请按其说明操作。")
        self._switch_on(self._skills[name])
        return briefing(self._skills[name], self._reader)

    def recall(self, messages: list[Message], question: str) -> None:
        """Take up a conversation where it stands: its active skills, and the tools that it has found or used."""
        if not (self._skills or self._shelf):
            return
        self._question = question
        calls: dict[str, ToolCall] = {}
        for place, message in enumerate(messages):
            if isinstance(message, AssistantMessage):
                calls |= {call.id: call for call in message.tool_calls}
            elif isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
                name = briefed_in(message.content) if call.name == self._activator else None
                if name in self._skills and name not in self._active:
                    self._switch_on(self._skills[name])
                    messages[place] = replace(message, pinned=True)  # a history of plain dicts has lost the mark
        if self._shelf:
            self._recall_tools(messages, list(calls.values())[-_RECALLED_CALLS:])

    def _recall_tools(self, messages: list[Message], calls: list[ToolCall]) -> None:
        # A follow-up, such as "and in Beijing?", names no task of its own.
        questions = [message.content for message in messages if message.role == "user"]
        for question in questions[-2:-1]:
            self._shelf.find(question)
        for call in calls:
            if call.name == self._finder:
                self._shelf.find(str(call.arguments.get("query", "")))
            elif (tool := self.get(call.name)) and call.name not in self._always:
                self._shelf.take([tool])
        self._shelf.find(self._question)
