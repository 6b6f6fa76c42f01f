"""Tools that run elsewhere and come with a JSON Schema of their own."""

import inspect
import keyword
from collections.abc import Callable
from inspect import Parameter
from typing import Any, Unpack

from toolglass.tools.context import Context
from toolglass.tools.schema import Schema
from toolglass.tools.tool import AnyTool, Tool, ToolOptions

_CONTEXT = Parameter("_toolglass_context", Parameter.POSITIONAL_ONLY, annotation=Context)


def foreign_tool(
    call: Callable[[dict[str, Any], Context[Any]], Any], schema: Schema, /, **options: Unpack[ToolOptions]
) -> AnyTool:
    """A tool that hands its checked arguments and its context to `call`.

    Where the schema lists its properties and is silent on others, others are refused: the far side would drop a
    misspelt argument without a word.
    """

    def relay(context: Context[Any] | None = None, /, **arguments: Any) -> Any:
        return call(arguments, context or Context(None))

    async def relay_async(context: Context[Any] | None = None, /, **arguments: Any) -> Any:
        return await relay(context, **arguments)

    parameters = [Parameter("arguments", Parameter.VAR_KEYWORD)]
    names = schema.get("properties")
    if isinstance(names, dict) and "additionalProperties" not in schema:
        if all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
            parameters = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in names]
        else:
            schema = {**schema, "additionalProperties": False}
    function: Any = relay_async if inspect.iscoroutinefunction(call) else relay
    function.__signature__ = inspect.Signature([_CONTEXT, *parameters])
    options["args_schema"] = schema
    return Tool(function, **options)
