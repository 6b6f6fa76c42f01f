"""Asking a person, or their code, whether a call may run."""

import enum
import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, Final

from toolglass.core.blocking import on_callers_thread
from toolglass.core.messages import ToolCall


class Pause(enum.Enum):
    PAUSE = "pause"


PAUSE: Final = Pause.PAUSE
"""Return this from `approve` to stop the run here, and decide later with `Agent.resume`."""

type Decision = bool | str | Mapping[str, Any] | Pause | None
"""True allows; a mapping allows with those arguments; False, None or a reason refuses; `PAUSE` pauses."""
type Approver = Callable[[ToolCall], Decision | Awaitable[Decision]]


async def ask(approver: Approver, call: ToolCall) -> Decision:
    if inspect.iscoroutinefunction(approver):
        decision: Any = approver(call)
    else:
        decision = await on_callers_thread(partial(approver, call), may_block=True)
    answer: Decision = await decision if inspect.isawaitable(decision) else decision
    return answer
