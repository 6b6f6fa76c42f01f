"""`tools`: see, run and test tools without a model."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.cli.root import LazyGroup
from toolglass.core.errors import ConfigError
from toolglass.core.language import current_lang, say

if TYPE_CHECKING:
    from toolglass.tools.tool import AnyTool

# For each basic tool: arguments, and text that a right result holds.
_SELF_TESTS: dict[str, tuple[dict[str, Any], str]] = {
    "calculate": ({"expression": "12345 * 6789"}, "= 83810205"),
    "get_weather": ({"city": "深圳"}, "°C"),
    "get_exchange_rate": ({"from_currency": "USD", "to_currency": "CNY", "amount": 100}, "100 USD = "),
    "get_current_datetime": ({"timezone": "Asia/Shanghai"}, "UTC+08:00"),
}
_CHECK = ("check:check", "Find faults in descriptions and schemas.", "检查描述和参数定义中的问题。")


@click.group(cls=LazyGroup, lazy={"check": _CHECK})
def tools() -> None:
    """See, run, test and check tools, with no model."""


def _named(name: str, choices: Choices) -> AnyTool:
    toolkit = choices.tools()
    if name not in toolkit:
        names = ", ".join(toolkit.names)
        raise ConfigError(
            say(f"There is no tool {name!r}. The tools are: {names}.", f"没有工具 {name!r}。可用：{names}。")
        )
    return toolkit[name]


@tools.command("list")
@shared_options
def list_tools(choices: Choices) -> None:
    """List the tools."""
    toolkit = choices.tools()
    if choices.json:
        console.print_json([tool.schema["function"] | {"name": tool.name, "label": tool.label} for tool in toolkit])
        return
    for tool in toolkit:
        label = "" if tool.label == tool.name else f"  {tool.label}"
        console.line(console.styled(tool.name, bold=True), console.styled(label, fg="cyan"))
        console.out("    " + tool.description.partition("\n")[0])


@tools.command()
@click.argument("name")
@shared_options
def show(name: str, choices: Choices) -> None:
    """Show a tool's definition, as a model receives it."""
    schema = _named(name, choices).schema
    if choices.json:
        console.print_json(schema)
    else:
        console.out(json.dumps(schema, ensure_ascii=False, indent=2))


def _arguments(words: tuple[str, ...]) -> dict[str, Any]:
    """Values stay text here. The tool's schema decides which are numbers or lists, so 007 keeps its zeros."""
    try:
        if words and words[0].lstrip().startswith("{"):
            return dict(json.loads(" ".join(words)))
        return dict(word.split("=", 1) for word in words)
    except ValueError, RecursionError:
        raise ConfigError(
            say(
                "Give the arguments as a JSON object, or as name=value pairs, which no shell garbles.",
                "参数应为 JSON 对象，或写成 名称=值 的形式（这样不会被命令行改动引号）。",
            )
        ) from None


@tools.command()
@click.argument("name")
@click.argument("arguments", nargs=-1)
@shared_options
def call(name: str, arguments: tuple[str, ...], choices: Choices) -> None:
    """Run a tool on JSON arguments, or on name=value pairs."""
    from toolglass.agent.by_hand import call_by_hand
    from toolglass.core.blocking import wait_for

    _, result = wait_for(call_by_hand(_named(name, choices), _arguments(arguments)))
    if choices.json:
        console.print_json(result)
    else:
        console.out(result.text, err=not result.ok)
        for link in result.links:
            console.out(f"{link.title} {link.url}", dim=True)
    sys.exit(0 if result.ok else 1)


@tools.command()
@shared_options
def test(choices: Choices) -> None:
    """Run the four basic tools for real, and load any others."""
    import asyncio

    from toolglass.agent.by_hand import call_by_hand
    from toolglass.builtin.kits import basic
    from toolglass.core.blocking import wait_for

    toolkit = choices.tools()
    ours = [tool for tool in basic() if tool in toolkit]

    async def try_one(tool: AnyTool) -> dict[str, Any]:
        arguments, expected = _SELF_TESTS[tool.name]
        _, result = await call_by_hand(tool, arguments)
        return {"tool": tool.name, "ok": result.ok and expected in result.text, "text": result.text}

    async def try_all() -> list[dict[str, Any]]:
        return await asyncio.gather(*map(try_one, ours))

    results = wait_for(try_all())
    passed, others = sum(result["ok"] for result in results), [tool.name for tool in toolkit if tool not in ours]
    if choices.json:
        console.print_json({"passed": passed, "total": len(results), "results": results, "not_run": others})
    else:
        for result in results:
            console.verdict(result["ok"], f"{result['tool']}: {result['text']}")
        if names := ", ".join(others):
            console.out(
                say(f"Loaded but not run (use `tools call`): {names}", f"已加载但未运行（可用 tools call）：{names}")
            )
        console.out(f"{'测试结果：' if current_lang() == 'zh' else ''}{passed}/{len(results)} passed", bold=True)
    sys.exit(0 if passed == len(results) else 1)
