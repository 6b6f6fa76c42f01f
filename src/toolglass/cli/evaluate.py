"""`eval`: score a model's tool use."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError
from toolglass.core.language import say

if TYPE_CHECKING:
    from toolglass.agent.agent import Agent
    from toolglass.evals.runner import EvalOptions, Subject
    from toolglass.evals.suite import EvalMode, Suite
    from toolglass.models.base import ChatModel

_COUNT = click.IntRange(min=1)


@click.command()
@click.argument("source", metavar="SUITE")
@click.option("--whole", "mode", flag_value="whole", help="Run to the answer. Only read-only tools run.")
@click.option("--choice", "mode", flag_value="choice", help="Score only the first reply, and run no tool.")
@click.option("--plain", "mode", flag_value="plain", help="Score the model's answers without tools.")
@click.option("--allow", multiple=True, metavar="TOOL", help="Let a tool run that is not read-only. Repeatable.")
@click.option("--agent", "own_agent", metavar="MODULE:NAME", help="Score your own Agent. MODULE may be a file.py.")
@click.option("--against-model", metavar="NAME", help="Compare with another model.")
@click.option("--against-url", metavar="URL", help="That model's server, if it is another.")
@click.option("--against-tools", multiple=True, metavar="SOURCE", help="Compare with other tools. Repeatable.")
@click.option("--against-plain", is_flag=True, help="Compare answers with and without tools.")
@click.option("--tag", "tags", multiple=True, help="Only cases with this tag or id. Repeatable.")
@click.option("--limit", type=_COUNT, help="Score a sample of this many cases.")
@click.option("--seed", default=0, help="Chooses the sample.")
@click.option("--repeat", type=_COUNT, default=1, help="Try each case this often.")
@click.option("--concurrency", type=_COUNT, help="Cases at once. Default: 4; 1 for the embedded model.")
@click.option("--temperature", type=click.FloatRange(min=0), help="Default: the provider's.")
@click.option("--resume/--fresh", default=True, help="Whether to go on with an unfinished evaluation.")
@click.option("--html", type=click.Path(dir_okay=False, writable=True, path_type=Path), help="Write a report here.")
@click.option("--min-score", type=click.FloatRange(0, 1), default=0.0, help="Exit with 1 below this share of passes.")
@shared_options
def evaluate(
    source: str,
    mode: EvalMode | None,
    own_agent: str | None,
    against_model: str | None,
    against_url: str | None,
    against_tools: tuple[str, ...],
    against_plain: bool,
    tags: tuple[str, ...],
    temperature: float | None,
    html: Path | None,
    min_score: float,
    choices: Choices,
    **given: Any,
) -> None:
    """Score a model's tool use on SUITE: a YAML file, a BFCL file, or `basic` for the bundled suite."""
    from toolglass import evals
    from toolglass.cli.scores import Progress, show_comparison, show_report

    if against_plain and (against_model or against_tools or mode in ("choice", "plain")):
        raise click.UsageError(
            say("--against-plain takes no other comparison or mode.", "--against-plain 不能与其他对比或模式同用。")
        )
    if against_url and not against_model:
        raise click.UsageError(
            say("--against-url needs --against-model.", "--against-url 需要与 --against-model 同用。")
        )
    suite = _tagged(evals.load_suite(source), tags)
    if html:
        _prepare_report(html, source)
    choices = replace(choices, tool_sources=choices.tool_sources or tuple(suite.tools))
    first = _own_agent(own_agent, choices, temperature) if own_agent else _agent(suite, choices, temperature)
    other = replace(choices, model_name=against_model, base_url=against_url or choices.base_url)
    progress = Progress()
    options: EvalOptions = {"on_start": progress.start, "on_result": progress.add, "listener": progress}
    options.update(given)  # type: ignore[typeddict-item]
    result: evals.Report | evals.SuiteComparison
    try:
        if against_plain or against_model or against_tools:
            second = "plain" if against_plain else _rival(first, choices, other, against_tools, temperature)
            labels = _labels(choices.tool_sources, against_tools) if against_tools and not against_model else None
            result = evals.compare(suite, first, second, mode=mode, labels=labels, **options)
        else:
            result = evals.evaluate(suite, first, mode=mode, **options)
    except KeyboardInterrupt:
        if given["resume"]:
            console.out(
                say("Stopped. The same command goes on from here.", "已停止。再次运行同一命令即可继续。"), err=True
            )
        raise
    report = result if isinstance(result, evals.Report) else result.first
    if choices.json:
        console.print_json({"total": report.total, "passed": report.passed, **result.to_dict()})
    elif isinstance(result, evals.Report):
        show_report(result)
    else:
        show_comparison(result)
    if html:
        html.write_text(result.to_html(), encoding="utf-8")
        console.out(say(f"Report: {html}", f"报告：{html}"), err=True)
    if too_low := not report.score >= min_score:
        console.error(report.shortfall(min_score))
    sides = [result] if isinstance(result, evals.Report) else [result.first, result.second]
    sys.exit(1 if too_low or any(side.errors == side.total for side in sides) else 0)


def _tagged(suite: Suite, tags: tuple[str, ...]) -> Suite:
    known = {tag for case in suite.cases for tag in (case.id, *case.tags)}
    if unknown := [tag for tag in tags if tag not in known]:
        raise ConfigError(say(f"No case has the tag or id {unknown[0]!r}.", f"没有用例的标签或 id 是 {unknown[0]!r}。"))
    return suite.only(lambda case: not tags or {case.id, *case.tags}.intersection(tags))


def _prepare_report(path: Path, source: str) -> None:
    """A path that cannot take the report should fail now, not after an hour's evaluation."""
    if path.exists() and (path.suffix.lower() not in (".html", ".htm") or path.resolve() == Path(source).resolve()):
        raise ConfigError(
            say(f"--html would overwrite {path}, which is no report.", f"--html 会覆盖 {path}，而它不是报告。")
        )
    path.parent.mkdir(parents=True, exist_ok=True)


def _agent(suite: Suite, choices: Choices, temperature: float | None) -> Agent | ChatModel:
    from toolglass.evals.harness import changed

    model = choices.model(temperature=temperature)
    return model if suite.is_bfcl else changed(choices.agent(), model=model)


def _own_agent(reference: str, choices: Choices, temperature: float | None) -> Agent:
    from toolglass.evals.harness import changed
    from toolglass.evals.own_agent import load_agent

    agent, context = load_agent(reference), click.get_current_context()
    # A variable in the environment does not replace the model that the user's code chose; an option does.
    sources = [context.get_parameter_source(name) for name in ("model_name", "base_url", "protocol", "temperature")]
    if click.core.ParameterSource.COMMANDLINE not in sources:
        return agent
    if not choices.model_name:
        raise click.UsageError(
            say("To change the agent's model, give --model too.", "要更改智能体的模型，请同时给出 --model。")
        )
    return changed(agent, model=choices.model(temperature=temperature))


def _rival(
    first: Agent | ChatModel, choices: Choices, other: Choices, tools: tuple[str, ...], temperature: float | None
) -> Subject:
    from toolglass.agent.agent import Agent
    from toolglass.evals.harness import changed

    model = first.model if isinstance(first, Agent) else first
    if other.model_name:
        model = _rival_model(model, other, temperature)
    if isinstance(first, Agent):
        return changed(first, model=model, tools=replace(choices, tool_sources=tools).tools() if tools else first.tools)
    if tools:
        raise click.UsageError(say("BFCL cases bring their own tools.", "BFCL 用例自带工具。"))
    return model


def _rival_model(first: ChatModel, other: Choices, temperature: float | None) -> ChatModel:
    """It borrows the first model's key only if both are on one server."""
    from toolglass.models.model import Model

    build = partial(Model, other.model_name, base_url=other.base_url, protocol=other.protocol, temperature=temperature)
    rival = build()
    if not isinstance(first, Model) or first.engine or rival.engine or first.endpoint.origin != rival.endpoint.origin:
        return rival
    return build(api_key=first.endpoint.key)


def _labels(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, str]:
    short = ["+".join(Path(source).name for source in sources) or "basic" for sources in (first, second)]
    return (short[0], short[1]) if short[0] != short[1] else ("+".join(first) or "A", "+".join(second))
