"""The `BaseTool` behind `to_langchain`. Importing this imports LangChain."""

from copy import deepcopy
from typing import Any, Self

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, ToolException
from pydantic import PrivateAttr

from toolglass.core.blocking import wait_for
from toolglass.tools.context import Context, Result
from toolglass.tools.outcome import raised, succeeded
from toolglass.tools.tool import AnyTool


class ExportedTool(BaseTool):
    """As with ours, bare arguments give the value or raise, and a tool call gives a message, failures included."""

    _tool: AnyTool = PrivateAttr()
    _context: Any = PrivateAttr()

    @classmethod
    def of(cls, tool: AnyTool, name: str, context: Any) -> Self:
        made = cls(
            name=name,
            description=tool.description,
            args_schema=deepcopy(tool.parameters.schema),
            return_direct=tool.return_direct,
            response_format="content_and_artifact",
            handle_tool_error=True,
        )
        made._tool, made._context = tool, context
        return made

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        # Passed as keywords, an argument called `config` or `run_manager` would be taken for LangChain's own.
        if isinstance(tool_input, str) and self.args:
            tool_input = {next(iter(self.args)): tool_input}
        return (tool_input, tool_call_id), {}

    def _run(self, arguments: Any, call_id: str | None, config: RunnableConfig) -> tuple[Any, Any]:
        return wait_for(self._arun(arguments, call_id, config))

    async def _arun(self, arguments: Any, call_id: str | None, config: RunnableConfig) -> tuple[Any, Any]:
        values = (config or {}).get("configurable") if self._context is None else self._context
        try:
            value = await self._tool.execute(self._tool.check(arguments), Context(values, call_id or ""))
        except Exception as error:
            if call_id is None:
                raise
            raise ToolException(raised(error, self._tool.name).result.text) from None
        if call_id is None and not isinstance(value, Result):
            return value, None
        result = succeeded(value).result
        return result.text, list(result.artifacts) or None
