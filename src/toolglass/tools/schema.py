"""JSON Schemas made compact: no generated titles, and references inlined unless they recur."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

type Schema = dict[str, Any]

_SCHEMA_MAPS = frozenset({"properties", "patternProperties", "dependentSchemas", "dependencies"})
_SCHEMA_HOLDERS = frozenset(
    {"items", "prefixItems", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
    | {"anyOf", "oneOf", "allOf", "additionalItems", "unevaluatedItems", "unevaluatedProperties"}
)
_DEFINITION_HOMES = ("$defs", "definitions")
# Shared definitions can double in size at each level when inlined. Past this, they stay references.
_MAX_INLINED = 2000


def follow(reference: str, root: Schema) -> Any:
    """What a local reference points to; an open schema if it points elsewhere."""
    if not reference.startswith("#"):
        return {}
    target: Any = root
    for part in reference.split("/")[1:]:
        if isinstance(target, list):
            target = {str(place): item for place, item in enumerate(target)}
        target = target.get(_unescaped(part), {}) if isinstance(target, dict) else {}
    return target


def _unescaped(part: str) -> str:
    return unquote(part).replace("~1", "/").replace("~0", "~")


def _map_children(schema: Schema, change: Callable[[Any], Any]) -> Schema:
    """Only keywords that hold schemas are entered, so a property or default called `title` is left alone."""
    changed: Schema = {}
    for keyword, value in schema.items():
        if keyword in _SCHEMA_MAPS and isinstance(value, dict):
            changed[keyword] = {name: change(child) for name, child in value.items()}
        elif keyword in _SCHEMA_HOLDERS:
            changed[keyword] = [change(child) for child in value] if isinstance(value, list) else change(value)
        elif keyword not in ("title", "discriminator", "$schema", *_DEFINITION_HOMES):
            changed[keyword] = value
    return changed


def _with_items(schema: Schema) -> Schema:
    """Several servers refuse an array without `items`. For a tuple of fixed length, adding it changes nothing."""
    members = schema.get("prefixItems")
    if members and "items" not in schema and schema.get("maxItems") == len(members):
        schema["items"] = members[0] if all(member == members[0] for member in members) else {}
    return schema


def compact(root: Schema) -> Schema:
    kept: list[str] = []
    inlined = 0

    def visit(schema: Any, within: tuple[str, ...]) -> Any:
        nonlocal inlined
        if not isinstance(schema, dict):
            return schema
        reference = schema.get("$ref")
        if isinstance(reference, str) and reference.count("/") >= 2 and reference.split("/")[1] in _DEFINITION_HOMES:
            if reference not in within and inlined < _MAX_INLINED:
                inlined += 1
                target = visit(follow(reference, root), (*within, reference))
                beside = visit({k: v for k, v in schema.items() if k != "$ref"}, within)
                return {**target, **beside} if isinstance(target, dict) else target
            if (definition := "/".join(reference.split("/")[:3])) not in kept:
                kept.append(definition)
        return _with_items(_map_children(schema, lambda child: visit(child, within)))

    result: Schema = visit(root, ())
    for reference in kept:  # grows as the definitions are visited
        _, home, name = reference.split("/")
        result.setdefault(home, {})[_unescaped(name)] = visit(follow(reference, root), (reference,))
    return {"type": "object", "properties": {}, **result}
