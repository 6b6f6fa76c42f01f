"""The files of the Berkeley Function Calling Leaderboard: its single-turn Python categories."""

import re
from pathlib import Path
from typing import Any

import msgspec

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.messages import Message
from toolglass.evals.files import read_text
from toolglass.evals.suite import Case, Pattern, Suite
from toolglass.tools.tool import AnyTool, Tool
from toolglass.tools.toolkit import Toolkit

_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
_OTHER_RULES = re.compile(r"java|multi_turn|memory|web_search|(?<!ir)relevance")


class _Function(msgspec.Struct):
    name: str
    parameters: dict[str, Any]
    description: str = ""


class _Question(msgspec.Struct):
    id: str
    question: list[list[Message]]
    function: list[_Function] = []


class _Answer(msgspec.Struct):
    id: str
    ground_truth: list[dict[str, dict[str, list[Any]]]]


def is_bfcl(text: str) -> bool:
    return re.match(r'\s*\{\s*"(?:id|question|function)"\s*:', text) is not None


def _records[T](text: str, kind: type[T]) -> list[T]:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [msgspec.json.decode(line, type=kind)] if line.strip() else []
        except (msgspec.DecodeError, RecursionError) as error:
            raise ConfigError(
                say(f"line {number} is no BFCL record: {error}", f"第 {number} 行不是 BFCL 记录：{error}")
            ) from None
    return records


def _answers(path: Path) -> dict[str, list[Pattern]]:
    try:
        records = _records(read_text(path), _Answer)
    except ConfigError as error:
        raise ConfigError(say(f"its answer file {path}: {error}", f"答案文件 {path}：{error}")) from None
    return {r.id: [Pattern(*entry) for call in r.ground_truth for entry in call.items()] for r in records}


def read_bfcl(text: str, path: Path) -> Suite:
    questions, cases = _records(text, _Question), []
    for given in questions:
        turn = given.question[0] if len(given.question) == 1 else []
        if _OTHER_RULES.search(given.id) or not turn or turn[-1].role != "user":
            raise ConfigError(
                say(
                    f"{given.id} is not a single-turn Python question, and only those can be scored.",
                    f"{given.id} 不是单轮 Python 问题，目前只能评测这一类。",
                )
            )
    needs_answers = any("irrelevance" not in given.id for given in questions)
    answers = _answers(path.parent / "possible_answer" / path.name) if needs_answers else {}
    for given in questions:
        if "irrelevance" not in given.id and given.id not in answers:
            raise ConfigError(say(f"the answer file lacks {given.id}.", f"答案文件中没有 {given.id}。"))
        *history, question = given.question[0]
        case = Case(
            id=given.id,
            question=question.content,
            history=history,
            calls=answers.get(given.id, []),
            tags=[given.id.rstrip("0123456789-").rstrip("_")],
            functions=msgspec.to_builtins(given.function),
        )
        cases.append(case)
    return Suite(name=path.stem, cases=cases)


def _json_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    mapped = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        mapped["type"] = _JSON_TYPES.get(kind, kind)
    if isinstance(schema.get("properties"), dict):
        mapped["properties"] = {name: _json_schema(child) for name, child in schema["properties"].items()}
    return mapped | {key: _json_schema(schema[key]) for key in ("items", "additionalProperties") if key in schema}


def _described_only(**_: Any) -> None:
    raise NotImplementedError("BFCL describes its functions but does not implement them.")


def bfcl_tools(functions: list[dict[str, Any]]) -> Toolkit:
    """Tools to offer, never to run. Their schemas go out unchecked, since some are not valid JSON Schema."""
    tools: dict[str, AnyTool] = {}
    for function in functions:
        tool = Tool(_described_only, name=function["name"], description=function["description"])
        tool.schema["function"]["parameters"] = _json_schema(function["parameters"])
        tools.setdefault(tool.name, tool)
    return Toolkit(tools.values())
