"""The rule for handing tools to another runtime, which knows nothing of our approvals."""

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.tools.names import wire_names
from toolglass.tools.tool import AnyTool
from toolglass.tools.toolkit import Toolkit, ToolSource


def exportable(tools: ToolSource, allow_unapproved: bool) -> dict[str, AnyTool]:
    """The tools by the names that they take outside."""
    toolkit = Toolkit(tools)
    if not allow_unapproved and (guarded := ", ".join(tool.name for tool in toolkit if tool.needs_approval)):
        raise ConfigError(
            say(
                f"These tools need approval, and once exported they would run without it: {guarded}. Leave them out, "
                "or accept that with allow_unapproved=True (--allow-unapproved on the command line).",
                f"这些工具需要批准，而导出后它们将不经批准直接执行：{guarded}。请去掉它们，"
                "或用 allow_unapproved=True（命令行为 --allow-unapproved）明确允许。",
            )
        )
    return {outside: toolkit[name] for name, outside in wire_names(toolkit.names).items()}
