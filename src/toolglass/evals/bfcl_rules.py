"""When BFCL counts a call as right. These are the leaderboard's rules, oddities included, so that scores compare."""

from typing import Any

from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.evals.matching import not_accepted
from toolglass.evals.suite import Pattern

_TYPES: dict[str, type] = {
    "string": str,
    "any": str,
    "integer": int,
    "float": float,
    "boolean": bool,
    "array": list,
    "tuple": list,
    "dict": dict,
}
_NORMAL = str.maketrans("'", '"', " ,./-_*^")


def bfcl_mismatch(expected: Pattern, arguments: dict[str, Any], parameters: dict[str, Any]) -> str:
    """Why the arguments are wrong; empty if they are right."""
    declared, accepted = parameters.get("properties", {}), expected.arguments
    needed = [*parameters.get("required", ()), *(name for name, values in accepted.items() if "" not in values)]
    if missing := [name for name in needed if name not in arguments]:
        return say(f"{missing[0]} is missing", f"缺少 {missing[0]}")
    for name, value in arguments.items():
        if name not in declared or name not in accepted:
            return say(f"{name}={to_json(value):.200} is not expected", f"不应出现 {name}={to_json(value):.200}")
        if not accepts(declared[name], accepted[name], value):
            return not_accepted(name, value, accepted[name])
    return ""


def accepts(schema: dict[str, Any], accepted: list[Any], value: Any) -> bool:
    declared, answer_type = _declared(schema), _answer_type(accepted)
    item_type = _declared(schema.get("items")) if declared is list else None
    if declared is float and type(value) is int and value.bit_length() < 1000:
        value = float(value)
    if (given_type := type(value)) is not declared:
        return given_type is answer_type and value in accepted
    if item_type and not any(_items_fit(value, item_type, entry) for entry in accepted):
        return False
    if answer_type not in (None, declared):
        return value in accepted
    if declared is dict:
        return any(_same_dict(value, entry) for entry in accepted)
    if declared is list:
        lists = [list(entry) for entry in accepted if isinstance(entry, list | str)]
        same = _same_dict if item_type is dict else lambda given, entry: _normal(given) == _normal(entry)
        return any(len(entry) == len(value) and all(map(same, value, entry, strict=True)) for entry in lists)
    return _normal(value) in map(_normal, accepted)


def _declared(schema: Any) -> type | None:
    return _TYPES.get(str(schema.get("type"))) if isinstance(schema, dict) else None


def _answer_type(accepted: list[Any]) -> type | None:
    return next((type(entry) for entry in accepted if entry != ""), None)


def _items_fit(items: list[Any], declared: type, entry: Any) -> bool:
    if not isinstance(entry, list):
        return True
    fitting = declared, _answer_type(entry)
    return all(type(item) in fitting for item in items)


def _normal(value: Any) -> Any:
    return value.translate(_NORMAL).lower() if isinstance(value, str) else value


def _same_dict(given: Any, entry: Any) -> bool:
    if not (isinstance(given, dict) and isinstance(entry, dict) and given.keys() <= entry.keys()):
        return False
    options = {key: values if isinstance(values, list) else [values] for key, values in entry.items()}
    return all(
        _normal(given[key]) in map(_normal, values) if key in given else "" in values for key, values in options.items()
    )
