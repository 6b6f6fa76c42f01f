"""JSON Schemas made compact: no generated titles, and references inlined unless they recur."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_SCHEMA_MAPS = frozenset({"properties", "patternProperties", "dependentSchemas"})
_SCHEMA_HOLDERS = frozenset(
    {"items", "prefixItems", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
    | {"anyOf", "oneOf", "allOf"}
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
        target = target.get(part.replace("~1", "/").replace("~0", "~"), {}) if isinstance(target, dict) else {}
    return target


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


def compact(root: Schema) -> Schema:
    kept: list[str] = []
    inlined = 0

    def visit(schema: Any, within: tuple[str, ...]) -> Any:
        nonlocal inlined
        if not isinstance(schema, dict):
            return schema
        reference = schema.get("$ref")
        if isinstance(reference, str) and reference.count("/") == 2 and reference.split("/")[1] in _DEFINITION_HOMES:
            if reference not in within and inlined < _MAX_INLINED:
                inlined += 1
                target = visit(follow(reference, root), (*within, reference))
                beside = visit({k: v for k, v in schema.items() if k != "$ref"}, within)
                return {**target, **beside} if isinstance(target, dict) else target
            if reference not in kept:
                kept.append(reference)
        return _map_children(schema, lambda child: visit(child, within))

    result: Schema = visit(root, ())
    for reference in kept:  # grows as the definitions are visited
        _, home, name = reference.split("/")
        result.setdefault(home, {})[name] = visit(follow(reference, root), (reference,))
    return {"type": "object", "properties": {}, **result}
