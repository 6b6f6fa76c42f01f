"""`ask`, `compare` and `chat`."""

import sys
from typing import TYPE_CHECKING

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.language import say

if TYPE_CHECKING:
    from toolglass.agent.agent import Agent
    from toolglass.cli.live import Terminal
    from toolglass.core.messages import Message
    from toolglass.core.run import Run

question_argument = click.argument("question", nargs=-1, required=True)
step_option = click.option("--step", is_flag=True, help="Pause before each call, to run, edit or refuse it.")


def watched_agent(choices: Choices, *, step: bool = False) -> tuple[Agent, Terminal]:
    from toolglass.cli.live import Terminal

    terminal = Terminal(quiet=choices.json)
    if step:
        # One prompt a call: whoever has just reviewed it has also approved it.
        return choices.agent(review=terminal.approve, approve=lambda _: True), terminal
    return choices.agent(approve=terminal.approve), terminal


def _exit_for(runs: list[Run], *, tell: bool) -> None:
    for error in dict.fromkeys(run.error for run in runs if run.error and tell):
        console.error(error)
    sys.exit(0 if all(run.answer and not run.error for run in runs) else 1)


@click.command()
@question_argument
@step_option
@shared_options
def ask(question: tuple[str, ...], step: bool, choices: Choices) -> None:
    """Ask the model with tools, and show each step."""
    agent, terminal = watched_agent(choices, step=step)
    stream = agent.stream(" ".join(question))
    terminal.watch(stream)
    if choices.json:
        console.print_json(stream.run)
    _exit_for([stream.run], tell=choices.json)


@click.command()
@question_argument
@step_option
@shared_options
def compare(question: tuple[str, ...], step: bool, choices: Choices) -> None:
    """Ask the bare model and the model with tools, at once."""
    agent, terminal = watched_agent(choices, step=step)
    react, plain = (agent.stream(" ".join(question), mode=mode) for mode in ("react", "plain"))
    terminal.watch(react, plain)
    if choices.json:
        console.print_json({"plain": plain.run, "react": react.run})
    _exit_for([plain.run, react.run], tell=choices.json)


@click.command()
@step_option
@shared_options
def chat(step: bool, choices: Choices) -> None:
    """Hold a conversation. Ctrl-C stops an answer, /new forgets the conversation, /exit leaves."""
    from toolglass.cli.live import read_line

    agent, terminal = watched_agent(choices, step=step)
    console.out(say("/new starts afresh; /exit leaves.", "输入 /new 重新开始，/exit 退出。"), err=True, dim=True)
    history: list[Message] = []
    while (question := read_line("> ")) not in (None, "/exit", "/quit", "exit", "quit"):
        if question == "/new":
            history = []
        elif question:
            stream = agent.stream(question, history=history)
            terminal.watch(stream, follow_up=bool(history))
            # A question that got no reply is dropped: it may be the very thing that the server refuses.
            history = history if stream.run.messages[-1].role == "user" else stream.run.messages
            if choices.json:
                console.print_json(stream.run)
