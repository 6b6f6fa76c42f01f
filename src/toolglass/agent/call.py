"""One call, from its check to its outcome. Whatever happens, it gets exactly one."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from toolglass.core.errors import ArgumentError
from toolglass.core.fetch import recording
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.messages import ToolCall
from toolglass.core.secrets import clean_value
from toolglass.core.steps import Action, Exchange, Observation
from toolglass.tools.context import Context
from toolglass.tools.outcome import Outcome, failed, raised, succeeded
from toolglass.tools.parameters import Checked
from toolglass.tools.tool import AnyTool

if TYPE_CHECKING:  # a tool called by hand needs neither skills nor tool search
    from toolglass.agent.toolbox import Toolbox

_LISTED_TOOLS = 40
_SHOWN_ARGUMENTS = 2000


class Call:
    def __init__(self, request: ToolCall, clock: Callable[[], float], on_settled: Callable[[Call], None]) -> None:
        self.request = request
        self.tool: AnyTool | None = None
        self.checked: Checked | None = None
        self.problem: Outcome | None = None
        """Why it cannot run."""
        self.outcome: Outcome | None = None
        self.edited = False
        self.place: int | None = None
        """Its position in the reply, once that is complete."""
        self.task: asyncio.Task[None] | None = None
        self._clock = clock
        self._on_settled: Callable[[Call], None] | None = on_settled
        self._timer: asyncio.TimerHandle | None = None
        self._http: list[Exchange] = []
        self._started = self._ended = 0.0

    def look_up(self, toolbox: Toolbox) -> None:
        self.tool = toolbox.get(self.request.name)
        if self.tool:
            self.check(self.request)
            return
        name, names = self.request.name[:100], ", ".join(tool.name for tool in toolbox.offered[:_LISTED_TOOLS])
        self.problem = failed(
            say(
                f"Unknown tool {name!r}. Available tools: {names or 'none'}.",
                f"没有名为 {name!r} 的工具。可用工具：{names or '无'}。",
            )
        )

    def edit(self, arguments: Mapping[str, Any]) -> None:
        self.edited = True
        self.check(arguments)

    def check(self, arguments: Mapping[str, Any] | ToolCall) -> None:
        assert self.tool
        try:
            self.checked, self.problem = self.tool.check(arguments), None
        except Exception as error:  # a user's own validator may raise anything
            self.checked, self.problem = None, raised(error, self.tool.name)
            if self.edited and isinstance(error, ArgumentError):
                self.problem = failed(say(f"The user edited this call. {error}", f"用户修改了此调用。{error}"))

    @property
    def arguments(self) -> dict[str, Any]:
        return self.checked.arguments if self.checked else self.request.arguments

    @property
    def shown_arguments(self) -> dict[str, Any]:
        """What the model wrote is clean already, but a person may have typed a password into an edit."""
        shown: dict[str, Any] = clean_value(self.arguments) if self.edited else self.arguments
        return shown

    def start(self, context: Context[Any], default_timeout: float | None) -> asyncio.Task[None]:
        assert self.tool and self.checked
        self._started = self._clock()
        self.task = asyncio.create_task(self._run(self.tool, self.checked, context))
        timeout = None if self.tool.inline else self.tool.options.get("timeout", default_timeout)
        if timeout is not None:
            # A timer rather than asyncio.timeout, which a tool could defeat by swallowing its cancellation.
            late = say(f"{self.tool.name} timed out after {timeout:g} s.", f"{self.tool.name} 超时（{timeout:g} 秒）。")
            self._timer = asyncio.get_running_loop().call_later(timeout, self.give_up, late)
        return self.task

    async def _run(self, tool: AnyTool, checked: Checked, context: Context[Any]) -> None:
        try:
            with recording(self._http):
                outcome = succeeded(await tool.execute(checked, context))
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
                self.give_up(say("The call was interrupted.", "调用被中断。"))
                raise
            if self.outcome or isinstance(error, GeneratorExit):
                return
            outcome = raised(error, tool.name)
        self.settle(outcome)

    def give_up(self, why: str) -> None:
        if self.outcome:
            return
        uncertain = bool(self.task and self.tool and not self.tool.read_only)
        if uncertain:
            why += say(
                " Its outcome is unknown: it may still take effect. Do not repeat it.",
                "其结果未知（unknown）：它仍可能生效，请勿重复调用。",
            )
        outcome = failed(why)
        outcome.uncertain = uncertain
        self.settle(outcome)
        if self.task:
            self.task.cancel()

    def settle(self, outcome: Outcome) -> None:
        # Letting go of the batch lets a finished run be freed at once, without the cycle collector.
        on_settled, self._on_settled = self._on_settled, None
        if on_settled is None:
            return
        if self._timer:
            self._timer.cancel()
        self.outcome, self._ended = outcome, self._clock()
        if self.task is None:
            self._started = self._ended
        on_settled(self)

    def action(self, round: int) -> Action:
        request = self.request
        repairs = [*request.repairs, *(self.checked.repairs if self.checked else ())]
        if self.edited:
            repairs.append(say("arguments edited by the user", "参数经用户修改"))
        arguments = self.shown_arguments
        shown = ", ".join(f"{name}={to_json(value)}" for name, value in arguments.items())
        if request.problem:
            shown = request.raw or ""
        if len(shown) > _SHOWN_ARGUMENTS:
            shown = f"{shown[:_SHOWN_ARGUMENTS]}…"
        return Action(
            tool=request.name,
            label=self.tool.label if self.tool else request.name,
            arguments=arguments,
            call_id=request.id,
            repairs=repairs,
            raw=request.raw,
            round=round,
            text=f"{request.name}({shown})",
            started=self._started if self.task else self._clock(),
        )

    def observation(self, round: int) -> Observation:
        assert self.outcome
        outcome, result = self.outcome, self.outcome.result
        return Observation(
            tool=self.request.name,
            call_id=self.request.id,
            ok=outcome.ok,
            uncertain=outcome.uncertain,
            artifacts=list(result.artifacts),
            links=list(result.links),
            http=list(self._http),
            traceback=outcome.traceback,
            round=round,
            text=result.text,
            started=self._started,
            duration=self._ended - self._started,
        )
