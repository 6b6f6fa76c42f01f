"""A tool's JSON schema as a short signature, which a small model reads sooner and better."""

import json
from collections.abc import Mapping
from typing import Any

_DEEPEST = 4  # a schema may refer to itself


def signature(function: Mapping[str, Any]) -> str:
    """`name(city: string, days?: integer): description`, then a line for each described parameter."""
    schema = function.get("parameters", {})
    lines = [f"{function['name']}({_members(schema, schema, 0)}): {function.get('description', '')}".rstrip(": ")]
    for name, parameter in schema.get("properties", {}).items():
        if description := _description(parameter):
            lines.append(f"  {name}: {description}")
    return "\n".join(lines)


def _description(schema: Any) -> str:
    return " ".join(str(schema.get("description", "")).split()) if isinstance(schema, dict) else ""


def _members(schema: Mapping[str, Any], root: Mapping[str, Any], depth: int) -> str:
    members = []
    for name, member in schema.get("properties", {}).items():
        remark = f" ({_description(member)})" if depth and _description(member) else ""
        members.append(
            f"{name}{'' if name in schema.get('required', ()) else '?'}: {_type(member, root, depth)}{remark}"
        )
    return ", ".join(members)


def _type(schema: Any, root: Mapping[str, Any], depth: int) -> str:
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return "any"
    if "$ref" in schema:
        known = {**root.get("definitions", {}), **root.get("$defs", {})}
        return _type(known.get(schema["$ref"].rpartition("/")[2]), root, depth + 1)
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
    kind = schema.get("type", "any")
    options = schema.get("anyOf") or schema.get("oneOf")
    if options or isinstance(kind, list):
        shown = [_type(option, root, depth) for option in options or [{**schema, "type": one} for one in kind]]
        return " | ".join(option for option in shown if option != "null") or "null"
    if kind == "array":
        return f"[{_type(schema.get('items'), root, depth + 1)}]"
    return f"{{{_members(schema, root, depth + 1)}}}" if schema.get("properties") else str(kind)
