"""Schemas and validators from annotations, from a Pydantic model, or from a JSON Schema."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from toolglass.core.errors import ToolDefinitionError
from toolglass.core.language import say
from toolglass.tools.schema import Schema

type Problems = list[tuple[str, str]]
type Validator = Callable[[dict[str, Any]], tuple[dict[str, Any], Problems]]


def _path(parts: Iterable[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".") or "arguments"


def _pydantic_validator(validate: Callable[..., Any], unpack: Callable[[Any], dict[str, Any]]) -> Validator:
    from pydantic_core import ValidationError

    def check(arguments: dict[str, Any]) -> tuple[dict[str, Any], Problems]:
        try:
            # JSON has no dates, tuples or enums, so even a strict model must build them from text and lists.
            return unpack(validate(arguments, strict=False)), []
        except ValidationError as error:
            missing = say("missing", "缺少此项")
            found = error.errors(include_url=False, include_input=False)
            return {}, [(_path(e["loc"]), missing if e["type"] == "missing" else e["msg"]) for e in found]

    return check


def for_fields(tool: str, fields: dict[str, Any], rest: Any, scope: Mapping[str, Any]) -> tuple[Schema, Validator]:
    """`rest` is the type of `**kwargs`, or None where the function takes none."""
    from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
    from typing_extensions import TypedDict  # typing's own has `extra_items` from Python 3.15

    def build(chosen: dict[str, Any]) -> tuple[Schema, Validator]:
        # A TypedDict, unlike a model, reserves no field names.
        make: Any = TypedDict
        adapter = TypeAdapter(make("Arguments", chosen, **({} if rest is None else {"extra_items": rest})))
        adapter.rebuild(_types_namespace=scope)  # a field may name a class that is local to a function
        return adapter.json_schema(), _pydantic_validator(adapter.validator.validate_python, dict)

    failures = (PydanticUserError, PydanticUndefinedAnnotation, NameError)
    try:
        return build(fields)
    except failures as error:
        for name, hint in fields.items():
            try:
                build({name: hint})
            except failures as cause:
                raise ToolDefinitionError(
                    f"Tool {tool}: a model cannot write parameter {name!r} as JSON. "
                    f"{str(cause).split('. ')[0].splitlines()[0]}. Pass such objects through a Context parameter."
                ) from None
        raise ToolDefinitionError(f"Tool {tool}: {error}") from None


def is_model(kind: object) -> bool:
    """Whether this is a Pydantic model with named fields. Asking does not import Pydantic."""
    return isinstance(kind, type) and getattr(kind, "__pydantic_root_model__", None) is False


def for_model(tool: str, model: Any, whole: str | None) -> tuple[Schema, Validator]:
    """The function takes the model's fields one by one, or the instance as its parameter `whole`."""
    if not is_model(model):
        raise ToolDefinitionError(f"Tool {tool}: args_schema must be a Pydantic model or a JSON Schema dict.")
    unpack: Callable[[Any], dict[str, Any]] = (lambda instance: {whole: instance}) if whole else dict
    return model.model_json_schema(), _pydantic_validator(model.model_validate, unpack)


def for_json_schema(tool: str, schema: Schema) -> tuple[Schema, Validator]:
    from jsonschema import Draft202012Validator, FormatChecker, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    kind = validator_for(schema, Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        where = _path(error.absolute_path)
        raise ToolDefinitionError(f"Tool {tool}: args_schema is not valid at {where}: {error.message}") from None
    if schema.get("type", "object") != "object":
        raise ToolDefinitionError(f'Tool {tool}: args_schema must have "type": "object".')
    # An empty registry keeps a $ref from fetching anything.
    validator = kind(schema, registry=Registry(), format_checker=FormatChecker(["date"]))

    def check(arguments: dict[str, Any]) -> tuple[dict[str, Any], Problems]:
        try:
            return arguments, [(_path(e.absolute_path), e.message) for e in validator.iter_errors(arguments)]
        except Unresolvable as error:
            return {}, [("args_schema", str(error))]
        except RecursionError:
            return {}, [("args_schema", say("refers to itself without end", "存在无穷的自我引用"))]

    return schema, check
