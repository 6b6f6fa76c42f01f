"""Model-written Python, run by Monty in a process that has no files, network or environment."""

import ast
import warnings
from datetime import datetime
from typing import TYPE_CHECKING

from toolglass.builtin.output import Output
from toolglass.core.errors import ConfigError, ToolError, require_extra
from toolglass.core.language import say
from toolglass.tools.context import Context
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit

if TYPE_CHECKING:
    from pydantic_monty import AsyncMontySession, OSPolicy, ResourceLimits

MODULES = (
    "asyncio base64 binascii bisect collections colorsys copy csv dataclasses datetime decimal fnmatch functools "
    "hashlib itertools json keyword math random re statistics time tomllib typing unicodedata"
)
_MAX_CODE = 100_000
_SPARE_SECONDS = 10.0
_STATE = "toolglass.python"
_LAST = "_"


def _keeping_last_value(code: str) -> str | None:
    """The code with its closing expression assigned, so that its `repr` is made inside the sandbox's limits."""
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            last = ast.parse(code).body[-1]
    except SyntaxError, IndexError, ValueError, RecursionError, MemoryError:
        return None  # Monty has its own parser, and the last word
    if not isinstance(last, ast.Expr):
        return None
    lines = code.encode().splitlines(keepends=True)
    line = lines[last.lineno - 1]
    lines[last.lineno - 1] = line[: last.col_offset] + f"{_LAST} = ".encode() + line[last.col_offset :]
    return b"".join(lines).decode()


async def _feed(session: AsyncMontySession, code: str, output: Output) -> None:
    def collect(_stream: str, text: str) -> None:
        output.add(text)

    if assigning := _keeping_last_value(code):
        await session.feed_run(assigning, print_callback=collect)
        code = f"if {_LAST} is not None: print(repr({_LAST}))"
    if (value := await session.feed_run(code, print_callback=collect)) is not None:
        output.add(repr(value))


def _advice(cause: BaseException) -> str:
    if isinstance(cause, ImportError):
        return say("The modules here are: ", "这里可用的模块：") + MODULES
    if isinstance(cause, PermissionError):
        return say("There are no files here. Put the data in the code.", "这里不能访问文件，请把数据直接写在代码里。")
    return ""


async def _run(code: str, context: Context, seconds: float, memory_mb: int) -> str:
    from pydantic_monty import AsyncMonty, MontyError, MontyRuntimeError, MontySyntaxError

    limits: ResourceLimits = {
        "max_feed_duration_secs": seconds,
        "max_total_sleep_secs": seconds,
        "max_memory": memory_mb * 1_000_000,
    }
    offset = datetime.now().astimezone().utcoffset()
    clock: OSPolicy = {"timezone": {"offset_seconds": int(offset.total_seconds()) if offset else 0}}
    output, problem = Output(), ""
    # A worker starts in milliseconds, so each call has its own and a run's state is only bytes: nothing to close.
    try:
        async with (
            AsyncMonty(max_processes=1, request_timeout=seconds + _SPARE_SECONDS) as pool,
            pool.checkout(limits=limits, os_policy=clock) as session,
        ):
            if _STATE in context.state:
                await session.load_session(context.state[_STATE])
            try:
                await _feed(session, code, output)
            except (MontyRuntimeError, MontySyntaxError) as error:
                if isinstance(error.exception(), TimeoutError | MemoryError):
                    raise  # stopped in mid-operation, so the heap cannot be trusted
                problem = f"{error.display()}\n{_advice(error.exception())}"
            context.state[_STATE] = await session.dump()
    except MontyError as error:
        problem = f"{problem}\n{error}\n".lstrip() + say(
            f"The limits are {seconds:g} s and {memory_mb} MB. Variables are as they were before this call.",
            f"上限为 {seconds:g} 秒、{memory_mb} MB。变量已恢复到本次调用之前的状态。",
        )
    printed = output.text()
    if problem:
        raise ToolError(problem.strip() + (say("\nOutput so far:\n", "\n此前的输出：\n") + printed if printed else ""))
    return printed or say("The code ran and printed nothing.", "代码已运行，没有输出。")


def python(*, seconds: float = 10.0, memory_mb: int = 256) -> Toolkit:
    """Run a subset of Python in a sandbox. Variables last for one run."""
    require_extra("python", "pydantic_monty")
    if not (0 < seconds < float("inf") and memory_mb > 0):
        raise ConfigError(say("seconds and memory_mb must be above 0.", "seconds 和 memory_mb 必须大于 0。"))

    @tool(
        sequential=True,
        timeout=2 * seconds + _SPARE_SECONDS,
        label={"en": "Run Python", "zh": "运行 Python"},
        reason={
            "en": "Running the steps as code gives an exact result where working them out would slip.",
            "zh": "步骤多的计算容易心算出错，写成代码运行才能得到准确结果。",
        },
        examples=["10000 以内有多少个质数？", "Which number below 10,000 has the longest Collatz sequence?"],
    )
    async def run_python(code: str, context: Context) -> str:
        """Run Python code (运行代码) and get its printed output and last value. Variables persist between calls.

        A subset: no files, network, numpy, pandas, yield or del. Has math, statistics, decimal, datetime, json, csv,
        re, random, collections, itertools.

        Args:
            code: Python source.
        """
        if len(code) > _MAX_CODE:
            raise ToolError(say(f"The code is over {_MAX_CODE} characters.", f"代码超过 {_MAX_CODE} 个字符。"))
        return await _run(code, context, seconds, memory_mb)

    return Toolkit([run_python], name="python")
