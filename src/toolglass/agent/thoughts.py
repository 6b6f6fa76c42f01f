"""A round's Thought: the model's own words, or else our account of what it did, labelled as ours."""

from toolglass.agent.toolbox import Toolbox
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.messages import AssistantMessage, ToolCall
from toolglass.core.run import Round, Run
from toolglass.core.steps import Observation, Thought

_SHOWN_CALLS = 8


def thought_for(reply: AssistantMessage, round: Round, run: Run, toolbox: Toolbox) -> Thought | None:
    said = [reply.reasoning.strip(), reply.content.strip() if reply.tool_calls else ""]
    if own := "\n\n".join(filter(None, said)):
        return Thought(source="model", round=round.number, text=own, started=round.started, duration=round.duration)
    if run.mode == "plain":
        return None
    text = _about_calls(reply.tool_calls, toolbox) if reply.tool_calls else _about_answering(reply, round, run)
    return Thought(source="generated", round=round.number, text=text, started=round.started, duration=round.duration)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _about_calls(calls: list[ToolCall], toolbox: Toolbox) -> str:
    lines, explained = [], set()
    for call in calls[:_SHOWN_CALLS]:
        tool = toolbox.get(call.name)
        if tool is None:
            name = _shortened(call.name, 80)
            lines.append(
                say(f"The model asks for {name}, which does not exist.", f"模型要调用 {name}，但没有这个工具。")
            )
            continue
        given = [f"{name} = {_shortened(to_json(value), 80)}" for name, value in call.arguments.items()]
        arguments = _shortened(", ".join(given), 240)
        line = say(
            f"The model chooses {tool.label}{f', with {arguments}' if arguments else ''}.",
            f"模型选择「{tool.label}」{f'，参数是 {arguments}' if arguments else ''}。",
        )
        purpose = _shortened(tool.description.partition("\n")[0], 160)
        if tool.name not in explained and (tool.reason or purpose):
            line += say(" ", "") + (tool.reason or say(f"What it is for: {purpose}", f"它的用途：{purpose}"))
        explained.add(tool.name)
        lines.append(line)
    if (more := len(calls) - _SHOWN_CALLS) > 0:
        lines.append(say(f"{more} more calls follow.", f"另有 {more} 次调用。"))
    return "\n".join(lines)


def _about_answering(reply: AssistantMessage, round: Round, run: Run) -> str:
    if not reply.content.strip():
        return say("The model wrote neither an answer nor a call.", "模型既没有作答，也没有调用工具。")
    results = [step.ok for step in run.steps if isinstance(step, Observation)]
    if not results:
        return say("The model calls no tool and answers directly.", "模型没有调用工具，直接作答。")
    if not run.setups[round.setup].names:
        return say("Tools are withdrawn, so the model answers from what it has.", "工具已收回，模型根据已有信息作答。")
    if not any(results):
        return say(
            "No call succeeded, so the model answers without a result.", "调用均未成功，模型在没有结果的情况下作答。"
        )
    return say("The model takes the results as enough, and answers.", "模型认为已有的结果足够，开始作答。")
