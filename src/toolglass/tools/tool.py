"""A function that a model can call."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from functools import cached_property, partial, update_wrapper
from types import GeneratorType, MethodType
from typing import Any, Concatenate, Self, TypedDict, Unpack, cast, overload

from toolglass.core.blocking import on_callers_thread, wait_for
from toolglass.core.errors import ArgumentError, ToolDefinitionError
from toolglass.core.language import Localized, localize
from toolglass.core.messages import ToolCall, ToolMessage
from toolglass.core.threads import in_thread
from toolglass.tools import signature
from toolglass.tools.context import Context
from toolglass.tools.docstring import Doc, read_docstring
from toolglass.tools.names import wire_name
from toolglass.tools.outcome import Outcome, raised, succeeded
from toolglass.tools.parameters import Checked, Parameters
from toolglass.tools.validators import is_model


class ToolOptions(TypedDict, total=False):
    name: str
    description: str
    args_schema: type | Mapping[str, Any]
    parse_docstring: bool
    timeout: float | None
    return_direct: bool
    needs_approval: bool | Callable[[dict[str, Any]], bool]
    read_only: bool
    sequential: bool
    inline: bool
    label: Localized
    reason: Localized
    examples: Sequence[str]


class Tool[**P, R]:
    """Still the function, with a schema for the model and a checked way to call it."""

    def __init__(self, function: Callable[P, R], **options: Unpack[ToolOptions]) -> None:
        # A partial or a decorator around a tool must not shed its options, least of all the need for approval.
        if inner := next((layer for layer in signature.layers(function) if isinstance(layer, Tool)), None):
            options = {**inner.options, **options}
        _check_options(options)
        update_wrapper(self, function, updated=())
        self.function = function
        self.options: ToolOptions = options
        self.name = options.get("name") or signature.default_name(function)
        self.timeout = options.get("timeout")
        self.return_direct = options.get("return_direct", False)
        self.needs_approval = options.get("needs_approval", False)
        self.read_only = options.get("read_only", False)
        self.sequential = options.get("sequential", False)
        self.inline = options.get("inline", False)
        self.examples = tuple(options.get("examples", ()))
        self.is_async = inspect.iscoroutinefunction(function) or (
            not inspect.isroutine(function) and inspect.iscoroutinefunction(signature.innermost(function))
        )
        if self.name == "<lambda>":
            raise ToolDefinitionError("A lambda has no name. Give it one: tool(function, name=..., description=...).")
        self._scope = signature.local_names(function)
        self._doc = self._read_doc()
        self.description = options.get("description") or self._doc.description or self._schema_description()

    def _read_doc(self) -> Doc:
        text = signature.docstring_of(self.function)
        if not self.options.get("parse_docstring", True):
            return Doc(inspect.cleandoc(text), {})
        doc = read_docstring(text, self.name)
        if doc.parameters and "args_schema" not in self.options:
            described = self.function if inspect.isclass(self.function) else signature.innermost(self.function)
            written = signature.all_parameters(described)
            for name in doc.parameters:
                if name not in written:
                    raise ToolDefinitionError(
                        f"Tool {self.name}: the docstring describes {name!r}, which is not a parameter."
                    )
                if written[name].annotation is inspect.Parameter.empty and name in self._named_parameters():
                    raise ToolDefinitionError(
                        f"Tool {self.name}: parameter {name!r} is documented but has no type annotation."
                    )
        return doc

    def _named_parameters(self) -> set[str]:
        parameters = signature.open_parameters(self.function).values()
        return {p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}

    def _schema_description(self) -> str:
        given = self.options.get("args_schema")
        if isinstance(given, Mapping):
            return str(given.get("description", ""))
        return inspect.cleandoc(given.__doc__ or "") if given else ""

    @cached_property
    def parameters(self) -> Parameters:
        # Built on first use: Pydantic is slow to import, and a type may be defined below its tool.
        if self._is_method and next(iter(signature.open_parameters(self.function)), "") == "self":
            raise ToolDefinitionError(f"Tool {self.name} is a method. Take it from an instance, not from the class.")
        args_schema = self.options.get("args_schema", self._model)
        return Parameters(self._target, self.name, self._doc.parameters, args_schema, self._scope)

    @property
    def _model(self) -> type | None:
        return cast("type", self.function) if is_model(self.function) else None

    @cached_property
    def _target(self) -> Callable[..., Any]:
        """What a call runs. A Pydantic model as a tool has done its work once the arguments are checked."""
        if self._model is None or "args_schema" in self.options:
            return self.function

        def keep(instance: Any) -> Any:
            return instance

        keep.__annotations__["instance"] = self._model
        return keep

    @property
    def _is_method(self) -> bool:
        # Only a function written in a class body is a method; a finished tool kept as a class attribute is not.
        home = getattr(self.function, "__qualname__", "").rpartition(".")[0]
        return inspect.isfunction(self.function) and bool(home) and not home.endswith("<locals>")

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The definition that a model receives."""
        described = {
            "name": wire_name(self.name),
            "description": self.description,
            "parameters": self.parameters.schema,
        }
        return {"type": "function", "function": described}

    @property
    def label(self) -> str:
        return localize(self.options.get("label", self.name))

    @property
    def reason(self) -> str:
        return localize(self.options.get("reason", ""))

    def with_options(self, **options: Unpack[ToolOptions]) -> Tool[P, R]:
        return self._around(self.function, {**self.options, **options})

    def _around[**Rest, T](self, function: Callable[Rest, T], options: ToolOptions) -> Tool[Rest, T]:
        changed = Tool(function, **options)
        changed._scope = self._scope
        return changed

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__[**Rest](
        self: Tool[Concatenate[Any, Rest], R], instance: object, owner: type | None = None
    ) -> Tool[Rest, R]: ...
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None or not self._is_method:
            return self
        return self._around(MethodType(self.function, instance), self.options)

    def __repr__(self) -> str:
        return f"<tool {self.name}>"

    def check(self, arguments: Mapping[str, Any] | ToolCall) -> Checked:
        """Mend and validate arguments without running anything. Raises `ArgumentError`."""
        if isinstance(arguments, ToolCall):
            if arguments.problem:
                raise ArgumentError(arguments.problem)
            arguments = arguments.arguments
        if not isinstance(arguments, Mapping):
            raise ArgumentError(f"{self.name} takes a mapping of parameter names to values, not {arguments!r:.60}.")
        return self.parameters.check(arguments)

    def wants_approval(self, arguments: dict[str, Any]) -> bool:
        return bool(self.needs_approval(arguments) if callable(self.needs_approval) else self.needs_approval)

    def _prepared(self, checked: Checked, context: Context[Any]) -> Callable[[], Any]:
        positional, keywords = self.parameters.arrange(checked.values, context)
        return partial(_called, self._target, positional, keywords)

    async def execute(self, checked: Checked, context: Context[Any]) -> Any:
        """Run on checked arguments without blocking the event loop."""
        call = self._prepared(checked, context)
        value = call() if self.is_async else await (on_callers_thread if self.inline else in_thread)(call)
        return await value if inspect.isawaitable(value) else value

    @overload
    def invoke(self, arguments: ToolCall, *, context: Any = None) -> ToolMessage: ...
    @overload
    def invoke[T](self: Tool[P, Awaitable[T]], arguments: Mapping[str, Any], *, context: Any = None) -> T: ...
    @overload
    def invoke(self, arguments: Mapping[str, Any], *, context: Any = None) -> R: ...
    def invoke(self, arguments: Mapping[str, Any] | ToolCall, *, context: Any = None) -> Any:
        """Arguments in, the value out, or an exception. A `ToolCall` in, a `ToolMessage` out, failures included."""
        if not isinstance(arguments, ToolCall):
            return self._invoke_here(arguments, Context(context))
        try:
            outcome = succeeded(self._invoke_here(arguments, Context(context, arguments.id)))
        except (Exception, SystemExit) as error:
            outcome = raised(error, self.name)
        return _message(outcome, arguments)

    def _invoke_here(self, arguments: Mapping[str, Any] | ToolCall, context: Context[Any]) -> Any:
        value = self._prepared(self.check(arguments), context)()
        return wait_for(_awaited(value)) if inspect.isawaitable(value) else value

    @overload
    async def ainvoke(self, arguments: ToolCall, *, context: Any = None) -> ToolMessage: ...
    @overload
    async def ainvoke[T](self: Tool[P, Awaitable[T]], arguments: Mapping[str, Any], *, context: Any = None) -> T: ...
    @overload
    async def ainvoke(self, arguments: Mapping[str, Any], *, context: Any = None) -> R: ...
    async def ainvoke(self, arguments: Mapping[str, Any] | ToolCall, *, context: Any = None) -> Any:
        if not isinstance(arguments, ToolCall):
            return await self.execute(self.check(arguments), Context(context))
        try:
            outcome = succeeded(await self.execute(self.check(arguments), Context(context, arguments.id)))
        except (Exception, SystemExit) as error:
            outcome = raised(error, self.name)
        return _message(outcome, arguments)


type AnyTool = Tool[..., Any]


def _check_options(options: ToolOptions) -> None:
    if unknown := sorted(options.keys() - ToolOptions.__optional_keys__):
        raise ToolDefinitionError(f"Unknown tool option {unknown[0]!r}. Use {', '.join(ToolOptions.__annotations__)}.")
    timeout = options.get("timeout")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise ToolDefinitionError(f"A tool's timeout must be seconds above 0, or None for no limit, not {timeout!r}.")
    if inspect.iscoroutinefunction(options.get("needs_approval")):
        raise ToolDefinitionError("needs_approval must be a bool or a plain function. Do the asking in approve=.")
    if isinstance(options.get("examples"), str):
        raise ToolDefinitionError("examples must be a list of questions.")


def _called(function: Callable[..., Any], positional: list[Any], keywords: dict[str, Any]) -> Any:
    """A generator's work is done here too, so that it has the call's thread and time limit."""
    value = function(*positional, **keywords)
    if inspect.isasyncgen(value):
        return _collected(value)
    return list(value) if isinstance(value, GeneratorType | map | filter | zip) else value


async def _collected[T](items: AsyncIterator[T]) -> list[T]:
    return [item async for item in items]


async def _awaited[T](value: Awaitable[T]) -> T:
    return await value


def _message(outcome: Outcome, call: ToolCall) -> ToolMessage:
    return ToolMessage(outcome.result.text, call.id, outcome.ok, outcome.result.pinned)
