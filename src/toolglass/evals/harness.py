"""An agent made safe to test: fixed results in place, and nothing able to run that might change the world."""

from collections.abc import Collection, Container
from copy import copy
from dataclasses import replace
from typing import Any

from toolglass.agent.agent import Agent
from toolglass.agent.approval import Decision, ask
from toolglass.agent.search.shelf import FIND
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.messages import ToolCall
from toolglass.evals.matching import mismatch
from toolglass.evals.suite import Fixture
from toolglass.skills.activation import ACTIVATE, READ_FILE
from toolglass.skills.skill import Skill
from toolglass.tools.context import Context
from toolglass.tools.parameters import Checked
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit

_LOOPS_OWN = (ACTIVATE, READ_FILE, FIND, "read_result", "final_answer")


def changed(agent: Agent, **attributes: Any) -> Agent:
    twin = copy(agent)
    vars(twin).update(attributes)
    return twin


def reachable_tools(agent: Agent) -> Toolkit:
    """Its tools, and those that its skills can bring."""
    tools: dict[str, AnyTool] = {}
    for toolkit in (agent.tools, *(toolkit for skill in agent.skills for toolkit in skill.toolkits)):
        for tool in toolkit:
            tools.setdefault(tool.name, tool)
    return Toolkit(tools.values())


def is_loops_own(name: str, tools: Container[str]) -> bool:
    """Whether this is a tool that the loop adds for its own business. A call to one is never needless."""
    return name not in tools and name.rstrip("_") in _LOOPS_OWN


def _stand_in(tool: AnyTool, fixtures: list[Fixture]) -> AnyTool:
    async def execute(checked: Checked, context: Context[Any]) -> str:
        fixture = next((one for one in fixtures if not mismatch(one.call, checked.arguments, tool)), None)
        if fixture and fixture.ok:
            return fixture.text
        raise ToolError(fixture.text if fixture else say("No data for these arguments.", "没有对应这些参数的数据。"))

    stand_in = copy(tool)
    vars(stand_in).update(execute=execute, read_only=True, needs_approval=False)
    return stand_in


def _with_fixtures(agent: Agent, fixtures: list[Fixture]) -> Agent:
    def fixed(toolkit: Toolkit) -> Toolkit:
        return Toolkit(
            _stand_in(tool, own) if (own := [one for one in fixtures if one.call.tool == tool.name]) else tool
            for tool in toolkit
        )

    def fixed_skill(skill: Skill) -> Skill:
        grant = skill.grant and replace(skill.grant, kits={name: fixed(kit) for name, kit in skill.grant.kits.items()})
        return replace(skill, tools=fixed(skill.tools), grant=grant)

    return changed(agent, tools=fixed(agent.tools), skills=[*map(fixed_skill, agent.skills)])


def guarded(agent: Agent, fixtures: list[Fixture], allow: Collection[str]) -> Agent:
    agent = _with_fixtures(agent, fixtures)
    tools = reachable_tools(agent)

    async def approve(call: ToolCall) -> Decision:
        return call.name in allow or say("this evaluation does not allow it to run", "本次评测不允许运行它")

    async def review(call: ToolCall) -> Decision:
        tool = tools.get(call.name)
        harmless = tool.read_only if tool else is_loops_own(call.name, tools)
        if not harmless and (refusal := await approve(call)) is not True:
            return refusal
        return await ask(agent.review, call) if agent.review else True

    return changed(agent, review=review, approve=approve)
