"""Runs watched from a terminal: shown and saved as they happen, with a prompt for each approval."""

import asyncio
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import click

from toolglass.agent.approval import Decision
from toolglass.agent.stream import Stream
from toolglass.cli import console
from toolglass.cli.render import show_ending, show_heading, show_pairs, show_step
from toolglass.core.blocking import on_callers_thread, wait_for
from toolglass.core.events import Event
from toolglass.core.jsonio import to_json
from toolglass.core.language import Lang, say
from toolglass.core.messages import ToolCall
from toolglass.runs import RunStore, StoreError

_TAIL = 300


def _open_store() -> RunStore | None:
    """A damaged history must not keep anyone from asking."""
    try:
        return RunStore()
    except StoreError as error:
        console.out(str(error) + say(" This run will not be saved.", "本次运行不会保存。"), err=True, fg="yellow")
        return None


class Terminal:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._store = _open_store()
        self._shown: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._asking = False
        self._tail = ""
        self._lang: Lang = "en"
        self._last_entry: str | None = None

    def watch(self, react: Stream, plain: Stream | None = None, *, follow_up: bool = False) -> None:
        """Run to the end, or until Ctrl-C. Both sides run at once; the bare one is shown second."""
        entry, after, lang = react.run.id, self._last_entry if follow_up else None, react.run.lang
        self._last_entry = entry

        async def drain(stream: Stream, show: Callable[[Event], None]) -> None:
            async with stream:
                for _ in range(2):  # after Ctrl-C, the run's last events are still to be read
                    with suppress(asyncio.CancelledError):
                        async for event in stream:
                            if self._store:
                                self._store.record(event, entry, after=after)
                            show(event)

        def show_bare(event: Event) -> None:
            if react.run.duration and event.type in ("text", "reasoning"):
                self._show_passing(event.text)

        async def both() -> None:
            await asyncio.gather(drain(react, self._show), *([drain(plain, show_bare)] if plain else []))

        self._lang = lang
        if plain and not self._quiet:
            show_heading("react", lang)
        try:
            wait_for(both())
        except KeyboardInterrupt:
            console.status("")
        if plain and not self._quiet:
            show_heading("plain", lang)
            for step in plain.run.steps[1:]:
                show_step(step, lang)
            show_ending(plain.run)
            show_pairs(plain.run, react.run)
        if self._store:
            self._store.flush()
            if failure := self._store.failure(entry):
                console.out(failure, err=True, fg="yellow")

    def _show_passing(self, text: str) -> None:
        if not self._asking:
            self._tail = (self._tail + text)[-_TAIL:]
            console.status(self._tail)

    def _show(self, event: Event) -> None:
        if event.type == "loading":
            console.progress(event.text, event.done, event.total)
        elif event.type == "request":
            self._tail = ""
            console.status(say("Waiting for the model…", "等待模型回复…"))
        elif event.type == "text" or event.type == "reasoning" or event.type == "progress":
            self._show_passing(event.text)
        elif event.type == "reset":
            self._tail = ""
            console.out(event.reason + say(" Trying again.", "正在重试。"), err=True, fg="yellow")
        elif event.type == "approval":
            self._shown[event.call.id].set()
        elif event.type == "decision":
            self._shown.pop(event.action.call_id, None)
        elif self._quiet:
            return
        elif event.type == "step" and event.step.kind != "input":
            show_step(event.step, self._lang)
        elif event.type == "finished":
            show_ending(event.run)

    async def approve(self, call: ToolCall) -> Decision:
        await self._shown[call.id].wait()  # the steps that lead up to the call come first
        self._asking = True
        try:
            return await on_callers_thread(lambda: _prompt(call))
        finally:
            self._asking = False


def read_line(prompt: str) -> str | None:
    """None at the end of input. The prompt goes to stderr, which keeps stdout for results."""
    console.status("")
    click.echo(console.styled(prompt, bold=True), nl=False, err=True)
    typed = sys.stdin.readline() if sys.stdin else ""
    if not (typed and sys.stdin.isatty()):
        click.echo(err=True)
    return typed.strip() if typed else None


def _prompt(call: ToolCall) -> Decision:
    console.out(
        say(f"The model wants to run {call.name}:", f"模型请求运行 {call.name}："), err=True, fg="yellow", bold=True
    )
    for name, value in call.arguments.items():
        text = value if isinstance(value, str) else to_json(value)
        console.out(f"  {name}: {text}".replace("\n", "\n    | "), err=True)
    while True:
        typed = read_line(say("Run it? [y]es, [n]o, [e]dit: ", "是否运行？[y] 运行 [n] 拒绝 [e] 修改："))
        if typed is None:
            return say("nobody was there to approve it", "没有人批准")
        if typed.lower() not in ("e", "edit"):
            return typed.lower() in ("y", "yes", "是")
        try:
            changes: dict[str, object] = json.loads(
                read_line(say("Changed arguments, as JSON: ", "要修改的参数（JSON）：")) or ""
            )
            return call.arguments | changes
        except ValueError, TypeError:
            console.error(say('That is not a JSON object such as {"name": 1}.', '请输入 JSON 对象，例如 {"name": 1}。'))
