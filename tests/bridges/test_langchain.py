"""Both directions, against real langchain-core."""

import subprocess
import sys
import threading
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

import pytest
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, StructuredTool, Tool, ToolException
from langchain_core.tools import tool as their_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from toolglass import Agent, ArgumentError, Artifact, ConfigError, Context, Result, ToolError, tool, tool_schema
from toolglass.bridges.langchain import to_langchain
from toolglass.builtin import basic, calculate
from toolglass.testing import ScriptedModel, call


def observe(source, arguments, **options):
    made = tool(source)
    run = Agent(ScriptedModel(call(made, arguments), "Done."), [source]).run("Go", **options)
    return next(step for step in run.steps if step.kind == "observation")


class Book(BaseModel):
    title: str
    published: date


@their_tool(parse_docstring=True)
def shelve(book: Book, shelf: Literal["a", "b"] = "a", copies: int = 1) -> int:
    """Shelve a book.

    Args:
        book: The book.
        shelf: Where.
        copies: How many.
    """
    return book.published.year + copies


def test_a_tool_keeps_its_schema_and_its_typed_values():
    ours, theirs = tool_schema(shelve)["function"], convert_to_openai_tool(shelve)["function"]
    assert (ours["name"], ours["description"]) == (theirs["name"], theirs["description"])
    assert ours["parameters"] == theirs["parameters"]
    book = {"title": "T", "published": "2020-01-02"}
    assert tool(shelve).invoke({"book": book, "copies": "2"}) == 2022
    with pytest.raises(ArgumentError, match="copys"):
        tool(shelve, name="other").invoke({"book": book, "copys": 2})


class Query(BaseModel):
    text: str = Field(description="What to look for.")


class SyncOnly(BaseTool):
    name: str = "find"
    description: str = "Find."

    def _run(self, text: str, run_manager=None):
        return f"{text} on {threading.current_thread().name}"


class OldStyle(SyncOnly):
    args_schema: type = Query

    async def _arun(self, text: str):
        raise NotImplementedError


class AsyncOnly(SyncOnly):
    def _run(self, text: str):
        raise NotImplementedError

    async def _arun(self, text: str):
        return f"{text} awaited"


@their_tool
async def decorated(text: str) -> str:
    """Find."""
    return f"{text} awaited"


SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


@pytest.mark.parametrize(
    ("source", "result"),
    [
        (SyncOnly(), "x on toolglass-worker"),
        (OldStyle(), "x on toolglass-worker"),
        (AsyncOnly(), "x awaited"),
        (decorated, "x awaited"),
        (StructuredTool(name="up", description="Up.", args_schema=SCHEMA, func=lambda text: text.upper()), "X"),
    ],
)
def test_each_kind_of_tool_runs(source, result):
    assert list(tool_schema(source)["function"]["parameters"]["properties"]) == ["text"]
    assert observe(source, {"text": "x"}).text == result


def test_a_single_string_tool():
    assert observe(Tool("up", str.upper, "Upper-case."), {"tool_input": "x"}).text == "X"


@their_tool
def whoami(
    greeting: str, user: Annotated[str, InjectedToolArg], id: Annotated[str, InjectedToolCallId], config: RunnableConfig
) -> str:
    """Greet."""
    return f"{greeting} {user} {id} {config['configurable'].get('site')}"


def test_injected_arguments_come_from_the_context_and_never_from_the_model():
    @dataclass
    class Caller:
        user: str

    assert list(tool_schema(whoami)["function"]["parameters"]["properties"]) == ["greeting"]
    seen = observe(whoami, {"greeting": "Hi"}, context={"user": "li", "site": "sz"})
    assert seen.text == f"Hi li {seen.call_id} sz"
    assert observe(whoami, {"greeting": "Hi"}, context=Caller("wang")).text.startswith("Hi wang")
    assert "user: unknown parameter" in observe(whoami, {"greeting": "Hi", "user": "x"}, context={"user": "li"}).text
    assert "must supply user" in observe(whoami, {"greeting": "Hi"}).text
    assert "private" not in observe(whoami, {"greeting": "Hi"}, context={"user": ["private"]}).text


@pytest.mark.parametrize(
    ("artifact", "shown"),
    [
        ([{"a": 1}, {"b": 2}], Artifact("table", "artifact", columns=["a", "b"], rows=[[1, None], [None, 2]])),
        ({"城": 1}, Artifact("file", "artifact.json", "application/json", '{"城":1}'.encode())),
        (b"\0", Artifact("file", "artifact.bin", "application/octet-stream", b"\0")),
    ],
)
def test_an_artifact_goes_to_the_display_only(artifact, shown):
    @their_tool(response_format="content_and_artifact")
    def report():
        """Report."""
        return "short", artifact

    seen = observe(report, {})
    assert (seen.text, seen.artifacts) == ("short", [shown])


@pytest.mark.parametrize("handled", [False, True])
def test_a_tool_exception_is_a_failed_call(handled):
    def sell() -> str:
        """Sell."""
        raise ToolException("sold out")

    seen = observe(StructuredTool.from_function(sell, handle_tool_error=handled), {})
    assert (seen.ok, seen.text) == (False, "Error: sold out")


def test_return_direct_is_kept_and_options_can_be_added():
    direct = their_tool("direct", return_direct=True, description="Answer.")(lambda: "as it is")
    assert Agent(ScriptedModel(call("direct")), [direct]).run("Go").answer == "as it is"
    run = Agent(ScriptedModel(call("direct"), "No."), [tool(direct, needs_approval=True)]).run("Go")
    assert "refused" in run.messages[2].content


@tool(return_direct=True)
def load(config: str, context: Context, times: int = 1) -> dict:
    """Load a profile."""
    if config == "bad":
        raise ToolError("no such profile")
    return {"配置": config * times, "user": context.value["user"]}


def their_call(**arguments):
    return {"type": "tool_call", "id": "c1", "name": "load", "args": arguments}


async def test_ours_as_theirs():
    exported = to_langchain(load, context={"user": "li"})
    assert isinstance(exported, BaseTool) and exported.return_direct
    assert convert_to_openai_tool(exported) == load.schema
    assert exported.invoke({"config": "a", "times": "2"}) == {"配置": "aa", "user": "li"}
    assert (await exported.ainvoke(their_call(config="a"))).content == '{"配置":"a","user":"li"}'
    assert to_langchain(load).invoke("a", {"configurable": {"user": "wang"}})["user"] == "wang"
    with pytest.raises(ArgumentError, match="time"):
        exported.invoke({"config": "a", "time": 2})
    failure = exported.invoke(their_call(config="bad"))
    assert (failure.status, failure.content, failure.tool_call_id) == ("error", "Error: no such profile", "c1")


def test_toolkits_and_artifacts_convert():
    assert [each.name for each in to_langchain(basic())] == basic().names
    image = Artifact("image", "a.png", "image/png", b"png")
    exported = to_langchain(tool(lambda: Result("drawn", [image]), name="draw", description="Draw."))
    assert exported.invoke(their_call()).artifact == [image]
    assert observe(exported, {}).artifacts == [image]


def test_exporting_a_tool_that_needs_approval_must_be_allowed():
    guarded = tool(calculate, needs_approval=True)
    with pytest.raises(ConfigError, match=r"calculate.*allow_unapproved"):
        to_langchain([guarded])
    assert to_langchain(guarded, allow_unapproved=True).invoke("1+1").endswith("2")


def test_neither_library_loads_until_it_is_used():
    code = (
        "import sys, toolglass.bridges.mcp, toolglass.bridges.langchain; from toolglass import Agent, tool;"
        "tool(len); print({'mcp', 'langchain_core', 'yaml'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
