"""Run a command in the workspace. It has the user's rights, so every call is approved."""

import sys
from collections.abc import Mapping
from pathlib import Path

from toolglass.builtin.shell_kit.environment import command_environment
from toolglass.builtin.shell_kit.process import Command, shell_program
from toolglass.builtin.workspace import PathLike, Workspace
from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import say
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

_MAX_SECONDS = 600
_MAX_COMMAND = 30_000


def _check(command: str, timeout: float) -> None:
    if not command.strip() or "\0" in command or len(command) > _MAX_COMMAND:
        raise ToolError(
            say(
                f"Give a command of 1 to {_MAX_COMMAND} characters, without NUL.",
                f"请提供 1 至 {_MAX_COMMAND} 个字符的命令，且不含 NUL。",
            )
        )
    if sys.platform == "win32" and "\n" in command.strip():
        raise ToolError(
            say(
                "cmd.exe would run only the first line. Join the commands with &&, or write a script file.",
                "cmd.exe 只会执行第一行。请用 && 连接各条命令，或写成脚本文件。",
            )
        )
    if not 0 < timeout <= _MAX_SECONDS:
        raise ToolError(
            say(f"timeout must be above 0 and at most {_MAX_SECONDS}.", f"timeout 应大于 0 且不超过 {_MAX_SECONDS}。")
        )


def shell(root: PathLike, *, env: Mapping[str, str] | None = None) -> Toolkit:
    """Commands start in `root`. `env` adds to the few variables that they inherit."""
    require_extra("shell", "psutil")
    workspace = Workspace(root)

    @tool(
        description=f"Run a {Path(shell_program()).name} command (命令) in the workspace, such as python, "
        "pytest or git. Each call starts afresh and gets no input.",
        needs_approval=True,
        sequential=True,
        timeout=_MAX_SECONDS + 10,
        label={"en": "Run a command", "zh": "运行命令"},
        reason={
            "en": "Only running it shows what a program really does.",
            "zh": "程序的实际表现，只有运行之后才知道。",
        },
        examples=["运行工作区里的测试，告诉我哪些没通过。", "Which version of Python is installed here?"],
    )
    async def run_command(command: str, timeout: float = 60) -> str:
        """Run a command.

        Args:
            command: Such as: python -m pytest -q
            timeout: Seconds, at most 600.
        """
        _check(command, timeout)
        try:
            running = Command(command, workspace.root, {**command_environment(), **(env or {})})
        except OSError as error:
            raise ToolError(say(f"Cannot start the command: {error}", f"无法启动命令：{error}")) from None
        code = await running.finish(timeout)
        printed = running.output.text() or say("(no output)", "（没有输出）")
        if code is None:
            raise ToolError(
                say(
                    f"The command timed out after {timeout:g} s and was killed. Output so far:\n{printed}",
                    f"命令超时（{timeout:g} 秒），已被终止。此前的输出：\n{printed}",
                )
            )
        return say(f"Exit code {code}\n{printed}", f"退出码 {code}\n{printed}")

    return Toolkit([run_command], name="shell")
