"""A callable's parameters: which the model fills, which we fill, and what their annotations mean."""

import inspect
import sys
import types
import typing
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import Parameter
from typing import Annotated, Any, TypeAliasType, Union, get_args, get_origin

from toolglass.core.errors import ToolDefinitionError
from toolglass.tools.context import Context


def innermost(function: Callable[..., Any]) -> Any:
    """The function that was written, under partials, decorators and callable objects."""
    while True:
        if isinstance(function, partial):
            function = function.func
        elif hasattr(function, "__wrapped__"):
            function = inspect.unwrap(function)
        elif inspect.isclass(function):
            return function.__init__
        elif inspect.isroutine(function):
            return function
        else:
            function = type(function).__call__


def layers(function: object) -> Iterator[object]:
    """A callable, then each one that it wraps."""
    while function is not None:
        yield function
        if isinstance(function, partial):
            function = function.func
        else:
            function = function.__func__ if inspect.ismethod(function) else getattr(function, "__wrapped__", None)


def default_name(function: Callable[..., Any]) -> str:
    while isinstance(function, partial):
        function = function.func
    return getattr(function, "__name__", type(function).__name__)


def docstring_of(function: Callable[..., Any]) -> str:
    while isinstance(function, partial):
        function = function.func
    if inspect.isclass(function):
        return function.__doc__ or ""  # an inherited one would describe the base class
    if inspect.isroutine(function):
        return inspect.getdoc(function) or ""
    written = innermost(function)
    return (written.__doc__ if inspect.isfunction(written) else None) or type(function).__doc__ or ""


def all_parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    """An annotation may name a type that is defined further down, or only for type checkers."""
    try:
        return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters
    except (TypeError, ValueError) as error:
        raise ToolDefinitionError(f"Cannot make a tool of {function!r}: {error}") from None


def open_parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that a call may set. Those that a partial has fixed stay out of the model's reach."""
    fixed = fixed_keywords(function)
    return {name: parameter for name, parameter in all_parameters(function).items() if name not in fixed}


def fixed_keywords(function: Callable[..., Any]) -> set[str]:
    return {*function.keywords, *fixed_keywords(function.func)} if isinstance(function, partial) else set()


def local_names(function: Callable[..., Any]) -> dict[str, Any]:
    """The classes and aliases around a nested function, which its postponed annotations may name."""
    written = innermost(function)
    if "<locals>" not in getattr(written, "__qualname__", "") or not _is_postponed(written):
        return {}
    names: dict[str, Any] = {}
    frame: types.FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals is written.__globals__ and frame.f_locals is not frame.f_globals:
            found = {k: v for k, v in frame.f_locals.items() if isinstance(v, type | TypeAliasType) or get_origin(v)}
            names = found | names
        frame = frame.f_back
    return names


def _is_postponed(written: Any) -> bool:
    return any(isinstance(hint, str) for hint in get_annotations(written, format=Format.FORWARDREF).values())


def resolve_hint(parameter: Parameter, function: Callable[..., Any], scope: Mapping[str, Any], tool: str) -> Any:
    if parameter.annotation is Parameter.empty:
        return Any
    holder = types.SimpleNamespace(__annotations__={"hint": parameter.annotation})
    module = getattr(innermost(function), "__globals__", {})
    hints = partial(typing.get_type_hints, holder, module, dict(scope), include_extras=True)
    try:
        return _without_sentinel(_unaliased(hints()["hint"]), parameter.default)
    except Exception as error:
        with suppress(Exception):
            if is_context(hints(format=Format.FORWARDREF)["hint"]):
                return Context  # what it holds matters only to type checkers
        raise ToolDefinitionError(
            f"Tool {tool}: cannot resolve the type of parameter {parameter.name!r} ({error}). "
            "It must be importable at run time, not only under TYPE_CHECKING."
        ) from None


def _unaliased(hint: Any) -> Any:
    """What a `type` statement stands for, so that its description, default or `Context` is seen."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Annotated[(_unaliased(parts[0]), *parts[1:])]
    return _unaliased(hint.__value__) if isinstance(hint, TypeAliasType) else hint


def _without_sentinel(hint: Any, default: Any) -> Any:
    """In `limit: int | UNSET = UNSET`, a model can write only the number."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Annotated[(_without_sentinel(parts[0], default), *parts[1:])]
    return Union[tuple(part for part in parts if part is not default)] if origin is Union else hint  # noqa: UP007


def is_context(hint: Any) -> bool:
    origin = get_origin(hint)
    if isinstance(alias := origin or hint, TypeAliasType):
        return is_context(alias.__value__)
    if origin is Annotated:
        return is_context(get_args(hint)[0])
    if origin is Union:
        return any(map(is_context, get_args(hint)))
    return (origin or hint) is Context
