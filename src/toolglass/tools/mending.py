"""A first pass over arguments, led by the schema: mend what has one reading, refuse what validators let through."""

import math
import re
from typing import Any

import msgspec

from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.tools.schema import Schema, follow

MAX_DEPTH = 64
_EXACT_FLOATS = 2**53  # from here on, a whole number written as a float may have lost digits
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,400})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SECONDS = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_DATE_EXAMPLES = {"date": "2030-01-31", "date-time": "2030-01-31T09:30:00"}
_JSON_TYPES: dict[type, str] = {
    type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object",
}  # fmt: skip


def brief(value: Any) -> str:
    text = to_json(value)
    return text if len(text) <= 60 else text[:57] + "..."


class Mender:
    """Walks one call's arguments. `repairs` and `problems` say what it found."""

    def __init__(self, root: Schema, *, closed: bool) -> None:
        self._root = root
        self._closed = closed  # whether an object that lists its properties refuses others unless it says otherwise
        self.repairs: list[str] = []
        self.problems: list[str] = []

    def mend(self, value: Any, schema: Any, path: str = "", depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            return self._refuse(value, path[:40], say("nested too deeply", "嵌套过深"))
        kind = _JSON_TYPES.get(type(value))
        if kind is None:  # a Python object given to invoke(); the validator judges it
            return value
        if kind == "number" and not math.isfinite(value):
            return self._refuse(value, path, say("must be a finite number", "必须是有限的数"))
        options = self._options(schema)
        fitting = [option for option in options if _accepts(option, kind, value)]
        if not fitting:
            return self._convert(value, options, path, depth)
        if kind == "object":
            return self._best(value, fitting, path, depth)
        if kind == "array":
            fixed = fitting[0].get("prefixItems", ()) if len(fitting) == 1 else ()
            rest = {"anyOf": [option.get("items") for option in fitting]}
            return [
                self.mend(item, fixed[i] if i < len(fixed) else rest, f"{path}[{i}]", depth + 1)
                for i, item in enumerate(value)
            ]
        if kind == "number" and all("integer" in (types := _types(o)) and "number" not in types for o in fitting):
            if abs(value) < _EXACT_FLOATS:
                return int(value)
            return self._refuse(value, path, say("write all its digits, with no point", "请写出全部数字，不带小数点"))
        # Pydantic would take "20300131" for a count of seconds since 1970.
        if kind == "string" and all(o.get("format") in _DATE_EXAMPLES for o in fitting) and _SECONDS.fullmatch(value):
            example = _DATE_EXAMPLES[fitting[0]["format"]]
            return self._refuse(value, path, say(f"write it like {example}", f"请写成 {example} 的形式"))
        return value

    def mend_object(self, value: dict[str, Any], schema: Schema, path: str, depth: int, closed: bool) -> dict[str, Any]:
        known, others = schema.get("properties", {}), schema.get("additionalProperties")
        if (
            "patternProperties" in schema
            or "allOf" in schema
            or (not path and ("anyOf" in schema or "oneOf" in schema))
        ):
            closed, others = False, None  # properties may be declared elsewhere; the validator knows
        mended = {}
        for name, item in value.items():
            where = f"{path}.{name}" if path else name
            if name not in known and (others is False or (others is None and closed)):
                hint = say(f"unknown here; use {', '.join(known)}", f"没有此字段；可用：{'、'.join(known)}")
                self._refuse(item, where, hint if path else say("unknown parameter", "没有此参数"))
            elif item is None and self._means_omitted(name, schema):
                self.repairs.append(say(f"{where}: null read as left out", f"{where}：null 视为未填写"))
            else:
                mended[name] = self.mend(item, known.get(name, others), where, depth + 1)
        return mended

    def _means_omitted(self, name: str, schema: Schema) -> bool:
        if name in schema.get("required", ()) or name not in schema.get("properties", ()):
            return False
        return not any(_accepts(option, "null", None) for option in self._options(schema["properties"][name]))

    def _best(self, value: dict[str, Any], options: list[Schema], path: str, depth: int) -> Any:
        """Of several object shapes, the one that needs the least mending."""
        if len(options) > 1:
            options = [min(options, key=lambda option: self._distance(value, option))]
        return self.mend_object(value, options[0], path, depth, self._closed and "properties" in options[0])

    def _distance(self, value: dict[str, Any], schema: Schema) -> tuple[int, int]:
        """How many fields are wrong or missing, then how many have another type."""
        known, others = schema.get("properties", {}), schema.get("additionalProperties", "properties" not in schema)
        wrong = sum(name not in value for name in schema.get("required", ()))
        mistyped = 0
        for name, item in value.items():
            field = known.get(name, others)
            options = [option for option in self._options(field) if _allows(option, item)]
            wrong += field is False or not options
            mistyped += not any(_accepts(option, _JSON_TYPES.get(type(item), ""), item) for option in options)
        return wrong, mistyped

    def _options(self, schema: Any, followed: set[str] | None = None) -> list[Schema]:
        if not isinstance(schema, dict):
            return [{}]
        reference, branches = schema.get("$ref"), schema.get("anyOf") or schema.get("oneOf")
        if not reference and (not branches or "type" in schema):
            return [schema]
        followed = set() if followed is None else followed
        if not reference:
            return [option for branch in branches or () for option in self._options(branch, followed)]
        if reference in followed:
            return []
        followed.add(reference)
        return self._options(follow(reference, self._root), followed)

    def _convert(self, value: Any, options: list[Schema], path: str, depth: int) -> Any:
        wanted = {kind for option in options for kind in _types(option)}
        plain_text = any("string" in _types(option) and "format" not in option for option in options)
        reading = _reading(value, wanted, plain_text)
        if reading is None:
            choices = [brief(choice) for option in options for choice in option.get("enum", ())]
            kinds = " / ".join(choices or sorted(wanted))
            return self._refuse(
                value, path, say(f"expected {kinds}, got {brief(value)}", f"应为 {kinds}，实际是 {brief(value)}")
            )
        before, after = brief(value), brief(reading)
        self.repairs.append(say(f"{path}: {before} read as {after}", f"{path}：{before} 读作 {after}"))
        return self.mend(reading, {"anyOf": options}, path, depth + 1)

    def _refuse(self, value: Any, path: str, why: str) -> Any:
        self.problems.append(f"{path}: {why}")
        return value


def _types(schema: Schema) -> list[str]:
    declared = schema.get("type") or [_JSON_TYPES.get(type(choice), "string") for choice in schema.get("enum", ())]
    return [declared] if isinstance(declared, str) else declared


def _accepts(schema: Schema, kind: str, value: Any) -> bool:
    types = _types(schema)
    if not types or kind in types:
        return True
    return "number" in types if kind == "integer" else kind == "number" and "integer" in types and value.is_integer()


def _allows(schema: Schema, value: Any) -> bool:
    return bool(schema.get("const", value) == value and value in schema.get("enum", [value]))


def _reading(value: Any, wanted: set[str], plain_text: bool) -> Any:
    """The one value of a wanted type that this can mean, or None."""
    if type(value) is int and plain_text:
        return str(value)
    if not isinstance(value, str):
        return None
    text = value.strip()
    if wanted & {"number", "integer"} and (number := _NUMBER.fullmatch(text)):
        if not (number[1] or number[2]):
            return int(text)
        return float(text) if "number" in wanted or float(text).is_integer() else None
    if "boolean" in wanted and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if ("array" in wanted and text.startswith("[")) or ("object" in wanted and text.startswith("{")):
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError, RecursionError:
            return None
    return None
