"""The `toolglass` command. Each subcommand is imported only when it is asked for."""

import os
import sys
import warnings
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from toolglass.cli import console
from toolglass.core.errors import ConfigError, ToolglassError
from toolglass.core.language import say

_COMMANDS = {
    "serve": ("serve:serve", "Open the page.", "打开网页。"),
    "compare": ("ask:compare", "Ask the bare model and the model with tools.", "对比：纯模型与带工具的模型。"),
    "ask": ("ask:ask", "Ask the model with tools.", "向带工具的模型提问。"),
    "chat": ("ask:chat", "Hold a conversation.", "连续对话。"),
    "tools": (
        "tools:tools",
        "See, run, test and check tools, with no model.",
        "查看、运行、测试和检查工具（无需模型）。",
    ),
    "model": ("model:model", "Fetch the embedded model.", "下载内置模型。"),
    "doctor": ("doctor:doctor", "Check the configuration and the whole chain.", "检查配置和整条调用链。"),
    "eval": ("evaluate:evaluate", "Score a model's tool use.", "评测模型的工具调用。"),
    "runs": ("runs:runs", "List, show, export, replay and delete saved runs.", "查看、导出、回放和删除运行记录。"),
    "skills": ("skills:skills", "List skills.", "列出技能。"),
    "mcp": ("mcp:mcp", "Serve tools over MCP.", "通过 MCP 提供工具。"),
}


class LazyGroup(click.Group):
    def __init__(self, *args: Any, lazy: Mapping[str, tuple[str, str, str]], **options: Any) -> None:
        super().__init__(*args, **options)
        self._lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self._lazy]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._lazy:
            return self.commands.get(cmd_name)
        module, _, name = self._lazy[cmd_name][0].partition(":")
        command: click.Command = getattr(import_module(f"toolglass.cli.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(name, command.get_short_help_str(70)) for name, command in self.commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl([*rows, *((name, say(en, zh)) for name, (_, en, zh) in self._lazy.items())])


@click.group(cls=LazyGroup, lazy=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="toolglass")
def root() -> None:
    """A tool-calling runtime that shows its work."""


def main() -> None:
    console.prepare_streams()
    warnings.showwarning = lambda message, *_, **__: console.out(str(message), err=True, fg="yellow")
    try:
        # On Windows click would expand the * of an expression, and the % and ~ of a question.
        root(prog_name="toolglass", windows_expand_args=False)
    except (ToolglassError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            os._exit(1)
        console.error(str(error))
        sys.exit(2 if isinstance(error, ConfigError) else 1)
