"""A LangChain tool as one of ours. LangChain is never imported unless the caller has done so already."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from toolglass.core.errors import ArgumentError, ToolError
from toolglass.core.jsonio import encode
from toolglass.core.language import say
from toolglass.core.steps import Artifact
from toolglass.core.threads import in_thread
from toolglass.tools.context import Context, Result
from toolglass.tools.foreign import foreign_tool
from toolglass.tools.schema import Schema
from toolglass.tools.tool import AnyTool

_ABSENT = object()


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(f"langchain_core.{module}"), name, ()))


def is_langchain_tool(source: object) -> bool:
    return _is_instance(source, "tools.base", "BaseTool")


def from_langchain(source: Any) -> AnyTool:
    schema = _schema(source)
    adapter = _Adapter(source, schema)
    return foreign_tool(
        adapter.acall if _has_async_form(source) else adapter.call,
        schema,
        name=source.name,
        description=source.description,
        return_direct=source.return_direct,
    )


def _takes_one_string(source: Any) -> bool:
    return source.args_schema is None and _is_instance(source, "tools.simple", "Tool")


def _schema(source: Any) -> Schema:
    if _takes_one_string(source):
        return {"type": "object", "properties": source.args, "required": list(source.args)}
    shown = source.tool_call_schema
    if not isinstance(shown, dict):
        shown = shown.model_json_schema() if hasattr(shown, "model_json_schema") else shown.schema()
    return {keyword: value for keyword, value in shown.items() if keyword != "description"}


def _has_async_form(source: Any) -> bool:
    from langchain_core.tools import BaseTool, StructuredTool, Tool

    # LangChain's stand-in for a missing async form uses threads that would keep the process from exiting.
    if type(source)._arun in (StructuredTool._arun, Tool._arun):
        return source.coroutine is not None
    return type(source)._arun is not BaseTool._arun


class _Adapter:
    def __init__(self, source: Any, schema: Schema) -> None:
        from langchain_core.tools import InjectedToolCallId
        from langchain_core.tools.base import get_all_basemodel_annotations

        self._source = source
        hints: dict[str, Any] = {}
        if not (isinstance(source.args_schema, dict) or _takes_one_string(source)):
            hints = get_all_basemodel_annotations(source.get_input_schema())
        hidden = {*hints, *getattr(source, "_injected_args_keys", ())} - schema.get("properties", {}).keys()
        call_ids = {
            name
            for name in hidden
            for note in getattr(hints.get(name), "__metadata__", ())
            if note is InjectedToolCallId or isinstance(note, InjectedToolCallId)
        }
        self._injected = hidden - call_ids
        # Only a whole tool call gets back an artifact or a status. Bare arguments get the value with its type.
        self._as_call = bool(
            call_ids
            or "tool_call_id" in hidden
            or "type" in schema.get("properties", ())
            or source.response_format != "content"
            or source.handle_tool_error
            or source.handle_validation_error
        )

    def _request(self, arguments: dict[str, Any], context: Context[Any]) -> tuple[Any, Any]:
        values = context.value
        arguments = {name: value for name, value in arguments.items() if name not in self._injected}
        for name in self._injected:
            value = values.get(name, _ABSENT) if isinstance(values, Mapping) else getattr(values, name, _ABSENT)
            if value is not _ABSENT:
                arguments[name] = value
        call = {"type": "tool_call", "id": context.call_id or "call", "name": self._source.name, "args": arguments}
        config = {"configurable": dict(values)} if isinstance(values, Mapping) else None
        return call if self._as_call else arguments, config

    def call(self, arguments: dict[str, Any], context: Context[Any]) -> Any:
        with self._our_errors():
            return _value(self._source.invoke(*self._request(arguments, context)))

    async def acall(self, arguments: dict[str, Any], context: Context[Any]) -> Any:
        try:
            with self._our_errors():
                return _value(await self._source.ainvoke(*self._request(arguments, context)))
        except NotImplementedError:  # how older subclasses say that they are sync only
            if hasattr(self._source, "coroutine"):
                raise
        return await in_thread(partial(self.call, arguments, context))

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        from langchain_core.tools import ToolException
        from pydantic import ValidationError

        try:
            yield
        except ToolException as error:
            raise ToolError(str(error)) from error
        except ValidationError as error:
            # Pydantic's own text quotes the input, injected values included.
            found = {".".join(map(str, problem["loc"])): problem["msg"] for problem in error.errors()}
            name, listed = self._source.name, "; ".join(f"{where}: {why}" for where, why in found.items())
            if wanted := ", ".join(sorted(self._injected & found.keys())):
                raise ToolError(
                    say(
                        f"The program must supply {wanted} to {name}, through context=. {listed}",
                        f"程序需要通过 context= 向 {name} 提供 {wanted}。{listed}",
                    )
                ) from None
            raise ArgumentError(say(f"Invalid values in {name}. {listed}", f"{name} 中的值有误。{listed}")) from None


def _value(output: Any) -> Any:
    if not _is_instance(output, "messages.tool", "ToolMessage"):
        return output
    blocks = [output.content] if isinstance(output.content, str) else output.content
    text = "\n".join(map(_block_text, blocks))
    if output.status == "error":
        raise ToolError(text)
    return text if output.artifact is None else Result(text, _artifacts(output.artifact))


def _block_text(block: Any) -> str:
    if isinstance(block, str):
        return block
    return str(block["text"]) if block.get("type") == "text" else encode(block).decode()


def _artifacts(value: Any) -> list[Artifact]:
    """LangChain allows any object here. A display needs a table or a file."""
    if isinstance(value, Artifact):
        return [value]
    if isinstance(value, bytes):
        return [Artifact("file", "artifact.bin", "application/octet-stream", value)]
    if isinstance(value, list) and value:
        if all(isinstance(item, Artifact) for item in value):
            return value
        if all(isinstance(item, dict) for item in value):
            columns = list(dict.fromkeys(column for row in value for column in row))
            rows = [[row.get(column) for column in columns] for row in value]
            return [Artifact("table", "artifact", columns=list(map(str, columns)), rows=rows)]
    return [Artifact("file", "artifact.json", "application/json", encode(value))]
