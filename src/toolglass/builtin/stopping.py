"""Lets a tool that works in a thread learn that its call was cancelled, since the thread cannot be stopped."""

import threading
from contextvars import ContextVar
from typing import Any

from toolglass.tools.context import Context
from toolglass.tools.parameters import Checked
from toolglass.tools.tool import AnyTool, Tool

_over: ContextVar[threading.Event] = ContextVar("toolglass_call_over")


class _Stoppable(Tool[..., Any]):
    async def execute(self, checked: Checked, context: Context[Any]) -> Any:
        over = threading.Event()
        token = _over.set(over)
        try:
            return await super().execute(checked, context)
        finally:
            over.set()
            _over.reset(token)


def stoppable(tool: AnyTool) -> AnyTool:
    return _Stoppable(tool.function, **tool.options)


def stop_signal() -> threading.Event:
    """Set once nobody waits for the current call of a `stoppable` tool."""
    return _over.get(None) or threading.Event()
