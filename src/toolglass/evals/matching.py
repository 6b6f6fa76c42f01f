"""Whether a value, a call or an answer is one that a suite accepts."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.evals.equivalence import Same, equivalence_for
from toolglass.evals.suite import Pattern
from toolglass.tools.tool import AnyTool

RULES = ("equals", "contains", "matches", "min", "max")
_DIGITS = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}(?![0-9]))+|[0-9]+)(?:\.[0-9]+)?"
_NUMBER = re.compile(rf"[+-]?{_DIGITS}(?:e[+-]?[0-9]{{1,3}})?")
_FIGURE = re.compile(rf"(?:(?<![0-9a-z)-])-)?{_DIGITS}")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def _folded(value: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", as_text(value)).replace("−", "-").casefold().split())


def as_number(value: Any) -> Decimal | None:
    text = _folded(value)
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def is_rule(wanted: Any) -> bool:
    return isinstance(wanted, dict) and bool(wanted) and wanted.keys() <= set(RULES)


def accepts(wanted: Any, value: Any, same: Same | None = None) -> bool:
    """`wanted` is a value, a list of accepted values, or a rule. It is read as whatever type `value` has."""
    if isinstance(wanted, list):
        if not isinstance(value, list):
            return any(accepts(option, value, same) for option in wanted)
        if len(wanted) == len(value) and all(map(accepts, wanted, value, strict=True)):
            return True
        return any(accepts(option, value) for option in wanted if isinstance(option, list))
    if isinstance(wanted, dict):
        if isinstance(value, dict) and wanted.keys() == value.keys():
            return all(accepts(wanted[key], value[key]) for key in wanted)
        return is_rule(wanted) and all(_obeys(rule, operand, value) for rule, operand in wanted.items())
    if wanted is None or value is None or isinstance(value, list | dict):
        return wanted is value
    if isinstance(value, bool):
        return _TRUTH.get(_folded(wanted)) is value
    if isinstance(value, str):
        return _folded(wanted) == _folded(value) or bool(same and same(value, as_text(wanted)))
    return (number := as_number(wanted)) is not None and number == as_number(value)


def _obeys(rule: str, operand: Any, value: Any) -> bool:
    if rule == "equals":
        return as_text(value) == as_text(operand) or (
            not isinstance(value, str | list | dict) and accepts(operand, value)
        )
    if value is None:
        return False
    if rule == "matches":
        return re.search(as_text(operand), as_text(value)) is not None
    if rule == "contains":
        parts = operand if isinstance(operand, list) else [operand]
        if isinstance(value, list):
            return all(any(accepts(part, item) for item in value) for part in parts)
        return all(_folded(part) in _folded(value) for part in parts)
    number, bound = as_number(value), as_number(operand)
    return number is not None and bound is not None and (number >= bound if rule == "min" else number <= bound)


def not_accepted(name: str, value: Any, wanted: Any) -> str:
    given, accepted = to_json(value)[:200], to_json(wanted)[:200]
    return say(f"{name} is {given}, but expected {accepted}", f"{name} 为 {given}，应为 {accepted}")


def mismatch(pattern: Pattern, arguments: Mapping[str, Any], tool: AnyTool | None) -> str:
    """Why the arguments do not fit; empty if they do. A parameter that is left out counts as its default."""
    declared = tool.schema["function"]["parameters"]["properties"] if tool else {}
    for name, wanted in pattern.arguments.items():
        schema = declared.get(name)
        value = arguments.get(name, schema.get("default") if isinstance(schema, dict) else None)
        if not accepts(wanted, value, equivalence_for(tool, name)):
            return not_accepted(name, value, wanted)
    return ""


def mentions(answer: str, wanted: str) -> bool:
    """Numbers and English words count only whole: 15 is not in 150, nor "no" in "know"."""
    text, wanted = _folded(answer), _folded(wanted)
    if _FIGURE.fullmatch(wanted) and not re.match(r"0[0-9]", wanted):
        number, places = Decimal(wanted.replace(",", "")), len(wanted.partition(".")[2])
        slack = Decimal(5).scaleb(-places - 1) if places else 0  # 1.41421 will do for 1.414
        figures = (figure for figure in _FIGURE.findall(text) if len(figure) < len(wanted) + 1000)
        return any(abs(Decimal(figure.replace(",", "")) - number) <= slack for figure in figures)
    return re.search(_edge(wanted[0], "<!") + re.escape(wanted) + _edge(wanted[-1], "!"), text) is not None


def _edge(character: str, look: str) -> str:
    kind = "0-9" if character.isdigit() else "a-z"
    return f"(?{look}[{kind}])" if character.isascii() and character.isalnum() else ""
