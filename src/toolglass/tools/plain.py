"""Parameters that are only text, numbers, booleans or a choice of words, which most tools' are.

Pydantic takes longer to import than the rest of a first run. Such a tool needs it only to judge an argument that is not
already of its parameter's type.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin

from toolglass.tools.schema import Schema
from toolglass.tools.validators import Problems, Validator

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}
_EXACT_AS_FLOAT = 2**53


def _schema_of(hint: Any) -> Schema | None:
    origin, parts = get_origin(hint), get_args(hint)
    if any(hint is scalar for scalar in _SCALARS):
        return {"type": _SCALARS[hint]}
    if origin is Literal and len(parts) > 1 and all(type(part) is str for part in parts):
        return {"enum": list(parts), "type": "string"}
    if origin is Union and parts[1:] == (NoneType,) and (first := _schema_of(parts[0])):
        return {"anyOf": [first, {"type": "null"}]}
    return None


def _fits(value: Any, schema: Schema) -> bool:
    if "anyOf" in schema:
        return value is None or _fits(value, schema["anyOf"][0])
    return _SCALARS.get(type(value)) == schema["type"] and ("enum" not in schema or value in schema["enum"])


def for_plain_fields(
    hints: Mapping[str, Any],
    required: Collection[str],
    descriptions: Mapping[str, str],
    in_full: Callable[[], tuple[Schema, Validator]],
) -> tuple[Schema, Validator]:
    """What `in_full` would give. It is called only where a hint, or later an argument, is not plain."""
    fields: dict[str, Schema] = {}
    for name, hint in hints.items():
        if not (field := _schema_of(hint)):
            return in_full()
        described = {"description": descriptions[name]} if descriptions.get(name) else {}
        fields[name] = dict(sorted((field | described).items()))
    floats = {name for name, field in fields.items() if _fits(0.0, field)}
    built = cache(in_full)

    def check(arguments: dict[str, Any]) -> tuple[dict[str, Any], Problems]:
        values = {name: arguments[name] for name in fields if name in arguments}
        for name in floats.intersection(values):
            if type(values[name]) is int and abs(values[name]) <= _EXACT_AS_FLOAT:
                values[name] = float(values[name])
        if all(name in values for name in required) and all(_fits(values[name], fields[name]) for name in values):
            return values, []
        return built()[1](arguments)

    return {"properties": fields, **({"required": list(required)} if required else {}), "type": "object"}, check
