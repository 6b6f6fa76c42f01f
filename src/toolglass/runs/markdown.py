"""A saved run as a Markdown document. What people, models and tools wrote stays text in any viewer."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from toolglass.core.jsonio import to_json
from toolglass.core.language import chosen_lang, say, speaking
from toolglass.core.run import Figure, Run
from toolglass.core.steps import Artifact, Step
from toolglass.runs.entry import Savable, as_entry
from toolglass.runs.masking import masked

_TITLE_LENGTH = 100
_TABLE_ROWS = 100
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# The last alternative is what turns bare text into a link in some viewers.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&!~$@{}]|:(?=//)|(?<=www)\.")


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROL.sub("\ufffd", " ".join(text.split())))


def _block(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    shown = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
    return f"{fence}text\n{shown}\n{fence}"


def _table(columns: list[str], rows: list[list[str]]) -> str:
    lines = [[*map(_inline, columns)], ["---"] * len(columns), *([*map(_inline, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _artifact(artifact: Artifact) -> Iterator[str]:
    name = _inline(artifact.name)
    if artifact.kind != "table" or not artifact.columns:
        yield say(f"Attachment: {name} (in the JSON and HTML exports)", f"附件：{name}（见 JSON 或 HTML 导出）")
        return
    rows = [[cell if isinstance(cell, str) else to_json(cell) for cell in row] for row in artifact.rows[:_TABLE_ROWS]]
    shown, total = len(rows), len(artifact.rows)
    yield say(f"Table: {name} ({shown} of {total} rows)", f"表格：{name}（{shown} 行，共 {total} 行）")
    yield _table(artifact.columns, rows)


def _heading(step: Step, numbers: dict[str, int]) -> str:
    match step.kind:
        case "thought" if step.source == "generated":
            return say("Thought (written by toolglass, not by the model)", "思考（由 toolglass 生成，并非模型原话）")
        case "thought":
            return say("Thought", "思考")
        case "action":
            return f"{say('Action', '行动')} {numbers[step.call_id]}: {_inline(step.label)}"
        case "observation":
            failed = "" if step.ok else say(" (failed)", "（失败）")
            return f"{say('Observation', '观察')} {numbers.get(step.call_id, '')}{failed}"
    return say("Answer", "回答")


def _source(figure: Figure, numbers: dict[str, int]) -> str:
    if figure.source is None:
        return say("not traced", "未溯源")
    if figure.source in numbers:
        return f"{say('Observation', '观察')} {numbers[figure.source]}"
    return say("the question", "问题") if figure.source == "question" else say("an earlier call", "之前的调用")


def _side(run: Run) -> Iterator[str]:
    yield f"## {say('Bare model', '纯模型') if run.mode == 'plain' else say('With tools (ReAct)', '带工具（ReAct）')}"
    yield f"{say('Model: ', '模型：')}{_inline(run.model)} · {run.duration:.1f} s · {run.usage.total_tokens} tokens"
    numbers = {action.call_id: number for number, action in enumerate(run.actions, 1)}
    for step in run.steps:
        if step.kind == "input":
            continue
        yield f"### {_heading(step, numbers)}"
        yield _block(step.text)
        if step.kind == "action":
            yield from (f"{say('Repair: ', '修正：')}{_inline(repair)}" for repair in step.repairs)
        elif step.kind == "observation":
            yield from (say("Source: ", "来源：") + _inline(f"{link.title} {link.url}") for link in step.links)
            yield from (part for artifact in step.artifacts for part in _artifact(artifact))
    if run.provenance:
        yield _table(
            [say("Figure", "数字"), say("Source", "来源"), say("There", "原文"), say("Assumes", "假设的输入")],
            [[f.text, _source(f, numbers), f.evidence, ", ".join(f.assumed)] for f in run.provenance],
        )
    if run.stop_reason != "answered":
        yield f"{say('Stopped: ', '已停止：')}{_inline(run.stop_reason)}"
    if run.error:
        yield _block(run.error)


def export_markdown(entry: Savable) -> str:
    """In the run's language, unless another has been chosen."""
    entry = masked(as_entry(entry))
    with speaking(chosen_lang() or entry.runs[0].lang):
        cut = len(entry.question) > _TITLE_LENGTH
        parts = [f"# {_inline(entry.question[:_TITLE_LENGTH])}{'…' if cut else ''}"]
        when = f"{datetime.fromtimestamp(entry.started_at, UTC):%Y-%m-%d %H:%M} UTC"
        parts.append(say(f"Recorded by toolglass on {when}.", f"toolglass 记录于 {when}。"))
        if cut or "\n" in entry.question:
            parts.append(_block(entry.question))
        parts += [part for run in entry.runs for part in _side(run)]
    return "\n\n".join(parts) + "\n"
