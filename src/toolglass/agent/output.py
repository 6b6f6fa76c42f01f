"""A typed final answer. It is a tool like any other, so every server and the text protocol can give it."""

from typing import Any

from toolglass.models.arguments import mend_json
from toolglass.tools.tool import AnyTool, Tool
from toolglass.tools.validators import is_model


def output_tool(kind: Any, name: str) -> AnyTool:
    async def final_answer(answer: Any) -> Any:
        return answer

    final_answer.__annotations__["answer"] = kind
    made = Tool(
        final_answer,
        name=name,
        description="Give the final answer. Call this once, alone, when you have all that you need.",
        return_direct=True,
        read_only=True,
        label={"en": "Final answer", "zh": "最终答案"},
    )
    return made.with_options(args_schema=kind) if is_model(kind) else made


def read_output(tool: AnyTool, text: str) -> list[Any]:
    """The typed answer that a model wrote as JSON text instead of calling the tool: one value, or none."""
    try:
        value = mend_json(text.strip())[0]
    except ValueError, RecursionError:
        return []
    for arguments in (value, {"answer": value}):
        try:
            return [tool.check(arguments).values["answer"]]
        except Exception:  # a user's own validator may raise anything
            continue
    return []
