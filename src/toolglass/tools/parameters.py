"""One source for a tool's schema and its argument check, so that what is advertised is what is enforced."""

import math
import sys
from collections.abc import Callable, Mapping
from inspect import Parameter
from types import GenericAlias
from typing import Annotated, Any, NamedTuple, NotRequired, Required, Unpack, get_args, get_origin, get_type_hints

from toolglass.core.errors import ArgumentError, ToolDefinitionError
from toolglass.core.language import say
from toolglass.tools.context import Context
from toolglass.tools.mending import MAX_DEPTH, Mender, brief
from toolglass.tools.plain import for_plain_fields
from toolglass.tools.schema import Schema, compact
from toolglass.tools.signature import fixed_keywords, is_context, open_parameters, resolve_hint
from toolglass.tools.validators import Validator, for_fields, for_json_schema, for_model

_MAX_PROBLEMS_TOLD = 8


class Checked(NamedTuple):
    values: dict[str, Any]
    """What the function receives."""
    arguments: dict[str, Any]
    """The mended arguments, still plain JSON."""
    repairs: list[str]


class Parameters:
    def __init__(
        self,
        function: Callable[..., Any],
        tool: str,
        descriptions: Mapping[str, str],
        args_schema: type | Mapping[str, Any] | None,
        scope: Mapping[str, Any],
    ) -> None:
        self._tool = tool
        parameters = open_parameters(function)
        hints = {name: resolve_hint(parameter, function, scope, tool) for name, parameter in parameters.items()}
        self._contexts = [name for name, hint in hints.items() if is_context(hint)]
        self._hidden = {*self._contexts, *fixed_keywords(function)}
        # A typed *args is a list to the model. An untyped one is a wrapper's, and says nothing about the tool.
        star = next((p for p in parameters.values() if p.kind is p.VAR_POSITIONAL and hints[p.name] is not Any), None)
        self._star = star.name if star else None
        last_positional = Parameter.POSITIONAL_OR_KEYWORD if star else Parameter.POSITIONAL_ONLY
        self._positional = [p for p in parameters.values() if p.kind <= last_positional]
        if star:
            hints[star.name] = GenericAlias(list, hints[star.name])
            parameters[star.name] = Parameter(star.name, Parameter.KEYWORD_ONLY, default=[])
        rest = next((hints[p.name] for p in parameters.values() if p.kind is Parameter.VAR_KEYWORD), None)
        named = {
            name: parameter
            for name, parameter in parameters.items()
            if name not in self._contexts and parameter.kind not in (Parameter.VAR_KEYWORD, Parameter.VAR_POSITIONAL)
        }
        self._from_python = not isinstance(args_schema, Mapping)
        self._closed = self._from_python or rest is None

        self._needed: list[str] = []
        """What the function cannot do without, although a JSON Schema may call it optional."""
        self._validate: Validator
        if args_schema is None:
            schema, self._validate = _for_signature(tool, named, hints, descriptions, rest, scope)
        elif isinstance(args_schema, Mapping):
            schema, self._validate = for_json_schema(tool, dict(args_schema))
        else:
            whole = next((name for name in named if hints[name] is args_schema and len(named) == 1), None)
            schema, self._validate = for_model(tool, args_schema, whole)
            if not whole:
                self._check_fit(list(getattr(args_schema, "model_fields", ())), named, rest is not None)
        self.schema: Schema = compact(schema)
        if isinstance(args_schema, Mapping):
            self._check_fit(list(self.schema["properties"]), named, rest is not None)
            self._needed = [name for name, parameter in named.items() if parameter.default is Parameter.empty]
        else:
            self.schema.pop("description", None)
        self._describe(descriptions, named if args_schema is None else {})

    def _check_fit(self, declared: list[str], named: Mapping[str, Parameter], takes_rest: bool) -> None:
        for name in declared:
            if name in self._hidden or (name not in named and not takes_rest):
                raise ToolDefinitionError(f"Tool {self._tool}: args_schema has {name!r}, which the function lacks.")
        for name, parameter in named.items():
            if name not in declared and parameter.default is Parameter.empty:
                raise ToolDefinitionError(f"Tool {self._tool}: the function needs {name!r}, which args_schema lacks.")

    def _describe(self, descriptions: Mapping[str, str], named: Mapping[str, Parameter]) -> None:
        for name, described in self.schema["properties"].items():
            if isinstance(described, dict) and descriptions.get(name):
                described.setdefault("description", descriptions[name])
            if name in named and _has_plain_default(named[name]):
                try:
                    default = _as_json(named[name].default)
                except ValueError:
                    continue  # a sentinel or other object that only Python can hold
                if default is not None or named[name].default is None:
                    described["default"] = default

    def check(self, arguments: Mapping[str, Any]) -> Checked:
        mender = Mender(self.schema, closed=self._from_python)
        mended = mender.mend_object(dict(arguments), self.schema, "", 0, self._closed)
        problems = mender.problems
        problems += [f"{name}: {say('unknown parameter', '没有此参数')}" for name in self._hidden.intersection(mended)]
        # The function gets a copy, so that changing its arguments cannot rewrite the record of the call.
        values, further = self._validate(_copied(mended))
        for name in self._needed if not further else ():
            if name not in values and isinstance(field := self.schema["properties"][name], dict) and "default" in field:
                values[name] = _copied(field["default"])
            elif name not in values:
                further.append((name, say("missing", "缺少此项")))
        if problems or further:
            told = {problem.partition(": ")[0] for problem in problems}
            raise self._error(problems + [f"{where}: {why}" for where, why in further if where not in told])
        return Checked(values, mended, mender.repairs)

    def _error(self, problems: list[str]) -> ArgumentError:
        required = self.schema.get("required", ())
        valid = ", ".join(
            name + _hint(schema, name in required) for name, schema in self.schema["properties"].items()
        ) or say("none", "无")
        listed = "; ".join(problem[:300] for problem in problems[:_MAX_PROBLEMS_TOLD])
        return ArgumentError(
            say(
                f"Invalid arguments for {self._tool}. {listed}. Valid parameters: {valid}.",
                f"{self._tool} 的参数有误。{listed}。可用参数：{valid}。",
            )
        )

    def arrange(self, values: dict[str, Any], context: Context[Any]) -> tuple[list[Any], dict[str, Any]]:
        """Checked values as the positional and keyword arguments of the function."""
        keywords = {**values, **dict.fromkeys(self._contexts, context)}
        positional = [keywords.pop(parameter.name, parameter.default) for parameter in self._positional]
        return [*positional, *(keywords.pop(self._star, ()) if self._star else ())], keywords


def _keys_of(keywords: Any, scope: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `**kwargs: Unpack[SomeTypedDict]`."""
    hints = get_type_hints(keywords, localns=dict(scope), include_extras=True)
    marked = {name for name, hint in hints.items() if get_origin(hint) in (Required, NotRequired)}
    optional = keywords.__optional_keys__ - marked
    return {name: NotRequired[hint] if name in optional else hint for name, hint in hints.items()}


def _copied(value: Any, depth: int = 0) -> Any:
    if type(value) is dict and depth <= MAX_DEPTH:
        return {name: _copied(item, depth + 1) for name, item in value.items()}
    return [_copied(item, depth + 1) for item in value] if type(value) is list and depth <= MAX_DEPTH else value


def _hint(schema: Any, required: bool) -> str:
    notes = [say("required", "必填")] if required else []
    if isinstance(schema, dict) and "enum" in schema:
        notes.append(" | ".join(map(brief, schema["enum"][:20])))
    elif isinstance(schema, dict) and isinstance(schema.get("type"), str):
        notes.append(schema["type"])
    return f" ({', '.join(notes)})" if notes else ""


def _for_signature(
    tool: str,
    named: Mapping[str, Parameter],
    hints: Mapping[str, Any],
    descriptions: Mapping[str, str],
    rest: Any,
    scope: Mapping[str, Any],
) -> tuple[Schema, Validator]:
    def in_full() -> tuple[Schema, Validator]:
        fields = {name: _field(parameter, hints[name], descriptions.get(name, "")) for name, parameter in named.items()}
        if get_origin(rest) is Unpack:
            return for_fields(tool, fields | _keys_of(get_args(rest)[0], scope), None, scope)
        return for_fields(tool, fields, rest, scope)

    if rest is not None or any(_is_field(parameter.default) for parameter in named.values()):
        return in_full()
    required = [name for name, parameter in named.items() if parameter.default is Parameter.empty]
    return for_plain_fields({name: hints[name] for name in named}, required, descriptions, in_full)


def _as_json(default: Any) -> Any:
    if default is None or type(default) in (str, int, float, bool):
        return None if isinstance(default, float) and not math.isfinite(default) else default
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(default, inf_nan_mode="null")


def _is_field(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pydantic.fields"), "FieldInfo", ()))


def _has_plain_default(parameter: Parameter) -> bool:
    return parameter.default is not Parameter.empty and not _is_field(parameter.default)


def _field(parameter: Parameter, hint: Any, description: str) -> Any:
    from pydantic import Field

    base, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if _is_field(parameter.default):
        notes.append(parameter.default)
    # Later notes win: the docstring yields to Annotated[str, "text"], which yields to Field(description=...).
    if description := next((note for note in notes if isinstance(note, str)), description):
        notes.insert(0, Field(description=description))
    field = Annotated[(base, *notes)] if notes else base
    return NotRequired[field] if _has_plain_default(parameter) else field
