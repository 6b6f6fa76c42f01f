"""Runs made by hand, and the labelled answers on which provenance is scored."""

import re
from collections import Counter

import yaml

from support.material import PROJECT
from toolglass import AssistantMessage, Run, ToolCall, ToolMessage, UserMessage
from toolglass.agent.provenance import trace
from toolglass.core.steps import Action, Observation

_MARK = re.compile(r"⟦([^|⟧]+)\|([^|⟧]+)(?:\|([^⟧]+))?⟧")


def made_run(question, answer, *calls, history=(), mode="react"):
    """Each call is `(tool, arguments, result)` or `(tool, arguments, result, ok)`. Their ids are "1", "2" and so on."""
    run = Run(id="r", question=question, answer=answer, mode=mode, model="m", lang="en", started_at=0.0)
    run.messages = [*history, UserMessage(question)]
    for number, (tool, arguments, result, *flag) in enumerate(calls, 1):
        id, ok = str(number), all(flag)
        run.messages += [AssistantMessage("", [ToolCall(id, tool, arguments)]), ToolMessage(result[:16_000], id, ok)]
        run.steps.append(Action(round=number, text="", tool=tool, label=tool, arguments=arguments, call_id=id))
        run.steps.append(Observation(round=number, text=result, tool=tool, call_id=id, ok=ok))
    return run


def cases(part):
    return yaml.safe_load((PROJECT / f"tests/provenance/answers/{part}.yaml").read_text(encoding="utf-8"))


def run_of(case):
    return made_run(case["q"], _MARK.sub(r"\1", case["a"]), *case.get("calls", ()))


def _labels(marked):
    removed = 0
    for mark in _MARK.finditer(marked):
        start = mark.start() - removed
        removed += len(mark[0]) - len(mark[1])
        source = {"q": "question", "-": None}.get(mark[2], mark[2])
        yield start, start + len(mark[1]), source, mark[3].split(";") if mark[3] else []


def score(part):
    """Counts, and a line for each mistake. A link is right if it overlaps a label and names the same source."""
    counts, mistakes = Counter(), []
    for case in cases(part):
        run = run_of(case)
        left = trace(run)
        counts.update(answers=1, found=len(left), linked=sum(figure.source is not None for figure in left))
        for start, end, source, assumed in _labels(case["a"]):
            counts.update(figures=1, supported=int(source is not None))
            figure = next((figure for figure in left if figure.start < end and start < figure.end), None)
            if figure:
                left.remove(figure)
                counts["detected"] += 1
                if source and figure.source == source:
                    counts.update(right=1, right_assumed=int(figure.assumed == assumed))
            if not figure or (figure.source, figure.assumed) != (source, assumed):
                mistakes.append(f"{case['q']}: {run.answer[start:end]} is {source} {assumed}, but got {figure}")
        mistakes += [f"{case['q']}: {figure.text} is no figure" for figure in left]
    return counts, mistakes
