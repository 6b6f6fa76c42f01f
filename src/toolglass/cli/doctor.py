"""`doctor`: the configuration, then the whole chain on the chosen model."""

import platform
import re
import sys
import tempfile

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.language import say
from toolglass.core.settings import home

_PRODUCT = "83810205"


def _has_product(answer: str) -> bool:
    return _PRODUCT in re.findall(r"\d+", re.sub(r"(?<=\d)[,，\s](?=\d{3})", "", answer))


def _check_home() -> tuple[bool, str]:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        return False, say(
            f"Cannot write to {home()}: {error}. Set TOOLGLASS_HOME.",
            f"无法写入 {home()}：{error}。请设置 TOOLGLASS_HOME。",
        )
    return True, say(f"Data folder: {home()}", f"数据目录：{home()}")


@click.command()
@shared_options
def doctor(choices: Choices) -> None:
    """Check the configuration, then ask one calculation with and without tools."""
    from toolglass.agent.agent import Agent
    from toolglass.builtin.sources import beside_basic
    from toolglass.cli.live import Terminal

    checks: list[dict[str, object]] = []

    def note(name: str, ok: bool, text: str) -> None:
        checks.append({"name": name, "ok": ok, "text": text})
        if not choices.json:
            console.verdict(ok, text)

    note("python", True, f"Python {platform.python_version()}, {platform.system()}")
    note("home", *_check_home())
    model, tools = choices.model(), beside_basic(choices.tools())
    note("tools", True, say("Tools: ", "工具：") + ", ".join(tools.names))
    where = say("embedded", "内置") if model.engine else model.endpoint.origin
    note("model", True, say(f"Model: {model.name} ({where})", f"模型：{model.name}（{where}）"))

    agent, question = Agent(model, tools), say("What is 12345 × 6789?", "请计算 12345 × 6789 等于多少？")
    streams = agent.stream(question), agent.stream(question, mode="plain")
    Terminal(quiet=choices.json).watch(*streams)
    react, plain = (stream.run for stream in streams)
    calculated = any(step.kind == "observation" and step.tool == "calculate" and step.ok for step in react.steps)
    complete = calculated and react.stop_reason == "answered"
    console.out(err=choices.json)
    note("plain", bool(plain.answer), plain.error or say("The bare model answered.", "纯模型已作答。"))
    chain = say("Thought, Action, Observation, Answer", "思考、行动、观察、回答")
    missing = (
        say("the model did not answer", "模型没有作答") if calculated else say("no calculation ran", "没有进行计算")
    )
    whole = say(f"The chain is complete: {chain}.", f"调用链完整：{chain}。")
    note(
        "chain",
        complete,
        whole if complete else say("The chain is incomplete: ", "调用链不完整：") + (react.error or missing),
    )
    right = _has_product(react.answer)
    wrong = say(f"The answer lacks the right result, {_PRODUCT}.", f"回答中没有正确结果 {_PRODUCT}。")
    note("result", right, say(f"The result is right: {_PRODUCT}.", f"结果正确：{_PRODUCT}。") if right else wrong)
    healthy = all(check["ok"] for check in checks)
    if choices.json:
        console.print_json({"ok": healthy, "checks": checks, "plain": plain, "react": react})
    sys.exit(0 if healthy else 1)
