"""A suite held against the tools before any model is asked, so that a typo is not scored as the model's mistake."""

import re
from typing import Any

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.evals.harness import is_loops_own
from toolglass.evals.loader import within
from toolglass.evals.matching import RULES, as_number, as_text, is_rule
from toolglass.evals.suite import Pattern, Suite
from toolglass.tools.toolkit import Toolkit


def check_fit(suite: Suite, tools: Toolkit) -> None:
    for case in suite.cases:
        with within(say(f"{suite.name}: case {case.id}", f"{suite.name}：用例 {case.id}")):
            for pattern in [*(case.calls or ()), *case.then, *case.may, *case.forbid, *(f.call for f in case.fixtures)]:
                _check_pattern(pattern, tools)
    with within(suite.name):
        for pattern in [*map(Pattern, suite.allow), *(fixture.call for fixture in suite.fixtures)]:
            _check_pattern(pattern, tools)


def _check_pattern(pattern: Pattern, tools: Toolkit) -> None:
    if is_loops_own(pattern.tool, tools):
        return
    if (tool := tools.get(pattern.tool)) is None:
        names = ", ".join(tools.names)
        raise ConfigError(
            say(
                f"no tool is named {pattern.tool!r}. On offer: {names or 'none'}. Choose others with --tools.",
                f"没有名为 {pattern.tool!r} 的工具。现有：{names or '无'}。可用 --tools 指定其他工具。",
            )
        )
    schema = tool.schema["function"]["parameters"]
    for name, wanted in pattern.arguments.items():
        if name not in schema["properties"] and not schema.get("additionalProperties"):
            names = ", ".join(schema["properties"])
            raise ConfigError(
                say(
                    f"{tool.name} has no parameter {name!r} (it has: {names}). Put a value with a comma in quotes.",
                    f"{tool.name} 没有参数 {name!r}（可用：{names}）。含逗号的值请加引号。",
                )
            )
        with within(f"{tool.name}.{name}"):
            for option in wanted if isinstance(wanted, list) else [wanted]:
                _check_rule(option, schema["properties"].get(name))


def _is_scalar(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    if "anyOf" in schema:
        return all(map(_is_scalar, schema["anyOf"]))
    return schema.get("type") in ("string", "integer", "number", "boolean", "null")


def _check_rule(wanted: Any, schema: Any) -> None:
    if not (isinstance(wanted, dict) and _is_scalar(schema)):
        return
    if not is_rule(wanted):
        rules = ", ".join(RULES)
        raise ConfigError(
            say(f"{as_text(wanted)} is no rule. Use: {rules}.", f"{as_text(wanted)} 不是规则。可用：{rules}。")
        )
    if any(as_number(wanted[bound]) is None for bound in wanted.keys() & {"min", "max"}):
        raise ConfigError(say("min and max take a number.", "min 和 max 的值应为数字。"))
    try:
        re.compile(as_text(wanted.get("matches", "")))
    except re.error as error:
        raise ConfigError(say(f"bad regular expression: {error}.", f"正则表达式有误：{error}。")) from None
