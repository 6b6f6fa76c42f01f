"""Running one tool as a run would, with no model: the same checks, time limit and record."""

import asyncio
import time
from typing import Any

from toolglass.agent.call import Call
from toolglass.core.messages import ToolCall
from toolglass.core.steps import Action, Observation
from toolglass.tools.context import Context
from toolglass.tools.tool import AnyTool

_TIMEOUT_SECONDS = 30.0


async def call_by_hand(tool: AnyTool, arguments: dict[str, Any]) -> tuple[Action, Observation]:
    """Whoever calls a tool by hand has thereby approved the call."""
    settled, began = asyncio.Event(), time.monotonic()
    call = Call(ToolCall("by_hand", tool.name, arguments), lambda: time.monotonic() - began, lambda _: settled.set())
    call.tool = tool
    call.check(arguments)
    if call.problem:
        call.settle(call.problem)
    else:
        call.start(Context(None, call.request.id), _TIMEOUT_SECONDS)
    try:
        await settled.wait()
    finally:
        call.give_up("")
    return call.action(0), call.observation(0)
