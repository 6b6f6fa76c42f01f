"""`tools check`: faults in descriptions and schemas."""

import sys
from collections import defaultdict

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError, ToolDefinitionError
from toolglass.core.language import say


@click.command()
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@shared_options
def check(strict: bool, choices: Choices) -> None:
    """Find faults in the tools' descriptions and schemas, and show what each tool costs. No model is used."""
    from toolglass.evals.lint import check_tools, unloadable
    from toolglass.tools.decorator import linting
    from toolglass.tools.toolkit import Toolkit

    token = linting.set(True)
    try:
        toolkit = choices.tools(basic=False)
        checked = check_tools(toolkit)
    except ConfigError as error:
        if not isinstance(error.__cause__ or error, ToolDefinitionError):
            raise
        toolkit, checked = Toolkit(), unloadable(str(error))
    finally:
        linting.reset(token)
    if choices.json:
        console.print_json(checked)
    else:
        by_tool = defaultdict(list)
        for finding in checked.findings:
            by_tool[finding.tool].append(finding)
        for name in [*toolkit.names, *([""] if "" in by_tool else [])]:
            cost = f"  ≈ {checked.tokens[name]} tokens" if name in checked.tokens else ""
            console.line(
                console.styled(name or say("All tools", "全部工具"), bold=True), console.styled(cost, dim=True)
            )
            for finding in by_tool[name]:
                is_error = finding.severity == "error"
                mark = say("  error    ", "  错误  ") if is_error else say("  warning  ", "  警告  ")
                console.line(console.styled(mark, fg="red" if is_error else "yellow"), console.styled(finding.problem))
                console.out(say("           Fix: ", "        改法：") + finding.fix, dim=True)
        errors = sum(finding.severity == "error" for finding in checked.findings)
        warnings, tokens = len(checked.findings) - errors, checked.total_tokens
        summary = say(
            f"Tools: {len(toolkit)}. Errors: {errors}. Warnings: {warnings}. About {tokens} tokens in every request.",
            f"{len(toolkit)} 个工具，{errors} 个错误，{warnings} 个警告。每次请求约占 {tokens} 个 token。",
        )
        console.out(f"\n{summary}", bold=True)
    sys.exit(1 if not checked.ok or (strict and checked.findings) else 0)
