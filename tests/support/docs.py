"""Runs the Python examples of a page of the manual."""

import ast
import asyncio
import inspect
import re

from support.material import PROJECT


def code_blocks(page, language="python"):
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run_examples(page, **given):
    """Run every block in order, in one namespace, and return that namespace. A block may use `await`.

    Set TOOLGLASS_BASE_URL to a scripted server first, so that `Model("qwen-plus")` goes there.
    """
    names = {"__name__": "example", **given}
    for block in code_blocks(page):
        result = eval(compile(block, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            asyncio.run(result)
    return names
